import zipfile

import pytest

from platform_samples import PLATFORMS, Upload, download, grades, sheet, students
from polygrade.platforms.downloads import read_download
from polygrade.platforms.records import Total
from polygrade.platforms.returns import Returned, feedback_zip
from polygrade.platforms.roster import absent, read_roster
from polygrade.platforms.sheets import fill_sheet
from polygrade.system.archive import unpack

RETURNED_AS = {
    ("canvas", False): "studentasynthetic_41001_900000_level1.ipynb",
    ("moodle", False): "Synthetic Student A_520001_assignsubmission_file_/level1.html",
    ("moodle", True): "Synthetic Student A_520001_assignsubmission_file_/level1.html",
    ("blackboard", False): "student-01/level1.html",
    ("brightspace", False): "63001-7700 - Synthetic Student A - Sep 20, 2026 1035 PM/level1.html",
    ("brightspace", True): "63001-7700 - Synthetic Student A - Sep 20, 2026 1035 PM - level1.html",
}
assert {platform for platform, _ in RETURNED_AS} == set(PLATFORMS)


@pytest.mark.parametrize(("platform", "flat"), RETURNED_AS)
def test_from_download_to_sheet_and_feedback(tmp_path, platform, flat):
    people = students(3)
    uploads = [Upload(person, {"level1.ipynb": b"%d" % person.number}) for person in people[:2]]
    assert unpack(download(platform, uploads, tmp_path / "d.zip", flat=flat), tmp_path / "d") == []
    found = read_download(tmp_path / "d")
    assert found.platform == platform
    assert [one.attempt.student for one in found.hand_ins] == [p.id(platform) for p in people[:2]]

    marks = [
        Total(one.attempt.student, one.attempt.name, int(one.files["level1.ipynb"].read_bytes()), 8)
        for one in found.hand_ins
    ]
    path = sheet(platform, people, tmp_path / "sheet.csv")
    filled = fill_sheet(path, marks, "level1")
    assert (filled.platform, filled.filled, filled.notes) == (platform, 2, [])
    assert grades(platform, filled.content) == {1: "12.5", 2: "25", 3: ""}
    assert absent(read_roster(path), marks) == read_roster(path)[2:]

    first = found.hand_ins[0]
    item = Returned(
        first.attempt.student, first.attempt.origin, {"level1.html": b"page"}, b"notebook"
    )
    feedback_zip(platform, [item], tmp_path / "back.zip")
    with zipfile.ZipFile(tmp_path / "back.zip") as back:
        assert {name: back.read(name) for name in back.namelist()} == {
            RETURNED_AS[platform, flat]: b"notebook" if platform == "canvas" else b"page"
        }
