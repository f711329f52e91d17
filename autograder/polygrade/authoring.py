"""What a master calls in its first cell."""

import importlib
import os
import sys
from pathlib import Path

_entered: dict[Path, str] = {}  # the assignment whose master is open, by its course


def enter_course() -> None:
    """Let a master run as a student's notebook does, with `solutions` importable too."""
    here = Path.cwd()
    root = next(p for p in (here, *here.parents) if (p / "solutions" / "__init__.py").is_file())
    sys.path[:0] = [str(root / "exercises"), str(root)]
    if here != root / "exercises":
        os.environ["POLYCHECK_LEVEL"] = _entered[root] = here.name
    (root / "exercises").mkdir(exist_ok=True)
    os.chdir(root / "exercises")
    if root in _entered:  # and not in a build, which has imported them in its own way
        _import_solutions(root, _entered[root])


def _import_solutions(root: Path, assignment: str) -> None:
    """Afresh, so that running the cell again picks up an edit. The assignment's own names win."""
    for loaded in [name for name in sys.modules if name.partition(".")[0] == "solutions"]:
        del sys.modules[loaded]
    importlib.invalidate_caches()
    if (root / "solutions" / f"{assignment}.py").is_file():
        own = vars(importlib.import_module(f"solutions.{assignment}"))
        vars(sys.modules["solutions"]).update({n: v for n, v in own.items() if n[:2] != "__"})
