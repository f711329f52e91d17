"""Assignments of the kinds that public nbgrader courses have."""

import io
from functools import partial

import numpy as np

from benchmarks.outline import Outline, Problem, Ungraded
from benchmarks.plain import FIT_FIGURE, IMPORTS, PLAIN, PROBLEMS, RESIDUAL_FIGURE

_PYTHON = [
    Problem(
        "primes",
        "n",
        2,
        [
            "return [p for p in range(2, n) if all(p % d for d in range(2, int(p**0.5) + 1))]",
            "found = []\nfor p in range(2, n):\n    if all(p % d for d in found):\n"
            "        found.append(p)\nreturn found",
        ],
        ["return [p for p in range(1, n) if all(p % d for d in range(2, p))]"],
        ["primes(12) == [2, 3, 5, 7, 11]", "len(primes(3000)) == 430"],
    ),
    Problem(
        "word_counts",
        "text",
        2,
        [
            "from collections import Counter\nreturn dict(Counter(text.lower().split()))",
            "words = text.lower().split()\nreturn {w: words.count(w) for w in set(words)}",
        ],
        ["return {word: 1 for word in text.split()}"],
        ["word_counts('a B b') == {'a': 1, 'b': 2}", "word_counts('x y ' * 5000)['y'] == 5000"],
    ),
    Problem(
        "fibonacci",
        "n",
        1,
        [
            "a, b = 0, 1\nfor _ in range(n):\n    a, b = b, a + b\nreturn a",
            "return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)",
        ],
        ["return 1 if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)"],
        ["fibonacci(6) == 8", "fibonacci(22) == 17711"],
    ),
    Problem(
        "flatten",
        "items",
        2,
        ["return [x for i in items for x in (flatten(i) if isinstance(i, list) else [i])]"],
        ["return sum(items, [])"],
        ["flatten([[1], [2, 3]]) == [1, 2, 3]", "flatten([1, [[2], [[3]]]]) == [1, 2, 3]"],
    ),
]

_EULER = "x, v, h = 1.0, 0.0, 1 / steps\nfor _ in range(steps):\n    {}\nreturn x"
_SWING = Problem(
    "swing",
    "steps",
    3,
    [_EULER.format("x, v = x + h * v, v - h * x"), _EULER.format("v -= h * x; x += h * v")],
    [_EULER.format("x, v = x + h * v, v - 1.001 * h * x")],
    ["abs(swing(1000) - 0.5403) < 0.01", "abs(swing(15_000_000) - 0.540302) < 1e-5"],
)

_POTENTIAL = Problem(
    "potential",
    "x, y",
    3,
    ["return 1 / np.hypot(x, y)", "return (x**2 + y**2) ** -0.5"],
    ["return 1 / (x**2 + y**2)"],
    ["np.isclose(potential(0.0, 1.0), 1)", "np.isclose(potential(3.0, 4.0), 0.2)"],
)
_WAVES = r"""t = np.linspace(0, 10, 500)
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4))
for damping in (0.1, 0.3, 1):
    left.plot(t, np.exp(-damping * t) * np.cos(3 * t), label=rf"$\gamma = {damping}$")
    right.semilogy(t, np.exp(-2 * damping * t))
left.set(xlabel="$t$ (s)", ylabel=r"$e^{-\gamma t} \cos \omega t$")
right.set(xlabel="$t$ (s)", ylabel="$E / E_0$")
left.legend()
plt.tight_layout()"""
_CONTOURS = r"""X, Y = np.meshgrid(np.linspace(-2, 2, 80), np.linspace(-2, 2, 80))
plt.contourf(X, Y, np.minimum(potential(X - 1, Y) + potential(X + 1, Y), 5), levels=12)
plt.colorbar(label=r"$V / V_0$")
plt.title(r"$V = \sum_i q_i / |r - r_i|$")
plt.show()"""
_PANELS = Ungraded(
    "panels",
    r"""rng = np.random.default_rng(draft)
figure, panels = plt.subplots(2, 2, figsize=(8, 6))
for n, panel in zip((10, 100, 1000, 10000), panels.flat):
    panel.hist(rng.normal(size=n), bins=15, density=True)
    panel.set(title=f"$N = {n}$", xlabel=r"$x / \sigma$")
plt.tight_layout()
plt.show()""",
)

_TABLES = [
    Problem(
        "group_means",
        "table",
        2,
        [
            "return table.groupby('site')['depth'].mean()",
            "return table.pivot_table('depth', 'site')['depth']",
        ],
        ["return table.groupby('site')['depth'].sum()"],
        ["len(group_means(lakes)) == 4", "abs(group_means(lakes)['a'] - 10) < 1"],
    ),
    Problem(
        "deep",
        "table",
        1,
        ["return table[table.depth > 12]", "return table.query('depth > 12')"],
        ["return table[table.depth < 12]"],
        ["len(deep(lakes)) < len(lakes)", "deep(lakes).depth.min() > 12"],
    ),
]
_MODEL = Problem(
    "model",
    "table",
    3,
    ["return LinearRegression().fit(table[['depth']], table['warmth'])"],
    ["return LinearRegression().fit(table[['warmth']], table['depth'])"],
    ["model(lakes).coef_.shape == (1,)", "abs(model(lakes).coef_[0] + 0.5) < 0.1"],
)
_READ = "import pandas as pd\nlakes = pd.read_csv('lakes.csv')\nlakes.head()"
_LIBRARIES = "import seaborn as sns\nfrom sklearn.linear_model import LinearRegression"
_SCATTER = Ungraded(
    "scatter",
    "sns.scatterplot(lakes.sample(150, random_state=draft), x='depth', y='warmth', hue='site');",
)

# The master needs only numpy, and the students reach for whatever they know.
_ANY_LIBRARY = [
    Problem(
        "gradient",
        "x, y",
        2,
        [
            "return np.polyfit(x, y, 1)[0]",
            "from scipy import stats\nreturn stats.linregress(x, y).slope",
            "from sklearn.linear_model import LinearRegression\n"
            "return LinearRegression().fit(np.c_[x], y).coef_[0]",
        ],
        ["return np.polyfit(y, x, 1)[0]"],
        ["np.isclose(gradient([0, 1], [1, 3]), 2)", "np.isclose(gradient([0, 2], [4, 3]), -0.5)"],
    ),
    Problem(
        "spread",
        "x",
        1,
        ["return np.std(x, ddof=1)", "import pandas as pd\nreturn pd.Series(x).std()"],
        ["import pandas as pd\nreturn pd.Series(x).var()"],
        ["np.isclose(spread([1, 2, 3]), 1)", "np.isclose(spread([0, 2, 4]), 2)"],
    ),
    Problem(
        "histogram",
        "x",
        1,
        [
            "plt.hist(x, bins=5)\nreturn plt.gca()",
            "import seaborn as sns\nreturn sns.histplot(x, bins=5)",
        ],
        ["plt.hist(x)\nreturn plt.gca()"],
        ["callable(histogram)", "len(histogram(np.arange(30) ** 2).patches) == 5"],
    ),
]

_SIMULATION = """rng = np.random.default_rng(0)
walks = np.zeros(20_000)
for _ in range(5_000):
    walks += rng.normal(size=walks.size) - 0.01 * walks
plt.hist(walks, bins=30)
plt.title("Where 20,000 walks end")
plt.show()"""


_GIVEN_FIGURES = [
    FIT_FIGURE.source.replace("draft", "0").replace(
        "np.polyval(np.polyfit(x, y, 1), x)", "predict(1, 2, x)"
    ),
    RESIDUAL_FIGURE.source.replace("y - line", "y - 1 - 2 * x"),
]


def _lakes(rows: int) -> dict[str, bytes]:
    rng, table = np.random.default_rng(0), io.BytesIO()
    depth = rng.normal(10, 2, rows)
    columns = rng.choice(list("abcd"), rows), depth, 20 - depth / 2 + rng.normal(0, 0.5, rows)
    records = np.rec.fromarrays(columns)
    np.savetxt(table, records, "%s,%.14f,%.14f", header="site,depth,warmth", comments="")
    return {"lakes.csv": table.getvalue()}


MIX = {
    "plain": PLAIN,
    "given-figures": Outline("fits", [[IMPORTS, *PROBLEMS, *_GIVEN_FIGURES]]),
    "python": Outline("python", [[*_PYTHON]]),
    "figures": Outline(
        "fields", [[IMPORTS, _WAVES, *PROBLEMS[:2], _POTENTIAL, _CONTOURS, _PANELS]]
    ),
    "libraries": Outline(
        "lakes", [[IMPORTS, _LIBRARIES, _READ, *_TABLES, _MODEL, _SCATTER]], partial(_lakes, 500)
    ),
    "own-imports": Outline("summaries", [[IMPORTS, *_ANY_LIBRARY, *PROBLEMS[:2]]]),
    "data": Outline("survey", [[_READ, *_TABLES]], partial(_lakes, 500_000)),
    "set-up": Outline("walks", [[IMPORTS, _SIMULATION, *PROBLEMS]]),
    "notebooks": Outline(
        "week", [[*_PYTHON[1:]], [IMPORTS, *PROBLEMS[:3]], [IMPORTS, *PROBLEMS[3:], FIT_FIGURE]]
    ),
    "computing": Outline("pendulum", [[*_PYTHON[1:], _SWING]]),
}
