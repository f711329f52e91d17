"""Run one assignment's notebooks: a student's, and the instructor's solved ones to compare with."""

import contextlib
import functools
import math
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from polygrade.grader.execute import Execution
from polygrade.grader.head_starts import HeadStarts
from polygrade.grader.images import LinkedImages
from polygrade.grader.judge.suite import Suite
from polygrade.grader.kernels import Kernels
from polygrade.grader.known_figures import KnownFigures, has_picture
from polygrade.grader.notebook_run import NotebookRun
from polygrade.grader.repair import Placed
from polygrade.model.assignment import Assignment, MasterNotebook
from polygrade.model.errors import Unreadable
from polygrade.sandbox import wire
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.session import CellRun

Then = Callable[[NotebookRun, Execution, LinkedImages], None]
_WORTH_A_SOLVED_RUN = 3  # notebooks that have drawn figures


class Notebooks:
    def __init__(self, assignment: Assignment, kernels: Kernels, suite: Suite | None) -> None:
        self._assignment = assignment
        self._suite = suite
        self._kernels = {
            n.name: kernels.lane_for(assignment, n.kernel) for n in assignment.notebooks
        }
        self._head_starts = HeadStarts(assignment)
        self._with_pictures = 0

    @property
    def lanes(self) -> list[Lane]:
        return [*(kernel.lane for kernel in self._kernels.values()), *self._head_starts.lanes]

    def close(self) -> None:
        self._head_starts.close()

    def run(
        self,
        rebuilt: dict[str, list[Placed]],
        helpers: dict[str, Path],
        suite: Suite | None,
        then: Then,
        patience: float,
    ) -> None:
        # With hidden checks, code could test its guess at an answer against a figure's seal.
        knows_figures = not suite and self._with_pictures >= _WORTH_A_SOLVED_RUN
        figures = self._figures if knows_figures else KnownFigures()
        self._run(rebuilt, helpers, suite, then, patience, figures)

    def solved(self, notebook: str, grade_id: str) -> CellRun:
        """How a test cell fares with the instructor's own solution, in the same sandbox."""
        runs = (
            run for name, cell, run in self._solved_runs if (name, cell) == (notebook, grade_id)
        )
        return next(runs, CellRun(wire.CellRan(0, []), None))

    def _run(
        self,
        rebuilt: dict[str, list[Placed]],
        helpers: dict[str, Path],
        suite: Suite | None,
        then: Then,
        patience: float,
        figures: KnownFigures | None,
    ) -> None:
        """In order. Each sees the files that the last one left."""
        inputs = at_first = self._inputs(helpers)
        handed_in = [master for master in self._assignment.notebooks if master.name in rebuilt]
        with contextlib.ExitStack() as folders:
            for master in handed_in:
                placed, kernel = rebuilt[master.name], self._kernels[master.name]
                run = NotebookRun(
                    master,
                    placed,
                    kernel,
                    inputs,
                    suite,
                    self._head_starts,
                    patience,
                    figures,
                )
                execution, session = run.execute(folders, {})
                self._with_pictures += has_picture(execution.runs.values())
                written = session.files_left if session.workspace else dict
                then(run, execution, LinkedImages(at_first, written))
                if session.workspace and master is not handed_in[-1]:
                    inputs = session.files_left()

    def _inputs(self, helpers: dict[str, Path]) -> dict[str, Path]:
        given = {name: Path(path) for name, path in self._assignment.given.items()}
        places = {*given, *(str(folder) for name in given for folder in Path(name).parents)}
        # A student's file or folder must not take the place of one of the instructor's.
        fitting = {
            name: path
            for name, path in helpers.items()
            if name not in places and not given.keys() & map(str, Path(name).parents)
        }
        edited = {n: helpers[n] for n in self._assignment.students_to_edit if n in helpers}
        return fitting | given | edited

    @functools.cached_property
    def _solved_runs(self) -> list[tuple[str, str, CellRun]]:
        """Each with its notebook and its grade id."""
        runs = []

        def keep(run: NotebookRun, execution: Execution, _: object) -> None:
            for position, cell_run in execution.runs.items():
                runs.append((run.master.name, run.placed[position].cell.grade_id, cell_run))

        solved = {master.name: _solved_cells(master) for master in self._assignment.notebooks}
        self._run(solved, {}, self._suite, keep, math.inf, None)
        return runs

    @functools.cached_property
    def _figures(self) -> KnownFigures:
        with contextlib.suppress(Unreadable):  # which would be no fault of this student's
            return KnownFigures(run for _, _, run in self._solved_runs)
        return KnownFigures()


def _solved_cells(master: MasterNotebook) -> list[Placed]:
    return [
        Placed(replace(cell.released, source=cell.right_answer), cell, index, cell.is_answer)
        for index, cell in enumerate(master.cells)
    ]
