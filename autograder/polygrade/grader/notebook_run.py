"""Run and judge one notebook: once as it stands, and again if a function was corrected below."""

import contextlib
import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from polygrade.checks import Function
from polygrade.grader.corrections import Correction, find_correction
from polygrade.grader.execute import Execution, execute
from polygrade.grader.head_starts import HeadStarts
from polygrade.grader.judge.suite import Suite
from polygrade.grader.kernels import KernelLane
from polygrade.grader.known_figures import KnownFigures
from polygrade.grader.opening import opening_of
from polygrade.grader.repair import Placed
from polygrade.grader.verdicts import Reference, judge_tests
from polygrade.grader.waiting import Excuses
from polygrade.model.assignment import MasterNotebook
from polygrade.model.errors import SetAside
from polygrade.model.marks import Verdict
from polygrade.sandbox.session import Session


@dataclass
class NotebookRun:
    master: MasterNotebook
    placed: list[Placed]
    kernel: KernelLane
    inputs: Mapping[str, Path]
    suite: Suite | None
    head_starts: HeadStarts
    patience: float
    figures: KnownFigures | None  # None for the run that is to make them known

    def execute(
        self, folders: contextlib.ExitStack, corrections: Mapping[int, Correction]
    ) -> tuple[Execution, Session]:
        """The session's files last as long as `folders`."""
        opening = opening_of(self.master, self.placed)
        cells = tuple(opening.values())
        code = "\n".join(item.cell.source for item in self.placed if item.cell.type == "code")
        lane = self.head_starts.lane_for(self.kernel.lane, cells, code, self.inputs)
        for with_demos in (False, True):
            session = folders.enter_context(Session(lane, self.inputs, self.patience, cells))
            session.figures = self.figures.seals_for(code) if self.figures else []
            execution = execute(
                self.placed, session, self.suite, self.master.skip_tag, corrections, with_demos
            )
            session.end_kernel()
            if session.is_set_aside:
                raise SetAside
            if not execution.needs_demos:
                break
        if all(
            run.ran.is_clean and not run.stopped for run in (execution.runs[p] for p in opening)
        ):
            self.head_starts.ran_cleanly(cells, self.inputs)
        if self.figures:
            self.figures.fill_in(execution.runs.values())
        return execution, session

    def judge(
        self, execution: Execution, reference: Reference, excuses: Excuses
    ) -> dict[int, Verdict]:
        """The verdict on each test. `execution` takes in the corrections that count."""

        def judged(placed: list[Placed], run: Execution) -> dict[int, Verdict]:
            throughout = self.kernel.obstacles
            return judge_tests(self.master, placed, run, reference, excuses, throughout)

        verdicts = judged(self.placed, execution)
        lost = [position for position, verdict in verdicts.items() if verdict.share != 1]
        found = {p: find_correction(p, self.placed, self._tested(p)) for p in lost}
        if not (corrections := {p: correction for p, correction in found.items() if correction}):
            return verdicts
        shares = {
            self.placed[p].cell.grade_id: (verdict.share or 0) if p in corrections else 1
            for p, verdict in verdicts.items()
        }
        # No verdict below these can change, so the second run ends there.
        last = max([*corrections, *(p for p in execution.borrowers if p not in lost)])
        suite = self.suite and self.suite.to_beat(shares)
        rerun = dataclasses.replace(self, placed=self.placed[: last + 1], suite=suite)
        with contextlib.ExitStack() as folders:
            second = rerun.execute(folders, corrections)[0]
        again = judged(rerun.placed, second)
        better = [p for p in corrections if _rank(again[p]) > _rank(verdicts[p])]
        for position in better:
            correction = execution.corrections[position] = corrections[position]
            message = f"{again[position].message} It was judged with your later {correction.names}."
            verdicts[position] = replace(again[position], message=message)
            if position in second.runs:
                execution.runs[position] = second.runs[position]
        # These may have been told that they call a function which did not pass.
        unmoved = [p for p in again if p not in lost and again[p].share == 1]
        return verdicts | {position: again[position] for position in unmoved if better}

    def _tested(self, position: int) -> set[str]:
        """The names that a test may call. A question has none."""
        test = self.placed[position]
        if self.suite and test.master and test.master.self_checks:
            name = test.master.grade_id
            return {name} if isinstance(self.suite.exercises.get(name), Function) else set()
        return set(re.findall(r"\w+", test.cell.source))


def _rank(verdict: Verdict) -> tuple[bool, bool, float]:
    """A mark that waits may be anything short of proven."""
    return verdict.share == 1, verdict.share is None, verdict.share or 0
