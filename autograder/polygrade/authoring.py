"""What a master calls in its first cell."""

import os
import sys
from pathlib import Path


def enter_course() -> None:
    """Let a master run as a student's notebook does, with `solutions` importable too."""
    here = Path.cwd()
    root = next(p for p in (here, *here.parents) if (p / "solutions" / "__init__.py").is_file())
    sys.path[:0] = [str(root / "exercises"), str(root)]
    if here != root / "exercises":
        os.environ["POLYCHECK_LEVEL"] = here.name
    os.chdir(root / "exercises")
