"""The statements in `solutions` that make one reference."""

import ast
import inspect
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from polycheck.rules import Rules
from polygrade.model.code import bound_names, defined_names, needed_statements, used_names

_SORTS = {"argsort", "nlargest", "nsmallest", "sort_index", "sort_values"}
_REGROUPS = {"crosstab", "groupby", "pivot", "pivot_table", "resample"}
_RENUMBERS = {"melt", "merge"}


def home_source(name: str, solutions: ModuleType) -> str:
    """The text of the module that defines a reference, or nothing."""
    reference = getattr(solutions, name)
    is_code = inspect.isfunction(reference) or inspect.isclass(reference)
    names = {name, reference.__name__} if is_code else {name}
    modules = [m for key, m in sys.modules.items() if key.partition(".")[0] == "solutions"]
    for module in modules:
        if module.__dict__.get("__file__") and any(vars(module).get(n) is reference for n in names):
            source = Path(inspect.getfile(module)).read_text(encoding="utf-8-sig")
            is_made_here = getattr(reference, "__module__", "") == module.__name__
            if is_made_here or names & defined_names(source):
                return source
    return ""


def making(names: set[str], source: str) -> list[ast.stmt]:
    """Those that bind the names or what these use, and those that then change them."""
    candidates, needed = ast.parse(source).body, set(names)
    while True:
        found = needed_statements(needed, candidates)
        assigned = (s for s in found if isinstance(s, ast.Assign | ast.AnnAssign))
        variables = set().union(*map(bound_names, assigned))
        changing = [s for s in candidates if _changes(s, variables)]
        if (more := set().union(*map(used_names, changing))) <= needed:
            return [s for s in candidates if s in found or s in changing]
        needed |= more


def _changes(statement: ast.stmt, variables: set[str]) -> bool:
    """As `model.fit(X, y)`, `table["a"] = 1` and a loop do."""
    is_guard = isinstance(statement, ast.If) and "__name__" in used_names(statement.test)
    return not (bound_names(statement) or is_guard) and bool(used_names(statement) & variables)


def with_row_order(rules: Rules, name: str, solutions: ModuleType) -> Rules:
    """Unless the exercise says, the reference's last word on the order of rows decides."""
    if rules.ordered is not None or "pandas" not in sys.modules or not hasattr(solutions, name):
        return rules
    nodes = (n for part in making({name}, home_source(name, solutions)) for n in ast.walk(part))
    calls = [n for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Attribute)]
    ordered, is_one_key = None, False
    for call in sorted(calls, key=lambda call: (call.end_lineno, call.end_col_offset)):
        method, options = getattr(call.func, "attr", ""), {k.arg for k in call.keywords}
        if method in _SORTS:
            parts = (part for value in (*call.args, *call.keywords) for part in ast.walk(value))
            has_several = any(isinstance(part, ast.List) and part.elts[1:] for part in parts)
            is_one_key = not (ordered or has_several or "kind" in options)
            ordered = True
        elif method in _REGROUPS:
            ordered = False if "as_index" in options else None
        elif method in _RENUMBERS or (method, ordered, options & {"drop"}) == (
            "reset_index",
            None,
            set(),
        ):
            ordered = False
    return replace(rules, ordered=ordered, ties_any_way=bool(ordered) and is_one_key)
