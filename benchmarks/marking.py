"""How soon the next answer shows after a marker's key.

Chromium marks a written question on a real site. A time runs from the key's own timestamp to the
end of the first frame that draws the next answer. Each key comes as soon as the page takes one.
"""

import contextlib
import random
import sqlite3
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.cohort import Cohort, Student
from benchmarks.marks import Invalid
from benchmarks.plain import PROBLEMS
from benchmarks.processes import POLYGRADE, run
from benchmarks.stock_course import release
from benchmarks.table import Row
from polygrade.model.notebook import Cell

sys.path += [str(Path(__file__).parent.parent / part) for part in ("tests", "tests/web")]

from site_samples import running_site

from browser import chromium
from courses import answer_cell, graded_cell, written_cell

ASSIGNMENT, QUESTION, _POINTS = "reasons", "why", 3
_WORDS = "the fit follows noise so its error on new data grows with each further degree"
_WATCH = """() => {
  window.times = [];
  let pressed = null;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  new MutationObserver(() => {
    if (pressed === null || !document.querySelector("#answer .theirs")) return;
    const start = pressed;
    pressed = null;
    requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - start)));
  }).observe(document.getElementById("answer"), { childList: true });
}"""


@dataclass(frozen=True)
class MarkingTimes:
    """In seconds."""

    first: float  # from opening the question on a site that has just started
    following: list[float]  # from each key, in rising order

    @property
    def median(self) -> float:
        return statistics.median(self.following)


def next_answer_times(folder: Path, students: int, keys: int = 60) -> MarkingTimes:
    """Grades a class of that size in a new folder, then marks some of it."""
    course = written_cohort(folder / "master", students).lay_out(folder / "course")
    run(POLYGRADE, "grade", "--course", course)
    return time_marking(course, min(keys, students - 1))


def time_marking(course: Path, keys: int) -> MarkingTimes:
    before = _full_marks(course)
    with running_site(course, students=[]) as site, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(site.instructor_link)
        start = time.perf_counter()
        page.goto(f"{site.url}/mark/{ASSIGNMENT}/question?item={ASSIGNMENT}/{QUESTION}")
        page.wait_for_selector("#answer .theirs")
        first = time.perf_counter() - start
        page.evaluate(_WATCH)
        for _ in range(keys):
            page.wait_for_selector("[data-state=ready]")
            page.keyboard.press("1")
        page.wait_for_selector(f"#count:text-matches('^{before + keys} of')")
        page.wait_for_selector("[data-state=ready]")
        times = sorted(milliseconds / 1000 for milliseconds in page.evaluate("times"))
    if not _full_marks(course) - before == len(times) == keys:
        raise Invalid(f"{keys} keys gave {_full_marks(course) - before} marks")
    return MarkingTimes(first, times)


def _full_marks(course: Path) -> int:
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as book:
        query = "SELECT count(*) FROM grade WHERE manual_score = ?"
        return int(book.execute(query, (_POINTS,)).fetchone()[0])


def written_cohort(folder: Path, students: int) -> Cohort:
    """No two written answers are alike, so each key marks one."""
    cells = []
    for problem in PROBLEMS:
        cells.append(answer_cell(problem.name, problem.defined_as(problem.right[0])))
        cells.append(graded_cell(problem.name, f"assert {problem.tests[0]}"))
    cells = [
        Cell("code", "import numpy as np", "setup").as_json(),
        *cells,
        Cell("markdown", "## Why does a high degree overfit?", "asked").as_json(),
        written_cell(QUESTION, _POINTS),
    ]
    release(folder, ASSIGNMENT, cells, {})

    def student(number: int) -> Student:
        rng = random.Random(number)
        answers = {f"{p.name}_answer": p.defined_as(rng.choice(p.right)) for p in PROBLEMS}
        words = " ".join(rng.choices(_WORDS.split(), k=80))
        formula = rf"$$\frac{{1}}{{n}} \sum_i (y_i - \hat y_i)^2 = {number}$$"
        return Student(number, answers | {QUESTION: f"{words}\n\n{formula}"}, {})

    return Cohort(folder, ASSIGNMENT, {}, [student(n) for n in range(1, students + 1)])


def marking(bench: Bench) -> Iterator[Row]:
    students = 10 * bench.students
    times = next_answer_times(bench.folder("marking"), students)
    yield Row("marking: the first answer after a start", students, f"{times.first:.2f}")
    for name, seconds in (("median", times.median), ("slowest", times.following[-1])):
        title = f"marking: the next answer, {name}"
        yield Row(title, students, f"{seconds:.3f}", target="at most 0.1 s", met=seconds <= 0.1)
