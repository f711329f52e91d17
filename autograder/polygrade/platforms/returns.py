"""Pack feedback in the form that each platform takes back."""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from polygrade.platforms.records import Returned
from polygrade.system.filenames import Namer, path_parts
from polygrade.system.files import write_atomically

_TEAM = re.compile(r"(?i)\b(team|group|grup|pair|squad|[eé]quip|groep|duo|binôme|trio)|\d")


def feedback_zip(platform: str, items: Iterable[Returned], target: Path) -> None:
    """Work that did not come from the platform's download goes into a folder named by its id."""
    files = (file for item in items for file in _files(platform, item).items())
    write_atomically(target, _zipped(files))


def may_be_teams(names: list[str]) -> bool:
    """Moodle's download does not say whether its numbers are participants' or groups'."""
    is_anonymous = len(set(names)) == 1 < len(names)
    return not is_anonymous and any(" " not in name or _TEAM.search(name) for name in names)


def goes_by_hand(platform: str, origin: Mapping[str, str]) -> bool:
    """Canvas shows feedback under the upload's name, so it has to be of the upload's type."""
    upload = origin.get("upload", "").lower()
    return (
        platform == "canvas" and bool(upload) and not upload.endswith((".ipynb", ".zip", ".html"))
    )


def _files(platform: str, item: Returned) -> Mapping[str, bytes]:
    pages = {_flat(name): page for name, page in item.pages.items()}
    upload = item.origin.get("upload")
    if platform == "canvas" and upload and not goes_by_hand(platform, item.origin):
        if upload.lower().endswith(".zip"):
            return {_flat(upload): _zipped((pages | {"feedback.ipynb": item.notebook}).items())}
        is_page = upload.lower().endswith(".html")
        return {_flat(upload): b"".join(pages.values()) if is_page else item.notebook}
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
