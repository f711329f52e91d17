"""Marks and a notebook for work that could not be run, so that a person can take it over."""

import html

import msgspec

from polygrade.model.assignment import Assignment, Item, MasterNotebook
from polygrade.model.marks import Concern, Graded, Mark, Note, Scorecard, Verdict, fault_verdict
from polygrade.model.notebook import Cell, notebook_json


def ungraded(assignment: Assignment, verdict: Verdict, concern: Concern) -> Graded:
    scorecard = Scorecard(
        uniform_marks(assignment.items, verdict), [Note(concern, verdict.message)]
    )
    return Graded(
        scorecard, {n.name: placeholder_notebook(n, verdict) for n in assignment.notebooks}
    )


def after_fault(assignment: Assignment, reason: object) -> Graded:
    return ungraded(assignment, fault_verdict(reason), Concern.FAULT)


def uniform_marks(items: list[Item], verdict: Verdict) -> list[Mark]:
    return [Mark(item.notebook, item.name, item.points, verdict.share, verdict) for item in items]


def placeholder_notebook(notebook: MasterNotebook, verdict: Verdict) -> bytes:
    """The graded cells, blank, under a notice: formgrader needs them to take marks."""
    text = html.escape(" ".join(verdict.message.split())).replace("\\", "/")
    cells = [Cell("markdown", f"<div><b>{text}</b></div>", "notice")]
    cells += [cell.released for cell in notebook.cells if cell.item]
    return msgspec.json.encode(notebook_json([c.as_json() for c in cells], notebook.metadata))
