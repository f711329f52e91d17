"""Whose work needs a look, and which marks wait for what."""

from collections import defaultdict
from dataclasses import dataclass

from polygrade.model.marks import Concern, Note, Outcome
from polygrade.model.obstacles import Obstacle, remedy, what_happened
from polygrade.model.standing import Line, Standing
from polygrade.reports.shared_ids import shared_ids

TITLES = {
    Concern.UNREADABLE: "Unreadable",
    Concern.FAULT: "Grader fault",
    Concern.WAITING: "Awaiting marks",
    Concern.MISSING: "Notebook missing",
    Concern.PASSED_OVER: "Newer file not counted",
    Concern.OUTDATED: "Later work not graded",
    Concern.DRAFT: "Draft, not submitted",
    Concern.GROUP: "Group work",
    Concern.SHARED_ID: "Shared or borrowed id",
    Concern.OUT_OF_TIME: "Out of time",
    Concern.OUT_OF_MEMORY: "Out of memory",
    Concern.CRASHED: "Crashed",
    Concern.ORDER: "Works only out of order",
    Concern.REPAIRED: "Repaired",
    Concern.IGNORED: "Files not graded",
    Concern.LATE: "Lateness",
}
_ABOUT_MARKS = (
    Concern.UNREADABLE,
    Concern.FAULT,
    Concern.MISSING,
    Concern.OUT_OF_TIME,
    Concern.OUT_OF_MEMORY,
    Concern.CRASHED,
    Concern.ORDER,
)
_NOT_GRADED = {Concern.UNREADABLE: Outcome.UNREADABLE, Concern.FAULT: Outcome.GRADER_FAULT}

Entry = tuple[Standing, list[str]]


@dataclass(frozen=True)
class Holdup:
    """The marks that wait for one cause."""

    cause: str
    remedy: str
    entries: list[Entry]  # with the titles of the exercises


def holdups(standings: list[Standing]) -> list[Holdup]:
    """The cause that holds up most students comes first."""
    groups: dict[Obstacle, list[Entry]] = defaultdict(list)
    for standing in standings:
        titles = defaultdict(list)
        for line in standing.lines:
            if line.score is None and line.verdict.obstacle:
                titles[line.verdict.obstacle].append(line.title)
        for obstacle, found in titles.items():
            groups[obstacle].append((standing, found))
    ranked = sorted(groups, key=lambda obstacle: (-len(groups[obstacle]), obstacle.cause))
    return [Holdup(f"The answer {what_happened(o)}.", remedy(o), groups[o]) for o in ranked]


def attention(standings: list[Standing]) -> dict[Concern, list[Entry]]:
    """Who needs a look, under each reason, most urgent first."""
    groups, shared = defaultdict(list), shared_ids(standings)
    for standing in standings:
        texts = defaultdict(list)
        if standing.student in shared:
            texts[Concern.SHARED_ID] = shared[standing.student]
        open_notes = [note for note in standing.notes if not _is_settled(note, standing.lines)]
        has_fault = any(note.kind is Concern.FAULT for note in open_notes)
        for note in standing.notes:
            # That earlier marks still stand is no help without the fault's cause.
            if note in open_notes or (has_fault and note.kind is Concern.FAULT):
                texts[note.kind].append(note.text)
        unmarked = [m.title for m in standing.lines if m.score is None and not m.verdict.obstacle]
        if unmarked and not (_NOT_GRADED.keys() & texts.keys()):
            texts[Concern.WAITING].append(", ".join(unmarked))
        for kind, found in texts.items():
            groups[kind].append((standing, found))
    return {kind: groups[kind] for kind in TITLES if kind in groups}


def _is_settled(note: Note, lines: list[Line]) -> bool:
    """Whether each mark that the note is about is full, or was given by a person."""
    if note.kind not in _ABOUT_MARKS:
        return False
    named = [line for line in lines if note.text.startswith(f"`{line.exercise}`")]
    touched = [
        line
        for line in lines
        if line.verdict.outcome is _NOT_GRADED.get(note.kind) or line.verdict.message == note.text
    ]
    return all(
        line.score is not None and (line.by_hand or not line.falls_short)
        for line in named or touched or lines
    )
