"""Read a figure's data, and compare two plots by what they show."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from .values import Plot

ONE_PLOT = "a single set of axes"
_NO_STYLE = ("None", "none", "", " ", None)
_SLACK = 0.02  # of a curve's extent: about the width of its line
_FINE = 95  # steps across a curve, which are enough however sharply it bends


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


def plot_difference(expected: Plot, got: Plot) -> tuple[str, str] | None:
    """The kind of the first difference and a sentence about it."""
    if not len(got.points) and not got.curves:
        return "empty plot", "Nothing was plotted."
    if len(expected.points) and not same_points(expected.points, got.points):
        return "points", "The plot does not show the data, and only the data, as separate points."
    with np.errstate(all="ignore"):
        if found := _curve_difference(expected, got):
            return found
    missing = [name for name in expected.trimmings if name not in got.trimmings]
    if ONE_PLOT in missing:
        return "trimmings", "This is drawn on several figures or axes. It belongs in one plot."
    return ("trimmings", f"The plot lacks {' and '.join(missing)}.") if missing else None


def same_points(expected: Any, got: Any) -> bool:
    wanted, found = (np.unique(rows.round(9), axis=0) for rows in (expected, got))
    return wanted.shape == found.shape and np.allclose(wanted, found)


def _curve_difference(expected: Plot, got: Plot) -> tuple[str, str] | None:
    wanted, unused, missed = solid_curves(expected), list(got.curves), []
    for number, curve in enumerate(wanted, 1):
        # The closest, because two expected curves may be within the slack of each other.
        ranks = [(is_guide(other), _distance(curve, other), i) for i, other in enumerate(unused)]
        if fits := [rank for rank in ranks if rank[1] <= 1]:
            del unused[min(fits)[2]]
        else:
            missed.append((number, curve))
    guides = [guide for guide in expected.curves if is_guide(guide)]
    spare = [
        curve
        for curve in unused
        if not is_guide(curve) and not any(_lies_along(guide[:2], curve) for guide in guides)
    ]
    for _, curve in missed:
        for other in unused:
            if fault := _grid_fault(curve, other):
                which = "Your curve" if len(wanted) == 1 else "One of your curves"
                return fault[0], f"{which} has the right values, but it {fault[1]}."
    if len(spare) != len(missed):
        count = len(wanted) - len(missed) + len(spare)
        return "curves", f"The plot has {count} curves, not {len(wanted)}."
    if missed:
        return "curves", (
            f"No curve in the plot follows expected curve {missed[0][0]}. Check its values, "
            "its range of x, and that x is in order and fine enough."
        )
    return None


def _ascending(curve: Any) -> Any:
    curve = curve[:2] if is_guide(curve) else curve
    return curve[::-1] if len(curve) and curve[0, 0] > curve[-1, 0] else curve


def _is_in_order(curve: Any) -> bool:
    return len(curve) > 1 and bool((np.diff(curve[:, 0]) >= 0).all())


def _slack(curve: Any) -> Any:
    return _SLACK * np.ptp(curve, axis=0) + 1e-9 * (1 + np.abs(curve).max(axis=0))


def _gap(rows: Any, curve: Any, slack: float) -> float:
    """How far the rows stray from the curve, in slacks, where the curve reaches."""
    x, y = rows[(rows[:, 0] >= curve[0, 0]) & (rows[:, 0] <= curve[-1, 0])].T
    return float(np.abs(np.interp(x, *curve.T) - y).max() / slack) if len(x) else np.inf


def _has_range_of(expected: Any, got: Any, may_overshoot: bool) -> bool:
    shortfall = (got[[0, -1], 0] - expected[[0, -1], 0]) * [1, -1]
    return bool(((shortfall if may_overshoot else abs(shortfall)) <= _slack(expected)[0]).all())


def _distance(expected: Any, got: Any) -> float:
    """At most 1 where `got` is the expected curve, on whatever grid."""
    is_ruled, expected, got = is_guide(got), _ascending(expected), _ascending(got)
    if expected.shape == got.shape and np.allclose(expected, got, equal_nan=True):
        return 0
    if not (_is_in_order(expected) and _is_in_order(got)):
        return np.inf
    if not _has_range_of(expected, got, may_overshoot=is_ruled):
        return np.inf
    slack = _slack(expected)[1]
    gap = _gap(expected, got, slack)
    if np.diff(got[:, 0]).max() <= np.ptp(expected[:, 0]) / _FINE:
        return min(gap, _gap(got, expected, slack))
    return gap


def _lies_along(ends: Any, curve: Any) -> bool:
    (run, rise), (x, y) = ends[1] - ends[0], (curve - ends[0]).T
    return bool((np.abs(run * y - rise * x) <= 1e-9 * (run**2 + rise**2)).all())


def _grid_fault(expected: Any, got: Any) -> tuple[str, str] | None:
    """What is wrong with the x of a curve whose every point is on the expected one."""
    expected, got = _ascending(expected), _ascending(got)
    if not _is_in_order(expected) or len(got) < 2:
        return None
    inside = (got[:, 0] >= expected[0, 0]) & (got[:, 0] <= expected[-1, 0])
    if inside.sum() < 3 or not _gap(got, expected, _slack(expected)[1]) <= 1:
        return None
    if not _is_in_order(got):
        return "order", "runs back and forth, because its x are not in order"
    if not _has_range_of(expected, got, may_overshoot=False):
        found, wanted = (f"{rows[0, 0]:.3g} to {rows[-1, 0]:.3g}" for rows in (got, expected))
        return "range", f"runs from x = {found}, not from {wanted}"
    # A finer grid follows a coarser one, so only the kind can tell two such mistakes apart.
    return f"coarse: {len(got)}", f"joins only {len(got)} points, too few to follow its bends"
