import subprocess
import sys
from datetime import datetime

import pytest

from platform_samples import PLATFORMS, Student, Upload, entries, students
from polygrade.model.errors import PolygradeError
from polygrade.platforms.downloads import read_download

A, B = students(2)
EARLY, LATER = datetime(2026, 9, 9, 9, 5), datetime(2026, 9, 10, 0, 20)


@pytest.fixture
def read(tmp_path):
    def read(files):
        for name in files:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(files[name] if isinstance(files, dict) else b"")
        return read_download(tmp_path)

    return read


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("wrapper", ["", "Level 1 download/"])
@pytest.mark.parametrize("flat", [False, True])
def test_every_file_is_accounted_for_once(read, tmp_path, platform, wrapper, flat):
    uploads = [
        Upload(A, {"level1.ipynb": b"old", "old.py": b""}, EARLY),
        Upload(A, {"level1.ipynb": b"new", "my - 1_2_help.py": b""}, LATER),
        Upload(B, {"essay.pdf": b""}),
    ]
    files = {wrapper + name: data for name, data in entries(platform, uploads, flat=flat).items()}
    files |= {"notes.txt": b"", f"{wrapper}.DS_Store": b""}
    found = read(files)
    *earlier, first, second = found.hand_ins
    assert found.platform == platform
    assert set(first.files) == {"level1.ipynb", "my - 1_2_help.py"}
    assert first.files["level1.ipynb"].read_bytes() == b"new"
    assert first.attempt.local_time == (
        LATER if platform in ("blackboard", "brightspace") else None
    )
    assert (second.attempt.student, list(second.files)) == (B.id(platform), ["essay.pdf"])
    used = [
        str(path.relative_to(tmp_path)) for one in found.hand_ins for path in one.files.values()
    ]
    assert sorted(used + [skip.file for skip in found.skipped]) == sorted(files)
    assert [one.attempt.local_time for one in earlier] == [EARLY] * bool(first.attempt.local_time)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_namesakes_never_merge(read, platform):
    twins = [A, Student(2, A.given, A.family)]
    found = read(entries(platform, [Upload(one, {"a.ipynb": b""}) for one in twins]))
    assert [one.attempt.student for one in found.hand_ins] == [one.id(platform) for one in twins]


@pytest.mark.parametrize("platform", ["blackboard", "brightspace"])
@pytest.mark.parametrize(
    ("later", "counts"),
    [
        ("notes.pdf", EARLY),
        ("level1.ipynb - Colab.pdf", EARLY),
        ("work.ZIP", LATER),
        ("level1.ipynb.txt", LATER),
    ],
)
def test_only_a_whole_attempt_supersedes(read, platform, later, counts):
    uploads = [Upload(A, {"level1.ipynb": b""}, EARLY), Upload(A, {later: b""}, LATER)]
    assert read(entries(platform, uploads)).hand_ins[-1].attempt.local_time == counts


@pytest.mark.parametrize(
    "names",
    [
        [],
        ["a/level1.ipynb", "b/level1.ipynb"],
        ["class/a/level1.ipynb", "class/b/level1.ipynb"],
        ["a.ipynb", "b.ipynb"],
        ["a/a_41001_900001_level1.ipynb"],
        ["a/a_41001_900001_level1.ipynb", "b/b_41002_900002_level1.ipynb"],
        ["a_41001_900001_x/level1.ipynb", "b_41002_900002_x/level1.ipynb"],
        ["a_41001_900001_level1.ipynb", "b.ipynb"],
        ["hw_1_2_a.ipynb", "hw_1_2_b.ipynb"],
        ["a_1_2_final.ipynb"],
        ["a_2026_10_15.ipynb", "b_2026_10_16.ipynb"],
        ["a_20260920_2235_level1.ipynb", "b_20260921_1010_level1.ipynb"],
        ["a_41001_2026_level1.ipynb", "b_41002_2026_level1.ipynb"],
        ["math_101_41001_a.ipynb", "math_101_41002_b.ipynb"],
        ["a_101_41001_level1.ipynb", "b_101_41002_level1.ipynb"],
        ["2026-001 - A - 2026-09-20/level1.ipynb", "2026-002 - B - 2026-09-20/level1.ipynb"],
        ["level1_a_saved_2026-09-20-10-00-00_x.ipynb"],
    ],
)
def test_a_plain_class_is_no_download(read, names):
    assert read(names) is None


@pytest.mark.parametrize(
    ("name", "student", "late", "file"),
    [
        ("studenta_LATE_41001_900001_level1-1.ipynb", "41001", True, "level1-1.ipynb"),
        ("studenta_late_41001_900001_a.ipynb", "41001", True, "a.ipynb"),
        ("studenta_41001_900001_LATE_1_2_a.ipynb", "41001", False, "LATE_1_2_a.ipynb"),
        ("studenta_41001_900001_20260920_a.ipynb", "41001", False, "20260920_a.ipynb"),
        ("team_7_41001_900001_a.ipynb", "41001", False, "a.ipynb"),
        ("studenta_7_901_a.ipynb", "7", False, "a.ipynb"),
        ("stude\u0301nt_विद्यार्थी_41001_900001_a.ipynb", "41001", False, "a.ipynb"),
        ("LATE_anon_Ab3dE_900001_a.ipynb", "anon_Ab3dE", True, "a.ipynb"),
        ("studenta_41001_link.html", "41001", False, "link.html"),
        ("studenta_41001_900001_..", "41001", False, "unnamed"),
    ],
)
def test_canvas_names(read, name, student, late, file):
    (hand_in,) = read([name]).hand_ins
    assert (hand_in.attempt.student, hand_in.attempt.late, list(hand_in.files)) == (
        student,
        late,
        [file],
    )


def test_moodle_joins_a_students_files_and_text(read):
    (hand_in,) = read(
        [
            "Student A_7_assignsubmission_onlinetext_/onlinetext.html",
            "Student A_7_assignsubmission_file_/work/a.ipynb",
        ]
    ).hand_ins
    assert set(hand_in.files) == {"onlinetext.html", "work/a.ipynb"}
    assert hand_in.attempt.origin == {"prefix": "Student A_7_assignsubmission_file_/"}


def test_blackboard_receipts_settle_usernames_and_show_empty_attempts(read):
    stem = "Level_1_{}_attempt_2026-09-20-22-35-00".format
    found = read(
        {
            stem("student_01") + ".txt": b"Name: Student (A) (student_01)\r\n",
            stem("student_02") + "_a.ipynb": b"",
            stem("..") + "_a.ipynb": b"",
        }
    )
    assert found.title == "Level_1"
    assert [(one.attempt.student, one.attempt.name, list(one.files)) for one in found.hand_ins] == [
        ("%2E.", "", ["a.ipynb"]),
        ("student_01", "Student (A)", ["receipt.txt"]),
        ("student_02", "", ["a.ipynb"]),
    ]


def test_two_blackboard_assignments_do_not_supersede_each_other(read):
    uploads = [Upload(A, {"a.ipynb": b""})]
    with pytest.raises(PolygradeError, match="Level 1 and Level 2"):
        read(entries("blackboard", uploads) | entries("blackboard", uploads, "Level 2"))


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Sep 20, 2026 120 AM", datetime(2026, 9, 20, 1, 20)),
        ("Sep 20, 2026 1205 AM", datetime(2026, 9, 20, 0, 5)),
        ("Sept. 20, 2026 1205\u202fp.m.", datetime(2026, 9, 20, 12, 5)),
        ("20 September, 2026 2235", datetime(2026, 9, 20, 22, 35)),
        ("2026-09-20 2235", datetime(2026, 9, 20, 22, 35)),
        ("01-02-2026 2235", None),
        ("Feb 30, 2026 2235", None),
    ],
)
def test_brightspace_times(read, written, time):
    (hand_in,) = read([f"1-2 - Student - A - {written}/a.ipynb"]).hand_ins
    assert (hand_in.attempt.name, hand_in.attempt.local_time) == ("Student - A", time)


def test_the_latest_attempt_is_never_guessed(read):
    with pytest.raises(PolygradeError, match="01-02-2026.*02-01-2026"):
        read(["1-2 - A - 01-02-2026 2235/a.ipynb", "1-2 - A - 02-01-2026 2235/a.ipynb"])


def test_brightspace_students_who_share_the_first_number_stay_apart(read):
    found = read(["9-1 - A - Sep 20, 2026 120 AM/a.ipynb", "9-2 - B - Sep 21, 2026 120 AM/a.ipynb"])
    assert [one.attempt.student for one in found.hand_ins] == ["9-1", "9-2"]


def test_the_layer_imports_nothing_heavy():
    modules = ("downloads", "sheets", "roster", "returns", "tables")
    code = f"import sys, {', '.join(f'polygrade.platforms.{name}' for name in modules)}\n"
    code += "print(sorted({'nbgrader', 'numpy'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
