"""A student's feedback page: what to fix and why, beside the question and their own work."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from polygrade.model.assignment import Assignment
from polygrade.model.marks import Concern
from polygrade.model.standing import Line, Standing
from polygrade.reports.pages import render
from polygrade.reports.work import GradedWork, Piece, pieces, read_work
from polygrade.system.software import engine_digest

_FOR_STUDENTS = (Concern.REPAIRED, Concern.IGNORED, Concern.UNREADABLE, Concern.PASSED_OVER)
HEADINGS = {"bad": "What to fix", "wait": "Still to be marked", "good": "Full marks"}


class Questions:
    """What an assignment asks. There are none while its masters do not compile."""

    def __init__(self, assignment: Assignment | None) -> None:
        items = assignment.items if assignment else []
        self._html = {(item.notebook, item.name): item.question for item in items}
        self.digest = hashlib.sha256(msgspec.json.encode([*self._html.values()])).hexdigest()

    def of(self, line: Line, work: GradedWork) -> str:
        common = self._html.get((line.notebook, line.exercise), "")
        return common + work.questions.get(line.exercise, "")


class _Section(NamedTuple):
    line: Line
    question: str
    work: list[Piece]

    @property
    def has_warnings(self) -> bool:
        return bool(self.line.verdict.warnings) or any(p.kind == "warning" for p in self.work)


def feedback_pages(standing: Standing, autograded: Path, questions: Questions) -> dict[str, bytes]:
    """One page per notebook, by file name."""
    pages, stamp = {}, revision(standing, autograded, questions)
    for notebook in standing.notebooks:
        work = read_work(autograded / f"{notebook}.ipynb")
        groups = {
            tone: [
                _Section(m, questions.of(m, work), list(pieces(work.answers.get(m.exercise, []))))
                for m in lines
            ]
            for tone, lines in by_tone([m for m in standing.lines if m.notebook == notebook])
        }
        pages[f"{notebook}.html"] = render(
            "feedback.html",
            standing=standing,
            notebook=notebook,
            groups=groups,
            headings=HEADINGS,
            notes=notes_for_student(standing),
            revision=stamp,
        )
    return pages


def revision(standing: Standing, autograded: Path, questions: Questions) -> str:
    """Each page carries this near its top, so that one that is up to date is not made again."""
    is_there = [(autograded / f"{n}.ipynb").is_file() for n in standing.notebooks]
    shown = repr((replace(standing, attempt=None), standing.attempt.origin, is_there))
    everything = shown + questions.digest + engine_digest()
    return hashlib.sha256(everything.encode(errors="replace")).hexdigest()


def notes_for_student(standing: Standing) -> list[str]:
    return [note.text for note in standing.notes if note.kind in _FOR_STUDENTS]


def by_tone(lines: list[Line]) -> list[tuple[str, list[Line]]]:
    """What to fix comes first. Each group keeps the notebook's order."""
    groups: dict[str, list[Line]] = {tone: [] for tone in HEADINGS}
    for line in lines:
        groups["wait" if line.score is None else "bad" if line.falls_short else "good"].append(line)
    return [(tone, group) for tone, group in groups.items() if group]
