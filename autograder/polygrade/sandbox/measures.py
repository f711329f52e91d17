"""While matplotlib lays out one figure, measure each axis and text once, and not a dozen times."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.text import Text

# For each figure that is being laid out: an artist's last state, and what was measured in it.
_scopes: list[dict[Any, tuple[Hashable, Any]]] = []


def remember_measures() -> None:
    _remember(Axis, "_update_ticks", _state_of_axis)
    _remember(Text, "_get_layout", _state_of_text)
    TightLayoutEngine.execute = measuring_once()(TightLayoutEngine.execute)  # type: ignore[method-assign]


@contextlib.contextmanager
def measuring_once() -> Iterator[None]:
    """Meanwhile, only matplotlib may change the figure."""
    _scopes.append({})
    try:
        yield
    finally:
        _scopes.pop()


def _remember(kind: type, name: str, state_of: Callable[..., Hashable]) -> None:
    measure = getattr(kind, name)

    @functools.wraps(measure)
    def remembered(artist: Any, *arguments: Any) -> Any:
        if not _scopes or (state := state_of(artist, *arguments)) is None:
            return measure(artist, *arguments)
        known = _scopes[-1]
        if known.get(artist, (None,))[0] != state:
            known[artist] = state, measure(artist, *arguments)
        return known[artist][1]

    setattr(kind, name, remembered)


def _state_of_axis(axis: Any) -> Hashable:
    if type(axis) not in (XAxis, YAxis):
        return None
    return axis.axes.viewLim.get_points().tobytes(), axis.axes.bbox.get_points().tobytes()


def _state_of_text(text: Any, renderer: Any) -> Hashable:
    if type(text) is not Text or text.get_wrap():
        return None
    shape = text.get_rotation(), text.get_horizontalalignment(), text.get_verticalalignment()
    return text.get_text(), text.get_fontsize(), shape, renderer
