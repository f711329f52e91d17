"""Run a rebuilt notebook from the top, judging each exercise where its graded cell stands."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from polygrade.checks import Function
from polygrade.code import missing_name
from polygrade.errors import BrokenCheck
from polygrade.intake.repair import Placed
from polygrade.judge.confined import ConfinedSubject
from polygrade.judge.lender import Lender
from polygrade.judge.suite import Suite
from polygrade.results import Outcome, Verdict, fault_verdict
from polygrade.run.session import CellRun, Session

_ONLY_SELF_CHECK = re.compile(r"""(polycheck\.\w+\(["']\w+["']\)\s*)?""")


@dataclass
class Execution:
    """What happened, by position in the rebuilt notebook."""

    runs: dict[int, CellRun] = field(default_factory=dict)
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)

    @property
    def needs_demos(self) -> bool:
        """Whether the student's code wanted a name from a demonstration that was skipped."""
        names = {v.missing_name for v in self.verdicts.values() if v.outcome is Outcome.RAISED}
        names |= {missing_name(r.ran.error.message) for r in self.runs.values() if r.ran.error}
        return bool(names & set(re.findall(r"\w+", " ".join(self.skipped))))


def execute(
    placed: list[Placed], session: Session, suite: Suite | None, with_demos: bool = False
) -> Execution:
    execution = Execution()
    on_loan: dict[str, Callable[..., Any]] = {}
    for position, item in enumerate(placed):
        master, source = item.master, item.cell.source
        if item.cell.type != "code" or not source.strip():
            continue
        given = bool(master and not item.by_student)
        if suite and master and master.is_test and master.self_checks:
            name = master.grade_id
            verdict = execution.verdicts[position] = _judge(name, suite, session, on_loan)
            if verdict.share not in (1, None) and isinstance(suite.exercises[name], Function):
                on_loan[name] = suite.reference(name)
        elif suite and master and given and not master.grade_id and _is_for_show(item, with_demos):
            execution.skipped.append(source)
        else:
            execution.runs[position] = session.run_cell(
                source, given and not (master and master.is_answer)
            )
    return execution


def _is_for_show(item: Placed, with_demos: bool) -> bool:
    assert item.master
    is_demo = "demo" in item.master.tags or bool(item.master.self_checks)
    return (is_demo and not with_demos) or bool(_ONLY_SELF_CHECK.fullmatch(item.cell.source))


def _judge(
    name: str, suite: Suite, session: Session, on_loan: dict[str, Callable[..., Any]]
) -> Verdict:
    def attempt(references: dict[str, Callable[..., Any]]) -> tuple[Verdict, set[str]]:
        with Lender(references, session.limits) as lender:
            return suite.judge(name, ConfinedSubject(session, lender)), lender.borrowed

    try:
        # Lending first means that a helper which never ends is not waited for again.
        verdict, borrowed = attempt(on_loan)
        if not borrowed:
            return verdict
        if verdict.share != 1 and verdict.outcome is not Outcome.OUT_OF_TIME:
            alone = attempt({})[0]
            if (alone.share or 0) > (verdict.share or 0):
                return alone
    except BrokenCheck as fault:
        return fault_verdict(fault)
    helpers = " and ".join(f"`{helper}`" for helper in sorted(borrowed))
    why = f"It calls your {helpers}, which lost marks, so it was judged with a correct one instead."
    return replace(verdict, message=f"{verdict.message} {why}")
