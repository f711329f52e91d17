"""Pack feedback in the form that each platform takes back."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from polygrade.files import write_atomically
from polygrade.platforms.names import Namer, path_parts
from polygrade.platforms.records import Returned

__all__ = ["Returned", "feedback_zip"]


def feedback_zip(platform: str, items: Iterable[Returned], target: Path) -> None:
    """Work that did not come from the platform's download goes into a folder named by its id."""
    files = (file for item in items for file in _files(platform, item).items())
    write_atomically(target, _zipped(files))


def _files(platform: str, item: Returned) -> Mapping[str, bytes]:
    pages = {_flat(name): page for name, page in item.pages.items()}
    if platform == "canvas" and (upload := item.origin.get("upload")):
        # Canvas shows the file under the upload's name, so it has to be of the upload's type.
        if upload.lower().endswith(".zip"):
            notebook = {"feedback.ipynb": item.notebook} if item.notebook else {}
            return {_flat(upload): _zipped((pages | notebook).items())}
        if item.notebook:
            return {_flat(upload): item.notebook}
    prefix = item.origin.get("prefix") if platform in ("moodle", "brightspace") else None
    return {(prefix or f"{_flat(item.student)}/") + name: page for name, page in pages.items()}


def _flat(name: str) -> str:
    return "_".join(path_parts(name))


def _zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer, namer = io.BytesIO(), Namer()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(namer.fresh("/".join(path_parts(name))), content)
    return buffer.getvalue()
