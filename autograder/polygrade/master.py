"""An assignment as the grader sees it: each cell as released, as graded and as solved."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from polygrade.notebook import Cell

_SELF_CHECK = re.compile(r"""^polycheck\.check\(["'](\w+)["']\)""", re.MULTILINE)


class MasterCell(Struct, frozen=True, dict=True):
    released: Cell
    graded_source: str  # with hidden tests and the mark scheme
    solved_source: str  # with the solution too
    checksum: str = ""  # nbgrader's, of the graded source
    rubric: str = ""
    explanation: str = ""

    @cached_property
    def grade_id(self) -> str:
        """Empty unless nbgrader tracks this cell."""
        tracked = self.is_answer or self.has_points or self.released.nbgrader.get("locked")
        return self.released.grade_id if tracked else ""

    @cached_property
    def is_answer(self) -> bool:
        return bool(self.released.nbgrader.get("solution"))

    @cached_property
    def is_task(self) -> bool:
        return bool(self.released.nbgrader.get("task"))

    @cached_property
    def has_points(self) -> bool:
        return bool(self.released.nbgrader.get("grade")) or self.is_task

    @cached_property
    def is_locked(self) -> bool:
        return bool(self.grade_id) and not self.is_answer

    @cached_property
    def is_test(self) -> bool:
        return self.has_points and self.is_locked and self.released.type == "code"

    @cached_property
    def points(self) -> float:
        return float(self.released.nbgrader.get("points", 0))

    @cached_property
    def self_checks(self) -> list[str]:
        """The exercises that this cell passes to `polycheck.check`."""
        return _SELF_CHECK.findall(self.released.source) if self.released.type == "code" else []


class Kernelspec(Struct, frozen=True):
    """How a notebook's kernel differs from the grader's own Python."""

    name: str = ""
    python: tuple[str, ...] = ()  # the command that starts it
    env: tuple[tuple[str, str], ...] = ()


class MasterNotebook(Struct, frozen=True):
    name: str
    metadata: dict[str, Any]
    cells: list[MasterCell]
    skip_tag: str = "skip-execution"
    kernel: Kernelspec = Kernelspec()

    @property
    def graded(self) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.has_points]


class Master(Struct, frozen=True):
    assignment: str
    notebooks: list[MasterNotebook]
    is_workbook: bool  # judged by hidden pytest checks, with the workbook's cell tags
    digest: str


def master_paths(source: Path, assignment: str) -> list[Path]:
    return sorted(p for p in (source / assignment).glob("*.ipynb") if not p.name.startswith("."))
