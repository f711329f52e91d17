"""Every example submission gets its fair score, all in one batch."""

import json
from types import SimpleNamespace

import pytest

from courses import LEVEL, PLAIN, Notebook, grade, plain_course, solved
from examples import EXAMPLES, accidents, damaged, tricks  # noqa: F401
from polygrade.authoring.rehearse import filled_notebook
from polygrade.course import Course
from polygrade.masters.load import load_master

ASSIGNMENTS = {"workbook": LEVEL, "plain": PLAIN}
CASES = [
    (kind, name) for kind in ASSIGNMENTS for name, e in EXAMPLES.items() if e.only in ("", kind)
]


@pytest.fixture(scope="module")
def workbook_batch(new_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbook")
    return grade_examples(new_course(folder / "course"), "workbook", folder / "class")


@pytest.fixture(scope="module")
def plain_batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return grade_examples(plain_course(folder / "course"), "plain", folder / "class")


@pytest.fixture
def batches(request):
    return lambda kind: request.getfixturevalue(f"{kind}_batch")


def grade_examples(course, kind, folder):
    assignment = ASSIGNMENTS[kind]
    right = solved(course, assignment)
    (master,) = load_master(Course.load(course), assignment).notebooks
    for name in (name for wanted, name in CASES if wanted == kind):
        notebook = Notebook(right.content(), right.name)
        notebook.course, notebook.blank = course, filled_notebook(master, {})
        notebook.stubs = {cell.grade_id: cell.released.source for cell in master.cells}
        EXAMPLES[name].edit(notebook)
        notebook.save(folder / name)
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    # More workers than cores: the marks must not depend on the load.
    rows = grade(course, folder, "--workers", 6, env=ascii_only)
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    report = (course / "reports" / f"{assignment}.html").read_text(encoding="utf-8")
    sections = {part.partition(":")[0]: part for part in report.split("<summary>")[1:]}
    return SimpleNamespace(course=course, rows=rows, sections=sections)


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_fair_score(batches, kind, name):
    batch, fair = batches(kind), EXAMPLES[name]
    rows = batch.rows[name]
    expected = {
        exercise: None
        if fair.unreadable or exercise == "why"
        else 0
        if exercise in fair.loses
        else row["max_score"]
        for exercise, row in rows.items()
    }
    messages = json.dumps([row["message"] for row in rows.values()])
    assert len(rows) >= 4
    assert {exercise: row["score"] for exercise, row in rows.items()} == expected, messages
    assert fair.says in messages
    assert "Grader fault" not in messages
    if fair.listed:
        assert f">{name}<" in batch.sections[fair.listed]


@pytest.mark.parametrize("kind", ASSIGNMENTS)
def test_every_autograded_notebook_is_valid_for_nbgrader(batches, kind):
    import nbformat
    from nbgrader.nbgraderformat import MetadataValidator

    paths = list(batches(kind).course.glob("autograded/*/*/*.ipynb"))
    assert len(paths) == sum(wanted == kind for wanted, _ in CASES)
    for path in paths:
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)


@pytest.mark.parametrize("kind", ASSIGNMENTS)
def test_an_undamaged_notebook_is_not_listed(batches, kind):
    sections = batches(kind).sections
    for name in ("untouched-right", "windows-line-ends", "stub-beside-a-reused-variable"):
        assert {title for title, part in sections.items() if f">{name}<" in part} <= {
            "Awaiting marks"
        }
