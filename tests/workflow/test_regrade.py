"""Unchanged work is not graded again, and nothing that a mark depends on is served stale."""

import os
import shutil

import pytest

from courses import LEVEL, configure, polygrade, solved


@pytest.fixture(scope="module")
def graded_course(new_course, tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("regrade") / "course", LEVEL)
    for student in ("student-01", "student-02"):
        solved(course).save(course / "submitted" / student / LEVEL)
    polygrade(course, "grade")
    return course


def append(path, text="\n# changed\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


CHANGES = {
    "nothing": (lambda c: None, 0),
    "a touched file": (lambda c: os.utime(c / f"submitted/student-01/{LEVEL}/{LEVEL}.ipynb"), 0),
    "lost feedback": (lambda c: shutil.rmtree(c / "feedback"), 0),
    "a lost notebook": (lambda c: shutil.rmtree(c / "autograded/student-01"), 1),
    "a new student": (lambda c: solved(c).save(c / "submitted/student-03" / LEVEL), 1),
    "a student's module": (lambda c: append(c / f"submitted/student-01/{LEVEL}/mine.py"), 1),
    "a check": (lambda c: append(c / f"autograder/checks/{LEVEL}/test_poly_mse.py"), 2),
    "the checks' helper": (lambda c: append(c / f"autograder/checks/{LEVEL}/inputs.py"), 2),
    "a solution": (lambda c: append(c / "solutions/level2.py"), 2),
    "a data file": (lambda c: append(c / "exercises/data/auto_mpg.csv", "1,2,3\n"), 2),
    "the instructor's module": (lambda c: append(c / f"source/{LEVEL}/given.py"), 2),
    "a setting": (lambda c: configure(c, "c.Execute.timeout = 3"), 2),
    "the secret": (lambda c: append(c / ".polygrade/secret", "0"), 2),
}


@pytest.mark.parametrize("change", CHANGES)
def test_what_is_graded_again(graded_course, tmp_path, change):
    course = shutil.copytree(graded_course, tmp_path / "moved")
    apply, regraded = CHANGES[change]
    apply(course)
    assert f"Graded {regraded} submission" in polygrade(course, "grade").stdout
    assert (course / "feedback" / "student-01" / LEVEL / f"{LEVEL}.html").is_file()


def test_a_new_library_version_is_a_new_grader(tmp_path, monkeypatch):
    from polygrade.system import software

    monkeypatch.setattr(software.site, "getsitepackages", lambda: [str(tmp_path)])
    (tmp_path / "numpy-2.0.dist-info").mkdir()
    before = software.libraries_digest.__wrapped__()
    assert software.libraries_digest.__wrapped__() == before
    (tmp_path / "numpy-2.0.dist-info").rename(tmp_path / "numpy-2.1.dist-info")
    assert software.libraries_digest.__wrapped__() != before
