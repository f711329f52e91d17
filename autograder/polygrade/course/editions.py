"""The files of a level's student edition, and of its self-study edition."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from polycheck.dealing import as_markdown
from polygrade.course.data import used_data
from polygrade.course.freeze import freeze
from polygrade.course.notebook_file import notebook_bytes
from polygrade.course.slips import checks_folder, unbuildable
from polygrade.course.stubs import without_solution_marks
from polygrade.grader.judge.suite import Suite
from polygrade.model.assignment import Assignment, MasterNotebook
from polygrade.model.errors import PolygradeError
from polygrade.model.notebook import Cell, notebook_json
from polygrade.model.numbers import Posed
from polygrade.system.software import polycheck_code


class Edition(NamedTuple):
    """Everything that a student needs for one assignment."""

    files: dict[str, bytes]  # by name, the notebooks among them
    cells: dict[str, list[Cell]]  # of each notebook

    def with_notebook(self, notebook: MasterNotebook, cells: list[Cell]) -> "Edition":
        file = {f"{notebook.name}.ipynb": notebook_bytes(notebook.metadata, cells)}
        return Edition(self.files | file, self.cells | {notebook.name: cells})


def fixed_edition(
    assignment: Assignment, with_solutions: bool = False, suite: Suite | None = None
) -> Edition:
    """The one in which everyone has the same numbers."""
    suite = suite or (Suite(assignment) if assignment.checks else None)
    fixed = fixed_variants(suite)
    given = {name: Path(path).read_bytes() for name, path in _for_students(assignment).items()}
    edition = Edition(given, {})
    solutions = worked_solutions(assignment, fixed) if with_solutions else None
    for notebook in assignment.notebooks:
        edition = edition.with_notebook(notebook, edition_cells(notebook, solutions, fixed))
    if assignment.checks and suite:
        edition.files.update({name: path.read_bytes() for name, path in polycheck_code().items()})
        if slips := " ".join(unbuildable(assignment, suite)):
            raise PolygradeError(slips)
        try:
            frozen = freeze(assignment, suite, with_solutions)
        except PolygradeError as error:
            raise PolygradeError(f"{checks_folder(assignment)}: {error}") from error
        cases = json.dumps(frozen, separators=(",", ":"))
        edition.files[cases_file(assignment)] = f"{cases}\n".encode()
    return edition


def cases_file(assignment: Assignment) -> str:
    """Where an edition keeps what its self-check needs."""
    return f"polycheck/cases/{assignment.name}.json"


def fixed_variants(suite: Suite | None) -> dict[str, Posed]:
    return {name: varying.fixed for name, varying in suite.varying.items()} if suite else {}


def in_shared_folder(edition: Edition) -> dict[str, bytes]:
    """What goes in exercises/. Its data/ is the instructor's, so nothing is written there."""
    return {name: data for name, data in edition.files.items() if not name.startswith("data/")}


def filled_notebook(
    notebook: MasterNotebook, answers: dict[str, str], blank: list[Cell] | None = None
) -> bytes:
    """The student's notebook, with these sources in the cells of these grade ids."""
    blank = blank or edition_cells(notebook)
    cells = [replace(cell, source=answers.get(cell.grade_id, cell.source)) for cell in blank]
    return msgspec.json.encode(notebook_json([cell.as_json() for cell in cells], notebook.metadata))


def right_answers(notebook: MasterNotebook, values: dict[str, Any] | None = None) -> dict[str, str]:
    """By grade id. `values` has the answers to questions that vary, by their names."""
    answers = {cell.grade_id: cell.right_answer for cell in notebook.cells if cell.is_answer}
    for item in notebook.items:
        if values and item.name in values and item.answer_cells:
            answers[item.answer_cells[-1]] = f"{item.name} = {values[item.name]!r}"
    return answers


def solved_notebooks(assignment: Assignment) -> dict[str, bytes]:
    """With the fixed numbers, by file name."""
    suite = Suite(assignment) if any(cell.asks for cell in assignment.cells) else None
    values = {name: variant.answer for name, variant in fixed_variants(suite).items()}
    return {
        f"{notebook.name}.ipynb": filled_notebook(notebook, right_answers(notebook, values))
        for notebook in assignment.notebooks
    }


def _for_students(assignment: Assignment) -> dict[str, str]:
    """Without the course's data that only hidden tests or the solution use."""
    if not assignment.checks:
        return assignment.given
    folder = Path(assignment.checks.root, "exercises", "data")
    data = {name for name, path in assignment.given.items() if Path(path).is_relative_to(folder)}
    cells = [cell.released for cell in assignment.cells]
    code = [cell.source for cell in cells if cell.type == "code"]
    code += [
        Path(p).read_text("utf-8", "replace")
        for p in assignment.given.values()
        if p.endswith(".py")
    ]
    hidden = data - used_data(data, code, (cell.source for cell in cells))
    return {name: path for name, path in assignment.given.items() if name not in hidden}


def edition_cells(
    notebook: MasterNotebook,
    solutions: dict[str, str] | None = None,
    fixed: dict[str, Posed] | None = None,
) -> list[Cell]:
    """With solutions, those of the self-study edition. Fixed questions are written out."""
    cells, other_edition = [], "self-study-only" if solutions is None else "course-only"
    for cell in (cell for cell in notebook.cells if other_edition not in cell.released.tags):
        if fixed and cell.asks in fixed:
            cells.append(Cell("markdown", as_markdown(fixed[cell.asks].text), cell.released.id))
            continue
        cells.append(cell.released)
        if cell.item and (text := (solutions or {}).get(cell.grade_id)):
            collapsed = f"<details><summary>Worked solution</summary>\n\n{text}\n\n</details>"
            cells.append(Cell("markdown", collapsed, f"{cell.released.id[:50]}-worked"))
    return cells


def worked_solutions(assignment: Assignment, fixed: dict[str, Posed]) -> dict[str, str]:
    """Each item's worked solution as Markdown, with its code from `solutions`."""
    cells = {cell.grade_id: cell for cell in assignment.cells}
    worked = {}
    for item in assignment.items:
        parts = [item.explanation]
        if variant := fixed.get(item.name):
            code = f"```python\n{item.name} = {variant.answer!r}\n```"
            parts = [as_markdown(variant.solution), item.explanation, code]
        for cell in () if variant else (cells[name] for name in item.answer_cells):
            if cell.item:
                answer = without_solution_marks(cell.solved_source)
                is_prose = cell.released.type == "markdown"
                parts.insert(0, answer if is_prose else f"```python\n{answer}\n```")
            elif cell.reference_source:
                parts.append(f"```python\n{cell.reference_source}\n```")
        worked[item.name] = "\n\n".join(filter(None, parts))
    return {name: text for name, text in worked.items() if text}
