"""Whole classes, made of the benchmark's model-written answers and compared without grading."""

import inspect
import itertools
import re

import pytest
from msgspec.structs import replace

import solutions
from benchmarks.similar_courses import read_class
from courses import LEVEL
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.model.attempt import Attempt
from polygrade.model.marks import Outcome, Unnamed, Verdict, mark_key
from polygrade.model.numbers import Dealt
from polygrade.model.standing import Line, Standing
from polygrade.reports.similar.comparison import Comparison
from polygrade.reports.similar.page import beyond_the_reference
from polygrade.reports.similar.ranking import SOURCES, ranked_pairs
from polygrade.reports.similar.reading import read_answer, read_reference, what_was_given
from polygrade.reports.similar.records import Clue, Work
from polygrade.reports.similar.shared_mistakes import shared_mistakes

WRITTEN = read_class("level2")
HONEST = [f"a{number:02}" for number in range(1, 51)]
NOBODY = Standing("", "", LEVEL, Attempt(""), [], [], "", "", 0, 0, "", "")


@pytest.fixture(scope="module")
def assignment(new_course, tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("classes") / "course")
    return compile_assignment(Course.load(course), LEVEL)


@pytest.fixture(scope="module")
def compare(assignment):
    given = what_was_given(assignment)
    reference = read_reference(assignment, given)
    titles = {mark_key(LEVEL, item.name): item.name for item in assignment.items}

    def work(student, answers, verdicts):
        lines = [Line(LEVEL, name, 1, 0, False, verdict, []) for name, verdict in verdicts.items()]
        read = {mark_key(LEVEL, n): read_answer([("code", c)], given) for n, c in answers.items()}
        return Work(replace(NOBODY, student=student, lines=lines), read)

    def comparison(everyone, verdicts=None):
        works = [work(s, answers, (verdicts or {}).get(s, {})) for s, answers in everyone.items()]
        return Comparison(works, reference, titles)

    return comparison


@pytest.fixture(scope="module")
def pasted():
    """As they stand in solutions/, with their annotations."""
    return {name: inspect.getsource(getattr(solutions, name)) for name in WRITTEN.answers["a01"]}


def some(*students):
    return {student: WRITTEN.answers[student] for student in students}


def listed(comparison, pairs=None):
    pairs = ranked_pairs(comparison) if pairs is None else pairs
    return {frozenset(comparison.works[p].standing.student for p in pair.places) for pair in pairs}


def ring(size):
    """Each member has names of their own."""
    names = re.compile(r"\b(out|pos|co|piece|so_far|times_x|sq|gap|xf|vf|nxt|sd)\b")
    return {
        f"ring-{n}": {e: names.sub(rf"\1_{n}", code) for e, code in WRITTEN.answers["a46"].items()}
        for n in range(size)
    }


def test_the_copies_in_a_class_and_no_others(compare):
    students = [student for student in WRITTEN.answers if student.startswith("a")]
    assert listed(compare(some(*students))) == {p for p in WRITTEN.copies if p <= {*students}}


@pytest.mark.parametrize("size", [2, 5, 20])
def test_a_small_class(compare, size):
    assert listed(compare(some(*HONEST[:size]))) == set()
    assert listed(compare(some("a31", "a54", *HONEST[: size - 2]))) == {frozenset(["a31", "a54"])}


@pytest.mark.parametrize(("members", "others"), [(3, 17), (6, 0), (6, 14), (6, 40)])
def test_a_ring_is_found_whole(compare, members, others):
    found = listed(compare(ring(members) | some(*HONEST[:others])))
    assert found == set(map(frozenset, itertools.combinations(ring(members), 2)))


def test_a_crowd_with_one_source_takes_a_row_for_each(compare):
    found = listed(compare(ring(12) | some(*HONEST[:40])))
    assert len(found) == 11
    assert set().union(*found) == set(ring(12))


@pytest.mark.parametrize("count", [2, 5, 100])
def test_a_short_function_converges(compare, count):
    code = (
        "def design_matrix(x, degree):\n"
        "    return np.vander(np.asarray(x, dtype=float), degree + 1, increasing=True)"
    )
    everyone = {f"vander-{n}": {"design_matrix": code} for n in range(count)}
    comparison = compare(everyone | some(*HONEST[:20]))
    assert listed(comparison) == set()
    assert not comparison.like_reference


def test_two_who_paste_the_reference_in_a_class_of_two(compare, pasted):
    (pair,) = ranked_pairs(compare({"pasted-1": pasted, "pasted-2": pasted}))
    assert "In poly_value, both match the reference answer." in pair.evidence


@pytest.mark.parametrize("count", [1, 30])
def test_those_who_paste_the_reference_hide_nobody(compare, pasted, count):
    pasters = {f"pasted-{n}": pasted for n in range(count)}
    comparison = compare(pasters | some("a31", "a54", *HONEST[:10]))
    pairs = ranked_pairs(comparison)
    assert sorted(comparison.like_reference) == list(range(count))
    assert len(pairs) == count
    assert listed(comparison, beyond_the_reference(comparison, pairs)) == {
        frozenset(["a31", "a54"])
    }


def test_only_an_unusual_fault_is_a_clue(compare):
    def fault(digest):
        return {"poly_mse": Verdict(Outcome.WRONG, 0, "", unnamed=Unnamed(digest, "", ""))}

    verdicts = {s: fault("usual" if n > 1 else "odd") for n, s in enumerate(HONEST[:8])}
    (clue,) = shared_mistakes(compare(some(*HONEST[:20]), verdicts))
    assert clue.pair == (0, 1)
    assert (
        clue.sentence == "In poly_mse, both give the same wrong results (in no other submission)."
    )


def test_a_further_source_adds_to_the_same_sum(compare):
    comparison = compare(some(*HONEST[:5]))

    def halves(comparison):
        yield Clue((3, 1), comparison.bar / 2, "One half.")
        yield Clue((1, 3), comparison.bar / 2, "The other half.")

    (pair,) = ranked_pairs(comparison, (*SOURCES, halves))
    assert (pair.places, pair.evidence[:2]) == ((1, 3), ["One half.", "The other half."])


@pytest.mark.parametrize(("bars", "is_listed"), [(1.1, False), (2, True)])
def test_a_weak_link_between_two_close_pairs_is_left_out(compare, bars, is_listed):
    comparison = compare(some(*HONEST[:5]))
    weights = {(0, 1): 5, (2, 3): 5, (1, 2): bars, (3, 4): 1.1}
    clues = [Clue(pair, weight * comparison.bar, "") for pair, weight in weights.items()]
    found = {pair.places for pair in ranked_pairs(comparison, [lambda _: clues])}
    assert found == {(0, 1), (2, 3), (3, 4)} | ({(1, 2)} if is_listed else set())


def test_an_id_that_was_sought_out_for_a_classmates_numbers_is_listed(compare):
    def dealt(student, *places):
        return {
            f"question_{n}": Verdict(Outcome.PASSED, 1, "", dealt=Dealt("set", student, place))
            for n, place in enumerate(places)
        }

    places = {"a01": (1, 2, 3, 4, 5), "a02": (1, 2, 9, 4, 5), "a03": (1, 2, 3, 7, 8)}
    verdicts = {student: dealt(student, *each) for student, each in places.items()}
    assert listed(compare(some(*places), verdicts)) == {frozenset({"a01", "a02"})}
