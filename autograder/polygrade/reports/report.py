"""The class report: what to teach again, and who needs a look."""

import shlex
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from polygrade.model.marks import Concern, Outcome
from polygrade.model.standing import Line, Standing, points
from polygrade.reports.attention import TITLES, attention, holdups
from polygrade.reports.pages import render
from polygrade.reports.unnamed import entry, unnamed_groups

_DEALT_WITH = (Concern.REPAIRED, Concern.IGNORED)
_TO_TEACH, _MISTAKES_SHOWN, _UNNAMED_SHOWN = 3, 15, 20


@dataclass(frozen=True)
class Links:
    """Where a student's work is, from the report."""

    pages: dict[str, str]  # by notebook
    files: str


@dataclass(frozen=True)
class SimilarLink:
    """The page of similar work, from the report."""

    address: str
    is_current: bool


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
    waiting: int
    mean: float
    mistakes: list[_Mistake]

    @property
    def is_known(self) -> bool:
        """Blank answers get their zero at once, so they say little until the others are marked."""
        return self.marked > 0 and self.marked - self.blank >= self.waiting

    @property
    def pass_rate(self) -> float:
        return 1 - (self.missed + self.blank) / self.marked if self.marked else 1


def class_report(
    assignment: str,
    standings: list[Standing],
    links: dict[str, Links],
    autograded: Callable[[Standing], Path],
    similar: SimilarLink | None,
) -> bytes:
    """`autograded` gives the folder with a student's graded notebooks."""
    columns: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for line in (line for standing in standings for line in standing.lines):
        columns[line.notebook, line.exercise].append(line)
    has_several = len({notebook for notebook, _ in columns}) > 1
    exercises = [
        _exercise(f"{notebook}: " * has_several + lines[0].title, lines)
        for (notebook, _), lines in columns.items()
    ]
    weakest = sorted(
        (e for e in exercises if e.is_known and e.pass_rate < 1),
        key=lambda e: (e.pass_rate, -e.missed),
    )
    mistakes = sorted((m for e in exercises for m in e.mistakes), key=lambda m: -m.count)
    scored = [s for s in standings if s.max_score and s.has_marks]
    tenths = Counter(min(max(int(round(10 * s.so_far / s.max_score, 6)), 0), 9) for s in scored)
    concerns, unnamed = attention(standings), unnamed_groups(standings)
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
        unnamed=[(group, entry(group, autograded)) for group in unnamed[:_UNNAMED_SHOWN]],
        more_unnamed=len(unnamed[_UNNAMED_SHOWN:]),
        holdups=holdups(standings),
        attention={TITLES[k]: who for k, who in concerns.items() if k not in _DEALT_WITH},
        dealt_with={TITLES[k]: who for k, who in concerns.items() if k in _DEALT_WITH},
        late=[(s, [_lateness(s)]) for s in standings if _is_late(s)],
        blank=[(s, []) for s in standings if s.is_blank],
        links=links,
        similar=similar,
        quoted_name=shlex.quote(assignment),
    )


def _is_late(standing: Standing) -> bool:
    """A platform's own flag counts only where there is no time and deadline to judge by."""
    is_timed = standing.submitted and standing.due
    return bool(standing.hours_late if is_timed else standing.attempt.late)


def _lateness(standing: Standing) -> str:
    hours = standing.hours_late
    if not hours:
        return f"Late, says {standing.attempt.platform.title()}."
    amount, unit = (hours / 24, "day") if hours >= 48 else (round(hours, 1), "hour")
    if hours < 1:
        amount, unit = max(round(60 * hours), 1), "minute"
    cost = f"a penalty of {points(standing.penalty)}" if standing.penalty else "no penalty"
    return f"{round(amount, 1):g} {unit}{'s' * (amount != 1)} late, with {cost}."


def _exercise(name: str, lines: list[Line]) -> _Exercise:
    scores = [score for line in lines if (score := line.own_score) is not None]
    short = [line for line in lines if line.falls_short]
    blank = sum(line.verdict.outcome is Outcome.NOT_ATTEMPTED for line in short)
    counts = Counter(mistake for line in short for mistake in line.verdict.named)
    # The shortest message is the hint alone, without anything about one student's code.
    verdicts = sorted((line.verdict for line in short), key=lambda verdict: -len(verdict.message))
    hints = {mistake: hint for verdict in verdicts for mistake, hint in verdict.named.items()}
    mistakes = [
        _Mistake(name, mistake, hints[mistake], count) for mistake, count in counts.most_common()
    ]
    mean = statistics.fmean(scores) if scores else 0
    missed, waiting = len(short) - blank, len(lines) - len(scores)
    return _Exercise(name, lines[0].max_score, len(scores), missed, blank, waiting, mean, mistakes)
