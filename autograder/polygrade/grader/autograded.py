"""The graded notebook that formgrader opens and that feedback is made from."""

from typing import Any

import msgspec

from polygrade.grader.answers import answers_by_position
from polygrade.grader.execute import Execution
from polygrade.grader.repair import Placed
from polygrade.grader.sanitise import safe_output, safe_source
from polygrade.model import limits
from polygrade.model.assignment import MasterNotebook
from polygrade.model.marks import Mark
from polygrade.model.notebook import Cell, notebook_json
from polygrade.sandbox import wire


def autograded_notebook(
    notebook: MasterNotebook, placed: list[Placed], execution: Execution, marks: dict[int, Mark]
) -> bytes:
    answers = answers_by_position(placed)
    for position, correction in execution.corrections.items():
        answers[position] = sorted({*answers[position], *correction.positions})
    room = limits.NOTEBOOK_OUTPUT_BYTES
    cells, ids = [], {}
    for position, item in enumerate(placed):
        outputs = _outputs(position, execution, marks) if room > 0 else []
        room -= len(msgspec.json.encode(outputs))
        ids[position] = f"cell-{position}"
        cells.append(_safe_cell(item, ids[position]).as_json(outputs))
        if item.master and item.master.item and item.master.item.rubric:
            text = f"> **Rubric.** Students do not see this.\n\n{item.master.item.rubric}"
            cells.append(
                Cell("markdown", text, f"rubric-{position}", {"tags": ["rubric"]}).as_json()
            )
    # Which cells answer which exercise, so that feedback shows those and no hidden test.
    shown = {
        marks[position].exercise: [ids[p] for p in cells_of]
        for position, cells_of in answers.items()
        if position in marks
    }
    return msgspec.json.encode(notebook_json(cells, notebook.metadata | {"polygrade": shown}))


def _safe_cell(item: Placed, cell_id: str) -> Cell:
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
        return Cell("markdown", safe_source(cell), cell_id, metadata)
    given = item.master.released if item.master else cell
    return Cell(cell.type, cell.source, cell_id, metadata, given.attachments)


def _outputs(position: int, execution: Execution, marks: dict[int, Mark]) -> list[dict[str, Any]]:
    outputs: list[wire.Output] = []
    if run := execution.runs.get(position):
        outputs += run.ran.outputs[: limits.CELL_OUTPUTS + 1]
        if run.stopped:
            outputs.append(wire.Error("Stopped", str(run.stopped)))
    if position in execution.verdicts:
        verdict = marks[position].verdict
        lines = [f"{'✓' if check.passed else '✗'} {check.label}" for check in verdict.checks]
        outputs.append(wire.Stream("stdout", "\n".join([verdict.message, *lines])))
    return [safe_output(output) for output in outputs]
