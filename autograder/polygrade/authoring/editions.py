"""The files of a level's student edition, and of its self-study edition."""

import json
import re
from types import ModuleType

from polygrade.authoring.freeze import freeze
from polygrade.authoring.reference import reference_code
from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.judge.collect import import_solutions
from polygrade.judge.suite import Suite
from polygrade.master import Master, MasterCell, MasterNotebook
from polygrade.masters.folder import support_files
from polygrade.masters.load import load_master
from polygrade.notebook import Cell, notebook_json
from polygrade.versions import polycheck_code

_SOLUTION_MARKS = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


def edition_files(course: Course, master: Master, with_solutions: bool = False) -> dict[str, bytes]:
    """Everything that a student needs for one assignment, by relative name."""
    level = master.assignment
    paths = support_files(course, level) | (polycheck_code() if master.is_workbook else {})
    edition = {name: path.read_bytes() for name, path in paths.items()}
    solutions = worked_solutions(course, level) if with_solutions else {}
    for notebook in master.notebooks:
        edition[f"{notebook.name}.ipynb"] = notebook_bytes(notebook, solutions)
    if master.is_workbook:
        suite = Suite(course, level, secret="")
        try:
            if suite.errors:
                raise PolygradeError("; ".join(suite.errors))
            cases = json.dumps(freeze(master, suite, with_solutions), separators=(",", ":"))
        except PolygradeError as error:
            raise PolygradeError(f"{course.checks / level}: {error}") from error
        edition[f"polycheck/cases/{level}.json"] = f"{cases}\n".encode()
    return edition


def notebook_bytes(notebook: MasterNotebook, solutions: dict[str, str]) -> bytes:
    cells = []
    for cell in notebook.cells:
        cells.append(cell.released)
        if cell.has_points and cell.grade_id in solutions:
            text = solutions[cell.grade_id]
            collapsed = f"<details><summary>Worked solution</summary>\n\n{text}\n\n</details>"
            cells.append(Cell("markdown", collapsed, f"{cell.released.id[:50]}-worked"))
    in_lines = [c.as_json() | {"source": c.source.splitlines(keepends=True)} for c in cells]
    content = notebook_json(in_lines, notebook.metadata)
    return (json.dumps(content, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def worked_solutions(course: Course, level: str) -> dict[str, str]:
    """Each graded problem's worked solution as Markdown, with its code from `solutions`."""
    master = load_master(course, level)
    solutions = import_solutions(course) if master.is_workbook else ModuleType("none")
    graded = [cell for notebook in master.notebooks for cell in notebook.graded]
    return {cell.grade_id: text for cell in graded if (text := _worked(cell, solutions))}


def _worked(cell: MasterCell, solutions: ModuleType) -> str:
    parts = [cell.explanation]
    if cell.is_answer:
        answer = _SOLUTION_MARKS.sub("", cell.solved_source)
        parts.insert(0, answer if cell.released.type == "markdown" else f"```python\n{answer}\n```")
    elif hasattr(solutions, cell.grade_id):
        parts.append(f"```python\n{reference_code(cell.grade_id, solutions)}\n```")
    return "\n\n".join(filter(None, parts))
