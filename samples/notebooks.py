"""The notebook that a synthetic student hands in."""

from polygrade.course.editions import filled_notebook, right_answers
from polygrade.course.own_edition import own_cells
from polygrade.grader.number_sets import NumberSets, place_for
from polygrade.model.assignment import Assignment
from polygrade.model.numbers import Posed


class Handout:
    """The first notebook of an assignment, as it was last built."""

    def __init__(self, assignment: Assignment) -> None:
        self.master, checks = assignment.notebooks[0], assignment.checks
        self.numbers = NumberSets(checks).newest if checks and checks.own_numbers else None

    def variants(self, student: str) -> dict[str, Posed]:
        if not (numbers := self.numbers):
            return {}
        return {n: d.variants[place_for(numbers, n, student)] for n, d in numbers.decks.items()}

    def solved(self, student: str, answers: dict[str, str] | None = None) -> bytes:
        """With the student's id, and right but for these answers, which are by grade id."""
        values = {name: variant.answer for name, variant in self.variants(student).items()}
        blank = own_cells(self.master, self.numbers.code, student) if self.numbers else None
        sources = right_answers(self.master, values) | (answers or {})
        return filled_notebook(self.master, sources, blank)
