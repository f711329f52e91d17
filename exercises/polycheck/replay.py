"""Run a saved notebook from the top in another process, and judge each answer where it stands."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .carried import library_folder, notebook_folder
from .findings import DONE
from .public import frozen_level
from .saved import CARRIED, Saved, SavedCell, defined_in, functions_in, has_code

_START_SECONDS, _GRACE_SECONDS, _MOST_RUNS = 120, 3, 8
_START = "import sys; sys.path[:0] = sys.argv[2:]; from polycheck.rehearsal import main; main()"


@dataclass(frozen=True)
class Step:
    source: str = ""  # of a cell to run
    judged: str = ""  # or the exercise to judge
    grade_id: str = ""  # of an answer or a test that is run
    is_second_try: bool = False
    is_demo: bool = False
    is_test: bool = False


@dataclass
class Replay:
    outcomes: dict[str, str] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    troubles: list[str] = field(default_factory=list)  # cells that hang or end Python
    altered: list[str] = field(default_factory=list)  # data files
    is_complete: bool = False


def replay(saved: Saved, level: str) -> Replay:
    steps, fatal, with_demos = _steps(saved.cells, frozen_level(level)), dict[int, str](), False
    for _ in range(_MOST_RUNS):
        left_out = [
            *fatal,
            *(at for at, step in enumerate(steps) if step.is_demo and not with_demos),
        ]
        events, cause = _run(level, steps, left_out)
        if cause and events:
            fatal[events[-1]["step"]] = cause
        elif not with_demos and any("NameError" in str(event) for event in events):
            with_demos = True
        else:
            break
    events += [{"step": at, "stopped": why} for at, why in fatal.items()]
    return _summed_up(steps, events, is_complete=not cause)


def _steps(cells: list[SavedCell], level: dict[str, Any]) -> list[Step]:
    code = [cell for cell in cells if cell.is_code and not _is_skipped(cell, level)]
    tests = {name: source for name, source in level["tests"].items() if has_code(source)}
    defines = [defined_in(cell.source) for cell in code]
    due: dict[int, list[str]] = {}
    for name in level["exercises"]:
        call = re.compile(rf"""check\(\s*(name\s*=\s*)?["']{name}["']""")
        own = [at for at, c in enumerate(code) if c.grade_id in (name, f"{name}_answer")]
        calls = [
            at for at, c in enumerate(code) if call.search(c.source) and (c.is_as_given or not own)
        ]
        places = own + calls or [at for at, names in enumerate(defines) if name in names]
        due.setdefault(max(places, default=len(code) - 1), []).append(name)
    # The grader puts back a given cell that was changed or deleted, and runs the student's too.
    restored = dict(level["locked"])
    steps = [Step(cell.source) for cell in code if CARRIED.search(cell.source)][:1]
    steps += [Step(restored.pop(n)) for n in list(restored) if n not in {c.grade_id for c in code}]
    answered: set[str] = set()
    for at, cell in enumerate(code):
        is_spare_stub = (
            cell.is_as_given and cell.grade_id.endswith("_answer") and defines[at] & answered
        )
        answered |= set() if cell.is_as_given else defines[at]
        if not is_spare_stub and not (cell.grade_id in tests and cell.is_as_given):
            is_demo = cell.is_as_given and "demo" in cell.tags
            answer = "" if cell.grade_id in tests else cell.grade_id
            steps.append(Step(CARRIED.sub("", cell.source), grade_id=answer, is_demo=is_demo))
        if cell.grade_id in tests:
            steps.append(Step(tests.pop(cell.grade_id), grade_id=cell.grade_id, is_test=True))
        if cell.grade_id in restored and not cell.is_as_given:
            steps.append(Step(restored[cell.grade_id]))
        steps += [Step(judged=name) for name in due.get(at, [])]
    steps += [Step(source, grade_id=name, is_test=True) for name, source in tests.items()]
    # A function that is corrected further down counts. One that is first written there does not.
    below = {name: set().union(*defines[at + 1 :]) for at, names in due.items() for name in names}
    above = {name: set().union(*defines[: at + 1]) for at, names in due.items() for name in names}
    functions = functions_in("\n".join(cell.source for cell in code if not cell.is_as_given))
    corrected = [
        name
        for name, exercise in level["exercises"].items()
        if exercise["kind"] == "function"
        and name in below
        and below[name] & functions & (above[name] | {name})
    ]
    return steps + [Step(judged=name, is_second_try=True) for name in corrected]


def _is_skipped(cell: SavedCell, level: dict[str, Any]) -> bool:
    """On a cell that it tracks, the grader heeds only the instructor's tag."""
    return cell.grade_id in level["skipped"] if cell.grade_id else "skip-execution" in cell.tags


def _run(level: str, steps: list[Step], left_out: list[int]) -> tuple[list[dict[str, Any]], str]:
    """What the process reported, and why it stopped early if it did."""
    seconds = frozen_level(level)["seconds"]
    environment = os.environ | {
        "NBGRADER_EXECUTION": "fresh",
        "MPLBACKEND": "agg",
        "PYTHONUTF8": "1",
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        plan, log = Path(folder, "plan.json"), Path(folder, "log")
        wanted = [(at, asdict(step)) for at, step in enumerate(steps) if at not in left_out]
        plan.write_text(
            json.dumps({"level": frozen_level(level), "steps": wanted, "log": str(log)}), "ascii"
        )
        log.touch()
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", _START, str(plan), str(library_folder())]
        with subprocess.Popen(
            command, cwd=notebook_folder(), env=environment, stdin=quiet, stdout=quiet, stderr=quiet
        ) as process:
            try:
                hangs = _watch(process, log, seconds)
            finally:
                process.kill()
        events = [json.loads(line) for line in log.read_bytes().split(b"\n")[:-1]]
    if events and events[-1]["step"] is None:
        return events[:-1], ""
    return events, f"ran for more than {seconds:g} seconds" if hangs else "ended the Python process"


def _watch(process: subprocess.Popen[bytes], log: Path, seconds: float) -> bool:
    """Whether a step went on although it was interrupted."""
    size, end = 0, time.monotonic() + _START_SECONDS
    while process.poll() is None:
        if log.stat().st_size != size:
            size, end = log.stat().st_size, time.monotonic() + seconds + _GRACE_SECONDS
        if time.monotonic() > end:
            return True
        time.sleep(0.05)
    return False


def _summed_up(steps: list[Step], events: list[dict[str, Any]], is_complete: bool) -> Replay:
    found = Replay(is_complete=is_complete)
    errors: dict[str, str] = {}
    failed_tests: set[str] = set()
    for event in sorted(events, key=lambda event: event["step"]):
        step, why = steps[event["step"]], event.get("stopped")
        found.altered += event.get("altered", [])
        if step.is_test and (failure := why or event.get("error")):
            failed_tests.add(step.grade_id)
            found.outcomes[step.grade_id] = "wrong"
            found.messages[step.grade_id] = f"Its test cell {failure}."
        elif step.is_test:
            found.outcomes[step.grade_id] = "passed"
        elif "error" in event:
            errors[step.grade_id.removesuffix("_answer")] = event["error"]
        elif why and not step.judged:
            start = step.source.strip().splitlines()[0][:60].replace("`", "'")
            found.troubles.append(f"The cell that begins `{start}` {why}.")
        elif why or "outcome" in event:
            outcome = "wrong" if why else event["outcome"]
            message = f"It {why}." if why else event["message"]
            error = errors.get(step.judged, "")
            if outcome == "not_attempted" and error and "NotImplementedError" not in error:
                outcome, message = "wrong", f"Its cell {error}."
            if step.judged in failed_tests and outcome in DONE:
                continue
            if not step.is_second_try or outcome in DONE:
                found.outcomes[step.judged], found.messages[step.judged] = outcome, message
    return found
