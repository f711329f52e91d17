"""A course's numbers are its own, and change only when its instructor asks."""

import json
import re
import shutil
import zipfile

import pytest
from own import QUESTIONS, handout_of, shares, worked

from courses import (
    BIN,
    LEVEL,
    Notebook,
    cell,
    edit_file,
    fix_secret,
    grade,
    graded_cell,
    polygrade,
    run,
)
from polygrade import TEMPLATE
from polygrade.course.settings import Course

FULL = [1] * 6


def check_file(course):
    return course / "autograder" / "checks" / LEVEL / "test_graded_questions.py"


def values(course):
    return {n: [v.values for v in d.variants] for n, d in handout_of(course).numbers.decks.items()}


def test_the_handout_holds_texts_and_nothing_else(course):
    numbers = handout_of(course).numbers
    with zipfile.ZipFile(course / "handouts" / f"{LEVEL}.zip") as handout:
        public = json.loads(handout.read(f"{LEVEL}/polycheck/own_numbers/{LEVEL}.json"))
        everything = "".join(handout.read(n).decode(errors="replace") for n in handout.namelist())
    assert public["questions"] == {
        name: {"group": name, "texts": [variant.text for variant in numbers.decks[name].variants]}
        for name in QUESTIONS
    }
    assert Course.load(course).secret not in everything
    worked_out = [v.solution for deck in numbers.decks.values() for v in deck.variants[:9]]
    assert not any(json.dumps(text)[1:-1] in everything for text in worked_out)
    assert "Centred years have both signs" not in everything


def test_another_course_has_other_numbers(course):
    before = values(course)
    shutil.rmtree(course / "own_numbers")
    polygrade(course, "build", LEVEL)
    assert values(course) == before
    shutil.rmtree(course / "own_numbers")
    (course / ".polygrade" / "secret").unlink()
    polygrade(course, "build", LEVEL)
    assert all(drawn != before[name] for name, drawn in values(course).items())


def test_nothing_but_the_option_changes_the_numbers(course):
    before, handout = values(course), (course / "handouts" / f"{LEVEL}.ipynb").read_bytes()
    worked(course, "first").save(course / "submitted" / "first" / LEVEL)
    (course / ".polygrade" / "secret").unlink()
    edit_file(check_file(course), "range(1, 16), 4)", "range(1, 30), 4)")
    assert "new" not in polygrade(course, "build", LEVEL).stdout
    assert (course / "handouts" / f"{LEVEL}.ipynb").read_bytes() == handout

    edit_file(check_file(course), "Standardise the values", "Turn into z-scores the values")
    assert "have new words" in polygrade(course, "build", LEVEL).stdout
    assert values(course) == before
    worked(course, "second").save(course / "submitted" / "second" / LEVEL)

    assert "have new numbers" in polygrade(course, "build", LEVEL, "--new-numbers").stdout
    assert all(drawn != before[name] for name, drawn in values(course).items())
    worked(course, "third").save(course / "submitted" / "third" / LEVEL)
    assert [shares(rows) for rows in grade(course).values()] == [FULL] * 3


def test_a_corrected_answer_applies_unless_the_question_changed_too(course):
    worked(course, "s1").save(course / "submitted" / "s1" / LEVEL)
    edit_file(check_file(course), "        total / 4,\n", "        total / 4 + 100,\n")
    assert shares(grade(course)["s1"], ["mse_by_hand"]) == [0]
    edit_file(check_file(course), "Find the MSE of", "Add 100 to the MSE of")
    assert shares(grade(course)["s1"], ["mse_by_hand"]) == [1]


def test_a_damaged_set_stops_grading_and_is_named(course):
    worked(course, "s1").save(course / "submitted" / "s1" / LEVEL)
    (path,) = (course / "own_numbers" / LEVEL).iterdir()
    path.write_bytes(path.read_bytes()[:500])
    for command in (["grade"], ["build", LEVEL]):
        assert f"{path} is damaged" in polygrade(course, *command, ok=False).stderr


MANUAL = (TEMPLATE / "docs" / "own-numbers.md").read_text(encoding="utf-8")
SHOWING, CHECKS, POOL = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    """The manual's two questions, with no entry in `solutions`."""
    course = tmp_path_factory.mktemp("fields") / "course"
    run(BIN / "polygrade", "init", course, "--empty")
    fix_secret(course)
    polygrade(course, "new", "fields")
    master = Notebook.read(course / "source" / "fields" / "fields.ipynb")
    master.insert_after(
        "spread",
        cell('polycheck.question("prime")') | {"id": "prime-question"},
        cell("prime = ...", grade_id="prime_answer", solution=True),
        graded_cell("prime", 'polycheck.check("prime")'),
        cell(SHOWING) | {"id": "area-question"},
        cell("area = ...", grade_id="area_answer", solution=True),
        graded_cell("area", 'polycheck.check("area")'),
    ).save(course / "source" / "fields")
    (course / "autograder" / "checks" / "fields" / "test_area.py").write_text(CHECKS)
    (course / "autograder" / "checks" / "fields" / "test_prime.py").write_text(POOL)
    said = polygrade(course, "verify", "--secrets", 1).stdout
    assert "164 variants" in said and "prime: it has only 36 variants" in said
    return course


def test_an_instructors_question_needs_only_its_declaration(fields):
    variants = handout_of(fields, "fields").numbers.decks["area"].variants
    sides = {(v.values["width"], v.values["height"]) for v in variants}
    assert len(sides) == 128
    # These have the fixed variant's answer, or a perimeter that equals the area.
    assert sides.isdisjoint({(3, 4), (2, 6), (4, 4), (3, 6), (6, 3)})
    assert Notebook.read(fields / "handouts" / "fields.ipynb")["area_answer"]["source"] == [
        "area = ..."
    ]
    assert "A field is 3 m by 4 m." in (fields / "exercises" / "fields.ipynb").read_text()
    polygrade(fields, "build", "--with-solutions")
    assert "It is 3 times 4." in (fields / "self-study" / "fields.ipynb").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "told"),
    [
        ("checks", "2 * (width + height)", "height * width", "cannot be told from the answer"),
        ("checks", "2 * (width + height)", "width * 7", "unfit"),
        ("checks", "width * height,", "width * height / (width - 1) * 2,", "more decimals"),
        ("checks", "width * height,", "width**5,", "far beyond"),
        ("checks", "width", "length", "--new-numbers"),
        ("checks", "return variant", "return text", "must return a Variant"),
        ("master", 'question(\\"area', 'question(\\"aera', "should they be the same"),
        ("master", 'polycheck.question(\\"area\\")', "", "needs one cell that says"),
        ("solutions", "def spread", "area = 13\ndef spread", "solutions has 13"),
    ],
)
def test_verify_names_a_slip_in_a_question(fields, tmp_path, file, old, new, told):
    course = shutil.copytree(fields, tmp_path / "course")
    places = {
        "checks": "autograder/checks/fields/test_area.py",
        "master": "source/fields/fields.ipynb",
        "solutions": "solutions/fields.py",
    }
    edit_file(course / places[file], old, new)
    assert told in polygrade(course, "verify", "--secrets", 1, ok=False).stdout
