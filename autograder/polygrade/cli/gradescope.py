"""export --gradescope: an autograder zip for each assignment."""

import msgspec

from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.model.errors import PolygradeError
from polygrade.model.standing import points
from polygrade.runners.gradescope.archive import autograder_zip
from polygrade.runners.gradescope.settings import Settings
from polygrade.system.files import write_atomically
from polygrade.system.terminal import say, shortest


def run_gradescope_export(course: Course, asked: str | None) -> None:
    course.require_supported()
    try:
        settings = msgspec.convert(dict(course.config.Gradescope), Settings)
    except msgspec.ValidationError as error:
        cause = str(error).replace("$.", "")
        limit = ", since Gradescope allows no more" if "<= 40" in cause else ""
        raise course.error(f"c.Gradescope: {cause}{limit}") from error
    names = [course.require_assignment(asked)] if asked else course.assignments
    if not names:
        raise PolygradeError(f"{course.source} holds no assignment.")
    errors = []
    for name in names:
        try:
            assignment = compile_assignment(course, name)
        except PolygradeError as error:
            errors.append(str(error))
            continue
        target = course.root / "export" / name / "gradescope.zip"
        write_atomically(target, autograder_zip(course, assignment, settings))
        automatic = sum(item.points for item in assignment.items if item.is_automatic)
        say(f"{name}: {shortest(target)}")
        say(f"  Autograder points: {points(automatic)}")
        for item in (item for item in assignment.items if not item.is_automatic):
            say(f"  Manual question:   {item.name}, worth {points(item.points)}")
        say(f"  Student code may use {settings.fitted(assignment.limits).memory_mb} MB.")
    if errors:
        raise PolygradeError(" ".join(errors))
    say(f"For a container with {settings.memory_mb} MB and {settings.minutes:g} minutes.")
    say("Each zip holds the answers and the course's secret. Give it only to Gradescope.")
