"""Read a figure's data, and compare two plots by what they show."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .values import Plot

_NO_STYLE = ("None", "none", "", " ", None)
_SLACK = 0.02  # of a curve's extent: about the width of its line


def drawn_by(function: Callable[..., Any], arguments: Sequence[Any]) -> Plot:
    """What a call plots, whether it returns its figure, shows it or leaves it open."""
    import matplotlib.pyplot as plt
    from matplotlib._pylab_helpers import Gcf
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    figures: list[Any] = []

    def take_figures(*_: object, **__: object) -> None:
        figures.extend(manager.canvas.figure for manager in Gcf.get_all_fig_managers())

    def keep_and_close(fig: Any = None) -> None:
        take_figures()
        close(fig)

    earlier, show, close = Gcf.figs.copy(), plt.show, plt.close
    Gcf.figs.clear()
    vars(plt).update(show=take_figures, close=keep_and_close)
    try:
        returned = function(*arguments)
        take_figures()
    finally:
        vars(plt).update(show=show, close=close)
        close("all")
        Gcf.figs.update(earlier)
    for part in returned if isinstance(returned, tuple | list) else [returned]:
        if isinstance(part, Figure | Axes):
            figures.append(part.figure)
    return _read(list(dict.fromkeys(figures)))


def _read(figures: list[Any]) -> Plot:
    from matplotlib.collections import PathCollection

    curves, points, trimmings = [], [np.empty((0, 2))], set()
    for figure in figures:
        for axes in figure.axes:
            for line in axes.lines:
                # Guides such as axhline are drawn in other coordinates, and are not data.
                if line.get_visible() and line.get_transform() == axes.transData:
                    rows = np.array(line.get_xydata(), dtype=float).reshape(-1, 2)
                    if len(rows) and line.get_linestyle() not in _NO_STYLE and line.get_linewidth():
                        curves.append(rows)
                    elif line.get_marker() not in _NO_STYLE:
                        points.append(rows)
            for dots in axes.collections:
                if isinstance(dots, PathCollection) and dots.get_visible():
                    points.append(np.array(dots.get_offsets(), dtype=float))
            legends = [axes.get_legend(), *figure.legends]
            present = {
                "a label on the x axis": axes.get_xlabel() or figure.get_supxlabel(),
                "a label on the y axis": axes.get_ylabel() or figure.get_supylabel(),
                "a legend": any(legend is not None and legend.get_texts() for legend in legends),
                "a logarithmic x axis": axes.get_xscale() == "log",
                "a logarithmic y axis": axes.get_yscale() == "log",
            }
            trimmings |= {name for name, there in present.items() if there}
    return Plot(curves, np.concatenate(points), sorted(trimmings))


def plot_difference(expected: Plot, got: Plot) -> tuple[str, str] | None:
    """The kind of the first difference and a sentence about it."""
    if not len(got.points) and not got.curves:
        return "empty plot", "Nothing was plotted."
    wanted, found = _distinct(expected.points), _distinct(got.points)
    if len(wanted) and (wanted.shape != found.shape or not np.allclose(wanted, found)):
        return "points", "The plot does not show the data, and only the data, as separate points."
    if len(got.curves) != len(expected.curves):
        return "curves", f"The plot has {len(got.curves)} curves, not {len(expected.curves)}."
    unused = list(range(len(got.curves)))
    for number, curve in enumerate(expected.curves, 1):
        same = next((i for i in unused if _follows(curve, got.curves[i])), None)
        if same is None:
            return "curves", (
                f"No curve in the plot follows expected curve {number}. Check its values, "
                "its range of x, and that x is in order and fine enough."
            )
        unused.remove(same)
    missing = [name for name in expected.trimmings if name not in got.trimmings]
    if missing:
        return "trimmings", f"The plot lacks {' and '.join(missing)}."
    return None


def _distinct(rows: Any) -> Any:
    return np.unique(rows.round(9), axis=0)


def _ascending(curve: Any) -> Any:
    return curve[::-1] if len(curve) and curve[0, 0] > curve[-1, 0] else curve


def _follows(expected: Any, got: Any) -> bool:
    expected, got = _ascending(expected), _ascending(got)
    if expected.shape == got.shape and np.allclose(expected, got, equal_nan=True):
        return True
    if any(len(curve) < 2 or not (np.diff(curve[:, 0]) >= 0).all() for curve in (expected, got)):
        return False
    (x, y), slack = expected.T, _SLACK * np.ptp(expected, axis=0) + 1e-9
    if not (got[0, 0] <= x[0] + slack[0] and got[-1, 0] >= x[-1] - slack[0]):
        return False
    covered = (x >= got[0, 0]) & (x <= got[-1, 0])
    gaps = np.abs(np.interp(x, *got.T) - y)[covered]
    return bool(covered.any() and (gaps <= slack[1]).all())
