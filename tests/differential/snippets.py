"""The examples in the installed libraries' docstrings, and everyday notebook code."""

import ast
import doctest
import importlib.util
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

LIBRARIES = {
    "numpy": "",
    "scipy": "",
    "pandas": "import pandas as pd",
    "sklearn": "",
    "matplotlib": "import matplotlib as mpl",
    "sympy": "",
    "statistics": "from statistics import *",
    "difflib": "from difflib import *",
    "fractions": "from fractions import *",
    "json": "import json",
    "collections": "from collections import *",
    "_pydecimal": "from _pydecimal import *",
}
# The real kernel is not confined, so it is given nothing that leaves its folder or the machine.
_LEAVES = re.compile(
    r"""://|fetch_|download|scipy\S*.*datasets|DataSource|clipboard|preview\(|["'](/|~|\.\.)\w*/"""
    r"|get_data_home|clear_data_home|\btest\(|doctest\(|webbrowser|autowrap|ufuncify"
)
_FRESH = """%reset -f
__spec__ = None
import random, numpy as np, matplotlib.pyplot as plt
plt.close('all'); random.seed(0); np.random.seed(0)
np.random.default_rng = lambda seed=0: np.random.Generator(np.random.PCG64(seed or 0)) \\
    if seed is None or isinstance(seed, int) else np.random._generator.default_rng(seed)
"""


@dataclass(frozen=True)
class Snippet:
    name: str
    cells: tuple


def everyday():
    text = Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8")
    parts = (part.partition("\n") for part in text.split("\n#### ")[1:])
    return [Snippet(name, tuple(body.strip().split("\n# ---\n"))) for name, _, body in parts]


def source_files(library):
    origin = Path(importlib.util.find_spec(library).origin)
    paths = origin.parent.rglob("*.py") if origin.stem == "__init__" else [origin]
    return sorted(path for path in paths if not {"tests", "testing"} & {*path.parts[-4:]})


def docstring_examples(library, paths):
    """Each begins by clearing the namespace, so that several can share a kernel."""
    for path in paths:
        if ">>>" not in (source := path.read_text(encoding="utf-8")):
            continue
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.walk(ast.parse(source))
        for node in nodes:
            if isinstance(node, ast.Constant) and ">>>" in str(node.value):
                cells = _cells(node.value)
                if cells and not _LEAVES.search("\n".join(cells)):
                    name = f"{library}: {path.parent.name}/{path.name}:{node.lineno}"
                    yield Snippet(name, (_FRESH + LIBRARIES[library], *cells))


def _cells(docstring):
    try:
        examples = doctest.DocTestParser().get_examples(docstring)
    except ValueError:
        return []
    return [example.source for example in examples if not example.options.get(doctest.SKIP)]
