"""Turn a notebook's run into a verdict on each of its tests."""

from collections.abc import Callable, Iterable

from polygrade.grading.answers import answers_by_position
from polygrade.grading.execute import Execution
from polygrade.grading.failures import with_first_failure
from polygrade.grading.waiting import Excuses, waiting_verdict
from polygrade.intake.repair import Placed
from polygrade.judge.cell_tests import judge_test_cell
from polygrade.master import MasterCell
from polygrade.results import Cause, Obstacle, Outcome, Verdict, fault_verdict
from polygrade.run.session import CellRun

Reference = Callable[[str], CellRun]  # how a test cell fares in the solved master


def judge_tests(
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
        verdict = execution.verdicts.get(position) or _of_cell(test, position, execution, reference)
        if verdict.share != 1:
            verdict = with_first_failure(verdict, position, answer, placed, execution)
            obstacles = [*throughout, *_obstacles(test, position, execution, reference)]
            if obstacle := excuses.first(obstacles):
                verdict = waiting_verdict(obstacle)
            elif verdict.outcome is Outcome.GRADER_FAULT and verdict.share is not None:
                verdict = waiting_verdict(Obstacle(Cause.GRADER, verdict.message.rstrip(".")))
        verdicts[position] = verdict
    return verdicts


def _of_cell(
    test: MasterCell, position: int, execution: Execution, reference: Reference
) -> Verdict:
    if position in execution.runs:
        return judge_test_cell(test, execution.runs[position], lambda: reference(test.grade_id))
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
