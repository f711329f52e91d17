"""Lay out a released course with a synthetic class in submitted/, ready for `polygrade grade`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.levels import LEVELS, level_class
from benchmarks.mix import MIX


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.classes", description=__doc__)
    parser.add_argument("kind", choices=[*MIX, *LEVELS, *LEVELS.values()])
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--students", type=positive, default=200, metavar="N")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} exists. Give a new folder.")
    with tempfile.TemporaryDirectory() as scratch:
        if options.kind in MIX:
            cohort = MIX[options.kind].cohort(Path(scratch), options.students)
        else:
            level = LEVELS.get(options.kind, options.kind)
            cohort = level_class(Path(scratch), level, options.students).cohort
        cohort.lay_out(options.folder)
    print(f"{options.students} students of {cohort.assignment} are in {options.folder}.")


if __name__ == "__main__":
    main()
