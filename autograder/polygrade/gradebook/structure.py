"""Keep the gradebook's cells in step with a master, even after students have handed in."""

import json
from typing import Any

from nbgrader import api

from polygrade.gradebook import tables
from polygrade.gradebook.book import Book
from polygrade.gradebook.deadlines import closed_at
from polygrade.gradebook.history import Change, log_changes
from polygrade.model.assignment import Assignment, MasterCell, MasterNotebook


def sync_assignment(book: Book, compiled: Assignment) -> list[Change]:
    """nbgrader refuses to add or remove cells once there are submissions, so we do it."""
    if closed_at(book, compiled.name):
        return []
    assignment = book.stock.update_or_create_assignment(compiled.name)
    stored = {notebook.name: notebook for notebook in assignment.notebooks}
    changes = []
    for notebook in compiled.notebooks:
        row = stored.pop(notebook.name, None)
        if row is None:
            row = api.Notebook(name=notebook.name, assignment=assignment)
            book.session.add(row)
            book.session.add_all(
                api.SubmittedNotebook(notebook=row, assignment=s) for s in assignment.submissions
            )
        row.kernelspec = json.dumps(notebook.metadata.get("kernelspec", {}))
        changes += _sync_cells(book, row, notebook)
    for row in stored.values():
        changes += _sync_cells(book, row, MasterNotebook(row.name, {}, []))
        book.remove(tables.notebooks, notebook_id=row.id)
        book.session.expire(row)
        book.session.delete(row)
    log_changes(book, changes)
    book.commit()
    return changes


def _rows_for(cell: MasterCell) -> dict[Any, dict[str, Any]]:
    kind = cell.released.type
    text = {"source": cell.graded_source, "checksum": cell.checksum or None}
    rows: dict[Any, dict[str, Any]] = {
        api.SourceCell: {"cell_type": kind, "locked": cell.is_locked, **text}
    }
    if cell.item:
        scored = api.TaskCell if cell.released.nbgrader.get("task") else api.GradeCell
        rows[scored] = {"max_score": cell.item.points, "cell_type": kind}
    if cell.is_answer:
        rows[api.SolutionCell] = {}
    return rows


def _sync_cells(book: Book, notebook: Any, master: MasterNotebook) -> list[Change]:
    present = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    stored = {(type(row), row.name): row for row in (*present, *notebook.source_cells)}
    for cell in (cell for cell in master.cells if cell.grade_id):
        for kind, values in _rows_for(cell).items():
            if row := stored.pop((kind, cell.grade_id), None):
                for name, value in values.items():
                    setattr(row, name, value)
            else:
                book.session.add(row := kind(name=cell.grade_id, notebook=notebook, **values))
                book.session.flush()
                _add_blank_marks(book, row)
    changes = [change for row in stored.values() for change in _drop_marks(book, row)]
    for row in stored.values():
        book.session.delete(row)
    book.session.flush()
    return changes


def _add_blank_marks(book: Book, cell: Any) -> None:
    submitted = book.rows(tables.notebooks, notebook_id=cell.notebook_id)
    blank = [{"cell_id": cell.id, "notebook_id": notebook.id} for notebook in submitted]
    if isinstance(cell, api.GradeCell | api.TaskCell):
        book.add(tables.grades, blank)
    if isinstance(cell, api.SolutionCell | api.TaskCell):
        book.add(tables.comments, blank)


def _drop_marks(book: Book, cell: Any) -> list[Change]:
    """What a person entered for a cell that is gone lives on in the history."""
    changes = []
    assignment = cell.notebook.assignment.name
    for grade in book.session.query(api.Grade).filter_by(cell_id=cell.id):
        by_hand = "" if grade.manual_score is None else " (it was marked by hand)"
        reason = f"the cell was removed from the master{by_hand}"
        changes.append(Change(assignment, grade.student.id, cell.name, grade.score, None, reason))
        book.session.delete(grade)
    for comment in book.session.query(api.Comment).filter_by(cell_id=cell.id):
        if comment.manual_comment:
            reason = f"the cell was removed, with the comment: {comment.manual_comment}"
            changes.append(Change(assignment, comment.student.id, cell.name, None, None, reason))
        book.session.delete(comment)
    book.session.flush()
    return changes
