"""Turn a notebook's run into a verdict on each of its tests."""

import re
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from polygrade.grader.answers import answers_by_position
from polygrade.grader.execute import Execution
from polygrade.grader.failures import with_first_failure
from polygrade.grader.judge.cell_tests import judge_test_cell
from polygrade.grader.repair import Placed
from polygrade.grader.waiting import Excuses, waiting_verdict
from polygrade.model.assignment import MasterCell, MasterNotebook
from polygrade.model.marks import Outcome, Verdict, fault_verdict
from polygrade.model.obstacles import Cause, Obstacle
from polygrade.sandbox.session import CellRun

Reference = Callable[[str], CellRun]  # how a test cell fares in the solved master


def judge_tests(
    master: MasterNotebook,
    placed: list[Placed],
    execution: Execution,
    reference: Reference,
    excuses: Excuses,
    throughout: Iterable[Obstacle],
) -> dict[int, Verdict]:
    """By position. The obstacles `throughout` may have touched any cell."""
    verdicts = {}
    for position, answer in answers_by_position(placed).items():
        test = placed[position].master
        if not (test and test.is_test):
            continue
        verdict = _verdict(test, position, execution, reference, master.ignored_stderr)
        if verdict.share != 1:
            verdict = with_first_failure(verdict, position, answer, placed, execution)
            obstacles = [*throughout, *_obstacles(test, position, execution, reference)]
            if obstacle := excuses.first(obstacles):
                verdict = waiting_verdict(obstacle)
            elif verdict.outcome is Outcome.GRADER_FAULT and verdict.share is not None:
                verdict = waiting_verdict(Obstacle(Cause.GRADER, verdict.message.rstrip(".")))
        verdicts[position] = verdict
    return verdicts


def _verdict(
    test: MasterCell, position: int, execution: Execution, reference: Reference, ignored: str
) -> Verdict:
    checked = execution.verdicts.get(position)
    if position not in execution.runs:
        return checked or _of_idle_test(test)
    run = execution.runs[position]
    if ignored and re.search(ignored, run.ran.complaint):
        run = CellRun(replace(run.ran, complaint=""), run.stopped)
    if not checked:
        return judge_test_cell(test, run, lambda: reference(test.grade_id))
    if not checked.share:
        return checked
    # Code beside `polycheck.check` must pass too, but its last value is no score.
    run = CellRun(replace(run.ran, value=None), run.stopped)
    own = judge_test_cell(test, run, lambda: reference(test.grade_id))
    return checked if own.share == 1 else own


def _of_idle_test(test: MasterCell) -> Verdict:
    if test.graded_source.strip():
        return fault_verdict("the master tags this test to be skipped, so it proves nothing")
    return Verdict(Outcome.PASSED, 1, "The test is empty.")


def _obstacles(
    test: MasterCell, position: int, execution: Execution, reference: Reference
) -> list[Obstacle]:
    """What the instructor's solution meets too, and passes with, excuses no wrong value."""
    obstacles = execution.obstacles.get(position, [])
    run = execution.runs.get(position)
    if obstacles and run and (not run.ran.error or run.ran.error.name == "AssertionError"):
        solved = reference(test.grade_id)
        if not (solved.stopped or solved.ran.error):
            return [obstacle for obstacle in obstacles if obstacle not in solved.ran.obstacles]
    return obstacles
