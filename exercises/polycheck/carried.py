"""Put the files that a notebook carries where its code looks for them."""

import contextlib
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .public import add_levels

_unpacked: list[TemporaryDirectory[str]] = []  # each is deleted when the kernel ends
_left: list[Path] = []
altered: list[str] = []  # data beside the notebook that is not what the grader has


def notebook_folder() -> Path:
    return _left[0] if _left else Path.cwd()


def library_folder() -> Path:
    """Where polycheck can be imported from. A system may clear out old temporary files."""
    return Path(_unpacked[-1].name) if _unpacked else Path(__file__).parent.parent


def settle_in(unpacked: TemporaryDirectory[str]) -> None:
    """Beside the notebook, or in a folder of our own if that one is read-only."""
    _unpacked.append(unpacked)
    add_levels(Path(unpacked.name, "polycheck"))
    carried = Path(unpacked.name, "beside")
    for path in sorted(filter(Path.is_file, carried.rglob("*"))):
        place = path.relative_to(carried)
        try:
            if not place.exists():
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, place)
            elif place.suffix != ".md" and place.read_bytes() != path.read_bytes():
                altered.extend([place.as_posix()] if place.parts[0] == "data" else [])
                print(
                    f"Your {place} is not the one in this notebook. Move it away to get that one."
                )
        except OSError:
            _work_in(carried)
            return


def _work_in(folder: Path) -> None:
    _left.append(Path.cwd())
    sys.path.append(str(Path.cwd()))
    for own in Path.cwd().iterdir():
        with contextlib.suppress(OSError):  # the name is taken, or Windows allows no link
            (folder / own.name).symlink_to(own)
    os.chdir(folder)
