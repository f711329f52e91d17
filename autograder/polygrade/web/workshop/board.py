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
    level_is_chosen: bool
    working_on: Counter[str]
    progress: list[Progress]
    mistakes: list[CommonMistake]
    revealed: list[RoomExercise]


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


def level_shown(store: Store, programme: Programme) -> Level:
    """The level chosen on the board, or else the one that most people are working on."""
    chosen, working_on = store.chosen_level(), _working_on(store.people(), programme)
    return max(programme.levels, key=lambda it: (it.name == chosen, working_on[it.name]))


def _working_on(people: list[Person], programme: Programme) -> Counter[str]:
    known = programme.exercises
    return Counter(known[each.exercise].level for each in people if each.exercise in known)


def read_board(store: Store, programme: Programme, now: float) -> Board:
    people, known, level = store.people(), programme.exercises, level_shown(store, programme)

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
    revealed = [known[name] for name in store.revealed() if name in known]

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

    is_chosen, working_on = level.name == store.chosen_level(), _working_on(people, programme)
    return Board(
        Overview(len(people), level, is_chosen, working_on, progress, mistakes, revealed),
        hands=queue([(each, each.help_exercise, each.help_since) for each in people]),
        stuck=queue([(each, each.exercise, each.stuck_since) for each in people]),
        roster=[(each, done[each.id]) for each in sorted(people, key=lambda p: p.name.casefold())],
    )
