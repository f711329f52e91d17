"""Grade example submissions as one class, and hold each to its fair score."""

import json
from types import SimpleNamespace

from courses import LEVEL, PLAIN, grade, solved
from polygrade.course.compile import compile_assignment
from polygrade.course.editions import filled_notebook
from polygrade.course.settings import Course

ASSIGNMENTS = {"workbook": LEVEL, "plain": PLAIN}


def cases(examples):
    return [(k, name) for k in ASSIGNMENTS for name, e in examples.items() if e.only in ("", k)]


def grade_examples(examples, course, kind, folder, *options, env=None):
    assignment = ASSIGNMENTS[kind]
    (master,) = compile_assignment(Course.load(course), assignment).notebooks
    for name in (name for wanted, name in cases(examples) if wanted == kind):
        notebook = solved(course, assignment, name)
        notebook.course, notebook.blank = course, filled_notebook(master, {})
        notebook.stubs = {cell.grade_id: cell.released.source for cell in master.cells}
        examples[name].edit(notebook)
        notebook.save(folder / name)
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    rows = grade(course, folder, *options, env=env)
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    report = (course / "reports" / f"{assignment}.html").read_text(encoding="utf-8")
    sections = {part.partition(":")[0]: part for part in report.split("<summary>")[1:]}
    return SimpleNamespace(course=course, rows=rows, sections=sections)


def assert_fair(batch, name, fair, on_a_weaker_system):
    rows = batch.rows[name]
    expected = {
        exercise: None
        if fair.unreadable or exercise in ("why", *fair.waits)
        else 0
        if exercise in fair.loses
        else row["max_score"]
        for exercise, row in rows.items()
    }
    found = {exercise: row["score"] for exercise, row in rows.items()}
    messages = json.dumps([row["message"] for row in rows.values()])
    assert len(rows) >= 4
    if on_a_weaker_system and fair.may_wait and "its mark waits" in messages:
        assert all(score in (None, expected[exercise]) for exercise, score in found.items())
        return
    assert found == expected, messages
    assert fair.says in messages
    assert "Grader fault" not in messages
    if fair.listed:
        assert f">{name}<" in batch.sections[fair.listed]
