"""The feedback as a notebook, for a platform that gives it the name of the student's upload."""

from pathlib import Path
from typing import Any

import msgspec

from polygrade.grader.formulas import with_tex
from polygrade.grader.markup import calmed, one_line
from polygrade.model.notebook import Cell, notebook_json
from polygrade.model.standing import Standing
from polygrade.reports.feedback import HEADINGS, Questions, by_tone, notes_for_student
from polygrade.reports.pages import render_part
from polygrade.reports.work import joined, read_work

# Without one, Jupyter covers the feedback with a dialog that asks for it.
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def feedback_notebook(standing: Standing, autograded: Path, questions: Questions) -> bytes:
    works = {name: read_work(autograded / f"{name}.ipynb") for name in standing.notebooks}
    cells = [_text_cell(render_part("notebook_top", standing, notes_for_student(standing)))]
    for tone, lines in by_tone(standing.lines):
        cells.append(Cell("markdown", f"## {HEADINGS[tone]}").as_json())
        for line in lines:
            work = works[line.notebook]
            answer = work.answers.get(line.exercise, [])
            where = line.notebook if len(works) > 1 else ""
            question = questions.of(line, work)
            markup = render_part("notebook_item", line, where, question, bool(answer))
            cells += [_text_cell(markup), *map(_own_cell, answer)]
    cells = [{**cell, "id": f"cell-{number}"} for number, cell in enumerate(cells)]
    return msgspec.json.encode(notebook_json(cells, {"kernelspec": _KERNEL}))


def _text_cell(markup: str) -> dict[str, Any]:
    # Jupyter would take all between two dollar signs for a formula, tags and all.
    return Cell("markdown", one_line(with_tex(markup.replace("$", "&#36;")))).as_json()


def _own_cell(cell: dict[str, Any]) -> dict[str, Any]:
    if cell["cell_type"] == "code":
        return cell | {"metadata": {}, "outputs": [*map(_own_output, cell["outputs"])]}
    return cell | {"metadata": {}, "source": calmed(with_tex(joined(cell["source"])))}


def _own_output(output: dict[str, Any]) -> dict[str, Any]:
    if markup := output.get("data", {}).get("text/html"):
        return output | {"data": output["data"] | {"text/html": calmed(with_tex(joined(markup)))}}
    return output
