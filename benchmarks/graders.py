"""Grade a fresh copy of a class with polygrade or stock nbgrader, through its command line."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks.cohort import Cohort
from benchmarks.marks import Invalid, Marks, check_marks, recorded_marks
from benchmarks.processes import NBGRADER, POLYGRADE, run, timed


@dataclass(frozen=True)
class Grading:
    seconds: float
    marks: Marks


def ours(cohort: Cohort, folder: Path) -> Grading:
    return ours_in_place(cohort, cohort.lay_out(folder))


def ours_in_place(cohort: Cohort, course: Path) -> Grading:
    seconds = timed(lambda: run(POLYGRADE, "grade", cwd=course))
    marks = results(cohort, course)
    check_marks("polygrade", marks, cohort.fair_marks)
    return Grading(seconds, marks)


def stock(cohort: Cohort, folder: Path, processes: int = 1) -> Grading:
    """Each process takes an equal share of the class, and all write to one gradebook."""
    course, ids = cohort.lay_out(folder), [student.id for student in cohort.students]

    def grade_share(share: int) -> None:
        others = ",".join(id for n, id in enumerate(ids) if n % processes != share)
        option = [f"--CourseDirectory.student_id_exclude={others}"] if others else []
        for command in ("autograde", "generate_feedback"):
            run(NBGRADER, command, cohort.assignment, *option, cwd=course)

    def grade() -> None:
        with ThreadPoolExecutor(processes) as pool:
            list(pool.map(grade_share, range(min(processes, len(ids)))))
        run(NBGRADER, "export", cwd=course)

    return Grading(timed(grade), results(cohort, course))


def results(cohort: Cohort, course: Path) -> Marks:
    """The automatic marks, once it is clear that everyone has feedback and a row in the sheet."""
    sheet = (course / "grades.csv").read_text(encoding="utf-8")
    for student in cohort.students:
        pages = (course / "feedback" / student.id / cohort.assignment).glob("*.html")
        if student.id not in sheet or not any(pages):
            raise Invalid(f"{course} lacks the feedback or the sheet's row of {student.id}")
    return {key: mark for key, mark in recorded_marks(course).items() if key[1] in cohort.points}
