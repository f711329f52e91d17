"""Each kind of assignment against stock nbgrader and against the floor, and their mean."""

import json
import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import floor
from benchmarks.bench import Bench
from benchmarks.cohort import Cohort
from benchmarks.graders import ours, stock
from benchmarks.mix import MIX
from benchmarks.peer_rows import peer_estimate
from benchmarks.processes import run
from benchmarks.table import Row, speed_up

_HEAVY_SECONDS = 0.5  # of a notebook's own work


def mix(bench: Bench) -> Iterator[Row]:
    ratios = []
    for name, outline in MIX.items():
        cohort = outline.cohort(bench.folder(name), bench.students)
        our = ours(cohort, bench.folder("ours"))
        peer, note = peer_estimate(bench, stock, cohort, our)
        ratios.append(peer / our.seconds)
        yield speed_up(
            f"mix: {name}, stock nbgrader", bench.students, our.seconds, peer, None, note
        )
        each = _floor_seconds(cohort.first(bench.peer_students), bench.folder("floor"))
        least = 1 if each > _HEAVY_SECONDS else None
        yield speed_up(
            f"mix: {name}, the floor", bench.students, our.seconds, each * bench.students, least
        )
    mean = statistics.geometric_mean(ratios)
    yield Row("mix: geometric mean", ratio=f"{mean:.1f}x", target="at least 20x", met=mean >= 20)


def _floor_seconds(cohort: Cohort, folder: Path) -> float:
    """For each student. The notebooks are the masters with their answers, so with hidden tests."""
    shutil.copytree(cohort.course / "source" / cohort.assignment, folder, dirs_exist_ok=True)
    paths = []
    for master in sorted(folder.glob("*.ipynb")):
        for student in cohort.students:
            paths.append(folder / f"{student.id}-{master.stem}.json")
            paths[-1].write_text(
                json.dumps(cohort.notebook(student, json.loads(master.read_bytes())))
            )
    printed = run(Path(sys.executable), "-P", floor.__file__, *paths, cwd=folder)
    return float(printed.split()[-1]) / len(cohort.students)
