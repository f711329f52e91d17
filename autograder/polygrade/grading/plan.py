"""Work out which submissions need grading: those whose work or grader has changed."""

from pathlib import Path

from polygrade import files
from polygrade.course import Course
from polygrade.errors import Unreadable
from polygrade.grading.jobs import Job
from polygrade.intake.submission import BOOKKEEPING, refuse_oversized
from polygrade.master import Master
from polygrade.record.gradebook import Book, gradebook_id
from polygrade.record.writer import stored_digests
from polygrade.run.settings import Sandbox
from polygrade.shared import shared_digest
from polygrade.versions import libraries_digest


def grader_digest(course: Course, master: Master, sandbox: Sandbox) -> str:
    """Covers all that a mark depends on except the work. The master's covers settings and data."""
    inputs = files.course_files(course.checks) if master.is_workbook else {}
    secret = course.secret if master.is_workbook else ""
    kernels = [notebook.kernel for notebook in master.notebooks]
    machine = sandbox, kernels, libraries_digest(), shared_digest(course)
    return files.digest(inputs, master.digest, secret, machine)


def plan_jobs(
    book: Book, master: Master, students: list[str], sandbox: Sandbox, force: bool
) -> list[Job]:
    course, assignment = book.course, master.assignment
    grader = grader_digest(course, master, sandbox)
    recorded = {} if force else stored_digests(book, assignment)
    jobs = []
    for student in students:
        folder = course.submitted / student / assignment
        found = {} if folder.is_symlink() else files.regular_files(folder)
        handed_in = {name: path for name, path in found.items() if name not in BOOKKEEPING}
        job = Job(student, assignment, handed_in, _work_digest(handed_in), grader)
        autograded = course.autograded / gradebook_id(student) / assignment
        intact = all(
            (autograded / f"{notebook.name}.ipynb").is_file() for notebook in master.notebooks
        )
        if not intact or recorded.get(gradebook_id(student)) != (job.work_digest, grader):
            jobs.append(job)
    return jobs


def _work_digest(handed_in: dict[str, Path]) -> str:
    try:
        refuse_oversized(handed_in)
        return files.digest(handed_in)
    except (Unreadable, OSError) as error:  # grading will report it
        return files.digest({}, str(error))
