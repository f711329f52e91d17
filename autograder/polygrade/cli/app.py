"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import FloatRange, IntRange, argument, option

from polygrade.model.errors import PolygradeError

if TYPE_CHECKING:
    from polygrade.course.settings import Course
    from polygrade.sandbox.settings import Sandbox

PATH = click.Path(readable=False, path_type=Path)


def flag(*names: str, help: str) -> Callable[[Any], Any]:
    return option(*names, is_flag=True, help=help)


in_course = option("--course", type=PATH, default=".", metavar="DIR", help="The course's folder.")
any_assignments = argument("assignments", nargs=-1, callback=lambda _, __, names: [*names] or None)
only_assignment = option("--assignment", help="Only this assignment.")
with_roster = option("--roster", type=PATH, help="List who on this roster handed in nothing.")
unconfined = flag("--no-sandbox", help="Run student code with your own rights.")
with_workers = option("--workers", type=IntRange(1), help="One per core by default.")
on_cluster = option("--scheduler", metavar="ADDRESS", help="Grade on a Dask cluster.")
solved = flag("--with-solutions", help="The self-study edition.")


def _course(folder: Path) -> "Course":
    from polygrade.course.settings import Course

    return Course.load(folder)


def _sandbox(off: bool) -> "Sandbox":
    from polygrade.sandbox.settings import Sandbox

    return Sandbox.NONE if off else Sandbox.LANDLOCK


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder, context_settings={"max_content_width": 100})
@click.version_option(
    package_name="polygrade", message="%(prog)s %(version)s", help="Show the version."
)
def app() -> None:
    """Build, grade and teach an nbgrader course."""


@app.command()
@argument("folder", type=PATH, metavar="DIR")
@flag("--empty", help="Without the workbook.")
def init(folder: Path, empty: bool) -> None:
    """Lay out a new course, ready to grade."""
    from polygrade.cli.author import run_init

    run_init(folder, empty)


@app.command()
@argument("name")
@in_course
def new(name: str, course: Path) -> None:
    """Add a working assignment, for you to edit.

    NAME is its name, such as week2.
    """
    from polygrade.cli.author import run_new

    run_new(_course(course), name)


@app.command()
@any_assignments
@solved
@flag("--new-numbers", help="Draw every student's numbers again.")
@in_course
def build(
    assignments: list[str] | None, with_solutions: bool, new_numbers: bool, course: Path
) -> None:
    """Make the students' notebooks and handouts from the masters.

    It takes all the assignments, unless you name some.
    """
    from polygrade.cli.author import run_build

    run_build(_course(course), assignments, with_solutions, new_numbers)


@app.command()
@any_assignments
@option(
    "--secrets",
    type=IntRange(1),
    default=20,
    show_default=True,
    help="How many course secrets to try.",
)
@unconfined
@in_course
def verify(assignments: list[str] | None, secrets: int, no_sandbox: bool, course: Path) -> None:
    """Prove that solutions pass, mistakes fail and nothing leaks, and build what changed.

    It takes all the assignments, unless you name some.
    """
    from polygrade.cli.author import run_verify
    from polygrade.sandbox.launch import require_sandbox

    require_sandbox(_sandbox(no_sandbox))  # before the imports that Windows lacks
    run_verify(_course(course), assignments, secrets, _sandbox(no_sandbox))


@app.command()
@argument("path", type=PATH, required=False)
@only_assignment
@option("--student", help="Only this student, or whose notebook it is.")
@with_roster
@option("--groups", type=PATH, help="A table of students and their groups.")
@flag("--json", "as_json", help="Print a row per student and graded cell.")
@flag("--force", help="Grade unchanged work again.")
@with_workers
@on_cluster
@unconfined
@in_course
def grade(
    path: Path | None,
    assignment: str | None,
    student: str | None,
    roster: Path | None,
    groups: Path | None,
    as_json: bool,
    force: bool,
    workers: int | None,
    scheduler: str | None,
    no_sandbox: bool,
    course: Path,
) -> None:
    """Grade a class, and write marks, feedback and a report.

    PATH is a zip, a folder or a notebook. By default it is submitted/.
    """
    from polygrade.cli.grade import run_grade
    from polygrade.workflow.request import GradeRequest

    if student and (student.startswith(".") or Path(student).name != student):
        raise PolygradeError(f"{student!r} cannot be a student's id, which names a folder.")
    request = GradeRequest(path, assignment, student, force, roster, groups)
    run_grade(_course(course), request, _sandbox(no_sandbox), workers, scheduler, as_json)


@app.command()
@argument("sheet", type=PATH, required=False)
@only_assignment
@option("--column", help="The sheet's column to fill in.")
@with_roster
@flag("--gradescope", help="Write autograder zips instead.")
@in_course
def export(
    sheet: Path | None,
    assignment: str | None,
    column: str | None,
    roster: Path | None,
    gradescope: bool,
    course: Path,
) -> None:
    """Write grades and feedback in the platform's own form.

    SHEET is the grade sheet that you downloaded from the platform.
    """
    if gradescope:
        from polygrade.cli.gradescope import run_gradescope_export

        run_gradescope_export(_course(course), assignment)
        return
    from polygrade.cli.export import run_export

    run_export(_course(course), sheet, assignment, column, roster)


@app.command()
@argument("assignment")
@argument("due", required=False)
@option("--timezone", help="Such as Europe/Paris; also the platform's.")
@option("--percent-per-day", type=FloatRange(0, 100), help="The late penalty.")
@option("--grace-minutes", type=FloatRange(0), help="Lateness that is free.")
@in_course
def deadline(
    assignment: str,
    due: str | None,
    timezone: str | None,
    percent_per_day: float | None,
    grace_minutes: float | None,
    course: Path,
) -> None:
    """Set or show an assignment's due date and late policy.

    DUE is a time such as "2027-03-01 17:00", or "none".
    """
    from polygrade.cli.term import run_deadline

    run_deadline(_course(course), assignment, due, timezone, percent_per_day, grace_minutes)


@app.command()
@argument("assignment")
@argument("student")
@option("--days", type=FloatRange(0, 3650), help="0 withdraws an extension.")
@option("--until", help="The student's own due date.")
@in_course
def extend(
    assignment: str, student: str, days: float | None, until: str | None, course: Path
) -> None:
    """Give one student more time, before or after grading.

    STUDENT is an id or a name.
    """
    from polygrade.cli.term import run_extend

    run_extend(_course(course), assignment, student, days, until)


@app.command()
@argument("assignment")
@flag("--reopen", help="Let it be graded again.")
@in_course
def close(assignment: str, reopen: bool, course: Path) -> None:
    """Freeze an assignment's attempts and automatic marks."""
    from polygrade.cli.term import run_close

    run_close(_course(course), assignment, reopen)


@app.command()
@argument("student")
@only_assignment
@in_course
def show(student: str, assignment: str | None, course: Path) -> None:
    """Show one student's marks, repairs and history in full.

    STUDENT is an id or a name.
    """
    from polygrade.cli.show import run_show

    run_show(_course(course), student, assignment)


@app.command()
@argument("assignment")
@flag("--json", "as_json", help="Print a row per pair.")
@in_course
def similar(assignment: str, as_json: bool, course: Path) -> None:
    """List the pairs whose graded work is unusually alike."""
    from polygrade.cli.similar import run_similar

    run_similar(_course(course), assignment, as_json)


@app.command()
@option(
    "--host",
    envvar="POLYGRADE_HOST",
    show_envvar=True,
    default="127.0.0.1",
    show_default=True,
    help="0.0.0.0 lets other machines in.",
)
@option("--port", default=8760, show_default=True)
@option(
    "--public-url",
    envvar="POLYGRADE_PUBLIC_URL",
    show_envvar=True,
    help="The address that the class uses.",
)
@option("--roster", type=PATH, help="Give each of these students a link.")
@flag("--open", "in_browser", help="Open it in your browser.")
@with_workers
@on_cluster
@unconfined
@in_course
def serve(
    host: str,
    port: int,
    public_url: str | None,
    roster: Path | None,
    in_browser: bool,
    workers: int | None,
    scheduler: str | None,
    no_sandbox: bool,
    course: Path,
) -> None:
    """Run the course site, for handing in, marking and releasing marks."""
    from polygrade.sandbox.launch import require_sandbox

    if not scheduler:
        require_sandbox(_sandbox(no_sandbox))
    from polygrade.web.site.command import SiteOptions, serve

    grading = _sandbox(no_sandbox), workers, scheduler
    serve(_course(course), SiteOptions(host, port, public_url, roster, in_browser, *grading))


@app.command()
@any_assignments
@option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in.")
@option("--port", default=8750, show_default=True)
@option("--public-url", help="The address that participants use.")
@flag("--new", help="Start a fresh room.")
@in_course
def workshop(
    assignments: list[str] | None,
    host: str,
    port: int,
    public_url: str | None,
    new: bool,
    course: Path,
) -> None:
    """Run a live class, with a board of who is stuck on what.

    It takes all the assignments, unless you name some.
    """
    from polygrade.web.workshop.command import serve

    serve(_course(course), host, port, public_url, assignments, new)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
@option("--folder", type=PATH, help="For your copy; my-workbook by default.")
@solved
@in_course
@click.pass_context
def learn(context: click.Context, folder: Path | None, with_solutions: bool, course: Path) -> None:
    """Open your own copy of the workbook. Other options go to JupyterLab."""
    from polygrade.cli.learn import run_learn

    # An edition has its own folder, since a notebook that is already there is never replaced.
    folder = folder or Path("my-workbook-with-solutions" if with_solutions else "my-workbook")
    run_learn(course, folder, with_solutions, context.args)


def main() -> None:
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8":
        # Students' names and files are UTF-8, whatever the locale.
        os.execv(
            sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "polygrade", *sys.argv[1:]]
        )
    from polygrade.cli.startup import tune_process
    from polygrade.system.terminal import say

    tune_process()
    try:
        app(prog_name="polygrade")
    except PolygradeError as error:
        say(f"polygrade: {error}", sys.stderr)
        sys.exit(1)
    except OSError as error:
        say(f"polygrade: {error.filename or 'error'}: {error.strerror or error}.", sys.stderr)
        sys.exit(1)
    finally:
        gc.freeze()  # or Python would go through every module's objects as it ends
