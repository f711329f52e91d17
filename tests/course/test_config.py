"""Each of nbgrader's settings that bears on marks is honoured, or refused by name."""

import pytest
from nbgrader.api import Gradebook

from courses import (
    PLAIN,
    cell,
    configure,
    grade,
    hand_in,
    marks,
    polygrade,
    small_course,
    totals,
    worth,
)
from polygrade.course.settings import Course
from polygrade.model.errors import PolygradeError


def test_settings_that_are_appended_to(tmp_path):
    course = small_course(tmp_path, cell("from mine import data"), test="assert total() == 6")
    for name, text in (("mine.py", "data = [1]"), ("notes.secret", "")):
        (course / "source" / PLAIN / name).write_text(text)
    configure(course, "c.CourseDirectory.ignore.append('*.secret')")
    configure(course, "c.Autograde.exclude_overwriting.update({'ps1': ['mine.py']})")
    hand_in(course, student="")
    (course / "submitted" / "student" / PLAIN / "mine.py").write_text("data = [6]")
    assert marks(course) == {"student": 2}
    polygrade(course, "build")
    assert sorted(p.name for p in (course / "release" / PLAIN).iterdir()) == [
        "mine.py",
        "ps1.ipynb",
    ]


@pytest.mark.parametrize("section", ["NbGrader", "CourseDirectory"])
def test_another_gradebook(plain, section):
    configure(plain, f"c.{section}.db_url = 'sqlite:///marks.db'")
    worth(plain, 6).save(plain / "submitted" / "student-01" / PLAIN)
    grade(plain)
    assert not (plain / "gradebook.db").exists()
    with Gradebook(f"sqlite:///{plain}/marks.db") as book:
        assert book.find_submission(PLAIN, "student-01").score == 6


def test_recorded_marks_are_not_left_behind_for_another_gradebook(plain):
    worth(plain, 6).save(plain / "submitted" / "student-01" / PLAIN)
    grade(plain)
    configure(plain, "c.NbGrader.db_url = 'sqlite:///marks.db'")
    assert "marks are in" in polygrade(plain, "grade", ok=False).stderr
    (plain / "gradebook.db").rename(plain / "marks.db")
    assert "1 unchanged" in polygrade(plain, "grade").stdout


@pytest.mark.parametrize("place", ["submitted", "class"])
def test_students_who_are_left_out(plain, place):
    polygrade(plain, "build")
    with Gradebook(f"sqlite:///{plain}/gradebook.db") as book:
        for student in ("enrolled", "assistant"):
            book.add_student(student)
    configure(plain, "c.Autograde.create_student = False")
    configure(plain, "c.CourseDirectory.student_id_exclude = 'other,assistant'")
    for student in ("enrolled", "assistant", "stranger"):
        worth(plain, 6).save(plain / place / student / PLAIN)
    said = polygrade(plain, "grade", plain / place).stdout
    assert totals(plain) == {"enrolled": 6}
    assert "assistant/ps1: ignored: c.CourseDirectory.student_id_exclude" in said
    assert "stranger/ps1: ignored: this student is not in the gradebook" in said


def test_stderr_that_nbgrader_is_told_to_ignore(tmp_path):
    test = "import sys\nif total() is not True: print('Notice: old style', file=sys.stderr)"
    course = small_course(tmp_path, cell("data = [6]\nint = bool"), test=test)
    hand_in(course, student="def total():\n    return 1")
    assert marks(course) == {"student": 0}
    configure(course, "c.IgnorePattern.enabled = True\nc.IgnorePattern.pattern = '^Notice'")
    assert marks(course) == {"student": 2}


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("c.Execute.extra_arguments = ['--x']", "c.Execute.extra_arguments"),
        ("c.ExecutePreprocessor.allow_errors = False", "c.ExecutePreprocessor.allow_errors"),
        ("c.Autograde.post_convert_hook = print", "c.Autograde.post_convert_hook"),
        ("c.Autograde.autograde_preprocessors.append('mine.Bonus')", "mine.Bonus"),
        ("c.NbGrader.notebook_id = 'one'", "c.CourseDirectory.notebook_id"),
    ],
)
def test_what_cannot_be_honoured_is_refused(plain, line, named):
    Course.load(plain).require_supported()
    configure(plain, line)
    with pytest.raises(PolygradeError, match=f"nbgrader_config.py.*cannot honour {named}"):
        Course.load(plain).require_supported()


def test_a_syntax_error_is_told_in_words(plain):
    configure(plain, "c.Execute.timeout = (")
    with pytest.raises(PolygradeError, match=r"SyntaxError: '\(' was never closed .*line"):
        Course.load(plain)
