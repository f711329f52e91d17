"""Preprocessors that put stock nbgrader's commands on our route. nbgrader_config.py names them."""

import contextlib
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import NbGraderPreprocessor

from polygrade.authoring.build import build
from polygrade.course import Course
from polygrade.grading.autograded import RUBRIC_TAG
from polygrade.grading.batch import grade_class
from polygrade.grading.jobs import Request
from polygrade.grading.pool import LocalRunner
from polygrade.record.gradebook import gradebook_id
from polygrade.run.settings import Sandbox


def _course() -> Course:
    return Course.load(Path.cwd())  # nbgrader's converters work in the course's root


class Release(NbGraderPreprocessor):
    """`nbgrader generate_assignment` does what `polygrade build` does."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, names = _course(), resources["nbgrader"]
        build(course, [names["assignment"]])
        path = course.release / names["assignment"] / f"{names['notebook']}.ipynb"
        return nbformat.read(path, as_version=4), resources


class Grade(NbGraderPreprocessor):
    """`nbgrader autograde` and formgrader's button do what `polygrade grade` does."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, names = _course(), resources["nbgrader"]
        # nbgrader has just put an ungraded copy where ours belongs, so ours is never reused.
        request = Request(assignment=names["assignment"], student=names["student"], force=True)
        with contextlib.closing(LocalRunner(course, Sandbox.LANDLOCK, 1)) as runner:
            grade_class(course, request, runner, lambda results, _: results)
        folder = course.autograded / gradebook_id(names["student"]) / names["assignment"]
        return nbformat.read(folder / f"{names['notebook']}.ipynb", as_version=4), resources


class HideRubrics(NbGraderPreprocessor):
    """Keeps rubrics out of `nbgrader generate_feedback`."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb.cells = [cell for cell in nb.cells if RUBRIC_TAG not in cell.metadata.get("tags", [])]
        return nb, resources
