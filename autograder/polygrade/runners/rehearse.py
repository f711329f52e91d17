"""Grade a solved and a blank notebook in the real sandbox, as if students had handed them in."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from polygrade.course.editions import filled_notebook, right_answers
from polygrade.course.settings import Course
from polygrade.model.assignment import Assignment
from polygrade.model.marks import Outcome
from polygrade.runners.jobs import Job, Runner


def rehearse(
    course: Course, assignments: dict[str, Assignment], runner: Runner
) -> Iterator[tuple[str, str]]:
    """Each problem, with its assignment."""
    with tempfile.TemporaryDirectory(dir=course.state) as scratch:
        jobs: list[Job] = []
        for name, student in ((name, s) for name in assignments for s in ("solved", "blank")):
            handed_in = {}
            for notebook in assignments[name].notebooks:
                answers = right_answers(notebook) if student == "solved" else {}
                path = Path(scratch, f"{len(jobs)}-{notebook.name}")
                path.write_bytes(filled_notebook(notebook, answers))
                handed_in[f"{notebook.name}.ipynb"] = path
            jobs.append(Job(student, name, handed_in, course.secret))
        for job, graded in runner.grade(assignments, jobs):
            for mark in graded.scorecard.marks:
                wanted = mark.max_score if job.student == "solved" else 0
                if mark.score != wanted and mark.verdict.outcome is not Outcome.FOR_A_PERSON:
                    found = f"{mark.score} of {mark.max_score:g}: {mark.verdict.message}"
                    yield (
                        job.assignment,
                        f"{mark.exercise}: the {job.student} notebook gets {found}",
                    )
