"""Keep the gradebook's cells in step with a master, even after students have handed in."""

import json
from typing import Any

import msgspec
from msgspec.structs import replace
from nbgrader import api
from sqlalchemy import select

from polygrade.gradebook import tables
from polygrade.gradebook.book import Book, as_json
from polygrade.gradebook.deadlines import closed_at
from polygrade.gradebook.hand_marks import Adjustments, HandMark
from polygrade.gradebook.history import Change, log_changes
from polygrade.gradebook.submissions import Submissions
from polygrade.model.assignment import Assignment, MasterCell, MasterNotebook
from polygrade.model.marks import Scorecard, mark_key


def sync_assignment(book: Book, compiled: Assignment) -> list[Change]:
    """nbgrader refuses to add or remove cells once there are submissions, so we do it."""
    if closed_at(book, compiled.name) or _is_in_step(book, compiled):
        return []
    assignment = book.session.query(api.Assignment).filter_by(name=compiled.name).one()
    stored = {notebook.name: notebook for notebook in assignment.notebooks}
    changes, gone = (
        [],
        [stored[name] for name in stored.keys() - {n.name for n in compiled.notebooks}],
    )
    for notebook in compiled.notebooks:
        row = stored.pop(notebook.name, None)
        if row is None and (renamed := _renamed_from(notebook, gone)):
            gone.remove(row := stored.pop(renamed.name))
            _rename(book, row, notebook.name)
        if row is None:
            row = api.Notebook(name=notebook.name, assignment=assignment)
            book.session.add(row)
            book.session.add_all(
                api.SubmittedNotebook(notebook=row, assignment=s) for s in assignment.submissions
            )
        row.kernelspec = _kernelspec(notebook)
        changes += _sync_cells(book, row, notebook)
    for row in stored.values():
        changes += _sync_cells(book, row, MasterNotebook(row.name, {}, []))
        book.remove(tables.notebooks, notebook_id=row.id)
        book.session.expire(row)
        book.session.delete(row)
    log_changes(book, changes)
    book.commit()
    return changes


def _is_in_step(book: Book, compiled: Assignment) -> bool:
    """From plain rows, since nbgrader's objects take a tenth of a second to prepare."""
    rows = book.rows(tables.master_notebooks, assignment_id=book.open_assignment(compiled.name).id)
    if {r.name: r.kernelspec for r in rows} != {n.name: _kernelspec(n) for n in compiled.notebooks}:
        return False
    ids = {row.name: row.id for row in rows}
    wanted = {
        (ids[notebook.name], cell.grade_id, kind): values
        for notebook in compiled.notebooks
        for cell in notebook.cells
        for kind, values in (_rows_for(cell).items() if cell.grade_id else ())
    }
    stored = {}
    for kind in (api.SourceCell, api.GradeCell, api.TaskCell, api.SolutionCell):
        table = kind.__mapper__.persist_selectable
        for row in book.session.execute(select(table)):
            if row.notebook_id in ids.values():
                stored[row.notebook_id, row.name, kind] = row._asdict()
    return stored.keys() == wanted.keys() and all(
        wanted[key].items() <= stored[key].items() for key in wanted
    )


def _kernelspec(notebook: MasterNotebook) -> str:
    return json.dumps(notebook.metadata.get("kernelspec", {}))


def _renamed_from(master: MasterNotebook, gone: list[Any]) -> Any:
    """The notebook, of those that are no longer there, that had most of the same items."""
    names = {item.name for item in master.items}
    shared = {
        row: len(names & {c.name for c in (*row.grade_cells, *row.task_cells)}) for row in gone
    }
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and 2 * shared[best] > len(names) else None


def _rename(book: Book, notebook: Any, name: str) -> None:
    old, notebook.name = notebook.name, name
    for row in book.rows(tables.scorecards, assignment=notebook.assignment.name):
        scorecard = msgspec.json.decode(row.scorecard, type=Scorecard)
        adjustments = msgspec.json.decode(row.adjustments, type=Adjustments)
        marks = [replace(m, notebook=name) if m.notebook == old else m for m in scorecard.marks]
        keys = {mark_key(old, m.exercise): m.key for m in marks if m.notebook == name}
        hand = {keys.get(key, key): mark for key, mark in adjustments.hand.items()}
        book.change(
            tables.scorecards,
            row,
            scorecard=as_json(replace(scorecard, marks=marks)),
            adjustments=as_json(replace(adjustments, hand=hand)),
        )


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
                    if getattr(row, name) != value:  # or one not yet loaded is written again
                        setattr(row, name, value)
            else:
                book.session.add(row := kind(name=cell.grade_id, notebook=notebook, **values))
                book.session.flush()
                _add_blank_marks(book, row)
    if stored:
        _note_hand_marks(book, notebook.assignment)
    changes = [change for row in stored.values() for change in _drop_marks(book, row)]
    for row in stored.values():
        book.session.delete(row)
    book.session.flush()
    return changes


def _note_hand_marks(book: Book, assignment: Any) -> None:
    """Our own record of them outlasts their cell."""
    students = [submission.student_id for submission in assignment.submissions]
    list(Submissions(book, assignment.name).read(students))


def _add_blank_marks(book: Book, cell: Any) -> None:
    """A cell that comes back gets its hand marks back."""
    submitted = book.rows(tables.notebooks, notebook_id=cell.notebook_id)
    blank = [{"cell_id": cell.id, "notebook_id": notebook.id} for notebook in submitted]
    if submitted and isinstance(cell, api.GradeCell | api.TaskCell):
        assignment, key = cell.notebook.assignment, mark_key(cell.notebook.name, cell.name)
        students = {submission.id: submission.student_id for submission in assignment.submissions}
        kept = {
            row.student: msgspec.json.decode(row.adjustments, type=Adjustments).hand.get(key)
            for row in book.rows(tables.scorecards, assignment=assignment.name)
        }
        hands = (kept.get(students[n.assignment_id]) or HandMark(None, None) for n in submitted)
        entered = ({"manual_score": h.score, "extra_credit": h.extra_credit} for h in hands)
        book.add(tables.grades, [row | marks for row, marks in zip(blank, entered, strict=True)])
    if isinstance(cell, api.SolutionCell | api.TaskCell):
        book.add(tables.comments, blank)


def _drop_marks(book: Book, cell: Any) -> list[Change]:
    """What a person entered for a cell that is gone lives on in the history."""
    changes = []
    assignment = cell.notebook.assignment.name
    for grade in book.session.query(api.Grade).filter_by(cell_id=cell.id):
        by_hand = (
            "" if grade.manual_score is None else ", and its hand mark is kept in case it returns"
        )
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
