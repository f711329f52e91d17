"""Run a rebuilt notebook from the top, judging each exercise where its graded cell stands."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from polygrade import limits
from polygrade.checks import Function
from polygrade.code import missing_name
from polygrade.errors import BrokenCheck
from polygrade.grading.corrections import Correction
from polygrade.intake.repair import Placed
from polygrade.judge.confined import ConfinedSubject
from polygrade.judge.lender import Lender
from polygrade.judge.suite import Suite
from polygrade.results import Obstacle, Outcome, Verdict, fault_verdict
from polygrade.run.session import CellRun, Session
from polygrade.run.wire import Error, Role

_ONLY_SELF_CHECK = re.compile(r"""(polycheck\.\w+\(["']\w+["']\)\s*)?""")


@dataclass
class Execution:
    """What happened, by position in the rebuilt notebook."""

    runs: dict[int, CellRun] = field(default_factory=dict)
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    obstacles: dict[int, list[Obstacle]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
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
    for position, item in enumerate(placed):
        master, source = item.master, item.cell.source
        if item.cell.type != "code" or not source.strip():
            continue
        for statement in corrections[position].sources if position in corrections else ():
            session.run_cell(statement)
        given = bool(master and not item.by_student)
        if suite and master and master.is_test and master.self_checks:
            name = master.grade_id
            verdict, execution.obstacles[position] = _judge(name, suite, session, on_loan)
            execution.verdicts[position] = verdict
            if verdict.share not in (1, None) and isinstance(suite.exercises[name], Function):
                on_loan[name] = suite.reference(name)
        elif skip_tag in (master.released if master else item.cell).tags:
            continue
        elif suite and master and given and not master.grade_id and _is_for_show(item, with_demos):
            execution.skipped.append(source)
        else:
            run = execution.runs[position] = session.run_cell(source, _role(item))
            execution.obstacles[position] = run.ran.obstacles[: limits.OBSTACLES]
    return execution


def _role(item: Placed) -> Role:
    if not item.master or item.by_student or item.master.is_answer:
        return Role.STUDENT
    return Role.TEST if item.master.is_test else Role.GIVEN


def _is_for_show(item: Placed, with_demos: bool) -> bool:
    assert item.master
    is_demo = "demo" in item.master.released.tags or bool(item.master.self_checks)
    return (is_demo and not with_demos) or bool(_ONLY_SELF_CHECK.fullmatch(item.cell.source))


def _judge(
    name: str, suite: Suite, session: Session, on_loan: dict[str, Callable[..., Any]]
) -> tuple[Verdict, list[Obstacle]]:
    def attempt(
        references: dict[str, Callable[..., Any]],
    ) -> tuple[Verdict, list[Obstacle], set[str]]:
        with Lender(references, session.limits) as lender:
            subject = ConfinedSubject(session, lender)
            return suite.judge(name, subject), subject.obstacles, lender.borrowed

    try:
        # Lending first means that a helper which never ends is not waited for again.
        verdict, obstacles, borrowed = attempt(on_loan)
        if not borrowed:
            return verdict, obstacles
        if verdict.share != 1 and verdict.outcome is not Outcome.OUT_OF_TIME:
            alone, obstacles_alone, _ = attempt({})
            if (alone.share or 0) > (verdict.share or 0):
                return alone, obstacles_alone
    except BrokenCheck as fault:
        return fault_verdict(fault), []
    helpers = " and ".join(f"`{helper}`" for helper in sorted(borrowed))
    why = (
        f"It calls your {helpers}, which did not pass, so it was judged with a correct one instead."
    )
    return replace(verdict, message=f"{verdict.message} {why}"), obstacles
