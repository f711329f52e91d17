"""What nbgrader_config.py names, to put nbgrader's commands and buttons on our routes.

nbgrader imports this whenever it starts, so each class imports what it needs when it runs.
"""

import contextlib
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import import_item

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


class Autograde(NotebookExporter):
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


class ReleaseFeedback(ExchangeReleaseFeedback):
    """`nbgrader release_feedback` first brings the pages up to date."""

    def start(self) -> None:
        root = Path(self.coursedir.root)
        try:
            _publish(str(root))
        except PolygradeError as error:
            self.fail(str(error))
        # The course's file names this class in place of any exchange that the machine has.
        machines = [
            path for path in Course.load(root).config_files if path.parent != root.resolve()
        ]
        plugin = read_config(root, machines).ExchangeFactory.get("release_feedback")
        plugin = import_item(plugin) if isinstance(plugin, str) else plugin
        if plugin in (None, ReleaseFeedback):
            super().start()
        else:
            plugin(
                coursedir=self.coursedir, authenticator=self.authenticator, parent=self.parent
            ).start()
