"""Compare two plots by what they show."""

from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .plots import ONE_PLOT, is_guide, same_points
from .values import Plot

_SLACK = 0.02  # of a curve's extent: about the width of its line
_FINE = 95  # steps across a curve, which are enough however sharply it bends


class _Curve:
    """Measured once, since a diagnosis holds each curve against many others."""

    def __init__(self, curve: Any) -> None:
        self.is_guide = is_guide(curve)
        self.as_drawn = rows = curve[:2] if self.is_guide else curve
        self.rows = rows[::-1] if len(rows) and rows[0, 0] > rows[-1, 0] else rows
        self.x, self.y = self.rows.T
        self.steps = np.diff(self.x)
        self.is_in_order = len(rows) > 1 and bool((self.steps >= 0).all())

    @cached_property
    def slack(self) -> Any:
        return _SLACK * np.ptp(self.rows, axis=0) + 1e-9 * (1 + np.abs(self.rows).max(axis=0))


_measured: WeakKeyDictionary[Plot, list[_Curve]] = WeakKeyDictionary()


def _curves(plot: Plot) -> list[_Curve]:
    if plot not in _measured:
        _measured[plot] = [*map(_Curve, plot.curves)]
    return _measured[plot]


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


def _curve_difference(expected: Plot, got: Plot) -> tuple[str, str] | None:
    wanted = [curve for curve in _curves(expected) if not curve.is_guide]
    unused, missed = _curves(got).copy(), []
    for number, curve in enumerate(wanted, 1):
        # The closest, because two expected curves may be within the slack of each other.
        ranks = [(other.is_guide, _distance(curve, other), i) for i, other in enumerate(unused)]
        if fits := [rank for rank in ranks if rank[1] <= 1]:
            del unused[min(fits)[2]]
        else:
            missed.append((number, curve))
    guides = [guide.as_drawn for guide in _curves(expected) if guide.is_guide]
    spare = [
        curve
        for curve in unused
        if not curve.is_guide and not any(_lies_along(ends, curve.rows) for ends in guides)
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


def _gap(points: _Curve, curve: _Curve, slack: float) -> float:
    """How far the points stray from the curve, in slacks, where the curve reaches."""
    inside = _is_within(points, curve)
    gaps = np.abs(np.interp(points.x[inside], curve.x, curve.y) - points.y[inside])
    return float(gaps.max() / slack) if len(gaps) else np.inf


def _is_within(points: _Curve, curve: _Curve) -> Any:
    return (points.x >= curve.x[0]) & (points.x <= curve.x[-1])


def _has_range_of(expected: _Curve, got: _Curve, may_overshoot: bool) -> bool:
    shortfalls = got.x[0] - expected.x[0], expected.x[-1] - got.x[-1]
    return all(
        (short if may_overshoot else abs(short)) <= expected.slack[0] for short in shortfalls
    )


def _distance(expected: _Curve, got: _Curve) -> float:
    """At most 1 where `got` is the expected curve, on whatever grid."""
    if len(expected.x) == len(got.x) and np.allclose(expected.rows, got.rows, equal_nan=True):
        return 0
    if not (expected.is_in_order and got.is_in_order):
        return np.inf
    if not _has_range_of(expected, got, may_overshoot=got.is_guide):
        return np.inf
    gap = _gap(expected, got, expected.slack[1])
    if got.steps.max() <= (expected.x[-1] - expected.x[0]) / _FINE:
        return min(gap, _gap(got, expected, expected.slack[1]))
    return gap


def _lies_along(ends: Any, curve: Any) -> bool:
    (run, rise), (x, y) = ends[1] - ends[0], (curve - ends[0]).T
    return bool((np.abs(run * y - rise * x) <= 1e-9 * (run**2 + rise**2)).all())


def _grid_fault(expected: _Curve, got: _Curve) -> tuple[str, str] | None:
    """What is wrong with the x of a curve whose every point is on the expected one."""
    if not expected.is_in_order or _is_within(got, expected).sum() < 3:
        return None
    if not _gap(got, expected, expected.slack[1]) <= 1:
        return None
    if not got.is_in_order:
        return "order", "runs back and forth, because its x are not in order"
    if not _has_range_of(expected, got, may_overshoot=False):
        found, wanted = (f"{curve.x[0]:.3g} to {curve.x[-1]:.3g}" for curve in (got, expected))
        return "range", f"runs from x = {found}, not from {wanted}"
    # A finer grid follows a coarser one, so only the kind can tell two such mistakes apart.
    return f"coarse: {len(got.x)}", f"joins only {len(got.x)} points, too few to follow its bends"
