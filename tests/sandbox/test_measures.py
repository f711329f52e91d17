"""Measuring each axis and text once changes no pixel."""

import contextlib

import numpy as np
import pytest
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.text import Text

from polygrade.sandbox.measures import measuring_once, remember_measures

X = np.linspace(1, 9, 30)


def panels(figure):
    for scale, axes in enumerate(figure.subplots(2, 2, sharex=True).flat):
        axes.plot(X, 1e4**scale * X, label=f"$10^{scale}$")
        axes.set(title="a title", ylabel="two\nlines")
        axes.legend()


def field(figure):
    axes = figure.add_subplot(aspect="equal")
    contours = axes.contour(np.outer(X, X[:9]))
    axes.clabel(contours)
    figure.colorbar(contours, label="height")


def twins(figure):
    axes = figure.add_subplot(yscale="log", title="a long title that is wrapped " * 5)
    axes.title.set_wrap(True)
    axes.plot(X, X**3)
    axes.twinx().bar(X, X)
    axes.secondary_xaxis("top", functions=(np.square, np.sqrt))
    axes.inset_axes((0.1, 0.6, 0.3, 0.3)).plot(X)
    axes.tick_params(rotation=40)


def other_kinds(figure):
    figure.add_subplot(131, projection="polar").plot(X, X)
    figure.add_subplot(132, projection="3d").plot(X, X, X)
    figure.add_subplot(133).table([["a", "a cell that must shrink"]], loc="center")


def drawn(draw, layout, scope):
    figure = FigureCanvasAgg(Figure(layout=layout)).figure
    draw(figure)
    with scope():
        figure.canvas.draw()
        edges = figure.get_tightbbox().bounds
    return bytes(figure.canvas.buffer_rgba()), edges


@pytest.mark.parametrize("layout", [None, "tight", "constrained"])
@pytest.mark.parametrize("draw", [panels, field, twins, other_kinds])
def test_the_same_pixels(monkeypatch, draw, layout):
    theirs = drawn(draw, layout, contextlib.nullcontext)
    for kind, name in (
        (Axis, "_update_ticks"),
        (Text, "_get_layout"),
        (TightLayoutEngine, "execute"),
    ):
        monkeypatch.setattr(kind, name, getattr(kind, name))  # so that it is put back
    remember_measures()
    assert drawn(draw, layout, measuring_once) == theirs
