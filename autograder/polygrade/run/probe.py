"""Have a confined child prove, before any student runs, that it cannot reach the answers."""

from pathlib import Path

from polygrade import TEMPLATE
from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.run.kernel import Lane
from polygrade.run.session import Session
from polygrade.run.settings import Sandbox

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


def prove_confinement(lane: Lane, course: Course) -> None:
    """Without a sandbox, this proves only that a child starts."""
    folders = [course.solutions, course.checks, course.source, course.submitted, course.state]
    samples = [_some_file(folder) for folder in (*folders, TEMPLATE / "solutions")]
    if lane.server.settings.sandbox is Sandbox.NONE:
        samples = []
    with Session(lane, {}) as session:
        run = session.run_cell(_PROBE.format(paths=[str(path) for path in samples if path]))
    if run.stopped or run.ran.error:
        reason = run.ran.error.message if run.ran.error else run.stopped
        raise PolygradeError(f"Nothing was graded, because the sandbox failed its test: {reason}")


def _some_file(folder: Path) -> Path | None:
    return next(
        (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()), None
    )
