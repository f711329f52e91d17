"""A plain nbgrader course with five exercises and two ordinary figures, and a class for it."""

from benchmarks.outline import Outline, Problem, Ungraded

PROBLEMS = [
    Problem(
        "predict",
        "a, b, x",
        1,
        ["return a + b * np.asarray(x)", "return np.polyval([b, a], x)"],
        ["return b + a * np.asarray(x)", "return b * np.asarray(x)"],
        ["np.allclose(predict(1, 2, [0, 3]), [1, 7])", "np.allclose(predict(-4, 0, [5]), [-4])"],
    ),
    Problem(
        "mean_square",
        "errors",
        2,
        ["return np.mean(np.square(errors))", "return sum(e * e for e in errors) / len(errors)"],
        ["return np.sum(np.square(errors))", "return np.mean(errors) ** 2"],
        ["np.isclose(mean_square([3]), 9)", "np.isclose(mean_square([1, -3]), 5)"],
    ),
    Problem(
        "centre",
        "x",
        1,
        ["return np.asarray(x) - np.mean(x)", "return [v - sum(x) / len(x) for v in x]"],
        ["return np.asarray(x) - np.median(x)", "return x - x.average()"],
        ["np.allclose(centre([1, 3]), [-1, 1])", "np.allclose(centre([0, 0, 6]), [-2, -2, 4])"],
    ),
    Problem(
        "powers",
        "x, degree",
        3,
        [
            "return np.vander(x, degree + 1, increasing=True)",
            "return np.array([[v**j for j in range(degree + 1)] for v in x])",
        ],
        ["return np.vander(x, degree + 1)", "return np.vander(x, degree, increasing=True)"],
        ["np.shape(powers([1, 2], 3)) == (2, 4)", "np.allclose(powers([3], 2), [[1, 3, 9]])"],
    ),
    Problem(
        "slope",
        "x, y",
        3,
        ["return np.polyfit(x, y, 1)[0]", "return np.cov(x, y)[0, 1] / np.var(x, ddof=1)"],
        ["return np.polyfit(x, y, 1)[1]", "return np.cov(x, y)[0, 1] / np.var(x)"],
        ["np.isclose(slope([0, 1], [1, 3]), 2)", "np.isclose(slope([0, 1, 2], [4, 1, 0]), -2)"],
    ),
]

IMPORTS = "%matplotlib inline\nimport matplotlib.pyplot as plt\nimport numpy as np"
FIT_FIGURE = Ungraded(
    "fit_figure",
    """x = np.linspace(0, 5, 40)
y = 1 + 2 * x + np.random.default_rng(draft).normal(size=40)
line = np.polyval(np.polyfit(x, y, 1), x)
plt.scatter(x, y, label="data")
plt.plot(x, line, label="fitted line")
plt.xlabel("x")
plt.ylabel("y")
plt.title("A straight line")
plt.legend()
plt.show()""",
)
RESIDUAL_FIGURE = Ungraded(
    "residual_figure",
    """plt.scatter(x, y - line, label="residuals")
plt.axhline(0, label="a perfect fit")
plt.xlabel("x")
plt.ylabel("residual")
plt.title("What the line misses")
plt.legend()
plt.show()""",
)

PLAIN = Outline("lines", [[IMPORTS, *PROBLEMS, FIT_FIGURE, RESIDUAL_FIGURE]])
plain_cohort = PLAIN.cohort
