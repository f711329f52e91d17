"""A result as Gradescope's results.json. It has no blank mark, so waiting is said in words."""

from typing import Any

from polygrade.model.assignment import Assignment
from polygrade.model.marks import Concern, Mark, Scorecard
from polygrade.model.standing import Line, points

# These come from reading the files, so they give nothing away about the hidden checks.
_SHOWN_AT_ONCE = (
    Concern.REPAIRED,
    Concern.IGNORED,
    Concern.MISSING,
    Concern.UNREADABLE,
    Concern.UNFINISHED,
)


def results_json(scorecard: Scorecard, assignment: Assignment, visibility: str) -> dict[str, Any]:
    written = {(i.notebook, i.name): i.points for i in assignment.items if not i.is_automatic}
    not_graded = []
    tests: list[dict[str, Any]] = []
    for mark in scorecard.marks:
        name = f"{mark.notebook}: {mark.exercise}" if assignment.notebooks[1:] else mark.exercise
        worth = f"worth {points(mark.max_score)}"
        if (mark.notebook, mark.exercise) in written:
            test: dict[str, Any] = {"name": f"{name} (marked by a person, {worth})"}
        elif mark.score is None:
            test = {"name": f"{name} (NOT GRADED, {worth})"}
            not_graded.append(name)
        else:
            test = {"name": name, "score": mark.score, "max_score": mark.max_score}
            test["status"] = "passed" if mark.score >= mark.max_score else "failed"
        text = {"output": _details(mark), "output_format": "text", "name_format": "text"}
        tests.append(test | text | {"visibility": visibility})
    summary = "Your notebook was read and graded."
    if not_graded:
        extent = "PARTLY GRADED" if any("score" in test for test in tests) else "NOT GRADED"
        summary = (
            f"{extent}. The score is not your mark: {len(not_graded)} of the exercises could not "
            "be graded. Submit again if the cause is in your file; otherwise tell your instructor."
        )
    lines = [summary, *(note.text for note in scorecard.notes if note.kind in _SHOWN_AT_ONCE)]
    if written:
        total = points(sum(written.values()))
        lines.append(
            f"The score leaves out the written answers, worth {total}: a person marks them."
        )
    return {
        "score": round(sum(test.get("score", 0) for test in tests), 6),
        "output": "\n".join(lines),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"not_graded": not_graded, "sandbox": scorecard.sandbox},
        "tests": tests,
    }


def _details(mark: Mark) -> str:
    line = Line(mark.notebook, mark.exercise, mark.max_score, mark.score, False, mark.verdict, [])
    return "\n".join(line.details)
