"""How far the board lags behind a busy room: `python benchmarks/workshop_load.py`.

Simulated participants use polycheck's own client against `polygrade workshop` on loopback, with the
board and the projector open in Chromium. The lag of an exercise's nth pass runs from the nth such
self-check to the moment the board's page shows a count of at least n. It fails at a second.
"""

import argparse
import random
import secrets
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

sys.path += [str(Path(__file__).parent.parent / part) for part in ("tests", "tests/web")]

from room_samples import copy_course, workshop_command

from browser import chromium
from polygrade.course.settings import Course
from polygrade.web.workshop.programme import load_programme

# isort: split
from polycheck.room_home import Identity
from polycheck.room_seat import Seat

LEVEL = "level2_application"
WATCH = """() => {
  window.reached = {};
  new MutationObserver(() => {
    for (const row of document.querySelectorAll("#progress tbody tr")) {
      const times = (reached[row.id.replace("exercise-", "")] ??= []);
      while (times.length < Number(row.querySelector(".done").textContent)) times.push(Date.now());
    }
  }).observe(document.body, { subtree: true, childList: true });
}"""


def seated(address: str, name: str) -> Seat:
    seat = Seat(address, Identity(name, *(secrets.token_hex(32) for _ in range(3))), {})
    seat.take()
    seat.open()
    return seat


def play(seats: list[Seat], exercises: list[Any], seconds: float) -> dict[str, list[float]]:
    """Everyone fails and then passes each exercise. Returns the times of the passes."""
    rng, script = random.Random(0), []
    for seat in seats:
        moments = iter(sorted(rng.uniform(0, seconds) for _ in range(2 * len(exercises))))
        for exercise in exercises:
            mistake = rng.choice([None, *exercise.hints])
            script.append((next(moments), seat, exercise.name, "wrong", mistake))
            script.append((next(moments), seat, exercise.name, "passed", None))
    passes, start = defaultdict(list), time.time()
    for moment, seat, name, outcome, mistake in sorted(script, key=lambda line: line[0]):
        time.sleep(max(0, start + moment - time.time()))
        seat.report((name, outcome, mistake))
        if outcome == "passed":
            # The time it was due, so that a late driver counts against the result.
            passes[name].append(start + moment)
    return passes


def lags(board: Page, passes: dict[str, list[float]]) -> list[float]:
    for name, times in passes.items():
        board.wait_for_function(f"() => reached['{name}']?.length == {len(times)}", polling=500)
    reached = board.evaluate("reached")
    return sorted(
        shown / 1000 - made
        for name, times in passes.items()
        for made, shown in zip(times, reached[name], strict=True)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        course = copy_course(Path(folder))
        *earlier, last = load_programme(Course.load(course), [LEVEL]).levels[0].exercises
        with workshop_command(course, LEVEL) as (room, _), chromium() as browser:
            seats = [seated(room.address, f"student-{n:03}") for n in range(options.participants)]
            browser.new_page().goto(room.link("projector"))
            board = browser.new_page()
            board.goto(room.link())
            board.evaluate(WATCH)
            working = earlier[-5:]
            rate = 2 * len(working) * len(seats) / options.seconds
            results = {
                f"{rate:.0f} self-checks a second": lags(
                    board, play(seats, working, options.seconds)
                ),
                "everyone at the same instant": lags(board, play(seats, [last], 0)),
            }
    for load, found in results.items():
        print(
            f"{len(seats)} participants, {load}: the board showed all {len(found)} passes, "
            f"median lag {statistics.median(found):.2f} s, worst {found[-1]:.2f} s"
        )
    return int(any(found[-1] >= 1 for found in results.values()))


if __name__ == "__main__":
    sys.exit(main())
