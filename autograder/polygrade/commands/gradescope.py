"""export --gradescope: an autograder zip for each assignment."""

from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.files import write_atomically
from polygrade.gradescope.archive import autograder_zip
from polygrade.gradescope.report import written_points
from polygrade.gradescope.settings import read_settings
from polygrade.masters.load import load_master
from polygrade.publish.pages import points
from polygrade.terminal import say, shortest


def run_gradescope_export(course: Course, assignment: str | None) -> None:
    settings = read_settings(course)
    names = [course.require_assignment(assignment)] if assignment else course.assignments
    if not names:
        raise PolygradeError(f"{course.source} holds no assignment.")
    for name in names:
        master = load_master(course, name)
        target = course.root / "export" / name / "gradescope.zip"
        write_atomically(target, autograder_zip(course, master, settings))
        written = written_points(master)
        total = sum(cell.points for notebook in master.notebooks for cell in notebook.graded)
        say(f"{name}: {shortest(target)}")
        say(f"  Autograder points: {points(total - sum(written.values()))}")
        for (_, exercise), worth in written.items():
            say(f"  Manual question:   {exercise}, worth {points(worth)}")
    say(
        f"For a container with {settings.memory_mb} MB and {settings.minutes:g} minutes. "
        f"Student code may use {settings.fitted(course.limits).memory_mb} MB."
    )
    say("Each zip holds the answers and the course's secret. Give it only to Gradescope.")
