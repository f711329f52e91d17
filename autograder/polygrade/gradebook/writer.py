"""Write a scorecard into the gradebook. Whatever a person entered there is left alone."""

from msgspec.structs import replace
from nbgrader.api import new_uuid

from polygrade.gradebook import tables
from polygrade.gradebook.book import Book, as_json, gradebook_id
from polygrade.gradebook.hand_marks import Adjustments, after_regrade, final_score
from polygrade.gradebook.history import Change, log_changes
from polygrade.gradebook.submissions import Submission, Submissions
from polygrade.model.attempt import Attempt
from polygrade.model.marks import Concern, Mark, Note, Outcome, Scorecard, mark_key
from polygrade.model.obstacles import what_happened

_STILL_STANDS = Note(Concern.FAULT, "The marks from the last good run still stand.")


class Writer:
    """Records the results of one assignment. The caller commits."""

    def __init__(self, book: Book, assignment: str) -> None:
        self._book, self._name = book, assignment
        self._submissions = Submissions(book, assignment)

    def record(self, attempt: Attempt, scorecard: Scorecard, grader: str) -> list[Change]:
        """Returns the marks that moved. `grader` is a digest of what did the grading."""
        student = gradebook_id(attempt.student)
        grader = "" if scorecard.has_fault else grader
        moved, adjustments = list[Change](), Adjustments()
        if before := next(self._submissions.read([student]), None):
            if before.work == attempt.work:
                scorecard = _without_losses(before.scorecard, scorecard)
            moved, adjustments = self._update(before, scorecard, attempt)
            log_changes(self._book, moved)
        else:
            self._insert(student, attempt.name, scorecard)
            total = sum(mark.score or 0 for mark in scorecard.marks)
            log_changes(self._book, [Change(self._name, student, "", None, total, "first graded")])
        self._book.put(
            tables.scorecards,
            assignment=self._name,
            student=student,
            scorecard=as_json(scorecard),
            work=attempt.work,
            grader=grader,
            adjustments=as_json(adjustments),
        )
        return moved

    def _insert(self, student: str, name: str, scorecard: Scorecard) -> None:
        book, known, submission = self._book, self._submissions, new_uuid()
        if not book.rows(tables.students, id=student):
            first, _, last = name.replace(",", "").rpartition(" ")
            names = {"first_name": gradebook_id(first), "last_name": gradebook_id(last)}
            book.add(
                tables.students,
                [{"id": student} | (names | {"lms_user_id": student} if name else {})],
            )
        book.add(
            tables.submissions,
            [{"id": submission, "assignment_id": known.id, "student_id": student}],
        )
        ids = {name: new_uuid() for name in known.notebooks.values()}
        notebooks = [
            {"id": ids[name], "assignment_id": submission, "notebook_id": notebook}
            for notebook, name in known.notebooks.items()
        ]
        scores = {mark.key: mark.score for mark in scorecard.marks}
        grades = [
            {
                "notebook_id": ids[notebook],
                "cell_id": cell,
                "auto_score": (score := scores[mark_key(notebook, name)]),
                "needs_manual_grade": score is None,
            }
            for cell, (notebook, name, _) in known.scored.items()
        ]
        comments = [
            {"notebook_id": ids[key[0]], "cell_id": cell, "auto_comment": _remark(key, scorecard)}
            for cell, key in known.commented.items()
        ]
        book.add(tables.notebooks, notebooks)
        book.add(tables.grades, grades)
        book.add(tables.comments, comments)

    def _update(
        self, before: Submission, scorecard: Scorecard, attempt: Attempt
    ) -> tuple[list[Change], Adjustments]:
        work = attempt.work
        earlier = {mark.key: mark for mark in before.scorecard.marks}
        moved, hand = [], dict(before.adjustments.hand)
        for mark in scorecard.marks:
            grade, old = before.grades[mark.key], earlier.get(mark.key)
            if known := before.adjustments.hand.get(mark.key):
                # What was entered before our first run is taken to be for this work.
                hand[mark.key] = after_regrade(
                    known if before.stored else replace(known, work=work), mark, work
                )
            scores = (
                final_score(grade.auto_score, known),
                final_score(mark.score, hand.get(mark.key)),
            )
            self._book.change(
                tables.grades, grade, auto_score=mark.score, needs_manual_grade=scores[1] is None
            )
            if scores[0] != scores[1] or (old and old.max_score != mark.max_score):
                reason = _why_moved(old, mark, before, attempt)
                if known and hand[mark.key].waits != known.waits:
                    reason += ", so the hand mark " + ("holds again" if known.waits else "waits")
                moved.append(
                    Change(self._name, before.row.student_id, mark.exercise, *scores, reason)
                )
        for cell in self._submissions.commented.values():
            comment = before.comments[mark_key(*cell)]
            self._book.change(tables.comments, comment, auto_comment=_remark(cell, scorecard))
        return moved, replace(before.adjustments, hand=hand)


def _without_losses(earlier: Scorecard, new: Scorecard) -> Scorecard:
    """A fault of ours takes away no mark that the same work has already been given."""
    given = {mark.key: mark for mark in earlier.marks if mark.answer_digest}

    def kept(mark: Mark) -> Mark:
        old = given.get(mark.key)
        if (
            not old
            or mark.verdict.outcome is not Outcome.GRADER_FAULT
            or old.max_score != mark.max_score
        ):
            return mark
        # An obstacle that has come to light puts a lost mark in doubt, and no full one.
        return old if old.verdict.share == 1 or not mark.verdict.obstacle else mark

    marks = [kept(mark) for mark in new.marks]
    if marks == new.marks:
        return new
    basis = new if new.was_run else earlier
    faults = [note for note in new.notes if note.kind is Concern.FAULT]
    faults += [
        Note(Concern.FAULT, f"`{mark.exercise}` {what_happened(mark.verdict.obstacle)}.")
        for mark in new.marks
        if mark.verdict.obstacle and mark not in marks
    ]
    notes = [note for note in basis.notes if note.kind is not Concern.FAULT]
    return replace(basis, marks=marks, notes=[*notes, *faults, _STILL_STANDS])


def _remark(cell: tuple[str, str], scorecard: Scorecard) -> str | None:
    return "No response." if cell in scorecard.unanswered else None


def _why_moved(old: Mark | None, new: Mark, before: Submission, attempt: Attempt) -> str:
    if not before.stored:
        return "regraded by polygrade"
    if old is None:
        return "a new graded cell"
    if before.work != attempt.work and attempt.is_from_the_site:
        return f"the hand-in with the receipt {attempt.receipt} now counts"
    if before.work != attempt.work:
        return "a new submission"
    if old.max_score != new.max_score:
        return f"now worth {new.max_score:g} points, not {old.max_score:g}"
    if new.verdict.obstacle:
        return f"the answer {what_happened(new.verdict.obstacle)}"
    if old.verdict.outcome is Outcome.GRADER_FAULT:
        return "the answer can now be run"
    was, now = ({c.label: c.passed for c in mark.verdict.checks} for mark in (old, new))
    flipped = [
        f'{"now " if label in was else ""}{"passes" if passed else "fails"} "{label}"'
        for label, passed in now.items()
        if was.get(label) != passed
    ]
    if not flipped:
        return f"the course or the grader changed, and its feedback now says: {new.verdict.message}"
    return f"the checks changed: {'; '.join(flipped)}"
