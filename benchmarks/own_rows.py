"""The rows that compare polygrade with itself: again, ten times as many, and with endless loops."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.cohort import Cohort, Student
from benchmarks.graders import ours, ours_in_place, results
from benchmarks.levels import LEVELS, level_class
from benchmarks.marks import check_marks
from benchmarks.plain import plain_cohort
from benchmarks.processes import CORES, memory_samples
from benchmarks.table import Row, speed_up
from polygrade.course.settings import Course

_MOST_MB = 1500
_MOST_LIMITS = 1.2  # one time limit, and the time to notice it and carry on


def regrade(bench: Bench) -> Iterator[Row]:
    cohort = plain_cohort(bench.folder("plain"), bench.students + 1)
    course = bench.folder("ours")
    first = ours(cohort.first(bench.students), course)
    cohort.hand_in(cohort.students[-1], course)
    again = ours_in_place(cohort, course)
    name = "regrade: plain, one new submission"
    yield speed_up(name, bench.students + 1, again.seconds, first.seconds, 4, " (our first run)")


def scale(bench: Bench) -> Iterator[Row]:
    large = plain_cohort(bench.folder("plain"), 10 * bench.students)

    def measure(cohort: Cohort) -> tuple[float, float]:
        with memory_samples() as samples:
            seconds = ours(cohort, bench.folder("ours")).seconds
        return seconds, max(samples) / 1e6

    (few_seconds, few_mb), (seconds, mb) = measure(large.first(bench.students)), measure(large)
    size, few = len(large.students), f"(ours on {bench.students})"
    yield Row(
        "scale: plain, time",
        size,
        f"{seconds:.2f}",
        f"{few_seconds:.2f} {few}",
        f"{seconds / few_seconds:.1f}x",
        "at most 11x",
        seconds <= 11 * few_seconds,
    )
    yield Row(
        "scale: plain, peak PSS of all processes",
        size,
        f"{mb:.0f} MB",
        f"{few_mb:.0f} MB {few}",
        f"{mb / few_mb:.2f}x",
        f"at most 1.5x, and under {_MOST_MB} MB",
        mb <= 1.5 * few_mb and mb < _MOST_MB,
    )


def loops(bench: Bench) -> Iterator[Row]:
    level = level_class(bench.folder("course"), LEVELS["level2"], bench.students)
    cohort = level.cohort
    name = next(name for name, entry in level.entries.items() if entry.is_function)

    def stuck(student: Student) -> Student:
        loop = {f"{name}_answer": f"def {name}(*arguments):\n    while True:\n        pass"}
        return Student(student.number, student.answers | loop, student.marks | {name: 0})

    students = cohort.students.copy()
    looping = students[::10] = [stuck(student) for student in students[::10]]
    without = ours(cohort, bench.folder("ours")).seconds
    course = bench.folder("loops")
    others = replace(cohort, students=[s for s in students if s not in looping])
    with_loops = replace(cohort, students=students)
    with_loops.lay_out(course)
    with ThreadPoolExecutor(1) as pool:
        start, whole = time.perf_counter(), pool.submit(ours_in_place, with_loops, course)
        while not whole.done() and not (course / "grades.csv").exists():
            time.sleep(0.02)
        early = time.perf_counter() - start
        check_marks("polygrade", results(others, course), others.fair_marks)
        seconds = whole.result().seconds
    yield Row(
        "loops: the marks and feedback of everyone else",
        len(others.students),
        f"{early:.2f}",
        f"{without:.2f} (ours without loops)",
        f"{early / without:.2f}x",
        "at most 1.5x",
        early <= 1.5 * without,
    )
    limit = Course.load(cohort.course).limits().seconds
    limits = (seconds - without) / limit / math.ceil(len(looping) / CORES)
    yield Row(
        f"loops: level2, {len(looping)} stuck in `{name}`, {limit:g} s limit",
        bench.students,
        f"{seconds:.2f}",
        f"{without:.2f} (ours without loops)",
        f"{limits:.2f} limits",
        f"at most {_MOST_LIMITS} limits a loop, shared over the cores",
        limits <= _MOST_LIMITS,
    )
