"""A synthetic class: a released course, what each student wrote and the marks that it deserves."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from benchmarks.marks import Marks
from polygrade.course.own_edition import ID_CELL
from polygrade.model.notebook import Cell
from polygrade.system.files import write_atomically


@dataclass(frozen=True)
class Student:
    number: int
    answers: dict[str, str]  # by the answer cell's grade id
    marks: dict[str, float]  # by the graded cell's

    @property
    def id(self) -> str:
        return f"student-{self.number:05}"

    def code(self, grade_id: str) -> str:
        """An answer cell that compiles differently from every other student's."""
        return f"draft = {self.number}\n{self.answers[grade_id]}"


@dataclass(frozen=True)
class Cohort:
    course: Path  # released, and never graded in
    assignment: str
    points: dict[str, float]
    students: list[Student]

    def first(self, count: int) -> Self:
        return replace(self, students=self.students[:count])

    @property
    def fair_marks(self) -> Marks:
        return {(s.id, name): mark for s in self.students for name, mark in s.marks.items()}

    def released(self) -> Any:
        path = self.course / "release" / self.assignment / f"{self.assignment}.ipynb"
        return json.loads(path.read_bytes())

    def notebook(self, student: Student, blank: Any = None) -> Any:
        notebook = blank or self.released()
        for cell in notebook["cells"]:
            if grade_id(cell) in student.answers:
                cell["source"] = student.code(grade_id(cell))
            elif cell.get("id") == ID_CELL:
                cell["source"] = f'polycheck.my_id("{student.id}")'
        return notebook

    def hand_in(self, student: Student, course: Path) -> None:
        folder = course / "submitted" / student.id / self.assignment
        for blank in (self.course / "release" / self.assignment).glob("*.ipynb"):
            notebook = self.notebook(student, json.loads(blank.read_bytes()))
            write_atomically(folder / blank.name, json.dumps(notebook, indent=1).encode())

    def lay_out(self, folder: Path) -> Path:
        """A fresh copy of the course with the class's work in submitted/."""
        shutil.copytree(self.course, folder, dirs_exist_ok=True)
        for student in self.students:
            self.hand_in(student, folder)
        return folder


def grade_id(cell: Any) -> str:
    return Cell(cell["cell_type"], "", metadata=cell["metadata"]).grade_id
