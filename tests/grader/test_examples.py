"""Every example submission gets its fair score, all in one batch."""

import pytest

from courses import plain_course
from examples import EXAMPLES, accidents, damaged, elsewhere, tricks  # noqa: F401
from examples.batch import ASSIGNMENTS, assert_fair, cases, grade_examples
from systems import is_weaker

CASES = cases(EXAMPLES)


def grade_under_load(course, kind, folder):
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    # More workers than cores: the marks must not depend on the load.
    return grade_examples(EXAMPLES, course, kind, folder, "--workers", 6, env=ascii_only)


@pytest.fixture(scope="module")
def workbook_batch(new_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbook")
    return grade_under_load(new_course(folder / "course"), "workbook", folder / "class")


@pytest.fixture(scope="module")
def plain_batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return grade_under_load(plain_course(folder / "course"), "plain", folder / "class")


@pytest.fixture
def batches(request):
    return lambda kind: request.getfixturevalue(f"{kind}_batch")


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_fair_score(batches, kind, name):
    assert_fair(batches(kind), name, EXAMPLES[name], is_weaker())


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
