"""Mark each question against the numbers that its student saw. Where that is in doubt, it waits."""

import contextlib
import difflib
import functools
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from polycheck.dealing import plain_id
from polygrade.checks import Question
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite, quietly
from polygrade.grader.number_sets import NumberSets, place_for
from polygrade.grader.traces import Traces
from polygrade.grader.waiting import waiting_verdict
from polygrade.model.assignment import HiddenChecks
from polygrade.model.marks import Outcome, Verdict
from polygrade.model.numbers import Dealt, Posed
from polygrade.model.obstacles import Cause, Obstacle

_LONGEST_KEPT_ANSWER = 500
_LIKE_A_TYPO = 0.6
_NOBODYS = "The notebook has no id, and this is not the answer for any student's numbers."


class Asked(NamedTuple):
    variant: Posed
    dealt: Dealt | None = None  # unless it is the fixed variant


class Dealer:
    """Knows an assignment's variants. It lasts from one submission to the next."""

    def __init__(self, checks: HiddenChecks, suite: Suite) -> None:
        self.suite, self.sets, self.is_on = suite, NumberSets(checks), checks.own_numbers
        self.varying = suite.varying
        self.variant = functools.cache(self._variant)

    def deal(self, name: str, code: str, student: str) -> Asked | None:
        numbers = self.sets.get(code)
        if not (numbers and student and name in numbers.decks):
            return None
        place = place_for(numbers, name, student)
        return Asked(self.variant(name, code, place), Dealt(code, student, place))

    def variants(self, name: str, code: str) -> Iterator[Posed]:
        numbers = self.sets.get(code)
        count = len(numbers.decks[name].variants) if numbers and name in numbers.decks else 0
        return (self.variant(name, code, place) for place in range(count))

    def _variant(self, name: str, code: str, place: int) -> Posed:
        """A corrected answer or hint applies, as long as the text is the one that was given out."""
        numbers = self.sets.get(code)
        assert numbers
        stored = numbers.decks[name].variants[place]
        with contextlib.suppress(Exception), quietly():
            if (today := self.varying[name].pose(stored.values)).text == stored.text:
                return today
        return stored

    def is_guessable(self, name: str) -> bool:
        question = self.suite.exercises[name]
        return isinstance(question, Question) and question.form.kind == "choice"


class OwnNumbers:
    """Those of one submission."""

    def __init__(self, dealer: Dealer, seed: str, traces: Traces, known_as: Sequence[str]) -> None:
        self._dealer, self._suite, self._traces = dealer, dealer.suite.seeded(seed), traces
        self._others = traces.ids or [*filter(None, map(plain_id, known_as))]
        self.asked: dict[str, Asked] = {}
        self._doubts: dict[str, Obstacle] = {}
        numbers = dealer.sets.get(traces.code)
        for name in {**dealer.varying, **(numbers.decks if numbers else {})}:
            if isinstance(found := self._seen(name), Obstacle):
                self._doubts[name] = found
            elif found:
                self.asked[name] = found

    @property
    def variants(self) -> dict[str, Posed]:
        return {name: asked.variant for name, asked in self.asked.items()}

    @property
    def typed_ids(self) -> list[str]:
        """Any that an answer was marked for is among them, however many the notebook has had."""
        dealt = (asked.dealt.student for asked in self.asked.values() if asked.dealt)
        return list(dict.fromkeys([*self._traces.ids, *dealt]))

    @property
    def suite(self) -> Suite:
        """One that asks what this student was asked."""
        return self._suite.asking(self.variants)

    def _judged(self, name: str, verdict: Verdict, variant: Posed) -> Verdict:
        """The same answer, for other numbers."""
        answer = LocalSubject(json.loads(verdict.given))
        return self._suite.asking({name: variant}).judge(name, answer)

    def _code(self, name: str) -> str:
        stamp = self._traces.stamps.get(name)
        return stamp.code if stamp else self._traces.code

    def _seen(self, name: str) -> Asked | Obstacle | None:
        dealer, code, stamp = self._dealer, self._code(name), self._traces.stamps.get(name)
        student = stamp.student if stamp else self._traces.student
        if asked := dealer.deal(name, code, student):
            return asked
        numbers = dealer.sets.get(code)
        if code and not numbers:
            return Obstacle(Cause.UNKNOWN_SET, code[:20])
        if numbers and name in numbers.decks:
            return Obstacle(Cause.NO_ID, "")
        if not numbers and dealer.is_on:
            return Obstacle(Cause.FIXED_NUMBERS if self._has_fixed_texts else Cause.NO_ID, "")
        return Asked(dealer.varying[name].fixed) if name in dealer.varying else None

    @functools.cached_property
    def _has_fixed_texts(self) -> bool:
        starts = [varying.fixed.text[:60] for varying in self._dealer.varying.values()]
        return any(start in text for start in starts for text in self._traces.prose)

    def settle(self, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
        """The final verdicts, by exercise. `asked` then has what each was marked against."""
        given = {
            name: verdict
            for name, verdict in verdicts.items()
            if verdict.given and (name in self.asked or name in self._doubts)
        }
        unsure = {n: v for n, v in given.items() if v.share != 1 or n in self._doubts}
        fits = {name: found for name in unsure if (found := self._best_fit(name, unsure[name]))}
        # A letter may fit by luck, so it needs a number that fits the same id.
        proven = {
            student
            for name, (student, _, verdict) in fits.items()
            if verdict.share == 1 and not self._dealer.is_guessable(name) and self._is_own(student)
        }
        settled = dict(verdicts)
        for name, verdict in unsure.items():
            student, asked, better = fits.get(name, ("", None, verdict))
            if asked and student in proven:
                note = f" It was marked for the numbers of the id `{student}`."
                self.asked[name] = asked
                settled[name] = replace(better, message=better.message + note)
            elif name in self._doubts:
                settled[name] = self._in_doubt(name, verdict)
            elif asked:
                self.asked[name], waiting = asked, waiting_verdict(Obstacle(Cause.OTHER_ID, ""))
                message = f"{waiting.message} That id is `{student}`."
                settled[name] = replace(waiting, message=message, given=verdict.given)
        return {name: self._as_kept(name, verdict) for name, verdict in settled.items()}

    def _best_fit(self, name: str, verdict: Verdict) -> tuple[str, Asked, Verdict] | None:
        """Another id, for whose numbers the answer earns more."""
        code = self._code(name)
        if not code and self._dealer.is_on and (newest := self._dealer.sets.newest):
            code = newest.code
        best, share = None, 0 if name in self._doubts else verdict.share or 0
        for student in self._others:
            asked = self._dealer.deal(name, code, student)
            if asked and asked != self.asked.get(name):
                other = self._judged(name, verdict, asked.variant)
                if (other.share or 0) > share:
                    best, share = (student, asked, other), other.share or 0
        return best

    def _is_own(self, student: str) -> bool:
        """A copy of a classmate's notebook has an earlier id too, but one that is no typo."""
        last = self._traces.student
        return not last or difflib.SequenceMatcher(None, last, student).ratio() >= _LIKE_A_TYPO

    def _in_doubt(self, name: str, verdict: Verdict) -> Verdict:
        """A zero is certain only if the answer earns nothing, whichever numbers were shown."""
        doubt = self._doubts[name]
        if doubt.cause is Cause.NO_ID and (code := self._code(name)):
            variants = self._dealer.variants(name, code)
            if not any(self._judged(name, verdict, each).share for each in variants):
                return Verdict(Outcome.WRONG, 0, _NOBODYS, given=verdict.given)
        return replace(waiting_verdict(doubt), given=verdict.given)

    def _as_kept(self, name: str, verdict: Verdict) -> Verdict:
        if not (verdict.given or name in self.asked):
            return verdict
        given = verdict.given if len(verdict.given) <= _LONGEST_KEPT_ANSWER else ""
        dealt = self.asked[name].dealt if name in self.asked else None
        return replace(verdict, given=given, dealt=dealt)
