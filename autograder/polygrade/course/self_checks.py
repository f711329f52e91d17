"""Find a master's calls of the self-check. Nothing else reads code to learn what an exercise is."""

import ast
import re
from collections.abc import Iterable

from polygrade.model.code import bound_names, statements, used_names
from polygrade.model.errors import PolygradeError

_FORM = 'A graded cell must call polycheck.check("{}") itself, with its own id in quotes'


class SelfChecks:
    """Knows the names under which one notebook imports polycheck."""

    def __init__(self, code_cells: Iterable[str]) -> None:
        self._modules, self._functions, self._wrappers = {"polycheck"}, set[str](), set[str]()
        code = [statement for source in code_cells for statement in statements(source)]
        for node in (node for statement in code for node in ast.walk(statement)):
            if isinstance(node, ast.Import):
                self._modules |= {a.asname or a.name for a in node.names if a.name == "polycheck"}
            elif isinstance(node, ast.ImportFrom) and node.module == "polycheck":
                self._functions |= {
                    a.asname or "check" for a in node.names if a.name in ("check", "*")
                }
        for statement in code:
            if self._mentions(statement) or used_names(statement) & self._wrappers:
                self._wrappers |= bound_names(statement)

    def exercises(self, source: str) -> list[str]:
        """Those that a cell checks by name."""
        calls = (n for s in statements(source) for n in ast.walk(s) if isinstance(n, ast.Call))
        return [name for call in calls if self._is_check(call.func) and (name := _literal(call))]

    def question(self, source: str) -> str:
        """The one that a cell shows with its own numbers."""
        code = statements(source)
        for node in (node for statement in code for node in ast.walk(statement)):
            match node:
                case ast.Call(func=ast.Attribute(value=ast.Name(id=module), attr="question")):
                    if module in self._modules and (code[1:] or not _literal(node)):
                        raise PolygradeError(
                            'polycheck.question("name") needs a cell of its own, and the name in '
                            f"quotes: {source[:60]}"
                        )
                    if module in self._modules:
                        return _literal(node)
        return ""

    def is_whole_cell(self, source: str) -> bool:
        """Whether a cell does nothing but call polycheck."""
        code = statements(source)
        return any(isinstance(s, ast.Expr) for s in code) and all(map(self._is_own_call, code))

    def require_plain(self, source: str, grade_id: str) -> None:
        """The self-check does nothing in the grader, so a call that we missed would pass anyone."""
        code, named = statements(source), self.exercises(source)
        if other := next((name for name in named if name != grade_id), None):
            raise PolygradeError(
                f"the graded cell {grade_id} checks {other} instead. Its id, in nbgrader's "
                "Create Assignment panel, must be the name that it checks."
            )
        is_hidden = any(self._mentions(s) or used_names(s) & self._wrappers for s in code)
        is_disabled = re.search(
            rf"""check\(\s*(name\s*=\s*)?["']{re.escape(grade_id)}["']""", source
        )
        is_idle = re.search(r"^[^#\n]*polycheck\.(passes|progress)\b", source, re.MULTILINE)
        is_unread = not code and "polycheck" in source
        if not named and (
            is_hidden or is_unread or is_idle or (is_disabled and "polycheck" in source)
        ):
            raise PolygradeError(
                f"the cell {grade_id} would check nothing. {_FORM.format(grade_id)}."
            )

    def _mentions(self, statement: ast.stmt) -> bool:
        return any(map(self._is_check, ast.walk(statement)))

    def _is_check(self, node: ast.AST) -> bool:
        match node:
            case ast.Attribute(value=ast.Name(id=module), attr="check"):
                return module in self._modules
            case ast.Call(func=ast.Name(id="getattr"), args=[ast.Name(id=module), *_]):
                return module in self._modules
        return isinstance(node, ast.Name) and node.id in self._functions

    def _is_own_call(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.Import(names=[ast.alias(name="polycheck", asname=None)]):
                return True
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))) as call):
                return name in self._modules and bool(_literal(call))
            case ast.Expr(value=ast.Call() as call):
                return self._is_check(call.func)
        return False


def _literal(call: ast.Call) -> str:
    match [*call.args, *(keyword.value for keyword in call.keywords)]:
        case [ast.Constant(value=str(name))]:
            return name
    return ""
