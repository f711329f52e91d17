"""Grade a solved and a blank notebook in the real sandbox, as if students had handed them in."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from polygrade.authoring.reference import reference_code
from polygrade.course import Course
from polygrade.grading.jobs import Job, Runner
from polygrade.judge.collect import import_solutions
from polygrade.master import Master, MasterNotebook
from polygrade.notebook import notebook_json
from polygrade.results import Outcome


def solved_answers(course: Course, master: Master, notebook: MasterNotebook) -> dict[str, str]:
    """The source of a right answer, by the grade id of its answer cell."""
    answers = {cell.grade_id: cell.solved_source for cell in notebook.cells if cell.is_answer}
    if master.is_workbook:
        solutions = import_solutions(course)
        for cell in (cell for cell in notebook.graded if cell.self_checks):
            answers[f"{cell.grade_id}_answer"] = reference_code(cell.grade_id, solutions)
    return answers


def filled_notebook(notebook: MasterNotebook, answers: dict[str, str]) -> bytes:
    cells = [cell.released for cell in notebook.cells]
    cells = [replace(cell, source=answers.get(cell.grade_id, cell.source)) for cell in cells]
    return msgspec.json.encode(notebook_json([cell.as_json() for cell in cells], notebook.metadata))


def rehearse(
    course: Course, masters: dict[str, Master], runner: Runner
) -> Iterator[tuple[str, str]]:
    """Each problem, with its assignment."""
    with tempfile.TemporaryDirectory(dir=course.state) as scratch:
        jobs: list[Job] = []
        for master, student in ((m, s) for m in masters.values() for s in ("solved", "blank")):
            handed_in = {}
            for notebook in master.notebooks:
                answers = solved_answers(course, master, notebook) if student == "solved" else {}
                path = Path(scratch, f"{len(jobs)}-{notebook.name}")
                path.write_bytes(filled_notebook(notebook, answers))
                handed_in[f"{notebook.name}.ipynb"] = path
            jobs.append(Job(student, master.assignment, handed_in))
        for result in (graded.result for graded in runner.grade(masters, jobs)):
            for mark in result.marks:
                wanted = mark.max_score if result.student == "solved" else 0
                if mark.score != wanted and mark.verdict.outcome is not Outcome.FOR_A_PERSON:
                    found = f"{mark.score} of {mark.max_score:g}: {mark.verdict.message}"
                    yield (
                        result.assignment,
                        f"{mark.exercise}: the {result.student} notebook gets {found}",
                    )
