"""Notebooks with own numbers, as a student leaves them."""

from courses import LEVEL, solved
from polycheck.dealing import Stamp, plain_id
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from samples.notebooks import Handout

QUESTIONS = [
    "cubic_design_rows",
    "cubic_predictions",
    "power_ranges",
    "scaling_claims",
    "z_scores_by_hand",
    "mse_by_hand",
]
CHOICE = "scaling_claims"


def handout_of(course, level=LEVEL):
    return Handout(compile_assignment(Course.load(course), level))


def by_id(notebook, cell_id):
    return next(cell for cell in notebook.cells if cell.get("id") == cell_id)


def type_id(notebook, typed):
    by_id(notebook, "your-id")["source"] = f"polycheck.my_id({typed})"
    return notebook


def without(notebook, *cell_ids):
    notebook.cells[:] = [cell for cell in notebook.cells if cell.get("id") not in cell_ids]
    return notebook


def shown(course, notebook, student, earlier=(), questions=QUESTIONS):
    """With the outputs that the questions' cells leave."""
    code = handout_of(course).numbers.code
    for name in questions:
        text = f"The text.\n\n<small>{Stamp(name, plain_id(student), code, earlier)}</small>"
        output = {"output_type": "display_data", "metadata": {}}
        output["data"] = {"text/markdown": text, "text/plain": text.splitlines(keepends=True)}
        by_id(notebook, f"{name.replace('_', '-')}-question")["outputs"] = [output]
    return notebook


def worked(course, student):
    return shown(course, solved(course, student=student), student)


def apart(course, *bases):
    """Ids that begin so, of which no two share the answer to any question."""
    handout, taken, found = handout_of(course), set(), []
    for base in bases:
        for student in (f"{base}{n}" for n in range(1, 1000)):
            answers = {(name, str(v.answer)) for name, v in handout.variants(student).items()}
            if taken.isdisjoint(answers):
                taken |= answers
                found.append(student)
                break
    return found


def shares(rows, names=QUESTIONS):
    return [(row := rows[n])["score"] and row["score"] / row["max_score"] for n in names]
