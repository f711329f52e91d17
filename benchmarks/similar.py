"""Measure `polygrade similar` beside copydetect on model-written classes, and time it."""

import argparse
import importlib.util
import itertools
import json
import math
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.processes import POLYGRADE, run, timed
from benchmarks.similar_courses import (
    LEVELS,
    WrittenClass,
    dealt,
    graded_course,
    master_of,
    read_class,
)
from benchmarks.table import machine
from polygrade.system.files import write_atomically

_SIZES, _RUNS = (200, 2000), 3
Students = frozenset[str]


def our_pairs(course: Path, level: str) -> set[Students]:
    rows = json.loads(run(POLYGRADE, "similar", level, "--json", "--course", course))
    return {frozenset(row["students"]) for row in rows}


def peer_scores(written: WrittenClass, course: Path, folder: Path) -> dict[tuple[str, str], float]:
    """How much of the first student's code, or else prose, copydetect finds in the second's."""
    from copydetect import CopyDetector

    master = master_of(course, written.level)
    stubs = {c.grade_id.removesuffix("_answer"): c.released for c in master.cells if c.is_answer}
    scores: dict[tuple[str, str], float] = {}
    for kind, suffix in (("code", "py"), ("markdown", "txt")):
        of_kind = {name: cell.source for name, cell in stubs.items() if cell.type == kind}
        texts = {
            student: "\n\n".join(text for name, text in answers.items() if name in of_kind)
            for student, answers in written.answers.items()
        }
        if not any(texts.values()):
            continue
        for part, files in (("work", texts), ("given", of_kind)):
            for name, text in files.items():
                write_atomically(folder / part / f"{name}.{suffix}", f"{text}\n".encode())
        detector = CopyDetector(
            test_dirs=[str(folder / "work")],
            boilerplate_dirs=[str(folder / "given")],
            extensions=[suffix],
            disable_filtering=kind != "code",
            silent=True,
        )
        detector.run()
        files_by_side = enumerate(detector.test_files), enumerate(detector.ref_files)
        for (row, one), (column, other) in itertools.product(*files_by_side):
            if one != other:
                pair = Path(one).stem, Path(other).stem
                found = float(detector.similarity_matrix[row, column, 0])
                scores[pair] = max(scores.get(pair, 0), found)
    return scores


def best_in_hindsight(
    scores: dict[tuple[str, str], float], copies: set[Students]
) -> tuple[float, set[Students]]:
    """The threshold with the fewest errors, on the higher or the lower of a pair's two scores."""
    listings = []
    for choose in (max, min):
        both = {frozenset((a, b)): choose(score, scores[b, a]) for (a, b), score in scores.items()}
        for threshold in sorted({math.inf, *(both[pair] for pair in copies)}):
            listings.append((threshold, {pair for pair in both if both[pair] >= threshold}))
    return min(listings, key=lambda listing: len(listing[1] ^ copies))


def accuracy(name: str, root: Path) -> Iterator[str]:
    written = read_class(name)
    course, copies = graded_course(written, root / name), set(written.copies)
    listings = {"polygrade": our_pairs(course, written.level)}
    if importlib.util.find_spec("copydetect"):
        from copydetect.defaults import DISPLAY_THRESHOLD

        scores = peer_scores(written, course, root / f"{name}-copydetect")
        listings[f"copydetect, default ({DISPLAY_THRESHOLD})"] = {
            frozenset(pair) for pair, score in scores.items() if score > DISPLAY_THRESHOLD
        }
        threshold, pairs = best_in_hindsight(scores, copies)
        listings[f"copydetect, best in hindsight ({threshold:.2f})"] = pairs
    for tool, pairs in listings.items():
        found = f"{len(pairs & copies)} of {len(copies)}"
        cells = name, len(written.answers), tool, found, len(pairs - copies), len(pairs ^ copies)
        yield f"| {' | '.join(map(str, cells))} |"


def speed(root: Path) -> Iterator[str]:
    written, seconds = read_class("level2"), []
    for size in _SIZES:
        course = graded_course(dealt(written, size), root / f"timed-{size}")
        command = partial(our_pairs, course, written.level)
        seconds.append(statistics.median(timed(command) for _ in range(_RUNS)))
        yield f"\n{size} students take {seconds[-1]:.1f} s."
    yield f"That is {seconds[-1] / seconds[0]:.1f} times as long."


def main() -> None:
    parts = [*LEVELS, "speed"]
    parser = argparse.ArgumentParser("python -m benchmarks.similar", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; or all")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this folder, and keep it")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}. The parts are {', '.join(parts)}.")
    print(machine(None))
    if not importlib.util.find_spec("copydetect"):
        print("copydetect is not installed, so its rows are left out.")
    print("\n| Class | Students | Tool | Copies found | False pairs | Errors |")
    print("|---|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve()
        for part in options.parts or parts:
            for line in speed(root) if part == "speed" else accuracy(part, root):
                print(line, flush=True)


if __name__ == "__main__":
    main()
