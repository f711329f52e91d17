"""Tell a cell that someone ran by itself from one that Run All swept over."""

import builtins
import time
from typing import Any

# No editor says that it is running all cells, but none pauses this long between two of them.
BY_HAND_SECONDS = 1.5


class Pace:
    def __init__(self) -> None:
        self.by_hand = True
        self._watching = False
        self._cell: tuple[object, str] | None = None
        self._finished = 0.0

    def watch(self) -> None:
        """Follow the notebook's cells from now on. Outside IPython there are none."""
        shell = getattr(builtins, "get_ipython", lambda: None)()
        if shell and not self._watching:
            self._watching, self.by_hand = True, False
            shell.events.register("pre_run_cell", self._starting)
            shell.events.register("post_run_cell", self._finishing)

    def _starting(self, info: Any) -> None:
        paused = time.monotonic() - self._finished >= BY_HAND_SECONDS
        self.by_hand = paused or _cell_of(info) == self._cell

    def _finishing(self, result: Any) -> None:
        self._cell = _cell_of(result.info) if result else None
        self._finished = time.monotonic()


def _cell_of(info: Any) -> tuple[object, str]:
    # The IPython of Colab has no cell ids.
    return getattr(info, "cell_id", None), info.raw_cell
