"""Group the wrong answers that have no name, and draft a catalogue entry for each group."""

import ast
import textwrap
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from polygrade.model.code import bound_names, needed_statements, statements, used_names
from polygrade.model.marks import Unnamed
from polygrade.model.standing import Line, Standing
from polygrade.reports.work import answer_cells, joined

_LONGEST_CODE = 4000
_USUAL_IMPORTS = {"np": "import numpy as np", "plt": "import matplotlib.pyplot as plt"}


@dataclass(frozen=True)
class UnnamedGroup:
    """Answers to one exercise that behave alike. `line` is the first student's."""

    line: Line
    unnamed: Unnamed
    standings: list[Standing]


def unnamed_groups(standings: Iterable[Standing]) -> list[UnnamedGroup]:
    """The largest first."""
    members: dict[tuple[str, str, Unnamed], list[tuple[Standing, Line]]] = defaultdict(list)
    for standing in standings:
        for line in standing.lines:
            if line.falls_short and line.verdict.unnamed:
                members[line.notebook, line.exercise, line.verdict.unnamed].append((standing, line))
    groups = [
        UnnamedGroup(found[0][1], unnamed, [standing for standing, _ in found])
        for (_, _, unnamed), found in members.items()
    ]
    return sorted(groups, key=lambda group: -len(group.standings))


def entry(group: UnnamedGroup, autograded: Callable[[Standing], Path]) -> str:
    """Lines for the check file, made from the first student's code. It is parsed and never run."""
    line, standing = group.line, group.standings[0]
    cells = answer_cells(autograded(standing) / f"{line.notebook}.ipynb").get(line.exercise, [])
    code = [s for c in cells if c["cell_type"] == "code" for s in statements(joined(c["source"]))]
    name = f"mistake_{group.unnamed.digest[:6]}"
    try:
        function = _function(code, line.exercise, name, {m.exercise for m in standing.lines})
    except (RecursionError, ValueError):
        function = ""
    if not 0 < len(function) <= _LONGEST_CODE:
        function = f"def {name}(*arguments):\n    ...  # do what these answers do"
    return f'@{group.unnamed.variable}.mistake("Say here what is wrong.")\n{function}'


def _function(code: list[ast.stmt], exercise: str, name: str, exercises: Collection[str]) -> str:
    """The answer under a new name, with its helpers and imports moved inside it."""
    own = next((s for s in reversed(code) if exercise in bound_names(s)), None)
    if not isinstance(own, ast.FunctionDef):
        return ""
    others = [statement for statement in code if exercise not in bound_names(statement)]
    parameters = [*own.args.posonlyargs, *own.args.args, *own.args.kwonlyargs]
    # Beside an answer there are often tries of it, which use the names of its own variables.
    local = {parameter.arg for parameter in parameters}
    local |= {n.id for n in ast.walk(own) if type(n) is ast.Name and type(n.ctx) is ast.Store}
    own.body[:0] = needed_statements(used_names(own) - local, others)
    # Whatever runs when a function is defined would run as soon as the check file is loaded.
    own.name, own.decorator_list, own.returns = name, [], None
    for parameter in (*parameters, own.args.vararg, own.args.kwarg):
        if parameter:
            parameter.annotation = None
    defaults = [*own.args.defaults, *filter(None, own.args.kw_defaults)]
    if not all(isinstance(default, ast.Constant) for default in defaults):
        return ""
    for node in ast.walk(own):
        if isinstance(node, ast.Name) and node.id == exercise:
            node.id = name
    free = used_names(own) - local - set().union(*map(bound_names, own.body))
    imports = [text for alias, text in _USUAL_IMPORTS.items() if alias in free]
    imports += [f"from solutions import {other}" for other in sorted(free) if other in exercises]
    head, _, body = ast.unparse(own).partition("\n")
    return "\n".join([head, *(textwrap.indent(text, "    ") for text in imports), body])
