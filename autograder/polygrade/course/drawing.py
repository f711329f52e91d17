"""Draw an assignment's set of numbers. Values that were built once are kept until asked."""

import contextlib
import hashlib
import hmac
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from polycheck.answers import Form
from polygrade.checks import Question, Varying
from polygrade.course.settings import Course
from polygrade.course.slips import declaring_file
from polygrade.course.soundness import are_alike, flaw
from polygrade.grader.judge.suite import Suite, quietly
from polygrade.grader.number_sets import NumberSets
from polygrade.model.assignment import Assignment
from polygrade.model.errors import PolygradeError
from polygrade.model.numbers import Deck, NumberSet, Posed

VARIANTS = 128
_TRIES_FOR_ONE = 400


def current_set(course: Course, assignment: Assignment, suite: Suite, anew: bool) -> NumberSet:
    """What a build gives out now: the newest set's values in today's words, or fresh ones."""
    assert assignment.checks
    stored = NumberSets(assignment.checks)
    last = None if anew else stored.newest
    salt = last.salt if last else _secretly(course, assignment.name, len(stored))[:16]
    decks: dict[str, Deck] = {}
    for names, kept in _groups(suite, last):
        fresh = {} if kept else _drawn(course, assignment, suite, names, salt)
        for name in names:
            variants = _posed_again(assignment, suite, name, kept) if kept else fresh[name]
            decks[name] = Deck(kept.group if kept else names[0], variants)
    # Only what students see goes in, so a corrected answer needs no new handout.
    seen = {name: (deck.group, [v.text for v in deck.variants]) for name, deck in decks.items()}
    code = hashlib.sha256(msgspec.json.encode([salt, sorted(seen.items())])).hexdigest()[:6]
    return NumberSet(code, salt, decks)


def set_file(course: Course, assignment: Assignment, numbers: NumberSet) -> Path:
    assert assignment.checks
    return course.own_numbers / assignment.name / NumberSets(assignment.checks).file_name(numbers)


def outdated(course: Course, assignment: Assignment, suite: Suite) -> Iterator[str]:
    """The questions that keep the values they were built with, but would now draw others."""
    assert assignment.checks
    last = NumberSets(assignment.checks).newest
    for names, kept in _groups(suite, last):
        if last and kept:
            fresh = _drawn(course, assignment, suite, names, last.salt)[names[0]]
            if [v.values for v in fresh] != [v.values for v in kept.variants]:
                yield from names


def _groups(suite: Suite, last: NumberSet | None) -> Iterator[tuple[list[str], Deck | None]]:
    """Questions with the same draw function share their values, which may be built already."""
    found, built = defaultdict(list), last.decks if last else {}
    for name, varying in suite.varying.items():
        found[varying.draw].append(name)
    for names in found.values():
        yield names, next((built[name] for name in names if name in built), None)


def _drawn(
    course: Course, assignment: Assignment, suite: Suite, names: list[str], salt: str
) -> dict[str, list[Posed]]:
    """As many different and sound variants as can be found, up to the most that are wanted."""
    rng = np.random.default_rng(int(_secretly(course, assignment.name, salt, names[0]), 16))
    members = {name: (form_of(suite, name), suite.varying[name]) for name in names}
    found: dict[str, dict[str, Posed]] = {name: {} for name in names}
    faults, tries = Counter[str](), 0
    with _blaming(assignment, names[0], "its values cannot be drawn"), quietly():
        while len(found[names[0]]) < VARIANTS and tries < _TRIES_FOR_ONE:
            tries += 1
            try:
                values = members[names[0]][1].draw(rng)
                variants = {name: varying.pose(values) for name, (_, varying) in members.items()}
            except AssertionError as error:
                faults[f"an assertion fails ({error})".removesuffix(" ()")] += 1
                continue
            if any(variants[name].text in found[name] for name in names):
                continue
            if fault := next(filter(None, (_unfit(variants[n], *members[n]) for n in names)), ""):
                faults[fault] += 1
                continue
            for name, variant in variants.items():
                found[name][variant.text], tries = variant, 0
    if len(found[names[0]]) < 2:
        cause = faults.most_common(1)[0][0] if faults else "its text is always the same"
        raise PolygradeError(
            f"{declaring_file(assignment, names[0])}: {' and '.join(names)} cannot vary. "
            f"In most draws, {cause}."
        )
    return {name: list(variants.values()) for name, variants in found.items()}


def form_of(suite: Suite, name: str) -> Form:
    question = suite.exercises[name]
    assert isinstance(question, Question)
    return suite.form(question)


def _unfit(variant: Posed, form: Form, varying: Varying) -> str:
    if found := flaw(form, variant, varying.fixed):
        return found
    # A letter must stay as likely as any other, or it would be a clue that it is wrong.
    earning = [variant.answer, *(m.answer for m in variant.mistakes.values() if m.credit)]
    public = form.read(varying.fixed.answer)
    if form.kind != "choice" and any(are_alike(form, public, form.read(a)) for a in earning):
        return "the fixed variant's answer would earn marks"
    return ""


def _posed_again(assignment: Assignment, suite: Suite, name: str, kept: Deck) -> list[Posed]:
    cause = (
        "it no longer takes the values that were built. If the numbers may change, run "
        f"polygrade build {assignment.name} --new-numbers"
    )
    pose = suite.varying[name].pose
    with _blaming(assignment, name, cause), quietly():
        return [pose(variant.values) for variant in kept.variants]


@contextlib.contextmanager
def _blaming(assignment: Assignment, name: str, cause: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        place = declaring_file(assignment, name)
        raise PolygradeError(f"{place}: {name} raised {error!r}, so {cause}.") from error


def _secretly(course: Course, *parts: object) -> str:
    return hmac.new(
        course.secret.encode(), repr(("numbers", *parts)).encode(), "sha256"
    ).hexdigest()
