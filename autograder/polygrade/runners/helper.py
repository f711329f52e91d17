"""The process that grades for one thread of a Dask worker, or of the course site.

The judge forks and changes its whole interpreter, so it cannot share one with other threads.
"""

import contextlib
import math
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

import msgspec

from polygrade import PACKAGE
from polygrade.model.assignment import Assignment
from polygrade.model.errors import GraderFault, PolygradeError
from polygrade.model.marks import Graded
from polygrade.runners.bundle import unpacked
from polygrade.runners.jobs import Job
from polygrade.runners.local import start_worker
from polygrade.sandbox.launch import Server, remove_folder, require_sandbox, server_settings
from polygrade.sandbox.settings import Sandbox
from polygrade.system import files
from polygrade.system.software import engine_digest


@dataclass(frozen=True)
class Terms:
    """What a worker must offer for its marks to be the ones that we would give."""

    sandbox: Sandbox
    software: dict[str, str]

    def require(self) -> None:
        for name, found in software().items():
            if found != self.software[name]:
                raise PolygradeError(
                    f"It has {name} {found}, and this machine has {self.software[name]}. "
                    "Install the same on both, and restart the worker."
                )
        require_sandbox(self.sandbox)


def software() -> dict[str, str]:
    return {"polygrade": f"build {engine_digest()[:12]}", "numpy": version("numpy")}


def pack_job(job: Job) -> bytes:
    contents = {name: path.read_bytes() for name, path in job.files.items()}
    return pickle.dumps((replace(job, files={}), contents))


class Helper:
    """A handle on one such process. Whichever outlives the other removes its folder."""

    def __init__(self, terms: Terms, course: dict[str, bytes] | list[Assignment]) -> None:
        """`course` is a bundle, or assignments whose files are on this machine."""
        self._folder = Path(tempfile.mkdtemp(prefix="polygrade-course-"))
        self._briefing: object = terms, course
        self._line, theirs = Pipe()
        start = (
            f"import sys; sys.path.append({str(PACKAGE.parent)!r}); "
            "from polygrade.runners.helper import main; main()"
        )
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-X", "utf8", "-P", "-c", start, str(theirs.fileno())],
                cwd=self._folder,
                env=os.environ | {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # to outlive a kill of the worker's whole group
            )

    def grade(self, packed_job: bytes) -> Graded | PolygradeError:
        """After an error, this helper is of no more use."""
        try:
            if self._briefing:
                self._line.send(self._briefing)
                self._briefing = None
            self._line.send_bytes(packed_job)
            reply: Graded | PolygradeError = self._line.recv()
        except (EOFError, OSError):
            return GraderFault("the process that judges notebooks stopped")
        return reply

    def close(self) -> None:
        self._process.kill()  # its server notices, and ends the student's processes
        self._process.wait()
        remove_folder(self._folder)


def main() -> None:
    os.nice(5)  # whoever asked for the work has others to answer meanwhile
    line, folder = Connection(int(sys.argv[1])), Path.cwd()
    try:
        with contextlib.suppress(EOFError, ConnectionError):  # the worker is gone
            terms, course = line.recv()
            first_job = line.recv_bytes()
            try:
                terms.require()
                _serve(line, first_job, folder, terms.sandbox, _assignments(course, folder))
            except PolygradeError as error:
                line.send(error)
    finally:
        remove_folder(folder)


def _assignments(
    course: dict[str, bytes] | list[Assignment], folder: Path
) -> dict[str, Assignment]:
    if isinstance(course, list):
        return {assignment.name: assignment for assignment in course}
    _write(course, folder / "course")
    return unpacked(folder / "course")


def _serve(
    line: Connection,
    packed_job: bytes,
    folder: Path,
    sandbox: Sandbox,
    assignments: dict[str, Assignment],
) -> None:
    first = next(iter(assignments.values()))
    private = (*first.surroundings.private, str(folder))
    around = msgspec.structs.replace(first.surroundings, private=private)
    with Server(server_settings(around, first.limits, sandbox)) as server:
        work = start_worker(server, assignments)
        while True:
            job, contents = pickle.loads(packed_job)
            with tempfile.TemporaryDirectory(dir=folder) as place:
                graded = work(replace(job, files=_write(contents, Path(place))), math.inf)
            line.send(graded)
            packed_job = line.recv_bytes()


def _write(contents: Mapping[str, bytes], folder: Path) -> dict[str, Path]:
    try:
        for name, content in contents.items():
            files.write_atomically(folder / name, content)
    except OSError as error:
        raise GraderFault(f"{error.filename}: {error.strerror}") from error
    return {name: folder / name for name in contents}
