"""File names that are safe to write, whoever chose them."""

import re
from collections import Counter
from pathlib import PurePosixPath

# File systems allow 255 bytes; the rest is room for a copy's number.
NAME_BYTES = 240


def path_parts(name: str) -> list[str]:
    """The steps of a path, without any that could leave the folder it starts in."""
    steps = re.sub(r"[\x00-\x1f\x7f]", "_", name).replace("\\", "/").split("/")
    return [step for step in steps if step not in ("", ".", "..")] or ["unnamed"]


def shortened(name: str) -> str:
    """Keeps the start, where platforms put ids, and the end, which gives the file's type."""
    raw = name.encode()
    if len(raw) <= NAME_BYTES:
        return name
    return (raw[: NAME_BYTES - 41] + b"~" + raw[-40:]).decode(errors="ignore")


class Namer:
    """Hands out each path once: `a.txt`, then `a (2).txt`."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def fresh(self, wanted: str) -> str:
        name = wanted
        while self._uses[name]:
            self._uses[wanted] += 1
            suffix = PurePosixPath(wanted).suffix
            name = f"{wanted.removesuffix(suffix)} ({self._uses[wanted]}){suffix}"
        self._uses[name] = 1
        return name
