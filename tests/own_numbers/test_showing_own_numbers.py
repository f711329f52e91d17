"""In a real kernel, a student sees the numbers that the grader will mark against."""

import nbformat
import pytest
from nbclient import NotebookClient
from own import QUESTIONS, apart, by_id, handout_of, shares, type_id, without

from courses import LEVEL, Notebook, grade, solved
from polycheck.dealing import plain_id
from students import code_of, handout, kernel


def run_questions(notebook, folder, *more):
    """Runs the first cell, the id's and the questions', then `more`, and keeps their outputs."""
    whole = nbformat.reads(notebook.content().decode(), 4)
    wanted = [c for c in whole.cells if c.id in ("carried-files", "your-id") or "-question" in c.id]
    part = nbformat.v4.new_notebook(cells=[*wanted, *map(nbformat.v4.new_code_cell, more)])
    NotebookClient(part, kernel_name="python3", resources={"metadata": {"path": folder}}).execute()
    for cell in part.cells[: len(wanted)]:
        by_id(notebook, cell.id)["outputs"] = cell.outputs
    return {
        name: by_id(notebook, f"{name.replace('_', '-')}-question")["outputs"][0]["data"][
            "text/markdown"
        ]
        for name in QUESTIONS
    }


def answered_for(course, notebook, student):
    right = solved(course, student=student)
    for name in QUESTIONS:
        notebook.answer(name, right[f"{name}_answer"]["source"])
    return notebook


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def test_the_questions_wait_for_an_id_and_then_fill_in(course, home):
    notebook = handout(course, LEVEL, is_solved=False)
    assert all("type your student id" in text for text in run_questions(notebook, home).values())
    texts = run_questions(notebook, home, 'polycheck.my_id("Zoë-07")')
    for name, variant in handout_of(course).variants("ZOË 07").items():
        assert texts[name].startswith(variant.text)


def test_a_typo_that_is_corrected_after_a_restart_costs_nothing(course, home):
    typo, meant = apart(course, "sythetic", "synthetic")
    notebook = answered_for(course, type_id(handout(course, LEVEL), repr(typo)), typo)
    run_questions(notebook, home)
    type_id(notebook, repr(meant)).save(home)
    texts = run_questions(notebook, home)
    assert f"Earlier id: `{typo}`" in texts["mse_by_hand"]
    assert texts["mse_by_hand"].startswith(handout_of(course).variants(meant)["mse_by_hand"].text)
    notebook.save(course / "submitted" / "s1" / LEVEL)
    assert shares(grade(course)["s1"]) == [1] * 6


def test_the_numbers_outlast_a_deleted_id_cell_and_a_restart(course, home):
    notebook = handout(course, LEVEL)
    before = run_questions(notebook, home)
    without(notebook, "your-id").save(home)
    assert run_questions(Notebook.read(home / notebook.name), home) == before


def test_the_hand_in_check_notices_a_file_with_no_trace_of_its_id(course, home):
    notebook = without(handout(course, LEVEL), "your-id")
    notebook.save(home)
    with kernel(home) as run:
        assert "does not show your own questions" in run(code_of(notebook)[-1])


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (" Ab.C-01 ", "abc01"),
        ("00420", "420"),
        (420, "420"),
        ("ＡＢ１", "ab1"),
        ("0", "0"),
        ("-", ""),
    ],
)
def test_ids_are_compared_by_their_letters_and_digits(typed, plain):
    assert plain_id(typed) == plain == plain_id(plain)
