"""What a student may see of one attempt before the release: its automatic marks, or some."""

from msgspec.structs import replace

from polygrade.model.assignment import Assignment, Marking
from polygrade.model.attempt import Attempt
from polygrade.model.marks import Mark, Outcome, Scorecard, Verdict, mark_key
from polygrade.model.rules import Shows
from polygrade.model.standing import Line, Standing

_LATER = Verdict(Outcome.WITHHELD, None, "This mark is shown when marks are released.")
_GUESSABLE = Verdict(
    Outcome.WITHHELD,
    None,
    "Your answer is recorded. Its mark is shown later, since it would give the answer away.",
)
_RAISED = (
    "Your code raised an error in a test. Run the test cell to see whether it was a visible one. "
    "A hidden test's error is shown when marks are released."
)


def first_look(
    assignment: Assignment, attempt: Attempt, scorecard: Scorecard, shows: Shows, submitted: str
) -> Standing:
    """It has no late penalty, whose size would tell the marks that are withheld."""
    items = {mark_key(item.notebook, item.name): item for item in assignment.items}
    tests = (cell for cell in assignment.cells if cell.item and cell.item.marking is Marking.TEST)
    hidden_tests = [cell.item for cell in tests if cell.graded_source != cell.released.source]

    def line(mark: Mark) -> Line:
        item, verdict = items[mark.key], mark.verdict
        if shows is Shows.ON_RELEASE:
            verdict = _LATER
        elif shows is Shows.AT_ONCE and item.is_guessable:
            verdict = verdict if verdict.outcome is Outcome.NOT_ATTEMPTED else _GUESSABLE
        score = mark.score if verdict is mark.verdict else None
        if shows is Shows.AT_ONCE and item in hidden_tests:
            verdict = _without_inputs(verdict)
        return Line(item.notebook, item.name, mark.max_score, score, False, verdict, [], item.label)

    lines = [line(mark) for mark in scorecard.marks if mark.key in items]
    withheld = tuple(f"`{m.exercise}`" for m in lines if m.verdict.outcome is Outcome.WITHHELD)
    notes = [note for note in scorecard.notes if not note.text.startswith(withheld)]
    return Standing(
        attempt.student, attempt.name, assignment.name, attempt, lines, notes,
        submitted, "", 0, 0, scorecard.sandbox, attempt.work,
    )  # fmt: skip


def _without_inputs(verdict: Verdict) -> Verdict:
    """A test in a cell is the same in every attempt, and an error or a warning may quote it."""
    is_quoting = verdict.outcome is Outcome.RAISED and not verdict.missing_name
    return replace(verdict, message=_RAISED if is_quoting else verdict.message, warnings=[])
