"""`polygrade similar` finds answers that were worked out for someone else's numbers."""

import json
import random

import pytest
from own import QUESTIONS, handout_of

from courses import LEVEL, grade, polygrade


@pytest.fixture(scope="module")
def listed(new_course, tmp_path_factory):
    """Nobody writes code. Forty honest students each make a slip in half of the questions."""
    course = new_course(tmp_path_factory.mktemp("numbers") / "course")
    handout, rng = handout_of(course), random.Random(0)
    blank = {c.grade_id: c.released.source for c in handout.master.cells if c.is_answer}

    def hand_in(student, typed, values):
        answers = blank | {f"{name}_answer": f"{name} = {values[name]!r}" for name in QUESTIONS}
        path = course / "submitted" / student / LEVEL / f"{LEVEL}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_bytes(handout.solved(typed, answers))

    def right(student):
        return {name: variant.answer for name, variant in handout.variants(student).items()}

    for student in (f"honest-{number}" for number in range(40)):
        values = right(student)
        for name, variant in rng.sample(sorted(handout.variants(student).items()), 3):
            slips = [mistake.answer for mistake in variant.mistakes.values()]
            values[name] = rng.choice(slips or list(variant.claims))
        hand_in(student, student, values)
    for source in ("source", "lender"):
        hand_in(source, source, right(source))
    hand_in("copier", "copier", right("source"))
    hand_in("borrower", "Lender", right("lender"))
    grade(course)
    rows = json.loads(polygrade(course, "similar", LEVEL, "--json").stdout)
    return {tuple(row["students"]): " ".join(row["evidence"]) for row in rows}


def test_only_the_copies_are_listed(listed):
    assert listed.keys() == {("copier", "source"), ("borrower", "lender")}


def test_the_evidence_says_whose_numbers_they_are(listed):
    told = "the answer of copier does not fit their own numbers, but fits those of source"
    assert told in listed["copier", "source"]
    assert listed["borrower", "lender"] == "Both notebooks have had the id lender."
