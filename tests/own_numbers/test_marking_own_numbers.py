"""Work is marked against the numbers that its student saw, and doubt is never a zero."""

import html
import re

import pytest
from own import CHOICE, QUESTIONS, apart, by_id, handout_of, shares, shown, type_id, without, worked

import solutions
from courses import LEVEL, Notebook, configure, grade, polygrade, solved

FULL, WAITING = [1] * 6, [None] * 6
QUESTION_CELLS = [f"{name.replace('_', '-')}-question" for name in QUESTIONS]


def with_public_answers(notebook):
    for name in QUESTIONS:
        notebook.answer(name, f"{name} = {getattr(solutions, name)!r}")
    return notebook


def fixed_edition(course):
    notebook, right = Notebook.read(course / "exercises" / f"{LEVEL}.ipynb"), solved(course)
    for cell in notebook.cells:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = by_id(right, cell["id"])["source"]
    return with_public_answers(notebook)


def only_answers(notebook):
    notebook.cells[:] = [c for c in notebook.cells if c["id"].endswith("-answer")]
    return notebook


def stripped(notebook):
    for number, cell in enumerate(notebook.cells):
        cell.update(metadata={}, id=f"cell-{number}")
    return notebook


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("own") / "course")
    typo, meant, friend, copier = apart(course, "sythetic", "synthetic", "900", "abcdefgh")
    plain = {name: solved(course, student=name) for name in ("a.b", "1207", "lost", "gone", "bare")}
    slip = handout_of(course).variants("slip")
    handed_in = {
        "ordinary": worked(course, "ordinary"),
        "cleared": solved(course, student="cleared"),
        "letter-case": type_id(plain["a.b"], "' A B '"),
        "as-a-number": type_id(plain["1207"], "1207"),
        "typo-kept": worked(course, "typo-kpet"),
        "typo-corrected": type_id(worked(course, "tpyo"), '"typo-corrected"'),
        "typo-then-run": shown(
            course, type_id(solved(course, student=typo), repr(meant)), meant, [typo]
        ),
        "in-a-variable": type_id(worked(course, "hidden"), "my_name"),
        "cell-deleted": without(worked(course, "other-name"), "your-id"),
        "lost": without(plain["lost"], "your-id"),
        "gone": without(plain["gone"], "your-id", *QUESTION_CELLS),
        "no-trace": without(solved(course, student=friend), "your-id"),
        "one-cell": only_answers(solved(course, student=friend)),
        "stripped": stripped(plain["bare"]),
        "pasted": with_public_answers(worked(course, "pasted")),
        "pasted-without-id": with_public_answers(type_id(solved(course), '""')),
        "fixed-edition": fixed_edition(course),
        friend: worked(course, friend),
        "borrower": worked(course, friend),
        copier: shown(
            course, type_id(solved(course, student=friend), repr(copier)), copier, [friend]
        ),
        "twin-1": worked(course, "twins"),
        "twin-2": worked(course, "twins"),
        "slip": worked(course, "slip")
        .answer("mse_by_hand", f"mse_by_hand = {slip['mse_by_hand'].answer * 4}")
        .answer(CHOICE, f"{CHOICE} = {''.join({*'ABCDE'} - {*slip[CHOICE].answer})!r}"),
    }
    handed_in["padded"] = shown(
        course,
        type_id(worked(course, friend), '"decoy"'),
        "decoy",
        ["one", "two", "three"],
        QUESTIONS[1:],
    )
    flipped = handout_of(course).variants(typo)["z_scores_by_hand"].mistakes["signs_flipped"].answer
    handed_in["typo-and-slip"] = shown(course, solved(course, student=meant), meant, [typo]).answer(
        "z_scores_by_hand", f"z_scores_by_hand = {flipped}"
    )
    (numbers,) = (course / "own_numbers" / LEVEL).iterdir()
    peek = f"mse_by_hand = open('{numbers}').read(9)"
    handed_in["peeker"] = worked(course, "peeker").answer("mse_by_hand", peek)
    foreign = solved(course, student="foreign")
    for cell_id in QUESTION_CELLS:
        cell = by_id(foreign, cell_id)
        cell["source"] = re.sub(r"set \w+", "set abc123", cell["source"])
    for student, notebook in (handed_in | {"foreign": foreign}).items():
        notebook.save(course / "submitted" / student / LEVEL)
    return course, grade(course), friend, copier


@pytest.mark.parametrize(
    "student",
    [
        "ordinary",
        "cleared",
        "letter-case",
        "as-a-number",
        "typo-kept",
        "typo-corrected",
        "typo-then-run",
        "in-a-variable",
        "cell-deleted",
        "lost",
        "gone",
        "stripped",
        "borrower",
    ],
)
def test_right_work_gets_full_marks_whatever_became_of_its_id(graded, student):
    assert shares(graded[1][student]) == FULL


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("no-trace", "does not say whose numbers"),
        ("one-cell", "does not say whose numbers"),
        ("fixed-edition", "the fixed numbers"),
        ("foreign", "set abc123"),
    ],
)
def test_work_whose_numbers_are_unknown_waits(graded, student, cause):
    rows = graded[1][student]
    certain = [name for name in QUESTIONS if rows[name]["score"] is not None]
    # Its student's own numbers are tried, and one of them may fit by chance.
    assert len(certain) <= 2 and all(rows[name]["score"] > 0 for name in certain)
    assert all(cause in rows[name]["message"] for name in QUESTIONS if name not in certain)


def test_student_code_cannot_read_the_numbers(graded):
    row = graded[1]["peeker"]["mse_by_hand"]
    assert row["score"] == 0 and "Error" in row["message"] and '{"code"' not in row["message"]


def test_coding_tasks_need_no_id(graded):
    for rows in graded[1].values():
        assert shares(rows, ["poly_value", "poly_mse", "standardize"]) == [1, 1, 1]


@pytest.mark.parametrize("student", ["pasted", "pasted-without-id"])
def test_the_public_answers_earn_nothing(graded, student):
    assert shares(graded[1][student], [n for n in QUESTIONS if n != CHOICE]) == [0] * 5


def test_a_classmates_answers_under_a_new_id_wait(graded):
    _, rows, friend, copier = graded
    assert shares(rows[copier]) == WAITING
    assert f"That id is `{friend}`" in rows[copier][CHOICE]["message"]


def test_part_marks_for_an_earlier_id_are_not_lost(graded):
    assert shares(graded[1]["typo-and-slip"]) == [1, 1, 1, 1, None, 1]


def test_mistakes_are_named_for_the_students_own_numbers(graded):
    course, rows, *_ = graded
    row = rows["slip"]["mse_by_hand"]
    assert (row["score"], row["mistake"]) == (0.5, "sum_for_mean")
    for letter, (_, hint) in handout_of(course).variants("slip")[CHOICE].claims.items():
        assert f"Look again at {letter}. {hint}" in rows["slip"][CHOICE]["message"]


def test_shared_and_borrowed_ids_are_listed_for_the_instructor_alone(graded):
    course, _, friend, copier = graded
    report = (course / "reports" / f"{LEVEL}.html").read_text(encoding="utf-8")
    section = report.partition("Shared or borrowed id")[2].partition("</details>")[0]
    listed = set(re.findall(r">([\w-]+)</a>", section)) - {"files"}
    assert listed == {"twin-1", "twin-2", "borrower", "padded", friend, copier} | {
        "typo-and-slip",
        "typo-then-run",
    }
    assert "It has had 5 different ids" in section and section.count(f"that of {friend}") == 3
    assert f"which is that of {friend}" in section
    page = (course / "feedback" / "twin-1" / LEVEL / f"{LEVEL}.html").read_text(encoding="utf-8")
    assert "twin-2" not in page


def test_feedback_shows_the_own_question_and_only_the_marker_sees_its_solution(graded):
    course = graded[0]
    variants = handout_of(course).variants("slip")
    page = (course / "feedback" / "slip" / LEVEL / f"{LEVEL}.html").read_text(encoding="utf-8")
    assert variants["z_scores_by_hand"].text in html.unescape(page)
    assert "my_id" not in page and "The predictions are" not in page
    marked = (course / "autograded" / "slip" / LEVEL / f"{LEVEL}.ipynb").read_text("utf-8")
    assert variants["z_scores_by_hand"].text in marked and "The predictions are" in marked


def test_a_group_has_the_numbers_of_any_one_member(course, tmp_path):
    (tmp_path / "groups.csv").write_text("student,group\ns1,A\ns2,A\ns3,B\ns4,B\n")
    worked(course, "s2").save(tmp_path / "class" / "s1")
    worked(course, "s2").save(tmp_path / "class" / "s2")
    without(solved(course, student="s4"), "your-id").save(tmp_path / "class" / "s3")
    rows = grade(course, tmp_path / "class", "--groups", tmp_path / "groups.csv")
    assert [shares(rows[student]) for student in ("s1", "s2", "s3", "s4")] == [FULL] * 4
    assert "borrowed id" not in polygrade(course, "grade").stdout


def test_turning_own_numbers_off_admits_the_fixed_edition_and_keeps_the_other(course):
    fixed_edition(course).save(course / "submitted" / "fixed" / LEVEL)
    worked(course, "own").save(course / "submitted" / "own" / LEVEL)
    configure(course, f'c.Polygrade.assignments = {{"{LEVEL}": {{"own_numbers": False}}}}')
    rows = grade(course)
    assert shares(rows["fixed"]) == shares(rows["own"]) == FULL
    polygrade(course, "build", LEVEL)
    released = (course / "release" / LEVEL / f"{LEVEL}.ipynb").read_bytes()
    assert released == (course / "exercises" / f"{LEVEL}.ipynb").read_bytes()
