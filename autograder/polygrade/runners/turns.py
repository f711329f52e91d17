"""The order of a class's work. Whoever would keep the others waiting is put off to the end."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from polygrade.model.errors import SetAside
from polygrade.model.marks import Graded
from polygrade.runners.jobs import Job
from polygrade.system import files
from polygrade.system.workers import Workers

_FIRST_PATIENCE, _GROWTH = 0.08, 4  # in seconds for one cell or exercise
_STREAK = 4  # slow ones in a row, which a class with a few loops hardly ever has


@dataclass(frozen=True)
class Turn:
    job: Job
    is_hurried: bool


@dataclass(frozen=True)
class PutOff:
    patience: float  # that ran out
    next_patience: float


class Hurrier:
    """One worker's. If it puts many off, the assignment itself is slow, so it waits longer."""

    def __init__(self, work: Callable[[Job, float], Graded]) -> None:
        self._work = work
        self._patience = _FIRST_PATIENCE
        self._finished = self._put_off = 0

    def __call__(self, turn: Turn) -> Graded | PutOff:
        patience = self._patience if turn.is_hurried else math.inf
        try:
            graded = self._work(turn.job, patience)
        except SetAside:
            self._put_off += 1
            if self._put_off >= _STREAK + self._finished / 3:
                self._patience *= _GROWTH
                self._finished = self._put_off = 0
            return PutOff(patience, self._patience)
        self._finished += 1
        return graded


def mixed(jobs: list[Job]) -> list[Job]:
    """Loops that are neighbours in the class list must not pass for a slow assignment."""
    return sorted(jobs, key=lambda job: (job.assignment, files.digest({}, job.student)))


def turns_of(jobs: list[Job]) -> list[Turn]:
    return [Turn(job, is_hurried) for job in jobs for is_hurried in (True, False)]


def slow_ones_last(
    workers: Workers[Turn, Graded | PutOff], jobs: list[Job], tell: Callable[[int], None] | None
) -> Iterator[tuple[Job, Graded | Exception]]:
    """Without anyone to `tell` before the slow ones, nobody is hurried."""
    left = dict.fromkeys((job.key for job in jobs), 0.0)  # with the patience that each outlasted
    patience = _FIRST_PATIENCE
    for _ in range(2 if tell else 0):  # the second is for those who met an impatient worker
        hurried = {key for key, outlasted in left.items() if outlasted < patience}
        for turn, reply in workers.replies(partial(_is_among, hurried, True)):
            if isinstance(reply, PutOff):
                left[turn.job.key], patience = reply.patience, max(patience, reply.next_patience)
            else:
                del left[turn.job.key]
                yield turn.job, reply
    if tell and 0 < len(left) < len(jobs):
        tell(len(left))
    for turn, reply in workers.replies(partial(_is_among, {*left}, False)):
        assert not isinstance(reply, PutOff)
        yield turn.job, reply


def _is_among(keys: set[tuple[str, str]], is_hurried: bool, turn: Turn) -> bool:
    return turn.is_hurried == is_hurried and turn.job.key in keys
