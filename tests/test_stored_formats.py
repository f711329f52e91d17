"""A course saved by an earlier release opens whole. The zips in stored/ are never changed."""

import sqlite3
import zipfile
from pathlib import Path

import pytest

from courses import grade, polygrade, read_csv
from polygrade import files
from polygrade.record.tables import FORMAT_VERSION
from polygrade.workshop.store import Store, room_file

TOTALS = {
    ("level1_recognition", "student-01"): ("14.0", "0.0", ""),
    ("ps1", "student-01"): ("6.5", "0.0", "2027-02-01 17:00 CET"),
    ("ps1", "student-02"): ("8.1", "0.9", "2027-02-02 17:00 CET"),
    ("ps1", "student-03"): ("", "1.2", "2027-02-01 17:00 CET"),
}


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    with zipfile.ZipFile(
        Path(__file__).with_name("stored") / f"format-{request.param}.zip"
    ) as saved:
        saved.extractall(tmp_path)
    return tmp_path


def totals(course):
    fields = ("score", "late_submission_penalty", "duedate")
    return {
        (row["assignment"], row["student_id"]): tuple(row[field] for field in fields)
        for row in read_csv(course / "grades.csv")
    }


def test_marks_comments_deadlines_and_history_are_all_there(stored):
    submitted = files.digest(files.regular_files(stored / "submitted"))
    assert "(blackboard)" in polygrade(stored, "export").stdout
    assert totals(stored) == TOTALS
    case = polygrade(stored, "show", "Synthetic Student A").stdout
    assert all(fact in case for fact in ("Nearly.", "TypeError", "first graded", "marked by hand"))

    grade(stored, "--force")
    assert totals(stored) == TOTALS
    assert "Nearly." in (stored / "feedback/student-01/ps1/ps1.html").read_text(encoding="utf-8")
    assert files.digest(files.regular_files(stored / "submitted")) == submitted


def test_the_room_resumes(stored):
    store = Store(room_file(stored / ".polygrade" / "workshop", new=False))
    assert [person.name for person in store.people()] == ["student-01"]
    store.close()


def test_a_newer_format_is_refused_and_left_alone(stored):
    gradebook = stored / "gradebook.db"
    with sqlite3.connect(gradebook) as database:
        database.execute("UPDATE polygrade_format SET version = ?", [FORMAT_VERSION + 1])
    database.close()
    before = gradebook.read_bytes()
    assert "Upgrade polygrade" in polygrade(stored, "grade", ok=False).stderr
    assert gradebook.read_bytes() == before
