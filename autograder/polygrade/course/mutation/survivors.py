"""Try one exercise's mutants under each secret, and report the wrong ones that get full marks."""

import ast
import contextlib
import inspect
import os
import random
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from polycheck.trials import Trial, result_text
from polygrade.checks import Function
from polygrade.course.mutation.changes import changes
from polygrade.course.mutation.enclosure import Overdue, enclose, limited
from polygrade.course.mutation.evidence import (
    Evidence,
    Witness,
    is_clearly_wrong,
    turns_on_rounding,
)
from polygrade.course.mutation.rerun import Rerun, stand_alone
from polygrade.course.remarks import Remark
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.rewriting import Edit, Original, original_of, with_helpers
from polygrade.grader.judge.subject import Subject
from polygrade.grader.judge.suite import Suite, quietly
from polygrade.model.errors import BrokenCheck
from polygrade.model.limits import RunLimits
from polygrade.system.terminal import counted, shortest
from polygrade.system.workers import WorkerLost, Workers

_SHOWN = {True: 3, False: 2}  # problems and pieces of advice, for one exercise
_LEAST_SECONDS = 0.25
# After this much computing, a mutant whose fate has not changed is spared the other secrets.
_SECONDS_FOR_SECRETS = 0.1
_SECONDS_FOR_ALL, _MORE_FOR_A_SECRET = 1.5, 0.5  # of one exercise's mutants
_NOT_HERE = Remark(
    "its mutants were not tried: a copy of the reference does not pass where they run, in an "
    "empty folder that is the only place to write in",
    is_problem=False,
)
_Reply = tuple[Remark | None, float]  # with the seconds that it took


@dataclass(frozen=True)
class _Bench:
    """All that one exercise's mutants are tried with."""

    suite: Suite
    exercise: Function
    original: Original
    file: str
    trials: dict[str, list[Trial]]  # the reference's, by secret
    seconds: float  # for a mutant under one secret


def survivors(
    suite: Suite, exercise: Function, secrets: list[str], limits: RunLimits, scratch: Path
) -> tuple[list[Remark], int]:
    """The remarks, and how many mutants were tried."""
    reference = suite.reference(exercise.name)
    if not (original := original_of(reference)):
        return [Remark("its reference is no plain def or class, so it has no mutants", False)], 0
    file = Path(inspect.getfile(inspect.unwrap(reference)))
    # A helper that is an exercise has mutants of its own.
    original = with_helpers(original, ast.parse(file.read_bytes()), suite.exercises)
    trials, spent = {}, []
    for secret in secrets:
        began = time.process_time()
        trials[secret] = suite.seeded(secret).trials(exercise.name)
        spent.append(time.process_time() - began)
    seconds = _LEAST_SECONDS + 10 * max(spent)
    bench = _Bench(suite, exercise, original, shortest(file), trials, seconds)
    edits = changes(original)
    allowed = _SECONDS_FOR_ALL + _MORE_FOR_A_SECRET * len(secrets)

    def start() -> Callable[[Edit | None], _Reply]:
        enclose(scratch, limits)
        with quietly():
            (witness := _witness(bench)).prepare()
        return partial(_timed, partial(_tried, bench, witness))

    found: dict[Edit, Remark | None] = {}
    # Shuffled, so that a slow reference has some mutants tried in every part.
    queue = [None, *random.Random(0).sample(edits, len(edits))]
    with contextlib.closing(_despite_deaths(queue, start, seconds)) as replies:
        for edit, (remark, took) in replies:
            if edit is None and remark:
                return [remark], 0
            if edit:
                found[edit], allowed = remark, allowed - took
            if allowed < 0:
                break
    remarks = _first_few([remark for edit in edits if (remark := found.get(edit))])
    if len(found) < len(edits):
        text = f"there was time for {len(found)} of its {len(edits)} mutants"
        remarks.append(Remark(f"{text}. More --secrets allow more.", False))
    return remarks, len(found)


def _despite_deaths(
    edits: list[Edit | None], start: Callable[[], Callable[[Edit | None], _Reply]], seconds: float
) -> Generator[tuple[Edit | None, _Reply], None, None]:
    """A mutant that ends its process earns nothing, and counts as taking those seconds."""
    while edits:
        with Workers(1, list(edits), start) as workers:
            for edit, reply in workers.replies():
                edits.remove(edit)
                if edit is None and isinstance(reply, Exception):
                    reply = _NOT_HERE, 0
                elif isinstance(reply, WorkerLost | MemoryError | BrokenCheck):
                    reply = None, seconds
                elif isinstance(reply, Exception):
                    raise reply
                yield edit, reply


def _timed(attempt: Callable[[Edit | None], Remark | None], edit: Edit | None) -> _Reply:
    began = time.process_time()
    try:
        with quietly():
            remark = attempt(edit)
    except Overdue:
        os._exit(0)  # it may have been stopped in the middle of pytest, so the next starts afresh
    return remark, time.process_time() - began


def _witness(bench: _Bench) -> Witness:
    compared = (node for node in bench.original.nodes() if isinstance(node, ast.Compare))
    constants = (n.value for c in compared for n in ast.walk(c) if isinstance(n, ast.Constant))
    landmarks = sorted({c for c in constants if isinstance(c, int | float) and abs(c) < 1e9})
    earns = partial(_earns_full_marks, bench, secret=next(iter(bench.trials)))
    hidden = list(bench.trials.values())
    return Witness(
        bench.exercise, Rerun(bench.original.defined()), hidden, landmarks, earns, bench.seconds
    )


def _tried(bench: _Bench, witness: Witness, edit: Edit | None) -> Remark | None:
    """Without an edit, the reference itself. Unless that passes here, no mutant proves a thing."""
    if edit is None:
        return None if all(_fates(bench, witness.reference).values()) else _NOT_HERE
    try:
        with limited(bench.seconds):
            mutant = Rerun(bench.original.defined(edit))
    except Exception:
        return None
    fates = _fates(bench, mutant)
    if not any(fates.values()):
        return None
    change = (
        f"{bench.file}:{getattr(edit.node, 'lineno', 0)} with {_in_words(bench.original, edit)}"
    )
    with limited(10 * bench.seconds):
        if not all(fates.values()):
            return _flip(bench, witness.reference, mutant, change, fates)
        evidence = witness.against(mutant)
    return _shown(bench.exercise.name, change, evidence) if evidence else None


def _fates(bench: _Bench, answer: Rerun) -> dict[str, bool]:
    """Whether it gets full marks, by secret."""
    fates: dict[str, bool] = {}
    began = time.process_time()
    for secret in bench.trials:
        if len(set(fates.values())) == 1 and time.process_time() - began > _SECONDS_FOR_SECRETS:
            break
        with limited(bench.seconds):
            fates[secret] = _earns_full_marks(bench, answer, secret)
    return fates


def _earns_full_marks(bench: _Bench, answer: Rerun, secret: str) -> bool:
    """Most mutants are wrong on the first recorded call, which is far quicker than a check."""
    trials = bench.trials[secret]
    subject: Subject = LocalSubject(answer.answer)
    if stand_alone(trials):
        subject, compared = answer, [trial for trial in trials if not trial.rules.form_only]
        if any(trial.problem for trial in answer.over(compared)):
            return False
        if trials and compared == trials:
            return True
    return bench.suite.seeded(secret).earns_full_marks(bench.exercise.name, subject)


def _flip(
    bench: _Bench, reference: Rerun, mutant: Rerun, change: str, fates: dict[str, bool]
) -> Remark | None:
    """Its mark depends on the secret, if the grader itself confirms that."""
    name, suite = bench.exercise.name, bench.suite
    lucky, unlucky = (next(s for s in fates if fates[s] is fate) for fate in (True, False))
    if not suite.seeded(lucky).earns_full_marks(name, LocalSubject(mutant.answer)):
        return None
    verdict = suite.seeded(unlucky).judge(name, LocalSubject(mutant.answer))
    if verdict.share == 1 or not _earns_full_marks(bench, reference, unlucky):
        return None
    labels = " and ".join(f'"{check.label}"' for check in verdict.checks if not check.passed)
    text = f"{change} gets full marks under {sum(fates.values())} of {len(fates)} secrets"
    wrong = list(filter(is_clearly_wrong, mutant.over(bench.trials[unlucky])))
    if not wrong:  # an equal formula that rounds worse is not a wrong answer
        return Remark(f"{text}, and is only a little off when it fails {labels}.", False)
    both = [*bench.trials[unlucky], *bench.trials[lucky]]
    plain = both if stand_alone(both) else []
    if any(turns_on_rounding(mutant, t) and not turns_on_rounding(reference, t) for t in plain):
        return Remark(f"{text}. Rounding decides its results, which no input can settle.", False)
    shown = next((trial for trial in wrong if trial.problem), wrong[0])
    return Remark(
        f"{text}. Under another it fails {labels}: {_call(name, shown)}. "
        "Draw such an input every time."
    )


def _shown(name: str, change: str, evidence: Evidence) -> Remark:
    text = f"{change} gets full marks, though {_call(name, evidence.trial)}. {evidence.remedy}"
    return Remark(text, evidence.is_proof)


def _call(name: str, trial: Trial) -> str:
    got, wanted = (_cut(result_text(result), 80) for result in (trial.got, trial.expected))
    call = _cut(trial.call_text(name), 200)
    if trial.problem and (got == wanted or trial.rules.draws):
        return f"{call} is wrong ({trial.problem.text.rstrip('.')})"
    outcome = got if trial.got.error else f"gives {got}"
    return (
        f"{call} {outcome}, where the reference {'' if trial.expected.error else 'gives '}{wanted}"
    )


def _in_words(original: Original, edit: Edit) -> str:
    before, after = edit.node, edit.replacement
    if isinstance(before, ast.If | ast.IfExp) and isinstance(after, ast.If | ast.IfExp):
        before, after = before.test, after.test
    text = f"`{_cut(ast.unparse(after), 60)}` for `{_cut(ast.unparse(before), 60)}`"
    if isinstance(before, ast.Name | ast.Constant):  # a line may have several
        parents = (n for n in original.nodes() if before in ast.iter_child_nodes(n))
        if isinstance(around := next(parents), ast.expr | ast.keyword):
            text += f" in `{_cut(ast.unparse(around), 60)}`"
    return text


def _cut(text: str, width: int) -> str:
    text = " ".join(text.split()).replace("( ", "(")
    return text if len(text) <= width else f"{text[: width - 2]} …"


def _first_few(remarks: list[Remark]) -> list[Remark]:
    """Advice waits until the problems are gone: most of it goes with them."""
    problems = [remark for remark in remarks if remark.is_problem]
    chosen = problems or remarks
    most = _SHOWN[bool(problems)]
    shown = chosen[:most]
    if rest := chosen[most:]:
        more = f" ({counted(len(rest), 'more such mutant')} not shown)"
        shown[-1] = replace(shown[-1], text=shown[-1].text + more)
    return shown
