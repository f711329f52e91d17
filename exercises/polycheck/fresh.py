"""Run the saved notebook from the top in a new process, as the grader will."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from . import views
from .findings import DONE
from .public import levels
from .selfcheck import GRADING, being_graded, outcomes

_SECONDS = 60


def fresh_run(level: str) -> None:
    """Check that the saved notebook gives the same results from a fresh kernel."""
    if being_graded() or "NBGRADER_EXECUTION" in os.environ or "NBGRADER_VALIDATING" in os.environ:
        return
    names = (os.environ.get("JPY_SESSION_NAME", ""), f"{level}.ipynb")
    path = next((Path(n) for n in names if n.endswith(".ipynb") and Path(n).is_file()), None)
    if path is None:
        message = "The saved notebook was not found. Restart the kernel and run all cells instead."
        views.show_note("not_attempted", "Fresh kernel", message)
        return
    here = outcomes(level, sys._getframe(1).f_globals)
    done = [name for name, outcome in here.items() if outcome in DONE]
    fresh = _run_elsewhere(path, level)
    if fresh is None:
        message = f"From a fresh kernel the notebook crashed, or ran for more than {_SECONDS} s."
        views.show_note("wrong", "Fresh kernel", message)
    elif lost := [f"`{name}`" for name in done if fresh.get(name) not in DONE]:
        message = (
            f"These work here, but not in the saved notebook run from the top: {', '.join(lost)}. "
            "Save, and run this cell again. If they are still listed, they need something that "
            "is defined further down or in a cell that you deleted."
        )
        views.show_note("wrong", "Fresh kernel", message)
    elif done:
        message = f"All {len(done)} finished problems also work from the top of the saved notebook."
        views.show_note("passed", "Fresh kernel", message)
    else:
        views.show_note("not_attempted", "Fresh kernel", "No problem is finished yet.")


def _run_elsewhere(path: Path, level: str) -> dict[str, str] | None:
    environment = {
        **os.environ,
        "NBGRADER_EXECUTION": "fresh",
        "MPLBACKEND": "agg",
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent.parent), *sys.path]),
    }
    code = "import sys; from polycheck.fresh import run_saved; run_saved(*sys.argv[1:])"
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "outcomes.json")
        try:
            subprocess.run(
                [sys.executable, "-c", code, str(path), level, str(report)],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_SECONDS,
            )
            return dict(json.loads(report.read_bytes()))
        except (subprocess.TimeoutExpired, FileNotFoundError):
            return None


def run_saved(path: str, level: str, report: str) -> None:
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Shell(InteractiveShell):
        def enable_gui(self, gui: object = None) -> None:
            """Lets `%matplotlib inline` work without a front end."""

    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    found: dict[str, str] = {}
    os.environ[GRADING] = "1"
    for cell in json.loads(Path(path).read_bytes())["cells"]:
        if cell["cell_type"] != "code":
            continue
        source = "".join(cell["source"])
        shell.run_cell(source)
        for name in levels()[level]:
            if re.search(rf"""check\(\s*(name\s*=\s*)?["']{name}["']""", source):
                found |= outcomes(level, shell.user_ns, only=name)
    Path(report).write_text(json.dumps(found), encoding="utf-8")
