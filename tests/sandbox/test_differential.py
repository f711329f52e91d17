"""A seeded sample of the differential run. `python -m tests.differential` does all of it."""

import contextlib
import itertools
import random

import pytest

from differential.compare import Both
from differential.snippets import Snippet, docstring_examples, everyday, source_files

SAMPLED = ("numpy", "scipy", "pandas", "sklearn", "matplotlib", "sympy")


@pytest.fixture(scope="module")
def both():
    with contextlib.ExitStack() as stack:
        yield Both(stack)


def ending_differently(both, snippets):
    return [found for found in both.differences(snippets) if found.kind == "ending"]


def test_docstring_examples_end_the_same_way(both):
    chance, snippets = random.Random(0), []
    for library in SAMPLED:
        paths = source_files(library)
        chance.shuffle(paths)
        snippets += itertools.islice(docstring_examples(library, paths), 8)
    assert len(snippets) == 8 * len(SAMPLED)
    assert ending_differently(both, snippets) == []


@pytest.mark.parametrize("snippet", random.Random(0).sample(everyday(), 12), ids=lambda s: s.name)
def test_everyday_code_ends_the_same_way(both, snippet):
    assert ending_differently(both, [snippet]) == []


def test_a_difference_is_noticed(both):
    only_here = Snippet("only here", ("import os; os.environ['POLYGRADE_GRADING']",))
    (found,) = ending_differently(both, [only_here])
    assert (found.here.error, found.real.error) == ("", "KeyError")
