"""The expected plot beside the student's, as SVG: far quicker than rendering two figures."""

import base64
import html
import math

import numpy as np

from .plots import solid_curves
from .values import Plot

_CORNER, _SIZE = np.array([88, 52]), np.array([536, 330])  # of the frame, in half pixels
_COLOURS = ("#6f58c4", "#13805f", "#d98200", "#2679c9", "#b5449b", "#6b7280")
_MOST_CURVES, _MOST_ROWS = 20, 400
_AXES = ("x", "y")


def sketch(expected: Plot, got: Plot) -> str:
    """Two HTML images on the expected plot's scale."""
    return "".join(
        f'<img alt="{title}: {html.escape(in_words(plot))}" '
        f'src="{_address(drawing(title, plot, expected))}"> '
        for title, plot in (("Expected", expected), ("Yours", got))
    )


def _address(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def in_words(plot: Plot) -> str:
    """Enough to tell two plots apart where no picture can be shown."""
    parts = [repr(plot)[1:-1]]
    for number, curve in enumerate(map(_finite, plot.curves[:5]), 1):
        if len(curve):
            (left, bottom), (right, top) = curve.min(axis=0), curve.max(axis=0)
            spans = f"x from {left:.3g} to {right:.3g}, y from {bottom:.3g} to {top:.3g}"
            parts.append(f"curve {number} joins {len(curve)} points, {spans}")
    if plot.trimmings:
        parts.append(f"it has {', '.join(plot.trimmings)}"[:200])
    return "; ".join(parts)


def drawing(title: str, plot: Plot, scale_of: Plot) -> str:
    """The data of `plot` as an SVG image, on axes that fit `scale_of`."""
    is_log = np.array([f"a logarithmic {axis} axis" in plot.trimmings for axis in _AXES])

    def scaled(rows: np.ndarray) -> np.ndarray:
        return _finite(np.where(is_log, np.log10(rows), rows))

    def placed(rows: np.ndarray) -> np.ndarray:
        x, y = ((rows - low) / extent).clip(-9, 9).T
        return np.asarray(np.column_stack([x, 1 - y]) * _SIZE).round().astype(int)

    def thinned(rows: np.ndarray) -> list[list[int]]:
        kept = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_ROWS)).astype(int)
        return list(placed(scaled(rows[kept])).tolist())

    with np.errstate(all="ignore"):
        everything = scaled(np.concatenate([scale_of.points, *solid_curves(scale_of)]))
        everything = everything.clip(-1e300, 1e300) if len(everything) else np.eye(2)
        spread = np.ptp(everything, axis=0)
        spread = np.where(spread > 1e-12 * (1 + np.abs(everything).max(axis=0)), spread, 1)
        low, extent = everything.min(axis=0) - 0.06 * spread, 1.12 * spread
        shapes = [
            f'<polyline points="{" ".join(f"{x},{y}" for x, y in thinned(curve))}" fill="none" '
            f'stroke="{_COLOURS[number % len(_COLOURS)]}" stroke-width="3"/>'
            for number, curve in enumerate(plot.curves[:_MOST_CURVES])
        ]
        shapes += [f'<circle cx="{x}" cy="{y}" r="6"/>' for x, y in thinned(plot.points)]
    (left, top), (width, height) = _CORNER, _SIZE
    frame = f'x="{left}" y="{top}" width="{width}" height="{height}"'
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="320" height="230" viewBox="0 0 640 460" '
        'font-family="sans-serif" font-size="21" fill="#1f2330">'
        f'<rect width="640" height="460" fill="white"/><rect {frame} fill="none" stroke="#999"/>'
        f'<text x="{left}" y="36" font-size="27" font-weight="bold">{html.escape(title)}</text>'
        f"{_numbers(low, extent, is_log)}{_trimmings(plot)}"
        f"<svg {frame}>{''.join(shapes)}</svg></svg>"
    )


def _finite(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows[np.isfinite(rows).all(axis=1)])


def _numbers(low: np.ndarray, extent: np.ndarray, is_log: np.ndarray) -> str:
    """A few round numbers along each axis."""
    texts = []
    (left, top), (width, height) = _CORNER, _SIZE
    for axis in (0, 1):
        power = 10.0 ** math.floor(math.log10(extent[axis] / 6))
        step = next(n * power for n in (1, 2, 5, 10, 20) if 6 * n * power >= extent[axis])
        for number in range(7):
            value = (math.ceil(low[axis] / step) + number) * step
            if (share := (value - low[axis]) / extent[axis]) > 1:
                break
            x, y, anchor = left + share * width, top + height + 26, "middle"
            if axis:
                x, y, anchor = left - 8, top + (1 - share) * height + 7, "end"
            shown = f"{10 ** min(value, 300) if is_log[axis] else value:.4g}"
            texts.append(f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{shown}</text>')
    return "".join(texts)


def _trimmings(plot: Plot) -> str:
    """Their words are not judged, so the picture says only whether they are there."""
    names = {f"a label on the {axis} axis": f"{axis} label" for axis in _AXES}
    has = [
        f"{'✓' if trimming in plot.trimmings else 'no'} {name}"
        for trimming, name in (names | {"a legend": "legend"}).items()
    ]
    return f'<text x="{_CORNER[0]}" y="444" fill="#5d6475">{" · ".join(has)}</text>'
