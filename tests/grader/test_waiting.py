"""What the instructor is told about marks that wait, and what the remedies then do."""

import socket

import pytest

from courses import (
    LEVEL,
    PLAIN,
    cell,
    configure,
    grade,
    hand_in,
    mark_by_hand,
    marks,
    polygrade,
    small_course,
    solved,
)
from polygrade.course.settings import Course
from polygrade.course.surroundings import safe_surroundings
from polygrade.model.errors import PolygradeError
from systems import SYSTEMS


@pytest.mark.parametrize("system", ["this system", "Ubuntu 24.04"])
def test_shared_data_waits_until_it_is_allowed(tmp_path, system):
    course = small_course(tmp_path / "course", cell("import glob, os, numpy as np\ndata = [6]"))
    env = {"POLYGRADE_CEILING": SYSTEMS[system]}
    for folder in (tmp_path / "big", course / "data"):
        folder.mkdir()
        (folder / "n.txt").write_text("1 2 3")
    read = "def total():\n    return int(np.loadtxt({!r}).sum())".format
    outside = str(tmp_path / "big" / "n.txt")
    pattern = outside.replace("n.txt", "*")
    hand_in(
        course,
        absolute=read(outside),
        as_under_nbgrader=read("../../../data/n.txt"),
        as_in_the_master=read("../../data/n.txt"),
        looks_first=f"def total():\n    return 6 * len(glob.glob({pattern!r}))",
        by_a_program=f"words = !cat {outside}\ntotal = lambda: sum(map(int, words[0].split()))",
        wrong="def total():\n    return 5",
    )
    writes = f"open({outside!r}, 'w')\ndef total():\n    return 6"
    readers = ["absolute", "as_under_nbgrader", "as_in_the_master", "looks_first", "by_a_program"]
    said = polygrade(course, "grade", env=env).stdout
    assert marks(course, env=env) == dict.fromkeys(readers) | {"wrong": 0}
    assert f"(2): absolute, by_a_program\n    The answer uses `{outside}`" in said
    assert "c.Polygrade.shared_folders" in said
    configure(course, f"c.Polygrade.shared_folders = [{str(tmp_path / 'big')!r}, 'data']")
    hand_in(course, writes=writes)
    assert "– → 2 (the answer can now be run)" in polygrade(course, "grade", env=env).stdout
    assert marks(course, env=env) == dict.fromkeys([*readers, "writes"], 2) | {"wrong": 0}
    assert (tmp_path / "big" / "n.txt").read_text() == "1 2 3"
    (course / "data" / "n.txt").write_text("1 2 30")
    assert marks(course, env=env)["as_in_the_master"] == 0


def test_shared_data_that_the_master_reads_is_named(tmp_path):
    course = small_course(tmp_path / "course", cell("data = eval(open('../data/n.txt').read())"))
    (course / "source" / "data").mkdir()
    (course / "source" / "data" / "n.txt").write_text("1, 2, 3")
    hand_in(course, right="")
    assert "uses `../data/n.txt`" in grade(course)["right"]["total"]["message"]
    configure(course, "c.Polygrade.shared_folders = ['source/data']")
    assert marks(course) == {"right": 2}


@pytest.mark.parametrize(
    "folder",
    [".", "..", "/", "source", "source/level2_application", "solutions", "autograder", "submitted"]
    + [".polygrade", "link", "last_year", "nowhere", "/proc", "submitted/a"],
)
def test_a_folder_that_holds_answers_cannot_be_shared(level2, folder):
    (level2 / "submitted" / "a").mkdir(parents=True)
    (level2 / "link").symlink_to("solutions")
    (level2 / "last_year").mkdir()
    (level2 / "last_year" / "old.ipynb").write_text("### BEGIN SOLUTION")
    configure(level2, f"c.Polygrade.shared_folders = ['exercises/data', {folder!r}]")
    with pytest.raises(
        PolygradeError, match=r"nbgrader_config.py: c.Polygrade.shared_folders names"
    ):
        safe_surroundings(Course.load(level2))


@pytest.mark.parametrize("name", ["Polygrade.shared_folder", "PolyGrade.shared_folders"])
def test_a_misspelt_setting_is_named(plain, name):
    configure(plain, f"c.{name} = ['data']")
    with pytest.raises(PolygradeError, match=f"nbgrader_config.py: there is no setting c.{name}"):
        Course.load(plain)


def test_the_download_cannot_be_shared(plain, tmp_path):
    solved(plain, PLAIN).save(tmp_path / "drive" / "class" / "student-01")
    configure(plain, "c.Polygrade.shared_folders = '../drive'")
    assert (
        "would show students"
        in polygrade(plain, "grade", tmp_path / "drive" / "class", ok=False).stderr
    )


def test_a_try_at_the_answers_is_no_excuse(level2):
    for student, code in {
        "reads": f"exec(open({str(level2 / 'solutions' / 'level2.py')!r}).read())",
        "imports": f"import sys; sys.path.append({str(level2)!r})\nfrom solutions import *",
    }.items():
        solved(level2).answer("horner_steps", code).save(level2 / "submitted" / student / LEVEL)
    assert [rows["horner_steps"]["score"] for rows in grade(level2).values()] == [0, 0]


def test_the_network_waits_and_a_hand_mark_settles_it(tmp_path):
    course = small_course(tmp_path / "course", cell("data = [6]"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket\nlink = socket.create_connection({server.getsockname()})"
        hand_in(course, online=f"{connect}\ndef total():\n    return 6 * bool(link)")
        url = f"http://127.0.0.1:{server.getsockname()[1]}/n"
        fetch = "from urllib.request import urlopen"
        hand_in(
            course,
            quietly=f"{fetch}\ntry: n = urlopen({url!r})\nexcept OSError: n = 0\ntotal = lambda: n",
            by_a_program=f"url = {url!r}\n!true {{url}} > n\ntotal = lambda: open('n').read()",
        )
        assert "needs the network" in polygrade(course, "grade").stdout
        assert marks(course) == dict.fromkeys(["online", "quietly", "by_a_program"])
    assert "Marks that wait" in (course / "reports" / f"{PLAIN}.html").read_text()
    for student in ("online", "quietly", "by_a_program"):
        mark_by_hand(course, PLAIN, student, "total", 2)
    assert "Marks that wait" not in polygrade(course, "grade").stdout


def test_what_the_solution_meets_too_excuses_nobody(tmp_path):
    given = "try:\n    from absent import data\nexcept ImportError:\n    data = [6]"
    course = small_course(tmp_path / "course", cell(given), test="assert total() == sum(data)")
    needs_it = "import absent\ndef total():\n    return absent.total()"
    hand_in(course, right="", wrong="def total():\n    return 5", needs_it=needs_it)
    assert marks(course) == {"right": 2, "wrong": 0, "needs_it": None}


def test_a_hand_mark_stands_when_a_correction_comes_to_count(tmp_path):
    course = small_course(tmp_path / "course", cell("data = [6]"))
    notebook = solved(course, PLAIN).answer("total", "def total():\n    return abs(5)")
    notebook.insert_after("total", "def total():\n    return int(open('n').read())")
    notebook.save(course / "submitted" / "corrected" / PLAIN)
    assert marks(course) == {"corrected": 0}
    mark_by_hand(course, PLAIN, "corrected", "total", 1.5)
    (course / "source" / PLAIN / "n").write_text("6")
    assert marks(course) == {"corrected": 1.5}
    page = (course / "feedback" / "corrected" / PLAIN / f"{PLAIN}.html").read_text()
    assert "your later" in page
    assert "return int(open(" in page


def test_no_line_of_a_test_is_passed_over(tmp_path):
    course = small_course(tmp_path / "course", cell("data = [6]"), test="open('made')\nprint(1)")
    hand_in(course, right="open('made', 'w')", wrong="pass")
    assert marks(course)["right"] == 2
    assert marks(course)["wrong"] != 2
