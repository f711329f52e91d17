"""Groups, whole sheets and changed grades, on each platform."""

import csv
import io
import zipfile

import pytest

import platform_samples as platforms
from courses import (
    LEVEL,
    PLAIN,
    grade,
    mark_by_hand,
    polygrade,
    solved,
    totals,
    worth,
)
from platform_samples import Upload

A, B, C, D, E = PEOPLE = platforms.students(5)


def exported(course, platform, sheet, assignment=PLAIN):
    said = polygrade(course, "export", sheet).stdout
    content = (course / "export" / assignment / f"filled-{sheet.name}").read_bytes()
    return platforms.grades(platform, content), said


@pytest.mark.parametrize("platform", [*platforms.PLATFORMS, "folder"])
def test_group_work_is_marked_once_and_given_to_each_member(plain, tmp_path, platform):
    shared = solved(plain, PLAIN).content()
    work = {A: shared, B: shared, D: worth(plain, 2).content(), E: worth(plain, 4).content()}
    uploads = [Upload(person, {"ps1.ipynb": content}) for person, content in work.items()]
    groups = {A: "Pair 1", B: "Pair 1", C: "Pair 2", D: "Pair 2", E: ""}
    rows = [
        ["Name", "Username", "Team"],
        *([p.name, p.username, team] for p, team in groups.items()),
    ]
    (tmp_path / "groups.csv").write_bytes(platforms.to_bytes(rows))
    download = platforms.download(platform, uploads, tmp_path / "d.zip")
    said = polygrade(plain, "grade", download, "--groups", tmp_path / "groups.csv").stdout
    assert "Graded 3 submissions" in said
    mark_by_hand(plain, PLAIN, A.id(platform), "why", 3)
    platform = platform.replace("folder", "blackboard")
    sheet = platforms.sheet(platform, PEOPLE, tmp_path / "sheet.csv", PLAIN, maximum=9)
    assert exported(plain, platform, sheet)[0] == {1: "9", 2: "9", 3: "2", 4: "2", 5: "4"}
    assert len(list(plain.glob("feedback/*/ps1/ps1.html"))) == 5


@pytest.mark.parametrize("platform", platforms.PLATFORMS)
def test_a_grade_that_was_changed_on_the_platform_is_kept(plain, tmp_path, platform):
    uploads = [
        Upload(p, {"ps1.ipynb": worth(plain, 0 if p is C else 6).content()}) for p in (A, B, C)
    ]
    grade(plain, platforms.download(platform, uploads, tmp_path / "d.zip"))

    def export(*cells):
        held = dict(enumerate(cells, 1))
        return exported(
            plain,
            platform,
            platforms.sheet(platform, [A, B, C], tmp_path / "s.csv", PLAIN, 90, held),
        )

    assert export("", "", "")[0] == {1: "60", 2: "60", 3: "0"}
    for person in (A, B, C):
        mark_by_hand(plain, PLAIN, person.id(platform), "why", 1)
    for _ in range(2):
        grades, said = export("60.00", "0.00", "0.00")
        assert grades == {1: "70", 2: "0.00", 3: "10"}
        assert f"({B.id(platform)}) keeps '0.00'" in said
    assert export("70", "", "0")[0] == {1: "70", 2: "70", 3: "0"}


def test_one_export_fills_every_assignments_column(course, tmp_path):
    for level in ("level1_recognition", LEVEL, "level5_mastery"):
        solved(course, level).save(course / "submitted" / A.username / level)
    grade(course)
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(
        "Student,ID,SIS Login ID,Level 1 (11),Essay (12),Level 2: Application (13)\n"
        "Points Possible,,,10,20,50\nSynthetic,41001,student-01,,7,\n"
    )
    said = polygrade(course, "export", sheet).stdout
    (_, _, row) = csv.reader(
        io.StringIO((course / "export" / LEVEL / "filled-sheet.csv").read_text())
    )
    assert row[3:] == ["10", "7", "50"]
    assert "Not filled in: sheet.csv has no grade columns for 'level5_mastery'" in said


def test_a_moodle_worksheet_finds_its_own_assignment(course, tmp_path):
    for level, person in (("level1_recognition", A), (LEVEL, B)):
        upload = Upload(person, {"a.ipynb": solved(course, level).content()})
        grade(course, platforms.download("moodle", [upload], tmp_path / "d.zip"))
    sheet = platforms.sheet("moodle", [B, C], tmp_path / "sheet.csv")
    assert exported(course, "moodle", sheet, LEVEL)[0] == {2: "100", 3: ""}


def test_canvas_is_told_of_each_late_student_and_gets_no_false_pdf(plain, tmp_path):
    people = platforms.students(7)
    polygrade(plain, "deadline", PLAIN, "2027-02-01", "--percent-per-day", 10)
    uploads = [Upload(p, {"ps1.ipynb": worth(plain, 6).content()}, late=True) for p in people[1:]]
    uploads.append(Upload(A, {"ps1.pdf": b"%PDF-1.7"}))
    said = polygrade(
        plain, "grade", platforms.download("canvas", uploads, tmp_path / "d.zip")
    ).stdout
    listed, _, after = said.partition("Lateness (6)")[2].partition("\n")
    assert all(person.id("canvas") in listed for person in people[1:])
    assert "no deadline or late penalty is applied here" in after
    assert "attach the page in 41001/" in polygrade(plain, "export").stdout
    with zipfile.ZipFile(plain / "export" / PLAIN / "feedback.zip") as archive:
        assert [name for name in archive.namelist() if "41001" in name] == ["41001/ps1.html"]


@pytest.mark.parametrize("with_download", [False, True])
def test_a_wrong_table_of_groups_can_be_put_right(plain, tmp_path, with_download):
    uploads = [
        Upload(p, {"ps1.ipynb": worth(plain, n).content()})
        for p, n in ((A, 6), (C, 0), (D, 2), (E, 4))
    ]
    download, groups = platforms.download("canvas", uploads, tmp_path / "d.zip"), tmp_path / "g.csv"
    groups.write_text("id,group\n41001,One\n41002,One\n41003,One\n41004,-\n41005,-")
    said = polygrade(plain, "grade", download, "--groups", groups).stdout
    assert "Members handed in different files. Those of 41003 count." in said
    groups.write_text("id,group\n41001,One\n41002,One\n41003,Two")
    for _ in range(2):
        polygrade(plain, "grade", *[download] * with_download, "--groups", groups)
        assert totals(plain) == {"41001": 6, "41002": 6, "41003": 0, "41004": 2, "41005": 4}
