"""Attempts are appended, and the one that counts changes only for later work."""

import re
import shutil
from datetime import datetime

import pytest

import platform_samples as platforms
from courses import (
    LEVEL,
    PLAIN,
    configure,
    grade,
    mark_by_hand,
    polygrade,
    read_csv,
    scores,
    solved,
    totals,
    worth,
)
from platform_samples import Upload
from polygrade.system.archive import unpack

A, B, C = platforms.students(3)
FIRST, SECOND = datetime(2027, 2, 1, 9), datetime(2027, 2, 2, 9)
LEVEL1 = "level1_recognition"


def download(path, platform, work, at=FIRST, title="Homework", **options):
    uploads = [Upload(who, {"work.ipynb": content}, at) for who, content in work.items()]
    return platforms.download(platform, uploads, path, title, **options)


@pytest.mark.parametrize("platform", [*platforms.PLATFORMS, "folder"])
@pytest.mark.parametrize("was_seen", [True, False])
def test_an_older_download_does_not_bring_older_work_back(plain, tmp_path, platform, was_seen):
    # Once the older work is known, the dates in the zips are not needed.
    old_date, new_date = (None, None) if was_seen else (FIRST, SECOND)
    older = download(
        tmp_path / "a.zip",
        platform,
        {A: worth(plain, 2).content(), B: worth(plain, 4).content()},
        FIRST,
        dated=old_date,
    )
    newer = download(
        tmp_path / "b.zip", platform, {A: worth(plain, 6).content()}, SECOND, dated=new_date
    )
    for each in [older] * was_seen + [newer, older, newer, older]:
        said = polygrade(plain, "grade", each).stdout
    assert totals(plain) == {A.id(platform): 6, B.id(platform): 4}
    assert "superseded" in said
    assert len(list(plain.glob(".polygrade/superseded/ps1/*/*/ps1/work.ipynb"))) == 1


def test_a_student_may_go_back_to_earlier_work(plain, tmp_path):
    for day, points in enumerate((6, 2, 6), 1):
        work = {A: worth(plain, points).content()}
        grade(
            plain, download(tmp_path / f"{day}.zip", "moodle", work, dated=datetime(2027, 2, day))
        )
        worth(plain, points).save(tmp_path / "class" / "student-09")
        grade(plain, tmp_path / "class")
        assert totals(plain) == {A.id("moodle"): points, "student-09": points}
    assert "3. " in polygrade(plain, "show", A.name).stdout.partition("Attempts")[2]


def test_canvas_numbers_its_uploads_in_order(plain, tmp_path):
    for number, points in ((900777, 6), (900111, 2)):
        work = {f"studenta_41001_{number}_ps1.ipynb": worth(plain, points).content()}
        grade(plain, platforms.write_zip(tmp_path / f"{number}.zip", work))
    assert totals(plain) == {"41001": 6}


def level_totals(course, level):
    rows = read_csv(course / "grades.csv")
    return {row["student_id"]: row["score"] for row in rows if row["assignment"] == level}


@pytest.mark.parametrize("platform", ["canvas", "blackboard", "folder"])
def test_one_levels_download_never_touches_anothers_marks(course, tmp_path, platform):
    first = solved(course, LEVEL1).content()
    grade(course, download(tmp_path / "1.zip", platform, {A: first, B: first}, title="Level 1"))
    before = level_totals(course, LEVEL1)
    blank = (course / "release" / LEVEL1 / f"{LEVEL1}.ipynb").read_bytes()
    second = download(
        tmp_path / "2.zip", platform, {A: blank, B: solved(course).content()}, SECOND, "Level 2"
    )
    for _ in range(2):
        assert re.search(
            "level1_recognition, not of|for another assignment",
            polygrade(course, "grade", second).stdout,
        )
    alone = download(tmp_path / "Level 2 late.zip", "blackboard", {A: blank}, SECOND, "Level 2")
    grade(course, alone) if platform == "blackboard" else None
    only_second = download(tmp_path / "3.zip", platform, {B: solved(course).content()}, SECOND)
    refusal = polygrade(course, "grade", only_second, "--assignment", LEVEL1, ok=False).stderr
    assert f"holds work for {LEVEL}, not for {LEVEL1}" in refusal
    grade(course, "--force")
    assert level_totals(course, LEVEL1) == before == dict.fromkeys(before, "15.0")
    assert level_totals(course, LEVEL)[B.id(platform)] == "25.0"


def test_a_damaged_upload_takes_no_marks_away(plain, tmp_path):
    whole = worth(plain, 6).content()
    grade(plain, download(tmp_path / "a.zip", "blackboard", {A: whole}))
    said = polygrade(
        plain, "grade", download(tmp_path / "b.zip", "blackboard", {A: whole[:99]}, SECOND)
    ).stdout
    assert totals(plain) == {A.username: 6}
    assert "Newer file not counted" in said
    assert "A newer file does not count" in (plain / "feedback/student-01/ps1/ps1.html").read_text()


@pytest.mark.parametrize("had_earlier_work", [False, True])
def test_a_repaired_notebook_keeps_its_uploads_time_and_helpers(plain, tmp_path, had_earlier_work):
    polygrade(plain, "deadline", PLAIN, "2027-02-01 17:00", "--percent-per-day", 50)
    if had_earlier_work:
        grade(plain, download(tmp_path / "a.zip", "blackboard", {A: worth(plain, 2).content()}))
    fixed = worth(plain, 6).answer("poly_value", "from mine import poly_value")
    helper = b"def poly_value(c, x):\n    return c[0] + c[1] * x"
    upload = Upload(A, {"ps1.ipynb": fixed.content()[:200], "mine.py": helper}, SECOND)
    damaged = platforms.download("blackboard", [upload], tmp_path / "b.zip")
    grade(plain, damaged)
    (tmp_path / "fixed.ipynb").write_bytes(fixed.content())
    grade(plain, tmp_path / "fixed.ipynb", "--student", A.name)
    assert totals(plain) == {A.username: 3}
    grade(plain, damaged)
    assert totals(plain) == {A.username: 3}


def test_a_repair_in_submitted_outlasts_a_later_download_of_the_same_file(plain, tmp_path):
    work = {A: worth(plain, 2).content()}
    grade(plain, download(tmp_path / "a.zip", "moodle", work, dated=FIRST))
    (plain / "submitted" / A.id("moodle") / PLAIN / "work.ipynb").write_bytes(
        worth(plain, 4).content()
    )
    grade(plain, download(tmp_path / "b.zip", "moodle", work, dated=SECOND))
    assert totals(plain) == {A.id("moodle"): 4}


def test_whose_notebook_it_is_counts_inside_submitted_too(plain):
    folder = worth(plain, 6).save(plain / "submitted" / "unknown" / PLAIN)
    assert list(grade(plain, folder / "ps1.ipynb", "--student", "student-07")) == ["student-07"]
    refusal = polygrade(plain, "grade", folder, "--student", "student-07", ok=False).stderr
    assert "give the notebook" in refusal


TELLS = "def poly_value(coeffs, x):\n    raise ValueError(repr((coeffs, x)))"


def test_later_work_never_gets_inputs_that_feedback_has_shown(level2, tmp_path):
    # Unlike the public examples, this check's inputs are drawn, and all of them can be told.
    (level2 / "autograder" / "checks" / LEVEL / "test_poly_value.py").write_text(
        "from polygrade.checks import Function\n"
        "poly_value = Function('poly_value', examples=[(list(range(99)), 1)])\n"
        "@poly_value.check()\n"
        "def test_drawn(student, rng):\n"
        "    student.agrees([([rng.uniform(), 1], 2)])\n"
    )

    def shown(student, *options, source=TELLS):
        notebook = solved(level2).answer("poly_value", f"{source}  # {student}")
        rows = grade(level2, notebook.save(tmp_path / student / student).parent, *options)
        return rows[student]["poly_value"]

    first = shown("early")["message"]
    (drawn,) = re.findall(r"\[(0\.\d+), 1\]", first)
    table = f"def poly_value(coeffs, x):\n    return {{{drawn}: {drawn} + 2}}[coeffs[0]]"
    assert shown("copier", source=table)["score"] == 0
    assert shown("later")["message"] != first
    assert shown("early", "--force")["message"] == first
    (level2 / "gradebook.db").unlink()
    shutil.rmtree(level2 / "submitted")
    assert shown("copier", source=table)["score"] == 0


def test_a_closed_assignment_does_not_move(plain, tmp_path):
    polygrade(plain, "deadline", PLAIN, "2027-02-01 17:00")
    work = {A: solved(plain, PLAIN).content()}
    grade(plain, download(tmp_path / "a.zip", "blackboard", work, SECOND))
    assert "marked by hand (1)" in polygrade(plain, "close", PLAIN).stdout
    before = scores(grade(plain))

    master = plain / "source" / PLAIN / "ps1.ipynb"
    master.write_text(
        master.read_text().replace("== 7", "== 7 > 9").replace('"points": 3', '"points": 5')
    )
    configure(plain, "c.Execute.timeout = 3\nc.LateSubmissionPlugin.penalty_method = 'zero'")
    polygrade(plain, "build")
    later = download(
        tmp_path / "b.zip", "blackboard", {A: worth(plain, 0).content()}, datetime(2027, 3, 1)
    )
    assert "It is closed" in polygrade(plain, "grade", later).stdout
    assert scores(grade(plain, "--force")) == before
    assert (totals(plain, "late_submission_penalty"), totals(plain, "max_score")) == (
        {A.username: 0},
        {A.username: 9},
    )

    polygrade(plain, "extend", PLAIN, A.username, "--days", 9)
    mark_by_hand(plain, PLAIN, A.username, "why", 2)
    polygrade(plain, "export")
    assert totals(plain) == {A.username: 8}
    polygrade(plain, "close", PLAIN, "--reopen")
    grade(plain)
    assert totals(plain, "max_score") == {A.username: 11}


def test_an_extension_that_fits_two_students_is_reported(plain, tmp_path):
    twins = [platforms.Student(number, "Synthetic", "Twin") for number in (1, 2)]
    polygrade(plain, "deadline", PLAIN, "2027-02-01 17:00", "--percent-per-day", 50)
    polygrade(plain, "extend", PLAIN, "Synthetic Twin", "--days", 3)
    work = dict.fromkeys(twins, worth(plain, 6).content())
    said = polygrade(
        plain, "grade", download(tmp_path / "a.zip", "blackboard", work, SECOND)
    ).stdout
    assert "The extension for 'Synthetic Twin' fits" in said
    polygrade(plain, "extend", PLAIN, "student-02", "--days", 3)
    polygrade(plain, "extend", PLAIN, "Synthetic Twin", "--days", 0)
    assert "The extension for" not in polygrade(plain, "grade").stdout
    assert totals(plain) == {"student-01": 3, "student-02": 6}
    assert "median 4.5 of 9" in (plain / "reports" / "ps1.html").read_text()


def test_an_extension_by_name_can_be_withdrawn_by_id(plain, tmp_path):
    polygrade(plain, "deadline", PLAIN, "2027-02-01 17:00", "--percent-per-day", 50)
    polygrade(plain, "extend", PLAIN, A.name, "--days", 3)
    grade(plain, download(tmp_path / "a.zip", "blackboard", {A: worth(plain, 6).content()}, SECOND))
    assert "0 → 3" in polygrade(plain, "extend", PLAIN, A.username, "--days", 0).stdout


def test_a_folder_with_several_levels_can_be_kept_up_to_date(course, tmp_path):
    folder = solved(course).save(tmp_path / "class" / "student-01")
    shutil.copy(course / "release" / LEVEL1 / f"{LEVEL1}.ipynb", folder)
    grade(course, folder.parent)
    solved(course, LEVEL1).save(folder)
    grade(course, folder.parent)
    assert level_totals(course, LEVEL1) == {"student-01": "15.0"}


def test_files_that_came_by_hand_get_their_time_from_the_download(plain, tmp_path):
    polygrade(plain, "deadline", PLAIN, "2027-02-01 17:00", "--percent-per-day", 50)
    notebook = worth(plain, 6)
    grade(plain, notebook.save(tmp_path / "class" / A.username).parent)
    upload = Upload(A, {"ps1.ipynb": notebook.content()}, SECOND)
    grade(plain, platforms.download("blackboard", [upload], tmp_path / "d.zip"))
    assert totals(plain) == {A.username: 3}


def test_readable_work_counts_though_a_later_damaged_upload_was_graded_first(plain, tmp_path):
    grade(plain, download(tmp_path / "b.zip", "blackboard", {A: b"{"}, SECOND))
    for name in ("a.zip", "b.zip"):
        work = {A: worth(plain, 4).content()} if name == "a.zip" else {A: b"{"}
        grade(
            plain,
            download(tmp_path / name, "blackboard", work, FIRST if name == "a.zip" else SECOND),
        )
        assert totals(plain) == {A.username: 4}


@pytest.mark.parametrize("platform", ["blackboard", "brightspace"])
def test_a_damaged_last_attempt_in_one_download(plain, tmp_path, platform):
    uploads = [
        Upload(A, {"a.ipynb": worth(plain, 4).content()}, FIRST),
        Upload(A, {"a.ipynb": b"{"}, SECOND),
    ]
    for _ in range(2):
        grade(plain, platforms.download(platform, uploads, tmp_path / "d.zip"))
        assert totals(plain) == {A.id(platform): 4}


def test_an_older_download_that_was_unzipped(plain, tmp_path):
    grade(
        plain, download(tmp_path / "b.zip", "moodle", {A: worth(plain, 6).content()}, dated=SECOND)
    )
    older = download(tmp_path / "a.zip", "moodle", {A: worth(plain, 2).content()}, dated=FIRST)
    unpack(older, tmp_path / "a")
    grade(plain, tmp_path / "a")
    assert totals(plain) == {A.id("moodle"): 6}


def test_a_penalty_that_moves_is_listed_and_a_closed_one_does_not(plain):
    polygrade(
        plain, "deadline", PLAIN, "2027-02-01 12:00", "--timezone", "UTC", "--percent-per-day", 50
    )
    stamp = worth(plain, 6).save(plain / "submitted" / "a" / PLAIN) / "timestamp.txt"
    stamp.write_text("2027-02-01 13:00:00 UTC")
    assert "Marks that moved" not in polygrade(plain, "grade").stdout
    stamp.write_text("2027-02-01 10:00:00 UTC")
    assert "a, late penalty: 3 → 0" in polygrade(plain, "grade").stdout
    stamp.write_text("2027-02-01 10:00:00 EST")
    polygrade(plain, "close", PLAIN)
    assert totals(plain) == {"a": 6}
