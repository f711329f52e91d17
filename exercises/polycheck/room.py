"""A live workshop, from the participant's side.

After `join`, each self-check sends the exercise's name, its outcome and the name of a recognised
mistake. No code and no answer is ever sent, and nothing at all before `join`.
"""

import builtins
import os
import sys
from typing import Any

from .findings import DONE
from .room_home import Checked, identify
from .room_pace import Pace
from .room_request import Away, Refused
from .room_seat import Seat
from .room_topic import exercise_meant

_NOT_JOINED = 'You are not in a workshop. Run polycheck.join("address", "your name") first.'

_seat: Seat | None = None
_pace = Pace()
# Each exercise's last outcome in this kernel, oldest first, for a join to catch up with.
_latest: dict[str, Checked] = {}


def join(address: str, name: str) -> None:
    """Join the workshop at `address`. Only the instructor sees your name."""
    global _seat
    # The line stays in the notebook that is handed in and graded.
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    address, name = str(address).strip().rstrip("/"), " ".join(str(name).split())
    if not address.lower().startswith(("http://", "https://")):
        address = f"http://{address}"
    seat = Seat(address, identify(address, name), _latest, _seat.known_key if _seat else None)
    try:
        news = seat.take()
    except Away as error:
        news = (
            f"Not joined yet: {error} Compare that address with the one on the screen.\n"
            "Carry on working. This notebook keeps trying, and will bring the board up to date."
        )
    except Refused as error:
        print(f"Could not join: {error} Your self-checks work as usual.")
        return
    if _seat:
        _seat.close(keep=True)
    print(
        f"{news}\nThe instructor sees the outcome of each self-check and any recognised mistake, "
        "never your code or answers.\n"
        "polycheck.ask_for_help() raises your hand, and polycheck.leave() stops the reports."
    )
    _seat = seat
    seat.open()
    _pace.watch()


def leave() -> None:
    """Stop reporting, and erase your name and reports from the room."""
    global _seat
    if _seat is None:
        print(_NOT_JOINED)
        return
    _seat.close()
    try:
        _seat.ask("leave")
        print("You have left, and the room has erased your name and reports.")
    except Away as error:
        print(
            f"Reports have stopped, but your name may still be on the board: {error}\n"
            "Run polycheck.leave() again when the room is back."
        )
        return
    except Refused:
        print("Reports have stopped. The room at this address holds nothing about you.")
    _seat = None


def ask_for_help(exercise: object = None) -> None:
    """Raise your hand. You may say where, as "G9" or "poly_mse"; nothing else is sent."""
    if not (seat := _seat_in_use()):
        return
    # The board should know of the check that led to the question.
    seat.flush(1)
    try:
        meant = _meant(seat, exercise, sys._getframe(1).f_globals)
        undone = [name for name in meant if name not in _latest or _latest[name][1] not in DONE]
        name = next(iter(undone or meant), None)
        place = seat.ask("help", exercise=name, by_hand=_pace.by_hand)["place"]
    except (Away, Refused) as error:
        print(f"Could not raise your hand: {error}")
        return
    if place is None:
        print("You have asked before, so your hand stays down. To raise it, run this cell again.")
        return
    print(f"Your hand is up{f' for {name}' if name else ''}. You are number {place} in the queue.")
    if exercise is not None and name is None:
        print("What you put in the brackets was not sent. Tell the instructor in person.")


def solution(exercise: object) -> None:
    """Show a worked solution that the instructor has revealed."""
    if not (seat := _seat_in_use()):
        return
    reason = "This workshop has no exercise of that name. Copy the line from the screen."
    texts = []
    try:
        for name in _meant(seat, exercise, sys._getframe(1).f_globals):
            try:
                texts.append(seat.ask("solution", exercise=name)["markdown"])
            except Refused as error:
                reason = str(error)
    except (Away, Refused) as error:
        reason = str(error)
    text = "\n\n".join(texts)
    if not texts:
        print(f"No solution to show: {reason}")
    elif display := getattr(builtins, "display", None):
        display({"text/markdown": text, "text/plain": text}, raw=True)
    else:
        print(text)


def report(exercise: str, outcome: str, mistake: str | None) -> None:
    """Queue a self-check's outcome. This never waits for the network."""
    checked = (exercise, outcome, mistake)
    # After a restart an exercise is unattempted again, which must not hide what was done.
    if outcome != "not_attempted":
        _latest.pop(exercise, None)
        _latest[exercise] = checked
    if _seat:
        _seat.report(checked)


def _seat_in_use() -> Seat | None:
    if _seat and _seat.is_open:
        return _seat
    print(_seat and _seat.why_closed or _NOT_JOINED)
    return None


def _meant(seat: Seat, topic: object, namespace: dict[str, Any]) -> list[str]:
    return [] if topic is None else exercise_meant(topic, seat.ask("exercises"), namespace, _latest)
