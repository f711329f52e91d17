"""A class for one level of the workbook, and the same class in a stock course."""

import json
import random
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.catalogue import Answer, Entry, catalogue
from benchmarks.cohort import Cohort, Student, grade_id
from benchmarks.processes import POLYGRADE, run
from benchmarks.stock_course import hidden, release
from polygrade import TEMPLATE
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite
from polygrade.system import files
from samples.notebooks import Handout

# By short name, such as level1.
LEVELS = {name.partition("_")[0]: name for name in Course.load(TEMPLATE).assignments}


@dataclass(frozen=True)
class LevelClass:
    cohort: Cohort
    with_fixed_numbers: list[Student]  # the same students, for a peer that has no other numbers
    entries: dict[str, Entry]


def level_class(folder: Path, level: str, students: int) -> LevelClass:
    run(POLYGRADE, "init", folder)
    course = Course.load(folder)
    compiled = compile_assignment(course, level)
    handout, suite, (notebook,) = Handout(compiled), Suite(compiled), compiled.notebooks
    points = {item.name: item.points for item in notebook.items if item.is_automatic}
    stubs = {cell.grade_id: cell.released.source for cell in notebook.cells if cell.is_answer}
    entries = catalogue(course, level, list(points))

    def student(number: int) -> Student:
        rng = random.Random(number)
        answers, marks = {}, {}
        for name, entry in entries.items():
            blank = [Answer(stubs[f"{name}_answer"], 0)]
            (pool,) = rng.choices([entry.right, entry.wrong or blank, blank], [70, 20, 10])
            answer = rng.choice(pool)
            answers[f"{name}_answer"], marks[name] = answer.code, answer.share * points[name]
        return Student(number, answers, marks)

    def with_own_numbers(fixed: Student) -> Student:
        answers, marks = dict(fixed.answers), dict(fixed.marks)
        for name, variant in handout.variants(fixed.id).items():
            if answers[f"{name}_answer"] != stubs[f"{name}_answer"]:
                wrong = [mistake.answer for mistake in variant.mistakes.values()]
                wrong += [letter for letter in variant.claims if letter != variant.answer]
                is_right = marks[name] == points[name] or not wrong
                answer = variant.answer if is_right else random.Random(fixed.number).choice(wrong)
                share = suite.asking({name: variant}).judge(name, LocalSubject(answer)).share or 0
                answers[f"{name}_answer"], marks[name] = (
                    f"{name} = {answer!r}",
                    share * points[name],
                )
        return Student(fixed.number, answers, marks)

    fixed = [student(number) for number in range(1, students + 1)]
    cohort = Cohort(course.root, level, points, [*map(with_own_numbers, fixed)])
    return LevelClass(cohort, fixed, entries)


def in_stock_course(level: LevelClass, folder: Path) -> Cohort:
    """The students' notebook with tests in its graded cells, less the cells that self-check."""
    cohort, cells = level.cohort, []
    fixed = cohort.course / "exercises" / f"{cohort.assignment}.ipynb"
    for cell in json.loads(fixed.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if grade_id(cell) in level.entries:
            source = hidden(level.entries[grade_id(cell)].cell_test)
        elif cell["cell_type"] == "code" and not grade_id(cell) and "polycheck." in source:
            continue
        # A master has no checksums; the release adds them.
        for stamp in ("checksum", "cell_type"):
            cell["metadata"].get("nbgrader", {}).pop(stamp, None)
        cells.append(cell | {"source": source})
    beside = files.course_files(cohort.course / "release" / cohort.assignment)
    needed = {
        name: path.read_bytes()
        for name, path in beside.items()
        if not name.endswith(".ipynb") and not name.endswith(f"{cohort.assignment}.json")
    }
    release(folder, cohort.assignment, cells, needed)
    return replace(cohort, course=folder, students=level.with_fixed_numbers)
