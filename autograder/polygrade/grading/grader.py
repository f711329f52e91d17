"""The one function that turns a student's files into marks. Every route to a grade ends here."""

import contextlib
import functools
import tempfile
from collections.abc import Generator
from pathlib import Path

from msgspec.structs import replace

from polygrade.course import Course
from polygrade.errors import Unreadable
from polygrade.grading.autograded import autograded_notebook
from polygrade.grading.execute import Execution
from polygrade.grading.jobs import Graded, Job
from polygrade.grading.kernels import Kernels
from polygrade.grading.marks import mark_notebook
from polygrade.grading.notebook_run import NotebookRun
from polygrade.grading.ungraded import (
    placeholder_notebook,
    ungraded,
    uniform_marks,
    unreadable_verdict,
)
from polygrade.grading.waiting import Excuses
from polygrade.intake.identify import Identifier
from polygrade.intake.repair import Placed, rebuild
from polygrade.intake.submission import Sorted, sort_submission, with_zips_opened
from polygrade.judge.suite import Suite
from polygrade.master import Master, MasterNotebook
from polygrade.masters.folder import support_files
from polygrade.results import Note, Outcome, Result, Verdict
from polygrade.run import wire
from polygrade.run.launch import Server
from polygrade.run.session import CellRun


class Grader:
    """One worker's grader. It holds the secret and the checks, and runs no student code itself."""

    def __init__(self, course: Course, masters: dict[str, Master], server: Server) -> None:
        self._course = course
        self._masters = masters
        self._identifier = Identifier(masters.values())
        self._server = server
        self._kernels = Kernels(course, server)
        self._suite: tuple[str, Suite] | None = None
        self._excuses = functools.cache(functools.partial(Excuses, course))
        self._support: dict[str, dict[str, Path]] = {}
        self._solved: dict[str, dict[str, dict[str, CellRun]]] = {}

    def close(self) -> None:
        self._kernels.close()

    def grade(self, job: Job) -> Graded:
        """Raises GraderFault if the machine fails. A bad submission is a result, not an error."""
        master = self._masters[job.assignment]
        self._suite_for(master)
        lanes = [self._kernels.lane_for(notebook.kernel).lane for notebook in master.notebooks]
        for lane in lanes:
            lane.killed_from_outside = False
        graded = self._grade(job, master)
        # The system may have killed the child for reasons of its own. Twice is the student's doing.
        was_killed = any(lane.killed_from_outside for lane in lanes)
        return self._grade(job, master) if was_killed else graded

    def _grade(self, job: Job, master: Master) -> Graded:
        try:
            with tempfile.TemporaryDirectory(dir=self._server.scratch) as scratch:
                handed_in = with_zips_opened(job.files, Path(scratch))
                return self._grade_sorted(
                    job, master, sort_submission(handed_in, master, self._identifier)
                )
        except Unreadable as error:
            return ungraded(job, master, unreadable_verdict(str(error)), "unreadable")

    def _grade_sorted(self, job: Job, master: Master, found: Sorted) -> Graded:
        notes = found.notes + [Note("unreadable", f"{problem}.") for problem in found.problems]
        rebuilt = {}
        for notebook in master.notebooks:
            if upload := found.notebooks.get(notebook.name):
                rebuilt[notebook.name], repairs = rebuild(notebook, upload.cells)
                where = f"{notebook.name}: " if len(master.notebooks) > 1 else ""
                notes += [Note("repaired", where + repair) for repair in repairs]
        judged = self._judge(master, rebuilt, found.helpers)
        marks, notebooks, unanswered = [], {}, []
        for notebook in master.notebooks:
            name = notebook.name
            if name in rebuilt:
                placed = rebuilt[name]
                execution, verdicts = judged[name]
                by_position, more = mark_notebook(name, placed, execution, verdicts)
                in_master_order = sorted(by_position, key=lambda position: placed[position].index)
                marks += [by_position[position] for position in in_master_order]
                notebooks[name] = autograded_notebook(notebook, placed, execution, by_position)
                unanswered += [
                    (name, p.master.grade_id) for p in placed if p.master and _is_blank_answer(p)
                ]
                notes += more
            else:
                verdict = unreadable_verdict("; ".join(found.problems))
                if not found.problems:
                    verdict = Verdict(Outcome.NOT_ATTEMPTED, 0, f"{name}.ipynb was not handed in.")
                    notes.append(Note("missing", verdict.message))
                marks += uniform_marks(notebook, verdict, job)
                notebooks[name] = placeholder_notebook(notebook, verdict)
        sandbox = self._server.settings.sandbox
        faulty = any(mark.verdict.outcome is Outcome.GRADER_FAULT for mark in marks)
        digests = job.work_digest, "" if faulty else job.grader_digest
        result = Result(job.student, job.assignment, marks, notes, unanswered, sandbox, *digests)
        return Graded(result, notebooks)

    def _judge(
        self, master: Master, rebuilt: dict[str, list[Placed]], helpers: dict[str, Path]
    ) -> dict[str, tuple[Execution, dict[int, Verdict]]]:
        judged, excuses = {}, self._excuses(master.assignment)
        with contextlib.closing(self._execute(master, rebuilt, helpers)) as executions:
            for name, run, execution in executions:
                reference = functools.partial(self._solved_run, master, name)
                judged[name] = execution, run.judge(execution, reference, excuses)
        return judged

    def _execute(
        self, master: Master, rebuilt: dict[str, list[Placed]], helpers: dict[str, Path]
    ) -> Generator[tuple[str, NotebookRun, Execution]]:
        """Run an assignment's notebooks in order. Each sees the files that the last one left."""
        suite = self._suite_for(master)
        inputs = self._inputs(master, helpers)
        handed_in = [notebook for notebook in master.notebooks if notebook.name in rebuilt]
        with contextlib.ExitStack() as folders:
            for notebook in handed_in:
                kernel = self._kernels.lane_for(notebook.kernel)
                run = NotebookRun(rebuilt[notebook.name], kernel, inputs, suite, notebook.skip_tag)
                execution, session = run.execute(folders, {})
                yield notebook.name, run, execution
                if session.workspace and notebook is not handed_in[-1]:
                    inputs = session.files_left()

    def _inputs(self, master: Master, helpers: dict[str, Path]) -> dict[str, Path]:
        level = master.assignment
        if level not in self._support:
            self._support[level] = support_files(self._course, level)
        theirs_to_edit = self._course.config.Autograde.get("exclude_overwriting", {}).get(level, [])
        given = self._support[level]
        places = {*given, *(str(folder) for name in given for folder in Path(name).parents)}
        # A student's file or folder must not take the place of one of the instructor's.
        fitting = {
            name: path
            for name, path in helpers.items()
            if name not in places and not given.keys() & map(str, Path(name).parents)
        }
        return fitting | given | {name: helpers[name] for name in theirs_to_edit if name in helpers}

    def _suite_for(self, master: Master) -> Suite | None:
        if not master.is_workbook:
            return None
        if not self._suite or self._suite[0] != master.assignment:
            self._suite = (
                master.assignment,
                Suite(self._course, master.assignment, self._course.secret),
            )
        return self._suite[1]

    def _solved_run(self, master: Master, notebook: str, grade_id: str) -> CellRun:
        """How a test cell fares with the instructor's own solution, in the same sandbox."""
        if master.assignment not in self._solved:
            solved = {notebook.name: _solved_cells(notebook) for notebook in master.notebooks}
            self._solved[master.assignment] = {
                name: {solved[name][p].cell.grade_id: run for p, run in execution.runs.items()}
                for name, _, execution in self._execute(master, solved, {})
            }
        runs = self._solved[master.assignment][notebook]
        return runs.get(grade_id, CellRun(wire.CellRan(0, []), None))


def _solved_cells(notebook: MasterNotebook) -> list[Placed]:
    return [
        Placed(replace(cell.released, source=cell.solved_source), cell, index, cell.is_answer)
        for index, cell in enumerate(notebook.cells)
    ]


def _is_blank_answer(item: Placed) -> bool:
    return bool(item.master and item.master.is_answer and not (item.by_student or item.was_missing))
