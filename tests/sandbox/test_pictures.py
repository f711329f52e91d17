"""A figure that is drawn once shows what IPython's two drawings show."""

import base64
import io

import numpy as np
import pytest
from IPython.core import pylabtools
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from polygrade.sandbox import pictures

USUAL = {"fmt": "png", "bbox_inches": "tight", "base64": True}
EDITS = {
    "plain": lambda axes: axes.set(title="$x^2$", xlabel="x", ylabel="y"),
    "equal aspect": lambda axes: axes.set(aspect="equal", ylim=(0, 1), xlim=(0, 4)),
    "legend beside the axes": lambda axes: axes.legend(loc="upper left", bbox_to_anchor=(1.3, 1)),
    "text far below": lambda axes: axes.text(0, -0.8, "a note", transform=axes.transAxes),
    "constrained": lambda axes: axes.figure.set_layout_engine("constrained"),
    "dark": lambda axes: axes.figure.set_facecolor("black"),
    "see-through": lambda axes: axes.figure.set_facecolor("none"),
}


def printed(print_figure, edit):
    figure = FigureCanvasAgg(Figure()).figure
    axes = figure.add_subplot()
    axes.plot([0, 1, 2], [1, 0, 1], linewidth=9, label="a line")
    edit(axes)
    return Image.open(io.BytesIO(base64.b64decode(print_figure(figure, **USUAL)))).convert("RGBA")


@pytest.mark.parametrize("edit", EDITS)
def test_the_same_picture(edit):
    ours, theirs = (
        printed(f, EDITS[edit]) for f in (pictures.print_figure, pylabtools.print_figure)
    )
    assert ours.size == pytest.approx(theirs.size, rel=0.03)
    ours, theirs = (np.asarray(image.resize((16, 12)), float) for image in (ours, theirs))
    assert np.abs(ours - theirs).mean() < 2


def test_an_empty_figure_shows_nothing():
    assert pictures.print_figure(FigureCanvasAgg(Figure()).figure, **USUAL) is None


def test_a_shortcut_that_no_longer_fits_costs_no_picture(monkeypatch):
    monkeypatch.setattr(pictures, "Bbox", None)
    ours, theirs = (
        printed(f, EDITS["plain"]) for f in (pictures.print_figure, pylabtools.print_figure)
    )
    assert ours.tobytes() == theirs.tobytes()
