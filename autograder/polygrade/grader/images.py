"""Embed the image files that a notebook links to, so that a page needs nothing beside it."""

import base64
import functools
import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import unquote

from polygrade.model import limits

_SIGNATURES = {
    "png": re.compile(rb"\x89PNG"),
    "jpeg": re.compile(rb"\xff\xd8\xff"),
    "gif": re.compile(rb"GIF8"),
    "webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "svg+xml": re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=<).{0,1000}?<svg", re.DOTALL),
}
_COPY_NUMBER = re.compile(r"(?:-\d{1,3}| ?\(\d{1,3}\))(?=\.\w+$)")


class LinkedImages:
    """One notebook's images. A link only ever chooses among the files given here."""

    def __init__(
        self, files: Mapping[str, Path], written: Callable[[], Mapping[str, Path]] = dict
    ) -> None:
        """`written` gives the files that the notebook's code left, and is called only if needed."""
        self._files = files
        self._written = functools.cache(written)
        self._room = limits.NOTEBOOK_BYTES
        self._read = functools.cache(_data_address)
        self.digests: list[str] = []  # of each of `files` that was embedded, in order

    def address(self, link: str) -> str:
        """A `data:` address, or nothing if the link leads to no image that can be shown."""
        if not self._room:
            return ""
        name = unquote(link).replace("\\", "/").removeprefix("./")
        path = self._files.get(name)
        if not path and (made := self._written().get(name)):
            return self.within_limit(self._read(made))
        path = path or self._by_loose_name.get(name.rpartition("/")[2].casefold())
        if address := self.within_limit(self._read(path) if path else ""):
            self.digests.append(hashlib.sha256(address.encode()).hexdigest())
        return address

    def within_limit(self, address: str) -> str:
        """Every use counts, or many links to one image would make a huge page."""
        if len(address) > self._room:
            self._room = 0  # so that no more files are read
            return ""
        self._room -= len(address)
        return address

    @functools.cached_property
    def _by_loose_name(self) -> dict[str, Path]:
        """Platforms drop folders and number a second upload, and Windows ignores case."""
        names = {name.rpartition("/")[2].casefold(): path for name, path in self._files.items()}
        return {_COPY_NUMBER.sub("", name): names[name] for name in sorted(names)} | names


def _data_address(path: Path) -> str:
    try:
        if path.stat().st_size > limits.CELL_RICH_BYTES:
            return ""
        content = path.read_bytes()
    except OSError:
        return ""
    kind = next((kind for kind, start in _SIGNATURES.items() if start.match(content[:2000])), None)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}" if kind else ""
