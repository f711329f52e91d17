"""Compare a graded class, write the side-by-side page, and link the class report to it."""

from functools import partial

from polygrade.course.compile import compile_assignment
from polygrade.gradebook.book import Book
from polygrade.gradebook.standings import Standings
from polygrade.model.assignment import Assignment
from polygrade.model.errors import PolygradeError
from polygrade.model.marks import mark_key
from polygrade.reports.similar.comparison import Comparison
from polygrade.reports.similar.page import similar_page
from polygrade.reports.similar.ranking import ranked_pairs
from polygrade.reports.similar.reading import read_reference, read_works, what_was_given
from polygrade.reports.similar.records import ListedPair
from polygrade.reports.similar.revision import class_revision
from polygrade.system.files import write_atomically
from polygrade.workflow.publish import autograded_folder, similar_path, write_report


def find_similar(book: Book, name: str) -> tuple[Comparison, list[ListedPair]]:
    course = book.course
    assignment = compile_assignment(course, name)
    standings = Standings(book, name, assignment).of() if name in book.recorded else []
    if not standings:
        raise PolygradeError(f"Nothing is graded in {name} yet. Run polygrade grade first.")
    given = what_was_given(assignment)
    works = read_works(assignment, standings, partial(autograded_folder, course), given)
    if not any(work.answers for work in works):
        raise PolygradeError(
            f"{course.autograded} holds no answers to {name} that polygrade has graded. "
            "Run polygrade grade --force first."
        )
    comparison = Comparison(works, read_reference(assignment, given), _titles(assignment))
    pairs = ranked_pairs(comparison)
    page = similar_page(name, class_revision(standings), comparison, pairs)
    write_atomically(similar_path(course, name), page)
    write_report(course, name, standings)
    return comparison, pairs


def _titles(assignment: Assignment) -> dict[str, str]:
    has_several = len(assignment.notebooks) > 1
    keys = {mark_key(item.notebook, item.name): item.name for item in assignment.items}
    return {key: key if has_several else name for key, name in keys.items()}
