"""No order of downloads, regrades, faults and hand marks loses a mark or wrongly moves one.

The work is not run. A stand-in for the runner reads each answer's score from its text.
"""

import json
import shutil
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import platform_samples as platforms
from courses import PLAIN, mark_by_hand, plain_course, solved
from polygrade.course.settings import Course
from polygrade.gradebook import deadlines
from polygrade.gradebook.opening import open_gradebook
from polygrade.gradebook.standings import Standings
from polygrade.grader.ungraded import after_fault, ungraded
from polygrade.model.marks import (
    Concern,
    Graded,
    Mark,
    Outcome,
    Scorecard,
    Verdict,
    unreadable_verdict,
)
from polygrade.sandbox.settings import Sandbox
from polygrade.workflow.batch import grade_class
from polygrade.workflow.building import build
from polygrade.workflow.request import GradeRequest

(STUDENT,) = platforms.students(1)
TESTED, WRITTEN = "poly_value", "why"


def automatic(version):
    """A version is a helper, an answer that needs it, and some words."""
    helper, answer, _ = version
    return {TESTED: 2.0 * (helper and answer), WRITTEN: None}


def answer_to(exercise, version):
    return str(version[1] if exercise == TESTED else version[2])


class StandIn:
    sandbox = Sandbox.NONE

    def __init__(self, is_faulty=False):
        self.is_faulty = is_faulty

    def grade(self, assignments, jobs, before_slow_ones):
        for job in jobs:
            yield job, self._graded(assignments[PLAIN], job.files["ps1.ipynb"].read_bytes())

    def _graded(self, assignment, content):
        if self.is_faulty:
            return after_fault(assignment, "a passing fault")
        if not content.endswith(b"}"):
            return ungraded(assignment, unreadable_verdict("cut short"), Concern.UNREADABLE)
        version = json.loads(content)["metadata"]["version"]
        marks = []
        for item in assignment.items:
            score = automatic(version).get(item.name, 0.0)
            verdict = Verdict(Outcome.WRONG, score and score / item.points, "")
            marks.append(
                Mark(
                    item.notebook,
                    item.name,
                    item.points,
                    score,
                    verdict,
                    answer_to(item.name, version),
                )
            )
        return Graded(Scorecard(marks, sandbox="none"), {PLAIN: b'{"cells": [], "metadata": {}}'})


class Term:
    """One student's term, beside a plain model of what their marks should be."""

    def __init__(self, original, platform="blackboard"):
        self.folder, self.platform = Path(tempfile.mkdtemp(dir=original.parent)), platform
        self.root = shutil.copytree(original, self.folder / "course")
        self.course, self.notebook = Course.load(self.root), solved(original, PLAIN)
        self.downloads, self.hand = [], {}
        self.counts, self.is_graded, self.is_closed = None, False, False

    def upload(self, version, is_damaged=False):
        self.notebook.json["metadata"]["version"] = version
        at = datetime(2027, 2, 1) + timedelta(len(self.downloads))
        upload = platforms.Upload(
            STUDENT, {"ps1.ipynb": self.notebook.content()[: -9 if is_damaged else None]}, at
        )
        path = self.folder / f"{len(self.downloads)}.zip"
        self.downloads.append(
            (
                platforms.download(self.platform, [upload], path, dated=at),
                None if is_damaged else version,
            )
        )

    def grade(self, number=None, is_faulty=False, force=False):
        path, version = (None, None) if number is None else self.downloads[number]
        summary = grade_class(self.course, GradeRequest(path, force=force), StandIn(is_faulty))
        if not self.is_closed:
            if version and (self.counts is None or number > self.counts):
                self.is_graded &= self.counts is not None and version == self.version
                self.counts = number
            self.is_graded |= self.counts is not None and not is_faulty
        return summary

    def mark(self, exercise, score):
        mark_by_hand(self.root, PLAIN, STUDENT.id(self.platform), exercise, score)
        self.hand[exercise] = score, self.version

    @property
    def version(self):
        return self.downloads[self.counts][1]

    def expected(self, exercise):
        if not self.is_graded:
            return None
        score, given_for = self.hand.get(exercise, (None, None))
        now = automatic(self.version)[exercise]
        if score is None:
            return now
        is_same = answer_to(exercise, given_for) == answer_to(exercise, self.version)
        return score if is_same and now == automatic(given_for)[exercise] else None

    def scores(self):
        with open_gradebook(self.course) as book:
            (standing,) = Standings(book, PLAIN).of()
        return {
            line.exercise: line.score
            for line in standing.lines
            if line.exercise in (TESTED, WRITTEN)
        }


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    course = plain_course(tmp_path_factory.mktemp("states") / "original")
    build(Course.load(course), [PLAIN])
    return course


@pytest.mark.parametrize("platform", ["blackboard", "moodle"])
def test_any_order_of_events(original, platform):
    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.term = Term(original, platform)
            self.term.upload([False, True, "a"])
            self.term.grade(0)

        @rule(
            version=st.tuples(st.booleans(), st.booleans(), st.sampled_from("ab")),
            is_damaged=st.booleans(),
            is_faulty=st.booleans(),
            is_fetched=st.booleans(),
        )
        def hand_in(self, version, is_damaged, is_faulty, is_fetched):
            self.term.upload(list(version), is_damaged)
            if is_fetched:
                self.term.grade(len(self.term.downloads) - 1, is_faulty)

        @rule(number=st.integers(0, 99), is_faulty=st.booleans())
        def grade_any_download(self, number, is_faulty):
            self.term.grade(number % len(self.term.downloads), is_faulty)

        @rule(is_faulty=st.booleans())
        def regrade(self, is_faulty):
            was_graded = self.term.is_graded
            assert not (self.term.grade(None, is_faulty, force=True).moved and was_graded)

        @precondition(lambda self: self.term.is_graded)
        @rule(exercise=st.sampled_from([TESTED, WRITTEN]), score=st.sampled_from([0.5, 1.5, None]))
        def mark_by_hand(self, exercise, score):
            self.term.mark(exercise, score)

        @rule()
        def close_or_reopen(self):
            self.term.is_closed ^= True
            with open_gradebook(self.term.course) as book:
                deadlines.set_closed(book, PLAIN, self.term.is_closed)

        @invariant()
        def marks_are_as_the_model_says(self):
            assert self.term.scores() == {
                name: self.term.expected(name) for name in (TESTED, WRITTEN)
            }

    run_state_machine_as_test(Machine, settings=settings(max_examples=12, stateful_step_count=20))


@pytest.fixture
def term(original):
    made = Term(original)
    made.upload([False, True, "a"])
    made.grade(0)
    made.mark(TESTED, 1.5)
    made.mark(WRITTEN, 3)
    return made


def test_a_passing_fault_voids_no_mark(term):
    assert term.grade(is_faulty=True, force=True).moved == []
    assert term.scores() == {TESTED: 1.5, WRITTEN: 3}
    assert term.grade().graded == 1
    term.upload([False, True, "a"])
    term.notebook.json["metadata"]["other"] = "change"
    term.upload([False, True, "a"])
    term.grade(2, is_faulty=True)
    term.grade()
    assert term.scores() == {TESTED: 1.5, WRITTEN: 3}


def test_an_override_waits_once_a_fixed_helper_makes_the_answer_pass(term):
    term.upload([True, True, "a"])
    (moved,) = term.grade(1).moved
    assert (moved.exercise, moved.old, moved.new) == (TESTED, 1.5, None)
    assert moved.reason == "a new submission, so the hand mark waits"
    term.mark(TESTED, None)
    assert term.scores() == {TESTED: 2, WRITTEN: 3}


def test_an_overridden_mark_is_not_listed_as_moved(term, monkeypatch):
    monkeypatch.setitem(globals(), "automatic", lambda _: {TESTED: 1.0, WRITTEN: None})
    assert term.grade(force=True).moved == []
    assert term.scores() == {TESTED: 1.5, WRITTEN: 3}


def test_a_hand_mark_waits_if_its_cell_is_now_worth_less(term):
    master = term.root / "source" / PLAIN / "ps1.ipynb"
    master.write_text(master.read_text().replace('"points": 3', '"points": 1'))
    term.grade()
    assert term.scores() == {TESTED: 1.5, WRITTEN: None}


def test_one_standing_reads_one_students_marks(term, monkeypatch):
    for number in range(5):
        term.notebook.save(term.root / "submitted" / f"other-{number}" / PLAIN)
    term.grade()
    settled, penalty = [], deadlines.late_penalty
    monkeypatch.setattr(
        deadlines, "late_penalty", lambda *given: settled.append(given[2]) or penalty(*given)
    )
    with open_gradebook(term.course) as book:
        standings = Standings(book, PLAIN)
        (standing,) = standings.of(standings.roll.find(STUDENT.name))
    assert (standing.total, settled) == (4.5, [STUDENT.username])


def test_hand_marks_outlast_a_change_of_name_in_the_master(term):
    master = term.root / "source" / PLAIN / "ps1.ipynb"
    text = master.read_text()
    for version in (text.replace('"grade_id": "why"', '"grade_id": "because"'), text):
        master.write_text(version)
        term.grade()
    assert term.scores() == {TESTED: 1.5, WRITTEN: 3}
    master.rename(master.with_name("Problem 1.ipynb"))
    assert term.grade().moved == []
    assert term.scores() == {TESTED: 1.5, WRITTEN: 3}
