"""The one function that turns a student's files into marks. Every route to a mark ends here."""

import contextlib
import functools
import math
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from polygrade.grader.autograded import autograded_notebook, safe_cells
from polygrade.grader.execute import Execution
from polygrade.grader.identify import Identifier
from polygrade.grader.images import LinkedImages
from polygrade.grader.judge.suite import Suite
from polygrade.grader.kernels import Kernels
from polygrade.grader.notebook_run import NotebookRun
from polygrade.grader.notebooks import Notebooks
from polygrade.grader.own_numbers import Dealer, OwnNumbers
from polygrade.grader.repair import rebuild
from polygrade.grader.scoring import mark_notebook
from polygrade.grader.traces import traces_in, without_questions
from polygrade.grader.ungraded import placeholder_notebook, ungraded, uniform_marks
from polygrade.grader.uploads import Sorted, sort_submission, with_zips_opened
from polygrade.grader.waiting import Excuses
from polygrade.model.assignment import Assignment
from polygrade.model.errors import Unreadable
from polygrade.model.marks import (
    Concern,
    Graded,
    Note,
    Outcome,
    Scorecard,
    Verdict,
    unreadable_verdict,
)
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.settings import Sandbox


def grade(
    assignment: Assignment,
    files: Mapping[str, Path],
    seed: str,
    bench: "Bench | None" = None,
    known_as: Sequence[str] = (),
    patience: float = math.inf,
) -> Graded:
    """`seed` decides the hidden inputs. A bench keeps a sandbox warm from one call to the next.

    `known_as` has the ids to try for a student's own numbers, if the notebook has lost its id.
    Raises GraderFault if the machine fails. A bad submission is a result, not an error.
    Raises SetAside if a cell or an exercise takes more than `patience` seconds.
    """
    if bench:
        return bench.grader_for(assignment).grade(dict(files), seed, known_as, patience)
    settings = server_settings(assignment.surroundings, assignment.limits, Sandbox.LANDLOCK)
    with Server(settings) as server, contextlib.closing(Bench(server)) as bench:
        return grade(assignment, files, seed, bench, known_as, patience)


class Bench:
    """What one worker keeps between submissions. It runs no student code itself."""

    def __init__(self, server: Server) -> None:
        self._kernels = Kernels(server)
        self._grader: _Grader | None = None

    def grader_for(self, assignment: Assignment) -> "_Grader":
        """One at a time, since hidden checks are imported under the same names."""
        if not self._grader or self._grader.assignment is not assignment:
            self._close_grader()
            self._grader = _Grader(assignment, self._kernels)
        return self._grader

    def close(self) -> None:
        self._close_grader()
        self._kernels.close()

    def _close_grader(self) -> None:
        if self._grader:
            self._grader.notebooks.close()


class _Grader:
    def __init__(self, assignment: Assignment, kernels: Kernels) -> None:
        self.assignment = assignment
        self._server = kernels.server
        self._identifier = Identifier.beside(assignment)
        self._suite = self._dealer = None
        if assignment.checks:
            self._suite = Suite(assignment)
            self._dealer = Dealer(assignment.checks, self._suite)
        self._excuses = Excuses(assignment.surroundings, assignment.name)
        self.notebooks = Notebooks(assignment, kernels, self._suite)

    def grade(
        self, files: dict[str, Path], seed: str, known_as: Sequence[str], patience: float
    ) -> Graded:
        for lane in self.notebooks.lanes:
            lane.killed_from_outside = False
        graded = self._grade(files, seed, known_as, patience)
        # The system may have killed the child for reasons of its own. Twice is the student's doing.
        was_killed = any(lane.killed_from_outside for lane in self.notebooks.lanes)
        return self._grade(files, seed, known_as, patience) if was_killed else graded

    def _grade(
        self, files: dict[str, Path], seed: str, known_as: Sequence[str], patience: float
    ) -> Graded:
        try:
            with tempfile.TemporaryDirectory(dir=self._server.scratch) as scratch:
                opened = with_zips_opened(files, Path(scratch))
                found = sort_submission(opened, self.assignment, self._identifier)
                return self._mark(found, seed, known_as, patience)
        except Unreadable as error:
            return ungraded(self.assignment, unreadable_verdict(str(error)), Concern.UNREADABLE)

    def _mark(self, found: Sorted, seed: str, known_as: Sequence[str], patience: float) -> Graded:
        masters = self.assignment.notebooks
        notes = found.notes + [Note(Concern.UNREADABLE, f"{text}.") for text in found.problems]
        traces = traces_in([cell for upload in found.notebooks.values() for cell in upload.cells])
        numbers = self._dealer and OwnNumbers(self._dealer, seed, traces, known_as)
        rebuilt = {}
        for master in masters:
            if upload := found.notebooks.get(master.name):
                rebuilt[master.name], repairs = rebuild(
                    master, without_questions(master, upload.cells)
                )
                where = f"{master.name}: " if masters[1:] else ""
                notes += [Note(Concern.REPAIRED, where + repair) for repair in repairs]
        marks, notebooks, unanswered = {}, {}, list[tuple[str, str]]()

        def judge(run: NotebookRun, execution: Execution, images: LinkedImages) -> None:
            master, name, placed = run.master, run.master.name, run.placed
            solved = functools.partial(self.notebooks.solved, name)
            verdicts = run.judge(execution, solved, self._excuses)
            if numbers:
                places = {placed[position].cell.grade_id: position for position in verdicts}
                settled = numbers.settle({exercise: verdicts[p] for exercise, p in places.items()})
                verdicts = {places[exercise]: verdict for exercise, verdict in settled.items()}
            safe = safe_cells(placed, images)
            linked = [cell.images for cell in safe]
            by_position, more = mark_notebook(placed, execution, verdicts, linked)
            marks[name] = [
                by_position[p] for p in sorted(by_position, key=lambda p: placed[p].index)
            ]
            notebooks[name] = autograded_notebook(
                master,
                placed,
                safe,
                execution,
                by_position,
                images,
                numbers.variants if numbers else {},
            )
            unanswered.extend((name, p.master.grade_id) for p in placed if p.master and p.is_blank)
            notes.extend(more)

        suite = numbers.suite if numbers else None
        self.notebooks.run(rebuilt, found.helpers, suite, judge, patience)
        for master in (master for master in masters if master.name not in rebuilt):
            verdict = unreadable_verdict("; ".join(found.problems))
            if not found.problems:
                message = f"{master.name}.ipynb was not handed in."
                verdict = Verdict(Outcome.NOT_ATTEMPTED, 0, message)
                notes.append(Note(Concern.MISSING, message))
            marks[master.name] = uniform_marks(master.items, verdict)
            notebooks[master.name] = placeholder_notebook(master, verdict)
        in_order = [mark for master in masters for mark in marks[master.name]]
        sandbox = self._server.settings.sandbox
        ids = numbers.typed_ids if numbers else []
        return Graded(Scorecard(in_order, notes, unanswered, sandbox, ids), notebooks)
