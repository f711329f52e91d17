"""Read what a figure shows, as data."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from .values import Plot

ONE_PLOT = "a single set of axes"
_NO_STYLE = ("None", "none", "", " ", None)


def drawn_by(function: Callable[..., Any], arguments: Sequence[Any]) -> Plot:
    """What a call plots, whether it returns its figure, shows it or leaves it open."""
    import matplotlib.pyplot as plt
    from matplotlib._pylab_helpers import Gcf
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    figures: list[Any] = []
    shown: dict[Any, list[Plot]] = {}

    def open_figures() -> list[Any]:
        return [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]

    def read_and_close(*_: object, **__: object) -> None:
        # As in Jupyter, what is drawn after `show` starts a new figure.
        shown.update({figure: _panels(figure) for figure in open_figures()})
        close("all")

    def keep_and_close(fig: Any = None) -> None:
        figures.extend(open_figures())
        close(fig)

    earlier, show, close = Gcf.figs.copy(), plt.show, plt.close
    Gcf.figs.clear()
    vars(plt).update(show=read_and_close, close=keep_and_close)
    try:
        returned = function(*arguments)
        figures += open_figures()
    finally:
        vars(plt).update(show=show, close=close)
        close("all")
        Gcf.figs.update(earlier)
    figures = [figure for figure in figures if figure not in shown]
    for part in returned if isinstance(returned, tuple | list) else [returned]:
        if isinstance(part, Figure | Axes):
            figures.append(part.figure)
    shown |= {figure: _panels(figure) for figure in dict.fromkeys(figures)}
    panels = [panel for panels in shown.values() for panel in panels]
    trimmings = {name for panel in panels for name in panel.trimmings}
    if sum(len(panel.points) > 0 or len(solid_curves(panel)) > 0 for panel in panels) == 1:
        trimmings.add(ONE_PLOT)
    curves = [curve for panel in panels for curve in panel.curves]
    return Plot(curves, _joined([panel.points for panel in panels]), sorted(trimmings))


def is_guide(curve: Any) -> bool:
    """A ruled line, as from axhline or hlines, is its two ends and then a row of nan.

    It may stand for a straight curve. Otherwise it is decoration: neither demanded nor extra.
    """
    return len(curve) == 3 and bool(np.isnan(curve[2]).all())


def solid_curves(plot: Plot) -> list[Any]:
    return [curve for curve in plot.curves if not is_guide(curve)]


def same_points(expected: Any, got: Any) -> bool:
    if np.array_equal(expected, got):
        return True
    wanted, found = (np.unique(rows.round(9), axis=0) for rows in (expected, got))
    return wanted.shape == found.shape and np.allclose(wanted, found)


def _guide(ends: Any) -> Any:
    return np.vstack([ends, [np.nan, np.nan]])


def _joined(points: list[Any]) -> Any:
    return np.concatenate([np.empty((0, 2)), *points])


def _panels(figure: Any) -> list[Plot]:
    """What each set of axes holds. Twin axes are one set only if their scales are the same."""
    panels: dict[Any, tuple[list[Any], list[Any]]] = {}
    every = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    for axes in every:
        place = len(every) > 1 and (axes.get_position().bounds, axes.get_xlim(), axes.get_ylim())
        curves, points = panels.setdefault(place, ([], []))
        for is_curve, rows in _data(axes):
            (curves if is_curve else points).append(rows)
    trimmings = [name for axes in every for name in _trimmings(figure, axes)]
    return [
        Plot(curves, _joined(points), trimmings)
        for curves, points in panels.values()
        if curves or points
    ]


def _trimmings(figure: Any, axes: Any) -> list[str]:
    legends = [axes.get_legend(), *figure.legends]
    present = {
        "a label on the x axis": axes.get_xlabel() or figure.get_supxlabel(),
        "a label on the y axis": axes.get_ylabel() or figure.get_supylabel(),
        "a legend": any(legend is not None and legend.get_texts() for legend in legends),
        "a logarithmic x axis": axes.get_xscale() == "log",
        "a logarithmic y axis": axes.get_yscale() == "log",
    }
    return [name for name, there in present.items() if there]


def _data(axes: Any) -> Iterator[tuple[bool, Any]]:
    """Each curve (True) and each set of points (False), as rows of (x, y)."""
    from matplotlib.collections import LineCollection, PathCollection
    from matplotlib.container import ErrorbarContainer

    bars = (bars.lines for bars in axes.containers if isinstance(bars, ErrorbarContainer))
    whiskers = {part for _, caps, stems in bars for part in (*caps, *stems)}
    for line in axes.lines:
        if not line.get_visible() or line in whiskers:
            continue
        rows = np.array(line.get_xydata(), dtype=float).reshape(-1, 2)
        is_joined = len(rows) > 1 and line.get_linestyle() not in _NO_STYLE and line.get_linewidth()
        if line.get_transform() != axes.transData:
            if is_joined and len(rows) == 2:
                yield True, _ruled(axes, line, rows)
        elif is_joined:
            yield True, rows
        elif len(rows) and line.get_marker() not in _NO_STYLE:
            yield False, rows
    for group in axes.collections:
        if not group.get_visible() or group in whiskers:
            continue
        if isinstance(group, PathCollection):
            yield False, np.array(group.get_offsets(), dtype=float)
        elif isinstance(group, LineCollection) and group.get_transform() == axes.transData:
            for rows in _chained(group.get_segments()):
                yield True, _guide(rows) if len(rows) == 2 else rows


def _ruled(axes: Any, line: Any, ends: Any) -> Any:
    """A line that axhline, axvline or axline drew across the axes, in the data's units."""
    across = np.array(axes.get_xlim())  # asking for the limits also brings them up to date
    with np.errstate(all="ignore"):
        ends = axes.transData.inverted().transform(line.get_transform().transform(ends))
        run, rise = ends[1] - ends[0]
        if run and hasattr(line, "get_slope"):
            # An axline may leave through the top of the view, but it has no end.
            ends = np.column_stack([across, ends[0, 1] + (across - ends[0, 0]) * rise / run])
    return _guide(ends)


def _chained(segments: Sequence[Any]) -> list[Any]:
    """A curve of many colours comes as segments, each starting where the last one ended."""
    chains: list[list[Any]] = []
    for segment in (np.array(rows, dtype=float) for rows in segments if len(rows) > 1):
        if chains and (chains[-1][-1][-1] == segment[0]).all():
            chains[-1].append(segment[1:])
        else:
            chains.append([segment])
    return [np.concatenate(chain) for chain in chains]
