"""A marker's rubric: each check reads one thing from the same two figures.

So any mix of slips loses just its own parts, whether or not it has a name.
"""

import contextlib
from functools import lru_cache

import matplotlib.pyplot as plt
import numpy as np
from numpy.polynomial import Polynomial

from checks.level3_analysis.inputs import spread_out
from polycheck.plots import ONE_PLOT, is_guide, same_points
from polycheck.values import Plot
from polygrade.checks import Function

plot_fits = Function(
    "plot_fits",
    # Degree 7 bends so sharply here that the self-check can see a grid of 50 values.
    examples=[
        (
            np.array([1.0, 0.0, 4.0, 7.0, 2.0, 5.0, 6.0, 3.0]),
            np.array([3.0, 1.0, 2.0, 6.0, 1.5, 6.0, 3.0, 4.5]),
            [1, 7],
        )
    ],
    draws=True,
)
DEGREES = [1, 3, 6], [5, 0, 2, 4]
WIDTH = 4  # exactly, so that a student's margin or step has the same effect under every secret


def noisy_wave(rng, count, low):
    x = np.sort(spread_out(rng, count))
    x = low + rng.integers(1, 16) / 64 + WIDTH * ((x - x[0]) / np.ptp(x))
    return x, 3 + 2 * np.sin(2 * x) + x + rng.normal(0, 0.5, count)


def cases(rng):
    """Points in order, and points with negative and repeated x whose extremes are in mid-list."""
    x, y = noisy_wave(rng, 10, -2.75)
    rows = [3, *rng.permutation([0, 1, 2, 4, 5, 7, 8, 9]), 3, 6]
    unsorted = x[rows], y[rows] + rng.normal(0, 0.2, len(rows))
    return [(*noisy_wave(rng, 9, 0.375), DEGREES[0]), (*unsorted, DEGREES[1])]


class Drawing:
    """One call's plot, with its curves sorted by the fit that they lie on."""

    def __init__(self, data, degrees, plot):
        self.data, self.degrees, self.plot = data, degrees, plot
        fits = {degree: np.polyfit(*data.T, degree) for degree in degrees}
        self.grids, self.ruled, self.extras = {}, set(), 0
        for curve in sorted(plot.curves, key=is_guide):
            x, y = (curve[:2] if is_guide(curve) else curve).T
            places = len(np.unique(x))
            gaps = {d: np.abs(y - np.polyval(p, x)).max() for d, p in fits.items() if places > d}
            degree = min(gaps, key=gaps.get, default=None)
            if degree is not None and gaps[degree] < 0.01 and degree not in self.grids:
                self.grids[degree] = x
                self.ruled |= {degree} if is_guide(curve) else set()
            elif not is_guide(curve):
                self.extras += 1

    def full_grids(self):
        """The x of each degree's curve, once every degree has one that goes between the data."""
        for degree in self.degrees:
            assert degree in self.grids, f"No curve is the least-squares fit of degree {degree}."
            assert degree < 2 or not set(self.grids[degree].tolist()) <= set(self.data[:, 0]), (
                "The fits are drawn only at the data's x, and not in between."
            )
        return self.grids


@lru_cache(maxsize=len(DEGREES))
def read(trial, degrees):
    plot = trial.got.value
    if isinstance(plot, Plot) and (plot.curves or len(plot.points)):
        return Drawing(trial.expected.value.points, degrees, plot)
    return None


def drawings(student, rng, every=False):
    """The two plots, or without `every`, those that the function managed to draw."""
    if not student.trials:  # drawing is slow, so the first check does it for all
        with contextlib.suppress(AssertionError):
            student.agrees(cases(rng))
    found = {t: read(t, tuple(d)) for t, d in zip(student.trials, DEGREES, strict=True)}
    failed = [trial for trial, drawing in found.items() if not drawing]
    assert len(failed) < (1 if every else len(found)), failed[0].problem.text
    return list(filter(None, found.values()))


@plot_fits.check(weight=2)
def test_points(student, rng):
    """The data, as separate points"""
    for drawing in drawings(student, rng):
        assert same_points(drawing.data, drawing.plot.points), (
            "The plot does not show the data, and only the data, as separate points."
        )


@plot_fits.check(weight=2)
def test_every_fit(student, rng):
    """The least-squares curve of each degree, 0 included, for x in any order"""
    for drawing in drawings(student, rng, every=True):
        drawing.full_grids()


@plot_fits.check()
def test_no_other_curves(student, rng):
    """The fits are the only curves"""
    for drawing in drawings(student, rng):
        assert drawing.grids, "The plot shows none of the fits."
        assert not drawing.extras, "The plot has a curve besides one fit for each degree."


@plot_fits.check(weight=4)
def test_range(student, rng):
    """Each curve runs from the smallest x to the largest"""
    for drawing in drawings(student, rng, every=True):
        low, high = np.sort(drawing.data[:, 0])[[0, -1]]
        for degree, x in drawing.full_grids().items():
            short = np.array([x.min() - low, high - x.max()])
            assert (short if degree in drawing.ruled else abs(short)).max() < WIDTH / 55, (
                f"A curve runs from x = {x.min():.3g} to {x.max():.3g}, "
                f"and the data from {low:.3g} to {high:.3g}."
            )


@plot_fits.check(weight=3)
def test_grid(student, rng):
    """Each curve goes through at least 100 evenly spaced values"""
    for drawing in drawings(student, rng):
        # A straight line looks the same on any grid.
        for x in (x for degree, x in drawing.full_grids().items() if degree > 1):
            assert len(x) >= 100, f"A curve joins only {len(x)} values."
            steps = np.diff(x) / (x[-1] - x[0])
            assert ((steps >= 0) & (steps < 1 / 95)).all(), "A curve's x are not evenly spaced."


@plot_fits.check(weight=4)
def test_one_plot(student, rng):
    """The curves and the points share one plot"""
    for drawing in drawings(student, rng):
        assert ONE_PLOT in drawing.plot.trimmings, "This is drawn on several figures or axes."
        assert len(drawing.plot.curves) > 1, "The plot does not show several curves."


@plot_fits.check(weight=2)
def test_labels(student, rng):
    """Both axes are labelled"""
    for drawing in drawings(student, rng):
        for label in ("a label on the x axis", "a label on the y axis"):
            assert label in drawing.plot.trimmings, f"The plot lacks {label}."


@plot_fits.check(weight=2)
def test_legend(student, rng):
    """A legend tells the curves apart"""
    for drawing in drawings(student, rng):
        assert drawing.plot.curves, "The plot has no curves."
        assert "a legend" in drawing.plot.trimmings, "The plot lacks a legend."


def draw(x, y, degrees, fit=Polynomial.fit, grid=None, labels=True, legend=True, dots="o"):
    grid = np.linspace(x.min(), x.max(), 200) if grid is None else grid
    plt.plot(x, y, dots)
    for degree in degrees:
        plt.plot(grid, fit(x, y, degree)(grid), label=f"degree {degree}")
    if labels:
        plt.gca().set(xlabel="x", ylabel="y")
    if legend:
        plt.legend()


@plot_fits.mistake("The fits are drawn only at the data's x, which hides what they do in between.")
def only_at_the_data(x, y, degrees):
    draw(x, y, degrees, grid=x)


@plot_fits.mistake(
    "The curves join too few points, so straight segments hide what the fits do in between. "
    "They need a fine grid of their own."
)
def too_few_points(x, y, degrees):
    draw(x, y, degrees, grid=np.sort(x))


@plot_fits.mistake("The grid is too coarse. np.linspace gives 50 values unless you ask for more.")
def coarse_grid(x, y, degrees):
    draw(x, y, degrees, grid=np.linspace(x.min(), x.max()))


@plot_fits.mistake("Each curve is one degree too low. Degree d has d + 1 coefficients.")
def degree_too_low(x, y, degrees):
    def fit(x, y, d):
        return lambda grid: np.vander(grid, d) @ np.linalg.lstsq(np.vander(x, d), y)[0]

    draw(x, y, degrees, fit)


@plot_fits.mistake("The fit and the evaluation disagree on which coefficient comes first.")
def coefficients_reversed(x, y, degrees):
    draw(x, y, degrees, lambda *data: Polynomial(np.polyfit(*data)))


@plot_fits.mistake("The .coef of Polynomial.fit belongs to a rescaled x. Call the fit itself.")
def rescaled_coefficients(x, y, degrees):
    draw(x, y, degrees, lambda *data: Polynomial(Polynomial.fit(*data).coef))


@plot_fits.mistake("You fit degrees 0, 1, 2, … whatever `degrees` holds. A position is no degree.")
def position_for_degree(x, y, degrees):
    draw(x, y, range(len(degrees)))


@plot_fits.mistake("The curves run from the first x to the last, but x need not be sorted.")
def first_to_last(x, y, degrees):
    draw(x, y, degrees, grid=np.linspace(x[0], x[-1], 200))


@plot_fits.mistake(
    "Only the last degree is drawn. Is the plotting call inside your loop?", credit=0.5
)
def last_degree_only(x, y, degrees):
    draw(x, y, degrees[-1:])


@plot_fits.mistake("Only the first degree is drawn. Is a `return` inside your loop?", credit=0.5)
def first_degree_only(x, y, degrees):
    draw(x, y, degrees[:1])


@plot_fits.mistake("The data are joined by a line, which looks like one more fit. Show points.")
def data_joined(x, y, degrees):
    draw(x, y, degrees, dots="-")


@plot_fits.mistake(
    "The fits are right, but they are spread over several figures or axes, where they are hard to "
    "compare. A new figure, or plt.show(), inside a loop does that."
)
def several_plots(x, y, degrees):
    for degree in degrees:
        plt.figure()
        draw(x, y, [degree])


@plot_fits.mistake(
    "The fits are right, but no legend says which is which. A legend lists only the curves that "
    "have a label, and must come before plt.show()."
)
def no_legend(x, y, degrees):
    draw(x, y, degrees, legend=False)


@plot_fits.mistake("The fits are right, but an axis has no label. Both need one.")
def no_axis_labels(x, y, degrees):
    draw(x, y, degrees, labels=False)


@plot_fits.correct
def by_pyplot(x, y, degrees):
    grid = np.linspace(x.min(), x.max(), 100)
    plt.figure()
    plt.plot(x, y, "o")
    for d in degrees:
        plt.plot(grid, np.polyval(np.polyfit(x, y, d), grid), "--", label=str(d))
    plt.xlabel("input")
    plt.ylabel("target")
    plt.legend()


@plot_fits.correct
def by_returning_the_figure(x, y, degrees):
    figure, ax = plt.subplots()
    for d in sorted(degrees):
        ax.plot(*Polynomial.fit(x, y, d).linspace(500), label=f"d = {d}")
    ax.scatter(*zip(*sorted(zip(x, y, strict=True)), strict=True), zorder=3)
    ax.set(xlabel="x", ylabel="y", title="Fits", ylim=(y.min() - 1, y.max() + 1))
    figure.legend()
    return figure


@plot_fits.correct
def by_one_call_for_all_curves(x, y, degrees):
    grid = np.linspace(max(x), min(x), 150)
    curves = [np.vander(grid, d + 1) @ np.linalg.lstsq(np.vander(x, d + 1), y)[0] for d in degrees]
    ax = plt.gca()
    ax.plot(grid, np.transpose(curves))
    ax.plot(x, y, linestyle="none", marker="x")
    ax.set(xlabel="x", ylabel="y")
    ax.legend([*map(str, degrees), "data"])
    return ax


@plot_fits.correct
def by_ruling_the_constant(x, y, degrees):
    grid = np.linspace(x.min(), x.max(), 100)
    plt.errorbar(x, y, fmt="o")
    for d in degrees:
        if d:
            plt.plot(grid, Polynomial.fit(x, y, d)(grid), label=f"degree {d}")
        else:
            plt.hlines(y.mean(), x.min(), x.max(), label="the mean")
    plt.gca().set(xlabel="x", ylabel="y")
    plt.legend()
    plt.show()
