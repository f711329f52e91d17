"""What the board and the projector show, worked out from the room's state."""

from collections import Counter
from dataclasses import dataclass

from polygrade.web.workshop.programme import Level, Programme, RoomExercise
from polygrade.web.workshop.store import DONE, TODAY_SECONDS, Person, Store


@dataclass(frozen=True)
class Progress:
    exercise: RoomExercise
    passed: int
    answered: int
    failing: int


@dataclass(frozen=True)
class CommonMistake:
    exercise: RoomExercise
    name: str
    people: int
    still: int


@dataclass(frozen=True)
class Overview:
    """The room in numbers. It holds no participant's name, so it is safe to project."""

    present: int
    level: Level
    working_on: Counter[str]
    progress: list[Progress]
    mistakes: list[CommonMistake]
    revealed: list[str]


@dataclass(frozen=True)
class Waiting:
    person: Person
    exercise: RoomExercise | None
    mistake: str | None
    seconds: float


@dataclass(frozen=True)
class Board:
    overview: Overview
    hands: list[Waiting]
    stuck: list[Waiting]
    roster: list[tuple[Person, int]]


def read_board(store: Store, programme: Programme, level_name: str | None, now: float) -> Board:
    """The board for the named level, or else for the one that most people are working on."""
    people, known = store.people(), programme.exercises
    working_on = Counter(known[each.exercise].level for each in people if each.exercise in known)
    level = max(programme.levels, key=lambda it: (it.name == level_name, working_on[it.name]))

    progress = []
    done: Counter[int] = Counter()
    still: Counter[tuple[str, str | None]] = Counter()
    for exercise in level.exercises:
        rows = store.outcomes(exercise.name)
        counts = Counter(outcome for _, outcome, _ in rows)
        failing = counts["wrong"] + counts["raised"]
        progress.append(Progress(exercise, counts["passed"], counts["answered"], failing))
        done.update(person for person, outcome, _ in rows if outcome in DONE)
        still.update((exercise.name, mistake) for _, _, mistake in rows if mistake)
    mistakes = [
        CommonMistake(known[name], mistake, count, still[name, mistake])
        for name, mistake, count in store.mistakes(now)
        if name in known and known[name].level == level.name and mistake in known[name].hints
    ]
    revealed = [name for name in store.revealed() if name in known]

    def queue(entries: list[tuple[Person, str | None, float | None]]) -> list[Waiting]:
        waiting = [
            Waiting(
                person,
                known.get(name or ""),
                person.mistake if name == person.exercise else None,
                now - since,
            )
            for person, name, since in entries
            if since is not None and now - since < TODAY_SECONDS
        ]
        return sorted(waiting, key=lambda entry: -entry.seconds)

    return Board(
        Overview(len(people), level, working_on, progress, mistakes, revealed),
        hands=queue([(each, each.help_exercise, each.help_since) for each in people]),
        stuck=queue([(each, each.exercise, each.stuck_since) for each in people]),
        roster=[(each, done[each.id]) for each in sorted(people, key=lambda p: p.name.casefold())],
    )
