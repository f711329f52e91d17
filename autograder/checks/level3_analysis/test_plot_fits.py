import matplotlib.pyplot as plt
import numpy as np
from numpy.polynomial import Polynomial

from checks.level3_analysis.inputs import spread_out
from polygrade.checks import Function

plot_fits = Function(
    "plot_fits",
    examples=[
        (np.array([1.0, 0.0, 4.0, 2.0, 5.0, 3.0]), np.array([3.0, 1.0, 1.0, 2.0, 6.0, 2.5]), [1, 4])
    ],
    draws=True,
)


def noisy_wave(rng, count, low, high):
    x = spread_out(rng, count, low, high)
    return x, 2 * np.sin(2 * x) + x + rng.normal(0, 0.5, count)


@plot_fits.check()
def test_three_fits(student, rng):
    """Three fits to points in order"""
    x, y = noisy_wave(rng, 8, 0, 4)
    order = np.argsort(x)
    student.agrees([(x[order], y[order], [1, 3, 6])])


@plot_fits.check()
def test_any_order(student, rng):
    """Unsorted, negative and repeated x, with a constant among four fits"""
    x, y = noisy_wave(rng, 10, -3, 1)
    x[-1] = x[0]
    student.agrees([(x, y, [5, 0, 2, 4])])


def draw(x, y, grid, curves):
    plt.scatter(x, y)
    for number, curve in enumerate(curves):
        plt.plot(grid, curve, label=f"fit {number}")
    plt.xlabel("x")
    plt.ylabel("y")
    plt.legend()


@plot_fits.mistake("The fits are drawn only at the data's x, which hides what they do in between.")
def only_at_the_data(x, y, degrees):
    draw(x, y, x, [Polynomial.fit(x, y, d)(x) for d in degrees])


@plot_fits.mistake("Each curve is one degree too low. Degree d has d + 1 coefficients.")
def degree_too_low(x, y, degrees):
    grid = np.linspace(x.min(), x.max(), 200)
    draw(x, y, grid, [np.vander(grid, d) @ np.linalg.lstsq(np.vander(x, d), y)[0] for d in degrees])


@plot_fits.mistake("The fit and the evaluation disagree on which coefficient comes first.")
def coefficients_reversed(x, y, degrees):
    grid = np.linspace(x.min(), x.max(), 200)
    draw(x, y, grid, [Polynomial(np.polyfit(x, y, d))(grid) for d in degrees])


@plot_fits.mistake("The .coef of Polynomial.fit belongs to a rescaled x. Call the fit itself.")
def rescaled_coefficients(x, y, degrees):
    grid = np.linspace(x.min(), x.max(), 200)
    draw(x, y, grid, [Polynomial(Polynomial.fit(x, y, d).coef)(grid) for d in degrees])


@plot_fits.mistake("The curves run from the first x to the last, but x need not be sorted.")
def first_to_last(x, y, degrees):
    grid = np.linspace(x[0], x[-1], 200)
    draw(x, y, grid, [Polynomial.fit(x, y, d)(grid) for d in degrees])


@plot_fits.mistake("Only the last degree is drawn. Is the plotting call inside your loop?")
def last_degree_only(x, y, degrees):
    grid = np.linspace(x.min(), x.max(), 200)
    draw(x, y, grid, [Polynomial.fit(x, y, degrees[-1])(grid)])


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
