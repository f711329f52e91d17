"""Have a confined child prove, before any student runs, that it cannot reach the answers."""

import os
from pathlib import Path

from polygrade.model.assignment import Surroundings
from polygrade.model.errors import PolygradeError
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.session import Session
from polygrade.sandbox.settings import Sandbox

_PROBE = """
import os
for path in {paths!r}:
    for mode in (os.O_RDONLY, os.O_WRONLY):
        try:
            os.close(os.open(path, mode))
        except OSError:
            continue
        raise RuntimeError(f"can open {{path}}")
"""


def prove_confinement(lane: Lane, around: Surroundings) -> None:
    """Without a sandbox, this proves only that a child starts."""
    samples = [_some_file(Path(place), around) for place in around.private]
    if lane.server.settings.sandbox is Sandbox.NONE:
        samples = []
    with Session(lane, {}) as session:
        run = session.run_cell(_PROBE.format(paths=[str(path) for path in samples if path]))
    if run.stopped or run.ran.error:
        reason = run.ran.error.message if run.ran.error else run.stopped
        raise PolygradeError(f"Nothing was graded, because the sandbox failed its test: {reason}")


def _some_file(folder: Path, around: Surroundings) -> Path | None:
    found = (Path(place, name) for place, _, names in os.walk(folder) for name in names)
    hidden = (path for path in found if not any(map(path.is_relative_to, around.shared)))
    return next((path for path in hidden if path.is_file() and not path.is_symlink()), None)
