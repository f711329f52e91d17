"""The libraries that the grader knows: those that are slow to import, and safe to fork."""

import re
import sys
from collections.abc import Collection

# What is loaded for a student who names any part of one. Their own text never chooses a module,
# and the lists overlap so that a class needs few different ones.
_SCIENCE = (
    "pandas scipy.stats scipy.signal sklearn.linear_model sklearn.ensemble sklearn.pipeline "
    "sklearn.cluster"
)
_PARTS = {
    "pandas": "pandas",
    "scipy": _SCIENCE,
    "sklearn": _SCIENCE,
    "seaborn": f"{_SCIENCE} seaborn",
    "statsmodels": f"{_SCIENCE} statsmodels.api",
    "sympy": "sympy",
    "nose": "nose.tools",
    "networkx": "networkx",
}
_PLOTTING = "IPython cycler dateutil matplotlib mpl_toolkits numpy pylab"
_FAMILIAR = {*sys.stdlib_module_names, *_PARTS, *_PLOTTING.split()} - {"__main__"}
_IMPORT = re.compile(rf"(?:import|from) ((?:{'|'.join(_PARTS)})\b[\w.]*)")


def is_familiar(module: str) -> bool:
    """Whether it is Python's own, or a library that does the same in every notebook."""
    return module.partition(".")[0] in _FAMILIAR


def slow_imports(text: str) -> set[str]:
    return set(_IMPORT.findall(text))


def worth_loading(code: str, loaded: Collection[str]) -> tuple[str, ...]:
    """For a student's code, beyond what is `loaded`."""
    named = {name.partition(".")[0] for name in slow_imports(code).difference(loaded)}
    return tuple(sorted({part for name in named for part in _PARTS[name].split()}))
