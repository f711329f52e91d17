"""Gather each work's answers, the reference's, and what was given to everyone."""

import ast
import html
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from polygrade.course.stubs import without_solution_marks
from polygrade.grader.markup import markdown_html
from polygrade.model.assignment import Assignment, Item, Marking
from polygrade.model.code import bound_in_cell, statements, text_of
from polygrade.model.marks import mark_key
from polygrade.model.standing import Standing
from polygrade.reports.similar.records import Answer, Answers, Work
from polygrade.reports.similar.traits import (
    Aspect,
    Given,
    code_traits,
    given_in,
    plain_value,
    prose_traits,
    sentences,
)
from polygrade.reports.work import answer_cells, joined

_BLOCK_END = re.compile(r"</(?:p|li|h\d|tr|pre|div)>")
_TAG = re.compile(r"<annotation\b.*?</annotation>|<(?:[^>\"]++|\"[^\"]*+\")*+>", re.DOTALL)


def what_was_given(assignment: Assignment) -> Given:
    released = [(cell.released, cell.is_answer) for cell in assignment.cells]
    stubs = [cell.source for cell, is_answer in released if cell.type == "code" and is_answer]
    code = [cell.source for cell, is_answer in released if cell.type == "code" and not is_answer]
    prose = [cell.source for cell, _ in released if cell.type != "code"]
    return given_in(stubs, code, prose + [_words(markdown_html(text)) for text in prose])


def read_works(
    assignment: Assignment,
    standings: list[Standing],
    autograded: Callable[[Standing], Path],
    given: Given,
) -> list[Work]:
    """A group's work stands under the member who handed it in, if one did."""
    distinct: dict[tuple[str, str], Standing] = {}
    for s in sorted(standings, key=lambda s: s.student != s.attempt.student):
        distinct.setdefault((s.group, s.attempt.work) if s.group else ("", s.student), s)
    works = []
    for standing in sorted(distinct.values(), key=lambda standing: standing.student):
        cells = {}
        for notebook in assignment.notebooks:
            found = answer_cells(autograded(standing) / f"{notebook.name}.ipynb")
            for exercise, own in found.items():
                cells[mark_key(notebook.name, exercise)] = {
                    (notebook.name, c["id"]): (c["cell_type"], joined(c["source"])) for c in own
                }
        works.append(Work(standing, _answers(assignment.items, cells, given)))
    return works


def read_reference(assignment: Assignment, given: Given) -> Answers:
    cells = {}
    for notebook in assignment.notebooks:
        right = {}
        for cell in (cell for cell in notebook.cells if cell.is_answer):
            kind, text = cell.released.type, without_solution_marks(cell.right_answer)
            others = given.asked - bound_in_cell(cell.released.source)
            text = _without_functions(text, others) if kind == "code" else markdown_html(text)
            right[cell.grade_id] = kind, text
        for item in notebook.items:
            cells[mark_key(item.notebook, item.name)] = {
                (notebook.name, name): right[name] for name in item.answer_cells if name in right
            }
    return _answers(assignment.items, cells, given)


def _without_functions(code: str, names: frozenset[str]) -> str:
    """A reference carries the answers to other exercises that it calls. A student's does not."""
    for statement in statements(original := code):
        if isinstance(statement, ast.FunctionDef) and statement.name in names:
            code = code.replace(f"{text_of(statement, original)}\n\n\n", "")
    return code


def _answers(
    items: list[Item], cells: dict[str, dict[tuple[str, str], tuple[str, str]]], given: Given
) -> Answers:
    """A cell counts once, though a second test or a task may claim it too."""
    answers: Answers = {}
    seen: set[tuple[str, str]] = set()
    for item in sorted(items, key=lambda item: item.marking is Marking.TASK):
        key = mark_key(item.notebook, item.name)
        if own := [cell for place, cell in cells.get(key, {}).items() if place not in seen]:
            answers[key] = read_answer(own, given)
            seen.update(cells[key])
    return answers


def read_answer(cells: Iterable[tuple[str, str]], given: Given) -> Answer:
    """From the type and the source of each of its cells."""
    sources = [(kind, text) for kind, text in cells if text.strip()]
    code = "\n".join(text.rstrip() for kind, text in sources if kind == "code")
    prose = [s for kind, text in sources if kind != "code" for s in sentences(_words(text))]
    traits, value = code_traits(code, given), plain_value(code, given)
    if value:  # a right value is the same for everyone who has the question
        traits = {Aspect.REMARKS: traits[Aspect.REMARKS]}
    return Answer(code, prose, traits | prose_traits(prose, given), value)


def _words(stored: str) -> str:
    """Markdown is stored as HTML, unless it is only words."""
    if not stored.startswith("<"):
        return stored
    return html.unescape(_TAG.sub("", _BLOCK_END.sub("\n\n", stored)))
