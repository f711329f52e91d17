"""The rows that compare polygrade with another grader."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.cohort import Cohort
from benchmarks.graders import Grading, ours, stock
from benchmarks.levels import in_stock_course, level_class
from benchmarks.marks import Invalid, all_or_nothing, check_marks
from benchmarks.otter_peer import otter
from benchmarks.plain import plain_cohort
from benchmarks.processes import CORES, NBGRADER, POLYGRADE, run, timed
from benchmarks.table import Row, speed_up

Peer = Callable[[Cohort, Path], Grading]
_REPEATS = 3  # of the short rows, which give the median


def scaled(few: int, few_seconds: float, more: int, more_seconds: float, students: int) -> float:
    """The time for a whole class from two smaller ones, with the start-up counted once."""
    if more_seconds <= few_seconds:
        raise Invalid(
            f"{more} students took no longer than {few}, so the time cannot be scaled. "
            "Use a quiet machine or more --peer-students."
        )
    return more_seconds + (students - more) * (more_seconds - few_seconds) / (more - few)


def _peer_seconds(bench: Bench, peer: Peer, cohort: Cohort, our: Grading) -> float:
    """The peer's time, once its marks agree with ours, which agree with the fair ones."""
    theirs = peer(cohort, bench.folder("peer"))
    shared = {key: our.marks[key] for key in cohort.fair_marks}
    check_marks("the peer", theirs.marks, all_or_nothing(shared, cohort.points))
    return theirs.seconds


def _against(
    bench: Bench,
    name: str,
    peer: Peer,
    cohort: Cohort,
    our: Grading,
    least: float | None,
    processes: int = 1,
) -> Row:
    seconds, note = peer_estimate(bench, peer, cohort, our, processes)
    return speed_up(name, bench.students, our.seconds, seconds, least, note)


def peer_estimate(
    bench: Bench, peer: Peer, cohort: Cohort, our: Grading, processes: int = 1
) -> tuple[float, str]:
    """The peer's time for the whole class, and a note if that was scaled."""

    def seconds(students: int) -> float:
        return _peer_seconds(bench, peer, cohort.first(students), our)

    # Start-up is timed with one student to a process, and a slope needs a second round.
    sample = max(bench.peer_students, 2 * processes)
    if sample >= bench.students:
        return seconds(bench.students), ""
    start, measured = seconds(processes), seconds(sample)
    estimate = scaled(processes, start, sample, measured, bench.students)
    note = (
        f" (scaled, not measured: {sample} students took {measured:.2f} and {processes} took "
        f"{start:.2f}; start-up counted once)"
    )
    return estimate, note


def plain(bench: Bench) -> Iterator[Row]:
    cohort = plain_cohort(bench.folder("plain"), bench.students)
    our = ours(cohort, bench.folder("ours"))
    yield _against(bench, "plain: stock nbgrader", stock, cohort, our, 40)
    split = partial(stock, processes=CORES)
    yield _against(bench, "plain: stock on all cores", split, cohort, our, 10, CORES)
    name = "plain: Otter on all cores"
    if bench.otter:
        yield _against(bench, name, partial(otter, bench.otter), cohort, our, None, CORES)
    else:
        yield Row(name, peer="not run: Otter was not found")


def level(name: str, bench: Bench) -> Iterator[Row]:
    made = level_class(bench.folder("course"), name, bench.students)
    equivalent = in_stock_course(made, bench.folder("stock-course"))
    our = ours(made.cohort, bench.folder("ours"))
    left_out = sum(entry.left_out for entry in made.entries.values())
    used = sum(len(entry.right + entry.wrong) for entry in made.entries.values())
    title = f"{name} ({used} of its {used + left_out} answers): stock nbgrader"
    yield _against(bench, title, stock, equivalent, our, 20)


def cold(bench: Bench) -> Iterator[Row]:
    cohort = plain_cohort(bench.folder("plain"), 1)
    runs = [ours(cohort, bench.folder("ours")) for _ in range(_REPEATS)]
    peer = statistics.median(_peer_seconds(bench, stock, cohort, our) for our in runs)
    our_seconds = statistics.median(our.seconds for our in runs)
    yield speed_up("cold: one notebook, stock nbgrader", 1, our_seconds, peer, 2)


def help_text(bench: Bench) -> Iterator[Row]:
    our, peer = (
        statistics.median(timed(partial(run, program, "--help")) for _ in range(_REPEATS))
        for program in (POLYGRADE, NBGRADER)
    )
    yield speed_up("help: `nbgrader --help`", None, our, peer, 10)
