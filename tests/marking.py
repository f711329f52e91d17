"""Judge an answer to the workbook in this process, under any secret."""

from functools import cache
from pathlib import Path

from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite

ROOT = Path(__file__).parents[1]


@cache
def suite_of(level):
    (source,) = (ROOT / "source").glob(f"level{level}_*")
    return Suite(compile_assignment(Course.load(ROOT), source.name))


def verdicts(level, name, answer, secrets=1):
    suite = suite_of(level)
    for secret in range(secrets):
        yield suite.seeded(f"secret {secret}").judge(name, LocalSubject(answer))


def marks(level, name, answer, secrets=1):
    """Each different pair of share and named mistake that the answer gets."""
    return {(round(v.share, 3), v.mistake) for v in verdicts(level, name, answer, secrets)}
