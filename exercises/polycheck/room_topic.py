"""Work out, in the kernel, which exercise a participant means.

What they pass may be their answer. So it is only compared with the room's own list of exercises,
and the one thing that can come out is a name from that list.
"""

from collections.abc import Mapping
from typing import Any

from .public import levels
from .room_home import Checked


def exercise_meant(
    topic: object,
    offer: Mapping[str, Any],
    namespace: Mapping[str, object],
    latest: Mapping[str, Checked],
) -> list[str]:
    """The exercises that `topic` stands for. A label such as G1 may cover several."""
    level_of: dict[str, str] = {name: level for name, level, _ in offer["exercises"]}
    if holders := [name for name in level_of if name in namespace and namespace[name] is topic]:
        # Python shares small values such as "B", and naming both holders would say they agree.
        return holders if len(holders) == 1 else []
    text = getattr(topic, "__name__", None) if callable(topic) else topic
    if not isinstance(text, str):
        return []
    text = " ".join(text.casefold().split())
    labelled = []
    for name, _, label in offer["exercises"]:
        if text in (name.casefold(), f"{label} {name}".casefold()):
            return [name]
        if label and text == label.casefold():
            labelled.append(name)
    level = _own_level(level_of, latest) or offer["level_shown"]
    return [name for name in labelled if level_of[name] == level]


def _own_level(level_of: Mapping[str, str], latest: Mapping[str, Checked]) -> str | None:
    """Every level has a G1. A handout carries one level; otherwise the last check tells."""
    if len(levels()) == 1:
        return next(iter(levels()))
    return next((level_of[name] for name in reversed(list(latest)) if name in level_of), None)
