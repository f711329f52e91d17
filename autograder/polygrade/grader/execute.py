"""Run a rebuilt notebook from the top, judging each exercise where its graded cell stands."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from polygrade.checks import Function, Tried
from polygrade.grader.corrections import Correction
from polygrade.grader.judge.confined import ConfinedSubject
from polygrade.grader.judge.lender import Lender
from polygrade.grader.judge.suite import Suite
from polygrade.grader.judge.warned import warnings_in
from polygrade.grader.repair import Placed
from polygrade.model import limits
from polygrade.model.assignment import Marking, Runs
from polygrade.model.code import defined_names, missing_name
from polygrade.model.errors import BrokenCheck
from polygrade.model.marks import Outcome, Verdict, fault_verdict
from polygrade.model.obstacles import Obstacle
from polygrade.sandbox.session import CellRun, Session
from polygrade.sandbox.wire import CellRole, Error


@dataclass
class Execution:
    """What happened, by position in the rebuilt notebook."""

    runs: dict[int, CellRun] = field(default_factory=dict)
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    obstacles: dict[int, list[Obstacle]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    borrowers: list[int] = field(default_factory=list)  # judged with a reference for a helper
    corrections: dict[int, Correction] = field(default_factory=dict)  # those that count

    @property
    def needs_demos(self) -> bool:
        """Whether the student's code wanted a name from a demonstration that was skipped."""
        names = {v.missing_name for v in self.verdicts.values() if v.outcome is Outcome.RAISED}
        outputs = (output for run in self.runs.values() for output in run.ran.outputs)
        names |= {missing_name(output.message) for output in outputs if isinstance(output, Error)}
        return bool(names & set(re.findall(r"\w+", " ".join(self.skipped))))


def execute(
    placed: list[Placed],
    session: Session,
    suite: Suite | None,
    skip_tag: str,
    corrections: Mapping[int, Correction],
    with_demos: bool,
) -> Execution:
    execution = Execution()
    on_loan: dict[str, Callable[..., Any]] = {}
    failed: set[str] = set()
    for position, item in enumerate(placed):
        master, source = item.master, item.cell.source
        if item.cell.type != "code" or not source.strip():
            continue
        for statement in corrections[position].sources if position in corrections else ():
            session.run_cell(statement)
        runs = master.runs if master and not item.by_student else Runs.ALWAYS
        if runs is Runs.NEVER or (runs is Runs.IF_NEEDED and not with_demos):
            execution.skipped += [] if master and master.item else [source]
        elif skip_tag not in (master.released if master else item.cell).tags:
            run = execution.runs[position] = session.run_cell(source, _role(item))
            execution.obstacles[position] = run.ran.obstacles[: limits.OBSTACLES]
        if suite and master and master.item and master.item.marking is Marking.CHECKS:
            name = master.grade_id
            verdict, obstacles, has_borrowed = _judge(name, suite, session, on_loan)
            execution.borrowers += [position] * has_borrowed
            if verdict.outcome in (Outcome.WRONG, Outcome.RAISED, Outcome.NOT_ATTEMPTED):
                is_lent_to = isinstance(suite.exercises[name], Function)
                as_they_are = failed - on_loan.keys() if is_lent_to else failed
                verdict = _with_helpers_named(verdict, name, placed[:position], as_they_are)
            execution.verdicts[position] = verdict
            execution.obstacles[position] = [*execution.obstacles.get(position, []), *obstacles]
            if verdict.share not in (1, None) and suite.can_lend(name):
                on_loan[name] = suite.reference(name)
            if verdict.share not in (1, None) and isinstance(suite.exercises[name], Tried):
                failed.add(name)
    return execution


def _with_helpers_named(
    verdict: Verdict, name: str, above: list[Placed], failed: set[str]
) -> Verdict:
    """Nothing could stand in for these, so the fault may be theirs."""
    sources = [item.cell.source for item in above if failed and item.by_student]
    own = next((source for source in reversed(sources) if name in defined_names(source)), "")
    if used := " and ".join(f"`{n}`" for n in sorted(failed & set(re.findall(r"\w+", own)))):
        message = f"{verdict.message} It uses your {used}, which did not pass. Fix that first."
        return replace(verdict, message=message)
    return verdict


def _role(item: Placed) -> CellRole:
    if not item.master or item.by_student or item.master.is_answer:
        return CellRole.STUDENT
    return CellRole.TEST if item.master.is_test else CellRole.GIVEN


def _judge(
    name: str, suite: Suite, session: Session, on_loan: dict[str, Callable[..., Any]]
) -> tuple[Verdict, list[Obstacle], bool]:
    """With whether the verdict rests on a helper that was lent."""

    def attempt(
        references: dict[str, Callable[..., Any]],
    ) -> tuple[Verdict, list[Obstacle], set[str]]:
        with Lender(references, session.limits) as lender:
            subject = ConfinedSubject(session, lender)
            verdict = suite.judge(name, subject)
            verdict = replace(verdict, warnings=warnings_in(subject.stderr))
            return verdict, subject.obstacles, lender.borrowed

    try:
        # Lending first means that a helper which never ends is not waited for again.
        verdict, obstacles, borrowed = attempt(on_loan)
        if not borrowed:
            return verdict, obstacles, False
        if verdict.share != 1 and verdict.outcome is not Outcome.OUT_OF_TIME:
            alone, obstacles_alone, _ = attempt({})
            if (alone.share or 0) > (verdict.share or 0):
                return alone, obstacles_alone, False
    except BrokenCheck as fault:
        return fault_verdict(fault), [], False
    helpers = " and ".join(f"`{helper}`" for helper in sorted(borrowed))
    why = (
        f"It calls your {helpers}, which did not pass, so it was judged with a correct one instead."
    )
    return replace(verdict, message=f"{verdict.message} {why}"), obstacles, True
