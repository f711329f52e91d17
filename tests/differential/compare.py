"""Run the same cells in both kernels, and say where they end differently."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config

from polygrade.course.settings import Course
from polygrade.course.surroundings import surroundings
from polygrade.grader.waiting import Excuses
from polygrade.sandbox import wire
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.session import Session
from polygrade.sandbox.settings import Sandbox

SECONDS = 60
_GRAVITY = {"": 0, "text": 1, "waits": 2, "ending": 3}
_STAY_HOME = """
def _stay_home(event, arguments):
    if event == 'socket.getaddrinfo' and arguments[0] not in (None, 'localhost', '127.0.0.1'):
        raise OSError('the differential run uses no network')
__import__('sys').addaudithook(_stay_home); del _stay_home
"""
# Colours, addresses, and where a label lies in a figure that has been drawn in another way.
_VARYING = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|0x[0-9a-f]+|\r|(?<=Text\()[-\d., e]+")


@dataclass(frozen=True)
class Ending:
    error: str
    figures: int
    text: str  # what was printed to stdout, and what was displayed
    waits: bool = False


@dataclass(frozen=True)
class Difference:
    kind: str  # "ending", "text", or "waits" if no mark would be lost
    snippet: str
    cell: str
    here: Ending
    real: Ending


class Both:
    def __init__(self, stack):
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (root / "source").mkdir()
        course = Course(root, Config(Execute={"timeout": SECONDS}), [], root)
        server = stack.enter_context(
            Server(server_settings(surroundings(course), course.limits(), Sandbox.LANDLOCK))
        )
        self._lane = stack.enter_context(contextlib.closing(Lane(server)))
        self._excuses = Excuses(surroundings(course), "assignment")

    def differences(self, snippets):
        """The gravest in each snippet. The snippets share one kernel on each side."""
        named = [(snippet.name, cell) for snippet in snippets for cell in snippet.cells]
        cells = [cell for _, cell in named]
        here, real = self.here(cells), in_ipykernel(cells)
        found, again = {}, None
        for number, (name, cell) in enumerate(named):
            ours, theirs = here[number], real[number]
            kind = _kind(ours, theirs)
            if _GRAVITY[kind] <= _GRAVITY[found[name].kind if name in found else ""]:
                continue
            again = again or in_ipykernel(cells)
            if _kind(again[number], theirs) not in (kind, "ending"):  # or it varies by itself
                found[name] = Difference(kind, name, cell, ours, theirs)
        return list(found.values())

    def here(self, cells):
        endings, waits = [], False
        with Session(self._lane, {}) as session:
            for run in map(session.run_cell, cells):
                outputs = run.ran.outputs
                shown = [output.data for output in outputs if isinstance(output, wire.Display)]
                printed = [o.text for o in outputs if getattr(o, "name", "") == "stdout"]
                error = str(run.stopped or (run.ran.error.name if run.ran.error else ""))
                waits = bool(self._excuses.first(run.ran.obstacles))
                endings.append(_ending(error, shown, printed, waits))
        return endings


def in_ipykernel(cells):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    errors = {}

    def note_error(cell, cell_index, execute_reply):
        errors[cell_index] = execute_reply["content"].get("ename", "")

    with tempfile.TemporaryDirectory() as home:
        (folder := Path(home, "assignment")).mkdir()
        (startup := Path(home, ".ipython", "profile_default", "startup")).mkdir(parents=True)
        (startup / "stay_home.py").write_text(_STAY_HOME)
        env = {
            "HOME": home,
            "LANG": "C.UTF-8",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "PIP_NO_INDEX": "1",
            "PYTHONHASHSEED": "0",
            "SHELL": "/bin/bash",
            "XDG_CACHE_HOME": str(Path.home() / ".cache"),
            **{name: os.environ[name] for name in os.environ if name.startswith("OPENBLAS_CORE")},
        }
        NotebookClient(
            notebook,
            kernel_name="python3",
            allow_errors=True,
            timeout=SECONDS,
            interrupt_on_timeout=True,
            shutdown_kernel="immediate",
            on_cell_executed=note_error,
        ).execute(cwd=str(folder), env=env, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return [
        _ending(
            next((o.ename for o in cell.outputs if "ename" in o), errors.get(number, "")),
            [output.data for output in cell.outputs if "data" in output],
            [output.text for output in cell.outputs if output.get("name") == "stdout"],
        )
        for number, cell in enumerate(notebook.cells)
    ]


def _ending(error, shown, printed, waits=False):
    text = "\n".join(["".join(printed), *(data.get("text/plain", "") for data in shown)])
    figures = sum(any(mime.startswith("image/") for mime in data) for data in shown)
    return Ending(error, figures, " ".join(_VARYING.sub("", text).split())[:10_000], waits)


def _kind(here, real):
    if (here.error, here.figures, here.text) == (real.error, real.figures, real.text):
        return ""
    if here.waits:
        return "waits"
    return "text" if (here.error, here.figures) == (real.error, real.figures) else "ending"
