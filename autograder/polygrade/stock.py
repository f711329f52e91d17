"""What nbgrader_config.py names, to put nbgrader's commands and buttons on our routes.

nbgrader imports this whenever it starts, so each class imports what it needs when it runs.
"""

import contextlib
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import import_item
from traitlets.config import Config

from polygrade.course.config import read_config
from polygrade.course.settings import Course
from polygrade.model.errors import PolygradeError


def _grade(root: str, assignment: str, student: str, force: bool) -> list[str]:
    """Returns what the instructor should hear of."""
    from polygrade.course.surroundings import safe_surroundings
    from polygrade.model.marks import Concern
    from polygrade.runners.local import LocalRunner
    from polygrade.sandbox.settings import Sandbox
    from polygrade.workflow.batch import grade_class
    from polygrade.workflow.request import GradeRequest

    course = Course.load(Path(root))
    path = None if student in ("", "*") else course.submitted / student
    runner = LocalRunner(safe_surroundings(course), course.limits(assignment), Sandbox.LANDLOCK)
    with contextlib.closing(runner):
        summary = grade_class(course, GradeRequest(path, assignment, force=force), runner)
    told = [f"{name}: {cause}" for name, cause in summary.stopped.items()]
    urgent = (Concern.UNREADABLE, Concern.FAULT)
    return told + [
        f"{s.who}: {n.text}" for s in summary.standings for n in s.notes if n.kind in urgent
    ]


def _publish(root: str) -> None:
    from polygrade.course.compile import compile_course
    from polygrade.gradebook.opening import open_gradebook
    from polygrade.workflow.publish import publish

    course = Course.load(Path(root))
    with open_gradebook(course) as book:
        publish(book, compile_course(course))


def _take_over(converter: Any, work: Any) -> None:
    """A converter has no setting for its loop, which reads and deletes before any step runs."""

    def convert_notebooks() -> None:
        try:
            for message in work(converter.coursedir) or ():
                converter.log.warning(message)
        except PolygradeError as error:
            converter.log.error(str(error))
            raise NbGraderException(str(error)) from error

    converter.convert_notebooks = convert_notebooks


class Release(NbGraderPreprocessor):
    """`nbgrader generate_assignment` does what `polygrade build` does."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        from polygrade.workflow.building import build

        course, names = Course.load(Path.cwd()), resources["nbgrader"]
        build(course, [names["assignment"]])
        path = course.release / names["assignment"] / f"{names['notebook']}.ipynb"
        return nbformat.read(path, as_version=4), resources


class GradeAll(NotebookExporter):
    """`nbgrader autograde` and formgrader's button do what `polygrade grade` does."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        _take_over(
            parent, lambda on: _grade(on.root, on.assignment_id, on.student_id, parent.force)
        )


class Grade(NbGraderPreprocessor):
    """The same as one step of nbgrader's own loop, which needs a sound, rightly named notebook."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        from polygrade.gradebook.book import gradebook_id

        names = resources["nbgrader"]
        # nbgrader has just put an ungraded copy where ours belongs, so ours is never reused.
        _grade(".", names["assignment"], names["student"], force=True)
        folder = Course.load(Path.cwd()).autograded / gradebook_id(names["student"])
        return nbformat.read(
            folder / names["assignment"] / f"{names['notebook']}.ipynb", 4
        ), resources


class HideRubrics(NbGraderPreprocessor):
    """`nbgrader generate_feedback` writes our pages, which show no rubric and no hidden test."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        _take_over(parent.parent, lambda on: _publish(on.root))


class Collect(ExchangeCollect):
    """`nbgrader collect` appends attempts, by the rules of `polygrade grade`."""

    def start(self) -> None:
        if plugin := _machines_own("collect", self):
            plugin.update = self.update
            plugin.start()
        else:
            super().start()

    def init_src(self) -> None:
        self._inbound = Path(self.root, self.coursedir.course_id, "inbound")

    def copy_files(self) -> None:
        from polygrade.workflow.request import GradeRequest
        from polygrade.workflow.take_in import take_in

        on = self.coursedir
        student = None if on.student_id in ("", "*") else on.student_id
        if not any(self._inbound.glob(f"{student or '*'}+{on.assignment_id}+*")):
            self.log.warning(f"No submissions of {on.assignment_id} are in {self._inbound}.")
            return
        only_new = not (self.update or self.before_duedate)
        request = GradeRequest(self._inbound, on.assignment_id, student, only_new=only_new)
        try:
            course = Course.load(Path(on.root))
            course.config.merge(Config(ExchangeCollect=self.config.ExchangeCollect))  # with flags
            summary = take_in(course, request)
        except PolygradeError as error:
            self.fail(str(error))
        for line in (*summary.skipped, *summary.stopped.items()):
            self.log.warning(": ".join(line))


class ReleaseFeedback(ExchangeReleaseFeedback):
    """`nbgrader release_feedback` first brings the pages up to date."""

    def start(self) -> None:
        try:
            _publish(self.coursedir.root)
        except PolygradeError as error:
            self.fail(str(error))
        if plugin := _machines_own("release_feedback", self):
            plugin.start()
        else:
            super().start()


def _machines_own(step: str, ours: Any) -> Any:
    """The course's file names our class in place of any other exchange that the machine has."""
    root = Path(ours.coursedir.root).resolve()
    machines = [path for path in Course.load(root).config_files if path.parent != root]
    plugin = read_config(root, machines).ExchangeFactory.get(step)
    plugin = import_item(plugin) if isinstance(plugin, str) else plugin
    if plugin is None or plugin in type(ours).__mro__:
        return None
    return plugin(coursedir=ours.coursedir, authenticator=ours.authenticator, parent=ours.parent)
