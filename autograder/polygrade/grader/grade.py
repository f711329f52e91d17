"""The one function that turns a student's files into marks. Every route to a mark ends here."""

import contextlib
import functools
import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from polygrade.grader.autograded import autograded_notebook, safe_cells
from polygrade.grader.execute import Execution
from polygrade.grader.head_starts import HeadStarts
from polygrade.grader.identify import Identifier
from polygrade.grader.images import LinkedImages
from polygrade.grader.judge.suite import Suite
from polygrade.grader.kernels import Kernels
from polygrade.grader.notebook_run import NotebookRun
from polygrade.grader.own_numbers import Dealer, OwnNumbers
from polygrade.grader.repair import Placed, rebuild
from polygrade.grader.scoring import mark_notebook
from polygrade.grader.traces import traces_in, without_questions
from polygrade.grader.ungraded import placeholder_notebook, ungraded, uniform_marks
from polygrade.grader.uploads import Sorted, sort_submission, with_zips_opened
from polygrade.grader.waiting import Excuses
from polygrade.model.assignment import Assignment, MasterNotebook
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
from polygrade.sandbox import wire
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.session import CellRun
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
            self._grader.head_starts.close()


class _Grader:
    def __init__(self, assignment: Assignment, kernels: Kernels) -> None:
        self.assignment = assignment
        self._server = kernels.server
        self._identifier = Identifier.beside(assignment)
        self._suite = self._dealer = None
        if assignment.checks:
            self._suite = Suite(assignment)
            self._dealer = Dealer(assignment.checks, self._suite)
        self.head_starts = HeadStarts(assignment)
        self._excuses = Excuses(assignment.surroundings, assignment.name)
        self._lanes = {n.name: kernels.lane_for(assignment, n.kernel) for n in assignment.notebooks}

    def grade(
        self, files: dict[str, Path], seed: str, known_as: Sequence[str], patience: float
    ) -> Graded:
        if self._suite:
            self._suite.use_seed(seed)
        lanes = [kernel.lane for kernel in self._lanes.values()]
        for lane in lanes + self.head_starts.lanes:
            lane.killed_from_outside = False
        graded = self._grade(files, known_as, patience)
        # The system may have killed the child for reasons of its own. Twice is the student's doing.
        was_killed = any(lane.killed_from_outside for lane in lanes + self.head_starts.lanes)
        return self._grade(files, known_as, patience) if was_killed else graded

    def _grade(self, files: dict[str, Path], known_as: Sequence[str], patience: float) -> Graded:
        try:
            with tempfile.TemporaryDirectory(dir=self._server.scratch) as scratch:
                opened = with_zips_opened(files, Path(scratch))
                found = sort_submission(opened, self.assignment, self._identifier)
                return self._mark(found, known_as, patience)
        except Unreadable as error:
            return ungraded(self.assignment, unreadable_verdict(str(error)), Concern.UNREADABLE)

    def _mark(self, found: Sorted, known_as: Sequence[str], patience: float) -> Graded:
        masters = self.assignment.notebooks
        notes = found.notes + [Note(Concern.UNREADABLE, f"{text}.") for text in found.problems]
        traces = traces_in([cell for upload in found.notebooks.values() for cell in upload.cells])
        numbers = self._dealer and OwnNumbers(self._dealer, traces, known_as)
        rebuilt = {}
        for master in masters:
            if upload := found.notebooks.get(master.name):
                rebuilt[master.name], repairs = rebuild(
                    master, without_questions(master, upload.cells)
                )
                where = f"{master.name}: " if masters[1:] else ""
                notes += [Note(Concern.REPAIRED, where + repair) for repair in repairs]
        marks, notebooks, unanswered = {}, {}, list[tuple[str, str]]()

        def judge(
            master: MasterNotebook, run: NotebookRun, execution: Execution, images: LinkedImages
        ) -> None:
            name, placed = master.name, run.placed
            verdicts = run.judge(execution, functools.partial(self._solved, name), self._excuses)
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

        with numbers.in_use() if numbers else contextlib.nullcontext():
            self._run(rebuilt, found.helpers, judge, patience)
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

    def _run(
        self,
        rebuilt: dict[str, list[Placed]],
        helpers: dict[str, Path],
        then: Callable[[MasterNotebook, NotebookRun, Execution, LinkedImages], None],
        patience: float = math.inf,
    ) -> None:
        """Run the notebooks in order. Each sees the files that the last one left."""
        inputs = at_first = self._inputs(helpers)
        handed_in = [master for master in self.assignment.notebooks if master.name in rebuilt]
        with contextlib.ExitStack() as folders:
            for master in handed_in:
                lane = self._lanes[master.name]
                run = NotebookRun(
                    master,
                    rebuilt[master.name],
                    lane,
                    inputs,
                    self._suite,
                    self.head_starts,
                    patience,
                )
                execution, session = run.execute(folders, {})
                written = session.files_left if session.workspace else dict
                then(master, run, execution, LinkedImages(at_first, written))
                if session.workspace and master is not handed_in[-1]:
                    inputs = session.files_left()

    def _inputs(self, helpers: dict[str, Path]) -> dict[str, Path]:
        given = {name: Path(path) for name, path in self.assignment.given.items()}
        places = {*given, *(str(folder) for name in given for folder in Path(name).parents)}
        # A student's file or folder must not take the place of one of the instructor's.
        fitting = {
            name: path
            for name, path in helpers.items()
            if name not in places and not given.keys() & map(str, Path(name).parents)
        }
        edited = {n: helpers[n] for n in self.assignment.students_to_edit if n in helpers}
        return fitting | given | edited

    def _solved(self, notebook: str, grade_id: str) -> CellRun:
        """How a test cell fares with the instructor's own solution, in the same sandbox."""
        return self._solved_runs.get((notebook, grade_id), CellRun(wire.CellRan(0, []), None))

    @functools.cached_property
    def _solved_runs(self) -> dict[tuple[str, str], CellRun]:
        runs = {}

        def keep(master: MasterNotebook, run: NotebookRun, execution: Execution, _: object) -> None:
            for position, cell_run in execution.runs.items():
                runs[master.name, run.placed[position].cell.grade_id] = cell_run

        self._run(
            {master.name: _solved_cells(master) for master in self.assignment.notebooks}, {}, keep
        )
        return runs


def _solved_cells(master: MasterNotebook) -> list[Placed]:
    return [
        Placed(replace(cell.released, source=cell.right_answer), cell, index, cell.is_answer)
        for index, cell in enumerate(master.cells)
    ]
