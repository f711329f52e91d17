"""Grade a solved and a blank notebook in the real sandbox, as if students had handed them in."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from polygrade.course.editions import filled_notebook, solved_notebooks
from polygrade.course.settings import Course
from polygrade.model.assignment import Assignment
from polygrade.model.marks import Outcome
from polygrade.runners.jobs import Job, Runner


def rehearse(
    course: Course, assignments: dict[str, Assignment], runner: Runner
) -> Iterator[tuple[str, str]]:
    """Each problem, with its assignment."""
    assignments = {name: each.with_fixed_numbers for name, each in assignments.items()}
    with tempfile.TemporaryDirectory(dir=course.state) as scratch:
        jobs: list[Job] = []
        for name, student in ((name, s) for name in assignments for s in ("solved", "blank")):
            notebooks = {
                f"{notebook.name}.ipynb": filled_notebook(notebook, {})
                for notebook in assignments[name].notebooks
            }
            notebooks |= solved_notebooks(assignments[name]) if student == "solved" else {}
            handed_in = {file: Path(scratch, f"{len(jobs)}-{file}") for file in notebooks}
            for file, content in notebooks.items():
                handed_in[file].write_bytes(content)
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
