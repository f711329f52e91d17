"""Build assignments for students, and enter their cells in the gradebook."""

from typing import NamedTuple

from polygrade.course.build import remove_outputs_of_deleted, write_editions
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.gradebook.history import Change
from polygrade.gradebook.opening import open_gradebook
from polygrade.gradebook.structure import sync_assignment
from polygrade.model.errors import PolygradeError


class Built(NamedTuple):
    renewed: list[str]  # the assignments whose questions differ from an earlier handout's
    moved: list[Change]


def build(course: Course, names: list[str], new_numbers: bool = False) -> Built:
    """One that fails does not hold up the others. Its error is raised at the end."""
    errors, renewed, moved = {}, [], []
    with open_gradebook(course) as book:
        remove_outputs_of_deleted(course)
        for name in names:
            try:
                assignment = compile_assignment(course, name)
                if write_editions(course, assignment, new_numbers):
                    renewed.append(name)
                moved += sync_assignment(book, assignment)
            except PolygradeError as error:
                errors[name] = str(error)
    if errors:
        built = ", ".join(name for name in names if name not in errors)
        rest = f" Built all the same: {built}." if built else ""
        raise PolygradeError(" ".join(dict.fromkeys(errors.values())) + rest)
    return Built(renewed, moved)
