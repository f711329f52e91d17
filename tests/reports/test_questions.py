"""Which heading labels an item, and which text asks it."""

import re

import pytest

from courses import PLAIN, answer_cell, cell, graded_cell, plain_course, written_cell
from polycheck.dealing import as_markdown
from polygrade.course.compile import compile_assignment, compile_course
from polygrade.course.settings import Course
from polygrade.grader.markup import markdown_html
from samples.notebooks import Handout


def prose(text):
    return cell(text, "markdown")


def exercise(name):
    hidden = "### BEGIN HIDDEN TESTS\nassert 'secret test'\n### END HIDDEN TESTS"
    return answer_cell(name, f"def {name}():\n    return 'secret'"), graded_cell(name, hidden)


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    scheme = "=== BEGIN MARK SCHEME ===\nA secret.\n=== END MARK SCHEME ==="
    cells = [
        prose("# The title\n\nBefore any heading."),
        *exercise("untitled"),
        prose("An aside.\n\n## **Q1** `f` [2 marks]\n\nAsk one.\n\n```\n# no heading\n```"),
        cell("given = 1"),
        prose("### Hint\n\nThink."),
        *exercise("hinted"),
        prose("Part B\n------\n\nAsk two."),
        *exercise("first"),
        graded_cell("again", "assert first()"),
        prose("Ask three."),
        written_cell("words"),
        cell(f"<h2>Q4</h2>\n\nTidy up.\n\n{scheme}", "markdown", "task", task=True, points=1),
    ]
    course = plain_course(tmp_path_factory.mktemp("asked"), cells)
    return {item.name: item for item in compile_assignment(Course.load(course), PLAIN).items}


@pytest.mark.parametrize(
    ("name", "label", "question"),
    [
        ("untitled", "", "The title Before any heading."),
        ("hinted", "Q1 `f`", "Ask one. # no heading given = 1 Hint Think."),
        ("first", "Part B · first", "Ask two."),
        ("again", "Part B · again", "Ask two."),
        ("words", "Part B · words", "Ask three."),
        ("task", "Q4", "Tidy up."),
    ],
)
def test_label_and_question(items, name, label, question):
    words = " ".join(re.sub("<[^>]*>|&#10;", " ", items[name].question).split())
    assert (items[name].label, words) == (label, question)


def test_every_question_of_the_workbook_is_labelled_and_typeset(course):
    assignments = compile_course(Course.load(course)).assignments.values()
    assert len(assignments) == 5
    for assignment in assignments:
        variants = Handout(assignment).variants("synthetic")
        for number, item in enumerate(assignment.items, 1):
            own = variants[item.name].text if item.name in variants else ""
            question = item.question + (own and markdown_html(as_markdown(own)))
            assert re.fullmatch(rf"G{number} · [^()]+", item.label)
            assert question
            assert not re.search(r"\$|\[Image|Rubric|solutions\.", question)
