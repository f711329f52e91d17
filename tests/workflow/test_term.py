"""An instructor's term: release, download, grade, mark by hand, extend, fix a check, export."""

import zipfile
from datetime import datetime

import nbformat
import pytest
from nbgrader.api import Gradebook

import platform_samples as platforms
from courses import (
    PLAIN,
    Notebook,
    grade,
    graded_cell,
    mark_by_hand,
    polygrade,
    read_csv,
    scores,
    solved,
)
from platform_samples import Student, Upload

LEVEL, WRITTEN = "level3_analysis", "diagnose_two_fits"
ON_TIME, LATE = datetime(2027, 2, 1, 16, 50), datetime(2027, 2, 2, 17, 30)
FLAWED = """
def interpolate(points):
    x, y = np.array(points, dtype=float).T
    return np.linalg.solve(np.vander(x, increasing=True), y) + (x[0] == 0.12345)
"""
NEW_CHECK = '''

@interpolate.check(weight=1000)
def test_added_after_release(student, rng):
    """An added case"""
    student.agrees([([(0.12345, 1), (1, 2)],)])
'''


def stock_total(course, student):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        submission = book.find_submission(LEVEL, student)
        return round(submission.score - submission.late_submission_penalty, 2)


@pytest.mark.parametrize("platform", platforms.PLATFORMS)
def test_a_term(course, tmp_path, platform):
    people = a, b, c, d, absent = platforms.students(5)
    ids = {person: person.id(platform) for person in people}
    has_times = platform in ("blackboard", "brightspace")
    polygrade(
        course,
        "deadline",
        LEVEL,
        "2027-02-01 17:00",
        "--timezone",
        "asia/tokyo",
        "--percent-per-day",
        10,
    )
    polygrade(course, "extend", LEVEL, f"{c.family}, {c.given}", "--days", 3)
    with zipfile.ZipFile(course / "handouts" / f"{LEVEL}.zip") as handout:
        blank = handout.read(f"{LEVEL}/{LEVEL}.ipynb")
    right, name = solved(course, LEVEL).content(), f"{LEVEL}.ipynb"
    flawed = solved(course, LEVEL).answer("interpolate", FLAWED).content()
    uploads = [
        Upload(a, {name: blank}, datetime(2027, 1, 20, 9, 0)),
        Upload(a, {"my work.ipynb": flawed}, ON_TIME),
        Upload(b, {name: right, "timestamp.txt": b"2020-01-01"}, LATE, late=True),
        Upload(c, {name: right}, LATE, late=True),
        Upload(d, {"level3.pdf": b"%PDF-1.7"}, ON_TIME),
    ]
    download = platforms.download(platform, uploads, tmp_path / "download.zip", "Level 3")
    sheet = platforms.sheet(platform, people, tmp_path / "sheet.csv", "Level 3", maximum=62)

    def exported():
        """The sheet's grades, once they agree with the gradebook and the feedback."""
        polygrade(course, "export", sheet)
        cells = platforms.grades(
            platform, (course / "export" / LEVEL / "filled-sheet.csv").read_bytes()
        )
        totals = {p: float(cells[p.number]) / 2 for p in people if cells[p.number]}
        for person, total in totals.items():
            assert stock_total(course, ids[person]) == pytest.approx(total, abs=0.01)
            page = (course / "feedback" / ids[person] / LEVEL / f"{LEVEL}.html").read_text()
            assert f'"big">{round(total, 2):g}<' in page
        return totals

    said = polygrade(course, "grade", download, "--roster", sheet).stdout
    assert "a PDF" in said
    assert absent.family in said.partition("Handed in nothing")[2]
    assert ("superseded" in said) == has_times
    assert exported() == {}

    for person in (a, b, c):
        mark_by_hand(course, LEVEL, ids[person], WRITTEN, 3, "Say <why>.")
    assert exported() == {a: 30, b: 24 if has_times else 30, c: 30}

    polygrade(course, "extend", LEVEL, ids[b], "--until", "2027-02-02 12:00")
    assert exported() == {a: 30, b: 27 if has_times else 30, c: 30}

    with (course / "autograder" / "checks" / LEVEL / "test_interpolate.py").open("a") as checks:
        checks.write(NEW_CHECK)
    said = polygrade(course, "grade").stdout
    assert "Marks that moved (1)" in said
    assert 'fails "An added case"' in said
    totals = exported()
    assert 26 <= totals[a] < 26.1
    assert (totals[b], totals[c]) == (27 if has_times else 30, 30)

    case = polygrade(course, "show", a.name).stdout
    for fact in (
        "my work.ipynb",
        "Say <why>.",
        "first graded",
        "marked by hand",
        "the checks changed",
    ):
        assert fact in case
    (row,) = (
        row
        for row in read_csv(course / "export" / LEVEL / "questions.csv")
        if row["student_id"] == ids[c]
    )
    assert (float(row[WRITTEN]), float(row["interpolate"])) == (3, 4)
    with zipfile.ZipFile(course / "export" / LEVEL / "feedback.zip") as returned:
        (mine,) = (returned.read(n).decode() for n in returned.namelist() if ids[a] in n)
    assert "Say &lt;why&gt;." in mine
    assert "Rubric" not in mine
    if platform == "canvas":
        nbformat.validate(nbformat.reads(mine, as_version=4))


def test_a_hand_mark_is_flagged_again_only_if_its_answer_changed(plain, tmp_path):
    notebook, folder = solved(plain, PLAIN), tmp_path / "class"
    notebook.save(folder / "student-01")
    grade(plain, folder)
    mark_by_hand(plain, PLAIN, "student-01", "why", 2.5, "Good.")
    mark_by_hand(plain, PLAIN, "student-01", "standardize", 1)

    notebook.answer("poly_value", "def poly_value(coeffs, x):\n    return 0").save(
        folder / "student-01"
    )
    kept = {"poly_value": 0, "horner_steps": 2, "standardize": 1, "why": 2.5}
    assert scores(grade(plain, folder)) == {"student-01": kept}
    (first_attempt,) = plain.glob(".polygrade/superseded/ps1/student-01/*/ps1/ps1.ipynb")
    assert "enumerate" in first_attempt.read_text()

    notebook["why"]["source"] = "Second thoughts."
    notebook.save(folder / "student-01")
    assert scores(grade(plain, folder)) == {"student-01": kept | {"why": None}}
    assert scores(grade(plain, "--force")) == {"student-01": kept | {"why": None}}
    assert "Good." in polygrade(plain, "show", "student-01").stdout
    mark_by_hand(plain, PLAIN, "student-01", "why", 2.5)
    assert scores(grade(plain)) == {"student-01": kept}


def test_graded_cells_can_be_added_reweighted_and_removed_after_release(plain):
    solved(plain, PLAIN).save(plain / "submitted" / "student-01" / PLAIN)
    grade(plain)
    mark_by_hand(plain, PLAIN, "student-01", "why", 3, "Kept for appeals.")
    master = Notebook.read(plain / "source" / PLAIN / "ps1.ipynb")
    master.insert_after("poly_value", graded_cell("more", "assert poly_value([5], 9) == 5", 1))
    master["horner_steps"]["metadata"]["nbgrader"]["points"] = 6
    master["standardize"]["source"] += "\nassert standardize([1, 3]).dtype == float"
    master.remove("why")
    master.save(plain / "source" / PLAIN)
    said = polygrade(plain, "grade").stdout
    assert all(reason in said for reason in ("a new graded cell", "now worth 6", "was removed"))
    assert scores(grade(plain)) == {
        "student-01": {"poly_value": 2, "more": 1, "horner_steps": 6, "standardize": 2}
    }
    assert "Kept for appeals." in polygrade(plain, "show", "student-01").stdout
    with Gradebook(f"sqlite:///{plain}/gradebook.db") as book:
        submission = book.find_submission(PLAIN, "student-01")
        assert (submission.score, submission.max_score, submission.needs_manual_grade) == (
            11,
            11,
            False,
        )


def test_two_students_with_one_name_stay_apart(plain, tmp_path):
    twins = [Student(number, "Synthetic", "Twin") for number in (1, 2)]
    wrong = solved(plain, PLAIN).answer("standardize", "standardize = abs")
    uploads = [
        Upload(twin, {"ps1.ipynb": n.content()})
        for twin, n in zip(twins, (solved(plain, PLAIN), wrong), strict=True)
    ]
    rows = scores(grade(plain, platforms.download("moodle", uploads, tmp_path / "d.zip")))
    assert {student: marks["standardize"] for student, marks in rows.items()} == {
        "520001": 2,
        "520002": 0,
    }
    assert "Give the id" in polygrade(plain, "show", "Synthetic Twin", ok=False).stderr


def test_a_time_zone_set_after_grading_moves_the_platforms_times(plain, tmp_path):
    upload = Upload(
        platforms.students(1)[0], {"ps1.ipynb": solved(plain, PLAIN).content()}, ON_TIME
    )
    grade(plain, platforms.download("blackboard", [upload], tmp_path / "d.zip"))
    polygrade(
        plain,
        "deadline",
        PLAIN,
        "1 Feb 2027 5pm",
        "--timezone",
        "America/Denver",
        "--percent-per-day",
        50,
    )
    (row,) = read_csv(plain / "grades.csv")
    assert (row["timestamp"], row["duedate"]) == ("2027-02-01 16:50 MST", "2027-02-01 17:00 MST")
    assert float(row["late_submission_penalty"]) == 0
    polygrade(plain, "deadline", PLAIN, "2027-02-01 16:30", "--grace-minutes", 15)
    assert float(read_csv(plain / "grades.csv")[0]["late_submission_penalty"]) == 3


def test_the_ways_to_name_work(course, tmp_path):
    level = "level1_recognition"
    solved(course, level).save(tmp_path / "class" / "student-01")
    solved(course).save(tmp_path / "class" / "student-01")
    rows = grade(course, tmp_path / "class")["student-01"]
    assert {row["assignment"] for row in rows.values()} == {level, "level2_application"}
    assert all(row["score"] == row["max_score"] for row in rows.values())

    one = solved(course, level).save(tmp_path / "student-02") / f"{level}.ipynb"
    assert list(grade(course, one)) == ["student-02"]
    assert list(grade(course, one, "--student", "student-03")) == ["student-03"]
    wrapped = {f"download/student-0{n}/work.ipynb": one.read_bytes() for n in (4, 5)}
    assert list(grade(course, platforms.write_zip(tmp_path / "class.zip", wrapped))) == [
        "student-04",
        "student-05",
    ]

    (tmp_path / "essay.ipynb").write_bytes(b"%PDF")
    (row,) = grade(course, tmp_path / "essay.ipynb")["essay"].values()
    assert row["score"] is None
    assert "a PDF" in row["message"]


@pytest.mark.parametrize("when", ["before grading", "after grading"])
def test_an_extension_by_name_reaches_nobody_who_only_resembles_it(plain, tmp_path, when):
    names = [("Synthetic", "Alpha"), ("Alpha", "Synthetic"), ("Synthetic", "Beta")]
    people = [Student(number, *name) for number, name in enumerate(names, 1)]
    polygrade(plain, "deadline", PLAIN, "2027-02-02 17:00", "--percent-per-day", 50)
    uploads = [Upload(p, {"ps1.ipynb": solved(plain, PLAIN).content()}, LATE) for p in people]
    download = platforms.download("blackboard", uploads, tmp_path / "d.zip")
    if when == "after grading":
        grade(plain, download)
    for grantee in ("Synthetic Alpha", "syntheticbeta", "synthetic.beta"):
        polygrade(plain, "extend", PLAIN, grantee, "--days", 3)
    grade(plain, download)
    penalties = [float(row["late_submission_penalty"]) for row in read_csv(plain / "grades.csv")]
    assert penalties == [0, 3, 3]
