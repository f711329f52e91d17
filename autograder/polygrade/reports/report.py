"""The class report: what to teach again, and who needs a look."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from polygrade.model.marks import Concern, Outcome
from polygrade.model.obstacles import Obstacle, remedy, what_happened
from polygrade.model.standing import Line, Standing
from polygrade.reports.pages import render

TITLES = {
    Concern.UNREADABLE: "Unreadable",
    Concern.FAULT: "Grader fault",
    Concern.WAITING: "Awaiting marks",
    Concern.MISSING: "Notebook missing",
    Concern.PASSED_OVER: "Newer file not counted",
    Concern.OUTDATED: "Later work not graded",
    Concern.DRAFT: "Draft, not submitted",
    Concern.GROUP: "Group work",
    Concern.OUT_OF_TIME: "Out of time",
    Concern.OUT_OF_MEMORY: "Out of memory",
    Concern.CRASHED: "Crashed",
    Concern.ORDER: "Works only out of order",
    Concern.REPAIRED: "Repaired",
    Concern.IGNORED: "Files not graded",
    Concern.LATE: "Lateness",
}
_TO_TEACH, _MISTAKES_SHOWN = 3, 15


@dataclass(frozen=True)
class _Mistake:
    exercise: str
    name: str
    hint: str
    count: int


@dataclass(frozen=True)
class _Exercise:
    name: str
    max_score: float
    marked: int
    missed: int
    blank: int
    mean: float
    mistakes: list[_Mistake]

    @property
    def pass_rate(self) -> float:
        return 1 - (self.missed + self.blank) / self.marked if self.marked else 1


def class_report(assignment: str, standings: list[Standing]) -> bytes:
    columns: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for line in (line for standing in standings for line in standing.lines):
        columns[line.notebook, line.exercise].append(line)
    exercises = [_exercise(lines) for lines in columns.values()]
    weakest = sorted(
        (e for e in exercises if e.pass_rate < 1), key=lambda e: (e.pass_rate, -e.missed)
    )
    mistakes = sorted((m for e in exercises for m in e.mistakes), key=lambda m: -m.count)
    scored = [s for s in standings if s.max_score and s.has_marks]
    tenths = Counter(min(max(int(round(10 * s.so_far / s.max_score, 6)), 0), 9) for s in scored)
    return render(
        "report.html",
        assignment=assignment,
        count=len(standings),
        max_score=standings[0].max_score,
        median=statistics.median(s.so_far for s in scored) if scored else None,
        waiting=sum(bool(standing.waiting) for standing in standings),
        spread=[tenths[tenth] for tenth in range(10)],
        exercises=exercises,
        weakest=weakest[:_TO_TEACH],
        mistakes=mistakes[:_MISTAKES_SHOWN],
        holdups=holdups(standings),
        attention={TITLES[kind]: who for kind, who in attention(standings).items()},
    )


def _exercise(lines: list[Line]) -> _Exercise:
    name = lines[0].exercise
    scores = [line.score for line in lines if line.score is not None]
    short = [line for line in lines if line.score is not None and line.score < line.max_score]
    blank = sum(line.verdict.outcome is Outcome.NOT_ATTEMPTED for line in short)
    counts = Counter(line.verdict.mistake for line in short if line.verdict.mistake)
    # The shortest message is the hint alone, without anything about one student's code.
    verdicts = sorted((line.verdict for line in short), key=lambda verdict: -len(verdict.message))
    hints = {verdict.mistake: verdict.message for verdict in verdicts}
    mistakes = [
        _Mistake(name, mistake, hints[mistake], count) for mistake, count in counts.most_common()
    ]
    mean = statistics.fmean(scores) if scores else 0
    return _Exercise(
        name, lines[0].max_score, len(scores), len(short) - blank, blank, mean, mistakes
    )


@dataclass(frozen=True)
class Holdup:
    """The marks that wait for one cause."""

    cause: str
    remedy: str
    exercises: dict[str, list[str]]  # by student


def holdups(standings: list[Standing]) -> list[Holdup]:
    """The cause that holds up most students comes first."""
    groups: dict[Obstacle, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for standing in standings:
        for line in standing.lines:
            if line.score is None and line.verdict.obstacle:
                groups[line.verdict.obstacle][standing.who].append(line.exercise)
    ranked = sorted(groups, key=lambda obstacle: (-len(groups[obstacle]), obstacle.cause))
    return [Holdup(f"The answer {what_happened(o)}.", remedy(o), groups[o]) for o in ranked]


def attention(standings: list[Standing]) -> dict[Concern, list[tuple[str, list[str]]]]:
    """Who needs a look, under each reason, most urgent first."""
    groups = defaultdict(list)
    for standing in standings:
        texts = defaultdict(list)
        for note in standing.notes:
            texts[note.kind].append(note.text)
        unmarked = [
            m.exercise for m in standing.lines if m.score is None and not m.verdict.obstacle
        ]
        if unmarked and not ({Concern.UNREADABLE, Concern.FAULT} & texts.keys()):
            texts[Concern.WAITING].append(", ".join(unmarked))
        for kind, found in texts.items():
            groups[kind].append((standing.who, found))
    return {kind: groups[kind] for kind in TITLES if kind in groups}
