"""Draw an inline figure once. IPython draws it twice: to find its edges, and then to keep."""

import base64
import contextlib
import io
import sys
from typing import Any

import numpy as np
from IPython.core import pylabtools
from IPython.core.getipython import get_ipython
from matplotlib import pyplot, rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from polygrade.sandbox.figure_digest import figure_digest
from polygrade.sandbox.measures import measuring_once, remember_measures
from polygrade.sandbox.wire import seal

_ipythons = pylabtools.print_figure
_USUAL = {"fmt": "png", "bbox_inches": "tight", "base64": True}


def draw_figures_once() -> None:
    """Call this before the inline backend starts, which looks the function up."""
    vars(pylabtools).update(print_figure=print_figure)
    remember_measures()
    redraw = vars(pyplot)["_draw_all_if_interactive"]

    def redraw_unless_shown() -> None:
        """After each cell, pyplot would draw the figures that are about to be drawn for showing."""
        inline = sys.modules.get("matplotlib_inline.backend_inline")
        if not (inline and inline.show._draw_called and "inline" in pyplot.get_backend()):
            redraw()

    vars(pyplot).update(_draw_all_if_interactive=redraw_unless_shown)


def print_figure(figure: Figure, *positional: Any, **options: Any) -> Any:
    if options != _USUAL or positional:
        return _ipythons(figure, *positional, **options)
    known = getattr(get_ipython(), "known_figures", None)
    if known is None or not (digest := figure_digest(figure)):
        return _picture(figure)
    if seal(digest) in known:
        return f"{digest}:"
    return (picture := _picture(figure)) and f"{digest}:{picture}"


def _picture(figure: Figure) -> Any:
    with contextlib.suppress(Exception):  # if the fault is the figure's, IPython will meet it too
        if png := _cropped(figure):
            return base64.b64encode(png).decode()
    return _ipythons(figure, fmt="png", bbox_inches="tight", base64=True)


def _cropped(figure: Figure) -> bytes | None:
    """None if something lies off the canvas, such as a legend beside the axes."""
    canvas = figure.canvas
    if not figure.axes or type(canvas) is not FigureCanvasAgg or rcParams["savefig.transparent"]:
        return None
    with measuring_once():
        canvas.draw()
        drawn = figure.get_tightbbox().transformed(figure.dpi_scale_trans)
    if not all(figure.bbox.contains(*corner) for corner in drawn.get_points()):
        return None
    kept = Bbox.intersection(drawn.padded(rcParams["savefig.pad_inches"] * figure.dpi), figure.bbox)
    assert kept
    image = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    image = image.crop((kept.x0, image.height - kept.y1, kept.x1, image.height - kept.y0))
    if figure.patch.get_facecolor()[3] == 1:  # type: ignore[misc]
        image = image.convert("RGB")
    png = io.BytesIO()
    image.save(png, "png", compress_level=1)
    return png.getvalue()
