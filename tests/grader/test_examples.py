"""Every example submission gets its fair score. Those that never end are a batch of their own."""

import functools

import pytest

from courses import LEVEL, configure, plain_course
from examples import ENDLESS_SECONDS, EXAMPLES, accidents, damaged, elsewhere, tricks  # noqa: F401
from examples.batch import ASSIGNMENTS, assert_fair, cases, grade_examples
from systems import is_weaker

CASES = cases(EXAMPLES)
ASCII_ONLY = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture(scope="module")
def batches(new_course, tmp_path_factory):
    @functools.cache
    def batch(kind, is_endless):
        folder = tmp_path_factory.mktemp(kind)
        if kind == "workbook":
            course = new_course(folder / "course", only=LEVEL if is_endless else "")
        else:
            course = plain_course(folder / "course")
        # On a slow machine, filling the memory takes as long as the tests' usual limit.
        configure(course, f"c.Execute.timeout = {ENDLESS_SECONDS if is_endless else 8}")
        chosen = {name: e for name, e in EXAMPLES.items() if e.is_endless == is_endless}
        # More workers than cores: the marks must not depend on the load.
        options = "--workers", 6
        return grade_examples(chosen, course, kind, folder / "class", *options, env=ASCII_ONLY)

    return batch


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_fair_score(batches, kind, name):
    fair = EXAMPLES[name]
    assert_fair(batches(kind, fair.is_endless), name, fair, is_weaker())


@pytest.mark.parametrize("kind", ASSIGNMENTS)
def test_every_autograded_notebook_is_valid_for_nbgrader(batches, kind):
    import nbformat
    from nbgrader.nbgraderformat import MetadataValidator

    courses = [batches(kind, is_endless).course for is_endless in (False, True)]
    paths = [path for course in courses for path in course.glob("autograded/*/*/*.ipynb")]
    assert len(paths) == sum(wanted == kind for wanted, _ in CASES)
    for path in paths:
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)


@pytest.mark.parametrize("kind", ASSIGNMENTS)
def test_an_undamaged_notebook_is_not_listed(batches, kind):
    sections = batches(kind, False).sections
    for name in ("untouched-right", "windows-line-ends", "stub-beside-a-reused-variable"):
        assert {title for title, part in sections.items() if f">{name}<" in part} <= {
            "Awaiting marks"
        }
