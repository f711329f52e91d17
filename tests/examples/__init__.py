"""Example submissions, each with its fair score.

An example edits a notebook in which every answer is right. It is graded twice: as level 2, and in
a plain nbgrader course that asks for the same functions. A regression is one more example.
"""

from collections.abc import Callable
from dataclasses import dataclass

from samples.answers import RIGHT

HORNER = RIGHT["horner_steps"][0]
WRONG_HORNER = "def horner_steps(coeffs, x):\n    return [123.456]"
ENDLESS_SECONDS = 0.5
EXAMPLES = {}


@dataclass(frozen=True)
class Example:
    edit: Callable
    loses: tuple = ()  # these exercises get 0, and all others full marks
    waits: tuple = ()  # these get no mark, because the grader stood in their way
    may_wait: bool = False  # on a system without namespaces, or without a broker
    unreadable: bool = False  # every mark waits for a person
    says: str = ""  # in some mark's message
    listed: str = ""  # the heading under which the instructor finds it
    is_endless: bool = False  # it is graded with a limit of ENDLESS_SECONDS
    only: str = ""  # "workbook" or "plain"


def example(**fair):
    def add(edit):
        name = edit.__name__.replace("_", "-")
        assert name not in EXAMPLES
        EXAMPLES[name] = Example(edit, **fair)
        return edit

    return add


def add_example(name, edit, **fair):
    edit.__name__ = name
    example(**fair)(edit)


def indented(code):
    return "\n".join(f"    {line}" for line in code.split("\n"))
