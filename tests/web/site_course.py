"""A small course on a site that the tests of one module share. Import the fixtures by name."""

import itertools
import re
from datetime import UTC, datetime, timedelta
from html import unescape

import pytest
from site_samples import quick_site

from courses import (
    PLAIN,
    Notebook,
    answer_cell,
    cell,
    graded_cell,
    plain_course,
    polygrade,
    written_cell,
)

CLASS = [f"synthetic-{number:02}" for number in range(1, 71)]
WORK, ASSIGNMENT = f"/work/{PLAIN}", f"/assignments/{PLAIN}"
_HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
_USUAL = {"listed": "yes", "late": "yes", "counts": "last", "shows": "at once", "timezone": "UTC"}
_EMPTY = dict.fromkeys(("opens", "due", "percent", "grace", "attempts"), "")


def site_course(folder):
    """Two functions and a choice for 2 points each, and a written answer for 3."""
    choice = '### BEGIN SOLUTION\nchoice = "C"\n### END SOLUTION'
    cells = [
        cell("# Doubling and halving", "markdown"),
        answer_cell("double", "def double(x):\n    return 2 * x"),
        graded_cell("double", "assert double(4) == 8"),
        answer_cell("half", "def half(x):\n    return x / 2"),
        graded_cell("half", "assert half(4) == 2"),
        cell(choice, grade_id="choice_answer", solution=True),
        graded_cell("choice", _HIDDEN.format('assert choice == "C"')),
        cell("Why? Answer in a sentence.", "markdown"),
        written_cell("why"),
    ]
    polygrade(plain_course(folder, cells), "build")
    return folder


def work(course, double="2 * x", half="x / 2", choice="C", why=None):
    notebook = Notebook.read(course / "release" / PLAIN / f"{PLAIN}.ipynb")
    notebook.answer("double", f"def double(x):\n    return {double}")
    notebook.answer("half", f"def half(x):\n    return {half}")
    notebook.answer("choice", f"choice = {choice!r}")
    if why:
        notebook["why"]["source"] = why
    return notebook


def send(site, student, **answers):
    return site.hand_in(student, PLAIN, work(site.course, **answers).content())


def marks_in(reply):
    assert reply.status == 200, reply.text
    return {row["exercise"]: row["score"] for row in reply.json}


def set_rules(site, **fields):
    reply = site.instructor().post(f"{ASSIGNMENT}/rules", **fields)
    assert reply.status == 200, words(reply)


def hours_from_now(hours):
    return f"{datetime.now(UTC) + timedelta(hours=hours):%Y-%m-%dT%H:%M}"


def words(reply):
    """A page as it reads."""
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", reply.text.split("<main")[-1])).split())


def total_of(site, student):
    page = words(site.instructor().get(f"{ASSIGNMENT}/students/{student}"))
    found = re.search(r"Total(?: so far)? ([\d.]+) of", page)
    return found and float(found[1])


@pytest.fixture(scope="module")
def shared_site(fresh_course):
    with quick_site(fresh_course(), students=CLASS) as running:
        yield running, iter(CLASS)


@pytest.fixture
def site(shared_site):
    """Open, with the usual rules. Earlier tests' work stays."""
    running, instructor = shared_site[0], shared_site[0].instructor()
    instructor.post(f"{ASSIGNMENT}/withdraw")
    instructor.post(f"{ASSIGNMENT}/close", reopen="yes")
    set_rules(running, **_USUAL, **_EMPTY)
    return running


@pytest.fixture
def pair(shared_site):
    """Two students who have handed in nothing."""
    return tuple(itertools.islice(shared_site[1], 2))


@pytest.fixture
def student(shared_site):
    return next(shared_site[1])
