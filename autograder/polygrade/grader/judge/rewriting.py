"""Make wrong answers from a reference, by rewriting one place in its code at a time."""

import ast
import copy
import inspect
import sys
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from polygrade.model.code import bound_names, used_names

Rewrites = Iterator[tuple[str, ast.AST]]
# Given a node, it yields a label and a replacement for each way to get that node wrong.
Rewrite = Callable[[ast.AST], Iterable[tuple[str, ast.AST]]]

_MOST_ROUNDS = 200_000
_COUNT_ROUND = f"""
_rounds += 1
if _rounds > {_MOST_ROUNDS}:
    raise TimeoutError("the loop never ends")
"""
_DEFINITIONS = ast.FunctionDef | ast.ClassDef
_NUMPY = "__import__('numpy')"


@dataclass(frozen=True, eq=False)
class Mutant:
    label: str
    answer: Any


@dataclass(frozen=True, eq=False)
class Edit:
    label: str
    node: ast.AST
    replacement: ast.AST


@dataclass(frozen=True, eq=False)
class Original:
    """A reference's code, with the line numbers of its file."""

    name: str
    tree: ast.Module
    namespace: dict[str, Any]

    def nodes(self) -> Iterator[ast.AST]:
        """Without annotations and docstrings, which do nothing."""
        pending: list[ast.AST] = list(self.tree.body)
        for node in pending:
            yield node
            idle = [getattr(node, "annotation", None), getattr(node, "returns", None)]
            if isinstance(node, _DEFINITIONS) and ast.get_docstring(node):
                idle.append(node.body[0])
            pending += (child for child in ast.iter_child_nodes(node) if child not in idle)

    def edits(self, rewrite: Rewrite) -> list[Edit]:
        return [Edit(label, node, new) for node in self.nodes() for label, new in rewrite(node)]

    def defined(self, edit: Edit | None = None) -> Any:
        """The reference made anew. It cannot spoil the lists or tables of the real one."""
        swap = {id(edit.node): copy.deepcopy(edit.replacement)} if edit else {}
        tree = copy.deepcopy(self.tree, swap)
        _count_rounds(tree)
        namespace = dict(self.namespace)
        for name in used_names(tree):
            if isinstance(namespace.get(name), list | dict | set | np.ndarray):
                namespace[name] = copy.copy(namespace[name])
        exec(compile(ast.unparse(ast.fix_missing_locations(tree)), "<mutant>", "exec"), namespace)
        return namespace[self.name]


def code_of(template: str, *parts: ast.AST) -> ast.expr:
    """The expression that has these parts in its `{}`. `{np}` is numpy, under whatever name."""
    text = template.format(*(f"({ast.unparse(part)})" for part in parts), np=_NUMPY)
    return ast.parse(text, mode="eval").body


def mutants(reference: Any, rewrite: Rewrite) -> Iterator[Mutant]:
    """None for a reference whose source cannot be found. `rewrite` must leave its node as it is."""
    if not (original := original_of(reference)):
        return
    for edit in original.edits(rewrite):
        try:
            answer = original.defined(edit)
        except Exception:
            continue
        yield Mutant(edit.label, answer)


def original_of(reference: Any) -> Original | None:
    try:
        lines, first = inspect.getsourcelines(reference)
        definition = ast.parse(textwrap.dedent("".join(lines))).body[0]
    except (OSError, TypeError, SyntaxError):
        return None
    if not isinstance(definition, _DEFINITIONS):
        return None
    namespace = getattr(inspect.unwrap(reference), "__globals__", None)
    tree = ast.Module([ast.increment_lineno(definition, first - 1)], [])
    return Original(definition.name, tree, namespace or vars(sys.modules[reference.__module__]))


def with_helpers(original: Original, module: ast.Module, spared: Collection[str]) -> Original:
    """With the functions, classes and constants of its module that it uses, but for the spared."""
    steps = [s for s in module.body if not isinstance(s, _DEFINITIONS)]

    def is_constant(statement: ast.stmt, name: str) -> bool:
        """Its assignment can run again, and nothing else at the top level builds on it."""
        is_plain = isinstance(statement, ast.Assign | ast.AnnAssign) and not any(
            isinstance(node, ast.Call) for node in ast.walk(statement)
        )
        return is_plain and sum(name in used_names(step) for step in steps) == 1

    helpers = {
        name: statement
        for statement in module.body
        for name in bound_names(statement) - {original.name, *spared}
        if isinstance(statement, _DEFINITIONS) or is_constant(statement, name)
    }
    body = list(original.tree.body)
    for statement in body:
        used = sorted(used_names(statement) & helpers.keys())
        body += dict.fromkeys(helpers[name] for name in used if helpers[name] not in body)
    tree = ast.Module(sorted(body, key=lambda statement: statement.lineno), [])
    return Original(original.name, tree, original.namespace)


def _count_rounds(tree: ast.Module) -> None:
    """A rewritten loop may never end, so each call counts the rounds of its own."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    loops = {n for f in functions for n in ast.walk(f) if isinstance(n, ast.While)}
    for function in functions if loops else ():
        function.body[:0] = ast.parse("_rounds = 0").body
    for loop in loops:
        loop.body[:0] = ast.parse(_COUNT_ROUND).body
