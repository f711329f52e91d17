"""The other commands, on small and large inputs. They have no peer."""

import csv
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.cohort import Cohort
from benchmarks.graders import ours
from benchmarks.levels import LEVELS, level_class
from benchmarks.marks import Invalid, Marks, check_marks
from benchmarks.processes import POLYGRADE, run, timed
from benchmarks.table import Row
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course

_SLOWEST_CHECK = """import time, numpy as np, matplotlib.pyplot as plt, polycheck
{definitions}
seconds = []
for name in {names!r}:
    start = time.perf_counter()
    polycheck.check(name)
    seconds.append(time.perf_counter() - start)
print(max(seconds))"""


def commands(bench: Bench) -> Iterator[Row]:
    course = bench.folder("course")
    yield _row("init", None, "init", course)
    sizes = {"one level": [LEVELS["level1"]], "all levels": list(LEVELS.values())}
    for size, levels in sizes.items():
        # As after an edit to the masters.
        shutil.rmtree(course / ".polygrade" / "cache")
        yield _row(f"build, {size}", None, "build", *levels, "--course", course)
    for size, levels in sizes.items():
        yield _row(f"verify, {size}", None, "verify", *levels, "--course", course)
    yield _row(
        "export --gradescope, all levels", None, "export", "--gradescope", "--course", course
    )
    yield from _self_checks(Course.load(course))
    empty = bench.folder("empty")
    yield _row("init --empty", None, "init", empty, "--empty")
    yield _row("new", None, "new", "week1", "--course", empty)


def term(bench: Bench) -> Iterator[Row]:
    """What an instructor runs after grading: for one student, a class, and ten times as many."""
    cohort = level_class(bench.folder("course"), LEVELS["level2"], 10 * bench.students).cohort
    for students in sorted({1, bench.students, 10 * bench.students}):
        yield from _after_grading(cohort.first(students), bench.folder("ours"))


def _row(name: str, students: int | None, *arguments: str | Path) -> Row:
    return Row(f"commands: {name}", students, f"{timed(lambda: run(POLYGRADE, *arguments)):.2f}")


def _self_checks(course: Course) -> Iterator[Row]:
    cells = [
        cell for level in course.assignments for cell in compile_assignment(course, level).cells
    ]
    code = {
        c.grade_id.removesuffix("_answer"): c.reference_source for c in cells if c.reference_source
    }
    names = list(code)
    one = next(name for name in names if f"def {name}(" in code[name])
    for chosen in ([one], names):
        # With this variable a failed self-check raises, as under nbgrader's Validate button.
        lines = ["import os, numpy as np, polycheck", "os.environ['NBGRADER_VALIDATING'] = '1'"]
        lines += [f"{code[n]}\npolycheck.check({n!r})" for n in chosen]
        yield _self_check(course, len(chosen), "\n".join(lines))
    definitions = "\n".join(code.values())
    script = _SLOWEST_CHECK.format(definitions=definitions, names=names)
    slowest = float(run(Path(sys.executable), "-c", script, cwd=course.exercises).split()[-1])
    name = "commands: the slowest self-check, in a running kernel"
    yield Row(name, ours=f"{slowest:.2f}", target="at most 0.2 s", met=slowest <= 0.2)


def _self_check(course: Course, exercises: int, script: str) -> Row:
    def check() -> None:
        run(Path(sys.executable), "-c", script, cwd=course.exercises)

    check()  # compiles this copy of polycheck
    name = f"commands: self-check of {exercises}, with Python's start-up"
    return Row(name, None, f"{timed(check):.2f}")


def _after_grading(cohort: Cohort, course: Path) -> Iterator[Row]:
    yield Row("commands: grade", len(cohort.students), f"{ours(cohort, course).seconds:.2f}")
    shutil.rmtree(course / "reports")
    column = f"{cohort.assignment} [Total Pts: {sum(cohort.points.values()):g} Score] |1"
    sheet, size = course / "sheet.csv", len(cohort.students)
    rows = [f"Synthetic,Student {s.number},{s.id}," for s in cohort.students]
    sheet.write_text("\n".join([f"Last Name,First Name,Username,{column}", *rows]), "utf-8")
    export = _row("export, with sheet and report", size, "export", sheet, "--course", course)
    filled = (course / "export" / cohort.assignment / "filled-sheet.csv").read_text("utf-8-sig")
    found: Marks = {
        (row["Username"], "total"): float(row[column]) if row[column] else None
        for row in csv.DictReader(filled.splitlines())
    }
    check_marks("export", found, {(s.id, "total"): sum(s.marks.values()) for s in cohort.students})
    if not any(course.glob("reports/*.html")):
        raise Invalid("export wrote no report")
    yield export
    student, name = cohort.students[-1].id, cohort.assignment
    for title, *arguments in [
        ("grade, with nothing new", "grade"),
        ("show", "show", student),
        ("similar", "similar", name),
        ("deadline", "deadline", name, "2027-03-01 17:00"),
        ("extend", "extend", name, student, "--days", "2"),
        ("close", "close", name),
    ]:
        yield _row(title, size, *arguments, "--course", course)
