"""What `plot_fits` earns in each style, and what `draws=True` accepts of any exercise."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection
from numpy.polynomial import Polynomial

from marking import marks, suite_of, verdicts
from polycheck.plot_agreement import plot_difference
from polycheck.plots import drawn_by
from polycheck.sketch import sketch

plt.switch_backend("agg")


def line(grid, values, degree):
    plt.plot(grid, values, label=str(degree))


def plot_fits(
    *,
    grid=lambda x: np.linspace(x.min(), x.max(), 120),
    points=plt.scatter,
    curve=line,
    constant=None,
    before=lambda: None,
    labels="xy",
    legend=plt.legend,
):
    """An answer, right but for the parts that are given."""

    def answer(x, y, degrees):
        points(x, y)
        for degree in degrees:
            before()
            draw = constant if constant and not degree else curve
            draw(grid(x), Polynomial.fit(x, y, degree)(grid(x)), degree)
        plt.gca().set(**{f"{axis}label": axis for axis in labels})
        legend()

    return answer


def values(count, margin=0):
    return lambda x: np.linspace(x.min() - margin, x.max() + margin, count)


def collection(grid, fitted, degree):
    plt.gca().add_collection(LineCollection([np.c_[grid, fitted]], label=str(degree)))


def coloured_segments(grid, fitted, degree):
    rows = np.c_[grid, fitted]
    plt.gca().add_collection(LineCollection(np.stack([rows[:-1], rows[1:]], 1), label=str(degree)))


def straight_by_axline(grid, fitted, degree):
    if degree > 1:
        return line(grid, fitted, degree)
    return plt.axline((grid[0], fitted[0]), (grid[9], fitted[9]), label=str(degree))


def with_guides(x, y):
    plt.scatter(x, y)
    plt.axhline(0)
    plt.axvline(0)
    plt.vlines(x, 0, y)


def by_pandas(x, y, degrees):
    grid = np.linspace(x.min(), x.max(), 100)
    ax = pd.DataFrame({"x": x, "y": y}).plot.scatter("x", "y", c=y, colorbar=True)
    fits = pd.DataFrame({d: Polynomial.fit(x, y, d)(grid) for d in degrees}, index=grid)
    fits.plot(ax=ax, xlabel="x")


def colours_run_out(x, y, degrees):
    colours = iter("rgb")
    plot_fits(curve=lambda *data: plt.plot(*data[:2], next(colours), label="fit"))(x, y, degrees)


RIGHT = {
    "100 values": plot_fits(grid=values(100)),
    "1000 values": plot_fits(grid=values(1000)),
    "arange": plot_fits(grid=lambda x: np.arange(x.min(), x.max(), 0.01)),
    "hlines": plot_fits(constant=lambda x, y, _: plt.hlines(y[0], x[0], x[-1], label="0")),
    "axhline": plot_fits(constant=lambda _, y, __: plt.axhline(y[0], label="0")),
    "two ends": plot_fits(constant=lambda x, y, _: line(x[[0, -1]], y[:2], 0)),
    "axline": plot_fits(curve=straight_by_axline),
    "collection": plot_fits(curve=collection),
    "segments": plot_fits(curve=coloured_segments),
    "step": plot_fits(curve=lambda x, y, d: plt.step(x, y, label=str(d))),
    "errorbar": plot_fits(points=lambda x, y: plt.errorbar(x, y, 0.5, fmt="o", capsize=3)),
    "one by one": plot_fits(points=lambda *xy: [plt.plot(*p, marker="o") for p in np.c_[xy]]),
    "band": plot_fits(curve=lambda x, y, d: (line(x, y, d), plt.fill_between(x, y - 1, y + 1))),
    "guides": plot_fits(points=with_guides),
    "spare figure": plot_fits(points=lambda x, y: (plt.figure(), plt.subplots()[1].scatter(x, y))),
    "pandas": by_pandas,
}
WRONG = {
    "no legend": (plot_fits(legend=list), 0.9, "no_legend"),
    "no legend, 100 values": (plot_fits(legend=list, grid=values(100)), 0.9, "no_legend"),
    "no legend, 999 values": (plot_fits(legend=list, grid=values(999)), 0.9, "no_legend"),
    "legend too late": (plot_fits(legend=lambda: (plt.show(), plt.legend("a"))), 0.9, "no_legend"),
    "no labels": (plot_fits(labels=""), 0.9, "no_axis_labels"),
    "one label": (plot_fits(labels="x"), 0.9, "no_axis_labels"),
    "no words": (plot_fits(labels="", legend=list), 0.8, ...),
    "99 values": (plot_fits(grid=values(99)), 0.85, ...),
    "50 values": (plot_fits(grid=values(50)), 0.85, "coarse_grid"),
    "20 values": (plot_fits(grid=values(20)), 0.85, ...),
    "too wide": (plot_fits(grid=values(200, 0.5)), 0.8, ...),
    "too narrow": (plot_fits(grid=values(200, -0.5)), 0.8, ...),
    "too wide, no legend": (plot_fits(grid=values(200, 0.5), legend=list), 0.7, ...),
    "a figure each": (plot_fits(before=plt.figure), 0.8, "several_plots"),
    "show in the loop": (plot_fits(before=lambda: plt.show()), 0.8, "several_plots"),
    "twin axes": (plot_fits(before=plt.twinx), 0.8, "several_plots"),
    "sorted data": (plot_fits(grid=np.sort), 0.55, "too_few_points"),
    "fails on four degrees": (colours_run_out, 0.7, ...),
    "only the data": (lambda x, y, _: plt.scatter(x, y), 0.1, ...),
    "only words": (lambda *_: plt.gca().set(xlabel="x", ylabel="y"), 0, ...),
}


@pytest.mark.parametrize("style", RIGHT)
def test_right_plot_gets_full_marks_and_agrees_with_the_reference(style):
    assert marks(3, "plot_fits", RIGHT[style]) == {(1, None)}
    case = np.array([1, 0, 4, 7, 2, 5, 6, 3.0]), np.array([3, 1, 2, 6, 1, 6, 3, 5.0]), [0, 1, 7]
    expected, got = (drawn_by(f, case) for f in (suite_of(3).reference("plot_fits"), RIGHT[style]))
    assert plot_difference(expected, got) is None
    assert "nan" not in sketch(expected, got)


@pytest.mark.parametrize("slip", WRONG)
def test_wrong_plot_loses_only_its_part(slip):
    answer, share, mistake = WRONG[slip]
    for verdict in verdicts(3, "plot_fits", answer, secrets=2):
        assert verdict.share == pytest.approx(share)
        assert mistake in (..., verdict.mistake)


def wave(count=200, low=0, high=3):
    x = np.linspace(low, high, count)
    plt.plot(x, np.sin(x))


def two_panels():
    for place in (121, 122):
        plt.subplot(place)
        wave()


def kind_of_difference(reference, answer):
    found = plot_difference(drawn_by(reference, ()), drawn_by(answer, ()))
    return found and found[0].partition(":")[0]


@pytest.mark.parametrize(
    ("reference", "answer", "kind"),
    [
        (wave, lambda: wave(30), None),
        (lambda: wave(30), wave, None),
        (wave, lambda: wave(4), "coarse"),
        (wave, lambda: wave(high=4), "range"),
        (wave, lambda: wave(low=1), "range"),
        (wave, lambda: (wave(), plt.hlines(0, 0, 3)), None),
        (lambda: (wave(), plt.axhline(0)), wave, None),
        (lambda: (wave(), plt.axhline(0)), lambda: (wave(), plt.plot([0, 3], [0, 0])), None),
        (wave, lambda: (wave(), plt.plot([0, 3], [0, 0])), "curves"),
        (lambda: plt.plot([0, 3], [1, 1]), lambda: plt.axhline(2), "curves"),
        (lambda: plt.plot([0, 3], [1, 1]), lambda: plt.hlines(1, 0, 2), "curves"),
        (two_panels, two_panels, None),
        (two_panels, lambda: (wave(), wave()), None),
        (lambda: (wave(), wave()), two_panels, "trimmings"),
    ],
)
def test_any_drawing(reference, answer, kind):
    assert kind_of_difference(reference, answer) == kind
