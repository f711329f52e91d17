"""Courses and notebooks for tests, and the command line to drive them with."""

import csv
import json
import os
import subprocess

from forks import BIN, can_fork, run_forked
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from samples.answers import RIGHT
from samples.notebooks import Handout

LEVEL = "level2_application"
PLAIN = "ps1"
LONGEST_RUN = 900
QUICK_LIMITS = "c.Execute.timeout = 2\nc.Polygrade.memory_mb = 400\nc.Polygrade.file_mb = 20\n"


def run(*command, cwd=None, ok=True, env=None, fork=True):
    """With `fork=False`, even polygrade and nbgrader start from nothing, as they do for a user."""
    command, env = [str(part) for part in command], os.environ | (env or {})
    if fork and can_fork(command[0], env):
        done = run_forked(command, cwd, {name: str(env[name]) for name in env}, LONGEST_RUN)
    else:
        done = subprocess.run(
            command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=LONGEST_RUN
        )
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def polygrade(course, *arguments, **options):
    return run(BIN / "polygrade", *arguments, "--course", course, **options)


def nbgrader(course, *arguments, **options):
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    return run(BIN / "nbgrader", *arguments, cwd=course, env=path, **options)


def grade(course, *arguments, **options):
    """The rows of `grade --json`, by student and exercise."""
    rows = {}
    for row in json.loads(polygrade(course, "grade", "--json", *arguments, **options).stdout):
        rows.setdefault(row["student"], {})[row["exercise"]] = row
    return rows


def scores(rows):
    return {
        student: {name: row["score"] for name, row in marks.items()}
        for student, marks in rows.items()
    }


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def configure(course, lines):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(f"\n{lines}\n")


def fix_secret(course):
    """For the same numbers and hidden inputs in every run."""
    (course / ".polygrade").mkdir(0o700, exist_ok=True)
    (course / ".polygrade" / "secret").write_text("5ec2e7" * 5)


def edit_file(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def cell(source, kind="code", grade_id=None, **nbgrader_fields):
    made = {"cell_type": kind, "metadata": {}, "source": source}
    if kind == "code":
        made |= {"outputs": [], "execution_count": None}
    if grade_id:
        fields = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        made["metadata"]["nbgrader"] = fields | {"grade_id": grade_id} | nbgrader_fields
        made["id"] = f"id-of-{grade_id}"
    return made


def answer_cell(name, source):
    head, _, body = source.partition("\n")
    marked = f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return cell(marked, grade_id=f"{name}_answer", solution=True)


def graded_cell(name, source, points=2):
    return cell(source, grade_id=name, grade=True, locked=True, points=points)


def written_cell(name, points=3):
    text = "=== BEGIN SOLUTION ===\nThe model answer.\n=== END SOLUTION ==="
    return cell(text, "markdown", name, grade=True, solution=True, points=points)


class Notebook:
    """A notebook to edit as a student or an instructor would."""

    def __init__(self, content, name):
        self.json = json.loads(content)
        self.files = {}
        self.name = name

    @classmethod
    def of(cls, cells, name=f"{PLAIN}.ipynb"):
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [{"id": f"plain-cell-{number}-id"} | made for number, made in enumerate(cells)]
        content = {
            "cells": cells,
            "metadata": {"kernelspec": kernel},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        return cls(json.dumps(content), name)

    @classmethod
    def read(cls, path):
        return cls(path.read_bytes(), path.name)

    @property
    def cells(self):
        return self.json["cells"]

    def position(self, grade_id):
        ids = [c["metadata"].get("nbgrader", {}).get("grade_id") for c in self.cells]
        return ids.index(grade_id)

    def __getitem__(self, grade_id):
        return self.cells[self.position(grade_id)]

    def answer(self, name, source):
        self[f"{name}_answer"]["source"] = source
        return self

    def insert_after(self, grade_id, *cells):
        position = self.position(grade_id) + 1
        self.cells[position:position] = [cell(c) if isinstance(c, str) else c for c in cells]
        return self

    def remove(self, grade_id):
        return self.cells.pop(self.position(grade_id))

    def content(self):
        return json.dumps(self.json, ensure_ascii=False).encode()

    def save(self, folder):
        """Write it under its name, unless that is None, with any other files."""
        folder.mkdir(parents=True, exist_ok=True)
        contents = ({self.name: self.content()} if self.name else {}) | self.files
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder


def solved(course, assignment=LEVEL, student="synthetic"):
    """The student's notebook with every answer right."""
    loaded = Course.load(course)
    master = compile_assignment(loaded, assignment)
    answers = {f"{name}_answer": styles[0] for name, styles in RIGHT.items()}
    answers |= {c.grade_id: "My own words." for c in master.cells if c.is_answer and c.item}
    return Notebook(Handout(master).solved(student, answers), f"{master.notebooks[0].name}.ipynb")


def plain_course(folder, cells=None):
    """A course with its tests in cells. By default it asks for three of level 2's functions."""
    hidden = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
    cells = cells or [
        cell("# Problem set 1\n\nWrite the three functions below, then say why.", "markdown"),
        cell("import matplotlib.pyplot as plt\nimport numpy as np", grade_id="setup", locked=True),
        answer_cell("poly_value", RIGHT["poly_value"][0]),
        graded_cell("poly_value", "assert poly_value([1, 2], 3) == 7"),
        cell("Now list the running values of Horner's rule, from the top.", "markdown"),
        answer_cell("horner_steps", RIGHT["horner_steps"][0]),
        graded_cell(
            "horner_steps",
            "assert horner_steps([1], 3) == [1]\n"
            + hidden.format("assert horner_steps([1, 2], 4321) == [2, 8643]"),
        ),
        answer_cell("standardize", RIGHT["standardize"][0]),
        graded_cell("standardize", "assert np.allclose(standardize([1, 3]), [-1, 1])"),
        cell("Why does scaling help gradient descent? Answer in a sentence.", "markdown"),
        written_cell("why"),
    ]
    Notebook.of(cells).save(folder / "source" / PLAIN)
    configure(folder, f'c = get_config()\nc.CourseDirectory.course_id = "plain"\n{QUICK_LIMITS}')
    return folder


def mark_by_hand(course, assignment, student, exercise, score, comment=None):
    """Do what formgrader does when a marker enters a score and a comment."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        where = exercise, assignment, assignment, student
        found = book.find_grade(*where)
        found.manual_score, found.needs_manual_grade = score, False
        if comment:
            book.find_comment(*where).manual_comment = comment
        book.db.commit()


def small_course(folder, *given, test="assert total() == 6"):
    answer = answer_cell("total", "def total():\n    return int(sum(data))")
    return plain_course(folder, [*given, answer, graded_cell("total", test)])


def hand_in(course, **answers):
    for student, source in answers.items():
        notebook = solved(course, PLAIN)
        if source:
            notebook.answer("total", source)
        notebook.save(course / "submitted" / student / PLAIN)


def marks(course, **options):
    return {student: rows["total"]["score"] for student, rows in grade(course, **options).items()}


def totals(course, field="score"):
    """A column of grades.csv, by student. The course has one graded assignment."""
    rows = read_csv(course / "grades.csv")
    return {row["student_id"]: float(row[field]) if row[field] else None for row in rows}


def worth(course, points):
    """A plain course's notebook that earns 0, 2, 4 or 6 points, with no written answer."""
    notebook = solved(course, PLAIN)
    notebook["why"]["source"] = "YOUR ANSWER HERE"
    for name in ("poly_value", "horner_steps", "standardize")[points // 2 :]:
        notebook.answer(name, f"def {name}(*arguments):\n    return 0")
    return notebook
