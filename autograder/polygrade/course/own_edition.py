"""The edition in which each student has their own numbers. It holds texts, and no answer."""

import json

from msgspec.structs import replace

from polygrade.course.editions import Edition, edition_cells
from polygrade.model.assignment import Assignment, MasterNotebook
from polygrade.model.notebook import Cell
from polygrade.model.numbers import NumberSet

ID_CELL = "your-id"
_ID_SOURCE = """# The graded questions below have numbers of your own.
# Type your student id between the quotes, and run this cell. Use the same id every time.
# In a group, everyone types the id of the same member.
polycheck.my_id({})"""
_QUESTION_SOURCE = 'polycheck.question("{}")  # Run this to see your question, from set {}.'


def own_edition(assignment: Assignment, fixed: Edition, numbers: NumberSet) -> Edition:
    questions = {
        name: {"group": deck.group, "texts": [variant.text for variant in deck.variants]}
        for name, deck in numbers.decks.items()
    }
    public = {"level": assignment.name, "code": numbers.code, "salt": numbers.salt}
    content = json.dumps(public | {"questions": questions}, separators=(",", ":"))
    texts = {f"polycheck/own_numbers/{assignment.name}.json": content.encode()}
    edition = Edition(fixed.files | texts, fixed.cells)
    for notebook in assignment.notebooks:
        edition = edition.with_notebook(notebook, own_cells(notebook, numbers.code))
    return edition


def own_cells(notebook: MasterNotebook, code: str, student: str = "") -> list[Cell]:
    asking = {cell.released.id: cell.asks for cell in notebook.cells if cell.asks}
    cells = edition_cells(notebook)
    places = [at for at, cell in enumerate(cells) if cell.id in asking]
    for at in places:
        source = _QUESTION_SOURCE.format(asking[cells[at].id], code)
        metadata = cells[at].metadata | {"editable": False, "deletable": False}
        cells[at] = replace(cells[at], source=source, metadata=metadata)
    if places:
        has_heading = places[0] > 0 and cells[places[0] - 1].type == "markdown"
        id_cell = Cell("code", id_source(student), ID_CELL, {"deletable": False})
        cells.insert(places[0] - has_heading, id_cell)
    return cells


def id_source(student: str) -> str:
    return _ID_SOURCE.format(json.dumps(student, ensure_ascii=False))
