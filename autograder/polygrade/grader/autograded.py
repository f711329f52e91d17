"""The graded notebook that formgrader opens and that feedback is made from."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from polycheck.dealing import as_markdown
from polygrade.grader.answers import answers_by_position
from polygrade.grader.execute import Execution
from polygrade.grader.formulas import with_mathml
from polygrade.grader.images import LinkedImages
from polygrade.grader.markup import markdown_html
from polygrade.grader.repair import Placed
from polygrade.grader.sanitise import safe_output, safe_source
from polygrade.model import limits
from polygrade.model.assignment import MasterNotebook
from polygrade.model.marks import Mark, Outcome, Verdict
from polygrade.model.notebook import Cell, notebook_json
from polygrade.model.numbers import Posed
from polygrade.sandbox import wire

# Formgrader's own styles run a table's columns together, and let a photo overflow the page.
_STYLES = Cell(
    "markdown",
    "<style>.rendered_html :is(th, td) { padding: 3px 8px; border-bottom: 1px solid #ddd }\n"
    ".rendered_html table { margin-bottom: 10px } .rendered_html img { max-width: 100% }\n"
    ".rendered_html { overflow-x: auto } .output_stderr pre { background: #fff4d6 }</style>",
    "styles",
)


class SafeCell(NamedTuple):
    cell: Cell
    images: list[str]  # digests of the files that it links to


def safe_cells(placed: list[Placed], images: LinkedImages) -> list[SafeCell]:
    cells = []
    for position, item in enumerate(placed):
        before = len(images.digests)
        cell = _safe_cell(item, f"cell-{position}", images)
        cells.append(SafeCell(cell, images.digests[before:]))
    return cells


def autograded_notebook(
    notebook: MasterNotebook,
    placed: list[Placed],
    safe: list[SafeCell],
    execution: Execution,
    marks: dict[int, Mark],
    images: LinkedImages,
    variants: Mapping[str, Posed],
) -> bytes:
    answers = answers_by_position(placed)
    for position, correction in execution.corrections.items():
        answers[position] = sorted({*answers[position], *correction.positions})
    room = limits.NOTEBOOK_OUTPUT_BYTES
    asked = {p: variants[mark.exercise] for p, mark in marks.items() if mark.exercise in variants}
    question_above = {min(answers[position], default=position): position for position in asked}
    cells = []
    for position, item in enumerate(placed):
        if (test := question_above.get(position)) is not None:
            cells.append(Cell("markdown", _html(asked[test].text), f"question-{test}").as_json())
        outputs = _outputs(position, execution, marks, images) if room > 0 else []
        room -= len(msgspec.json.encode(outputs))
        cells.append(safe[position].cell.as_json(outputs))
        rubric = item.master.item.rubric if item.master and item.master.item else ""
        rubric = rubric and with_mathml(rubric)
        if position in asked and marks[position].verdict.outcome is not Outcome.PASSED:
            rubric = f"{rubric}\n\n{_html(asked[position].solution)}".strip()
        if rubric:
            text = f"> **Rubric.** Students do not see this.\n\n{rubric}"
            cells.append(
                Cell("markdown", text, f"rubric-{position}", {"tags": ["rubric"]}).as_json()
            )
    cells.append(_STYLES.as_json())
    # Which cells answer which exercise, so that feedback shows those and no hidden test.
    shown = {
        marks[position].exercise: [safe[p].cell.id for p in cells_of]
        for position, cells_of in answers.items()
        if position in marks
    }
    questions = {marks[test].exercise: f"question-{test}" for test in question_above.values()}
    metadata = {"polygrade": shown} | ({"polygrade_questions": questions} if questions else {})
    return msgspec.json.encode(notebook_json(cells, notebook.metadata | metadata))


@functools.lru_cache(maxsize=2048)
def _html(text: str) -> str:
    return markdown_html(as_markdown(text))


def _safe_cell(item: Placed, cell_id: str, images: LinkedImages) -> Cell:
    metadata = item.master.released.metadata if item.master else {}
    if item.master and item.master.grade_id:
        nbgrader = metadata["nbgrader"] | {"checksum": item.master.checksum}
        metadata = metadata | {"nbgrader": nbgrader}
    elif item.by_student or not item.master:
        metadata = {}
    cell = item.cell
    if cell.type == "code":
        return Cell("code", cell.source, cell_id, metadata)
    if item.by_student:
        return Cell("markdown", safe_source(cell, images), cell_id, metadata)
    given = item.master.released if item.master else cell
    source = with_mathml(cell.source) if cell.type == "markdown" else cell.source
    return Cell(cell.type, source, cell_id, metadata, given.attachments)


def _outputs(
    position: int, execution: Execution, marks: dict[int, Mark], images: LinkedImages
) -> list[dict[str, Any]]:
    outputs: list[wire.Output] = []
    if run := execution.runs.get(position):
        outputs += run.ran.outputs[: limits.CELL_OUTPUTS + 1]
        if run.stopped:
            outputs.append(wire.Error("Stopped", str(run.stopped)))
    shown = [safe_output(output, images) for output in outputs]
    if position in execution.verdicts:
        shown += map(safe_output, _verdict_outputs(marks[position].verdict))
    return shown


def _verdict_outputs(verdict: Verdict) -> list[wire.Output]:
    """The marker sees the evidence that the student will."""
    outputs: list[wire.Output] = [
        wire.Stream("stdout", "\n".join([verdict.message, *verdict.evidence]))
    ]
    if verdict.warnings:
        outputs.append(wire.Stream("stderr", "\n".join(verdict.warnings)))
    if verdict.sketches:
        tags = (f'<img alt="{s.title}" src="{s.address}">' for s in verdict.sketches)
        outputs.append(wire.Display({"text/html": " ".join(tags)}))
    return outputs
