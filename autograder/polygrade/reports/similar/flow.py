"""Follow values through code without running it.

A variable stands for the term that it holds. So names, temporaries and the order of independent
statements leave no trace, and neither does code that no result depends on.
"""

import ast
from collections.abc import Collection, Sequence

from polygrade.reports.similar.terms import Term, after_loop, operation

_ONLY_SHOWS = ("print", "display")
_USUAL_MODULES = {"np", "numpy", "plt", "pd", "math", "scipy"}
_LEAVES = ast.Return | ast.Raise | ast.Break | ast.Continue


def results(code: list[ast.stmt], public: Collection[str], asked: Collection[str]) -> list[Term]:
    """What code returns, raises and does. `public` names are not the student's own choice."""
    flow = _Flow(public, {}, set(_USUAL_MODULES))
    flow.block(code)
    functions = [s.name for s in code if isinstance(s, ast.FunctionDef | ast.ClassDef)]
    wanted = [term for name, term in flow.values.items() if name in asked]
    if any(name in asked for name in functions):
        return wanted  # the rest of the cell only tries it out
    return [*flow.effects, *flow.shown, *flow.values.values()]


class _Flow:
    def __init__(self, public: Collection[str], values: dict[str, Term], modules: set[str]) -> None:
        self.public, self.values, self.modules = public, values, modules
        self.effects: list[Term] = []
        self.shown: list[Term] = []

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)
            if isinstance(statement, _LEAVES):
                break

    def _statement(self, node: ast.stmt) -> None:
        line = node.lineno
        match node:
            case ast.Assign(targets=targets, value=value):
                term = self._value(value)
                for target in targets:
                    self._bind(target, term)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._bind(target, self._value(value))
            case ast.AugAssign(target=target, op=op, value=value):
                operands = [self._value(target), self._value(value)]
                self._bind(target, operation(type(op).__name__, operands, line))
            case ast.Expr(value=value):
                self._expression(value)
            case ast.For():
                over = self._value(node.iter)
                self._loop(node, node.body, over, node.target)
            case ast.While():
                self._while(node)
            case ast.If():
                self._branch(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self.values[node.name] = self._definition(node)
            case ast.Import(names=names):
                self.modules |= {(a.asname or a.name).partition(".")[0] for a in names}
            case ast.With(items=items, body=body):
                for item in items:
                    self._bind(item.optional_vars, self._value(item.context_expr))
                self.block(body)
            case ast.Try():
                self.block(node.body + node.orelse)
                for handler in node.handlers:
                    self.effects.append(Term("except", [self._value(handler.type)], handler.lineno))
                    self.block(handler.body)
                self.block(node.finalbody)
            case ast.Match(subject=subject, cases=cases):
                self.effects.append(Term("match", [self._value(subject)], line))
                for case in cases:
                    self.block(case.body)
            case ast.Pass() | ast.ImportFrom() | ast.AnnAssign():
                pass
            case ast.Raise(exc=ast.Name(id="NotImplementedError")):
                pass
            case ast.Raise(exc=ast.Call(func=ast.Name(id="NotImplementedError"))):
                pass
            case _:
                self.effects.append(Term(type(node).__name__, self._children(node), line))

    def _expression(self, node: ast.expr) -> None:
        match node:
            case ast.Constant():
                pass
            case ast.Call(func=ast.Name(id=name), args=arguments) if name in _ONLY_SHOWS:
                self.shown += map(self._value, arguments)
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name))) if (
                name in self.values and self.values[name].label in ("List", "append", "carried")
            ):
                self.values[name] = self._value(node)
            case _:
                self.effects.append(self._value(node))

    def _bind(self, target: ast.expr | None, term: Term) -> None:
        match target:
            case ast.Name(id=name):
                self.values[name] = term
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                is_paired = term.label == "Tuple" and len(term.operands) == len(parts)
                for at, part in enumerate(parts):
                    item = Term("Subscript", [term, Term(str(at))], target.lineno)
                    self._bind(part, term.operands[at] if is_paired else item)
            case ast.Subscript(value=whole, slice=index):
                stored = Term("store", [self._value(whole), self._value(index), term], whole.lineno)
                self._bind(whole, stored)
                if stored.operands[0].label.startswith("parameter"):
                    self.effects.append(stored)
            case ast.Attribute():
                self.effects.append(Term("set", [self._value(target), term], target.lineno))

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Term:
        inner = self._inside(None if isinstance(node, ast.ClassDef) else node.args)
        inner.block(node.body)
        if isinstance(node, ast.ClassDef):
            methods = [t for name, t in inner.values.items() if t is not self.values.get(name)]
            return Term("class", methods)
        # A function's prints are its result only if it has no other.
        return Term("function", inner.effects or inner.shown)

    def _inside(self, arguments: ast.arguments | None) -> "_Flow":
        listed = [*arguments.posonlyargs, *arguments.args] if arguments else []
        parameters = {a.arg: Term(f"parameter {at}") for at, a in enumerate(listed)}
        return _Flow(self.public, self.values | parameters, self.modules)

    def _branch(self, node: ast.If) -> None:
        test, before, effects = self._value(node.test), self.values, len(self.effects)
        outcomes = []
        for block in (node.body, node.orelse):
            self.values = dict(before)
            self.block(block)
            if not (block and isinstance(block[-1], _LEAVES)):
                outcomes.append(self.values)
        if self.effects[effects:]:
            self.effects.append(Term("if", [test], node.lineno))
        self.values = outcomes[0] if outcomes else before
        for name, other in outcomes[1].items() if outcomes[1:] else ():
            if self.values.setdefault(name, other) is not other:
                self.values[name] = Term("IfExp", [test, self.values[name], other], node.lineno)

    def _while(self, node: ast.While) -> None:
        """One that counts up or down to a bound is a `for` over a range."""
        match node.test:
            case ast.Compare(left=ast.Name(id=name) as counter, ops=[op], comparators=[bound]) if (
                name in self.values
                and isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
                and (steps := [s for s in node.body if _is_step(s, name)])
            ):
                ends = [self.values[name], self._value(bound)]
                is_down = isinstance(op, ast.Gt | ast.GtE)
                if isinstance(op, ast.GtE) and ends[1].label == "0":
                    ends[1] = Term("-1")
                elif isinstance(op, ast.LtE | ast.GtE):
                    ends[1] = operation("Sub" if is_down else "Add", [ends[1], Term("1")], 0)
                over = operation("range", ends + [Term("-1")] * is_down, node.lineno)
                self._loop(node, [s for s in node.body if s is not steps[0]], over, counter)
            case _:
                self._loop(node, node.body, Term("while", [self._value(node.test)], node.lineno))

    def _loop(
        self, node: ast.stmt, body: list[ast.stmt], over: Term, target: ast.expr | None = None
    ) -> None:
        before = {name: self.values[name] for name in _changed_in(body) if name in self.values}
        carried = {name: Term("carried", [term], term.line) for name, term in before.items()}
        self.values |= carried
        self._bind(target, Term("each", [over], node.lineno))
        self.block(body)
        for name, term in carried.items():
            after = self.values[name]
            is_kept = after is term
            self.values[name] = (
                before[name]
                if is_kept
                else after_loop(before[name], term, after, over, node.lineno)
            )

    def _value(self, node: ast.AST | None) -> Term:
        line = getattr(node, "lineno", 0)
        match node:
            case None:
                return Term("None")
            case ast.Name(id=name):
                is_own = name in self.values and not (
                    name in self.public and self.values[name].label == "function"
                )
                return self.values[name] if is_own else Term(self._known(name))
            case ast.Constant(value=value):
                is_message = isinstance(value, str) and " " in value
                return Term("text" if is_message else repr(value), (), line)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left=left, op=op, right=right):
                return operation(type(op).__name__, [self._value(left), self._value(right)], line)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=value)):
                return Term(f"-{value!r}", (), line)
            case ast.UnaryOp(op=op) | ast.BoolOp(op=op) | ast.Compare(ops=[op, *_]):
                return operation(type(op).__name__, self._children(node), line)
            case ast.Attribute(value=ast.Name(id="self")):
                return Term("field")
            case ast.Attribute(value=owner, attr=name):
                return operation(name, self._owner(owner), line)
            case ast.Slice():
                bounds = [self._value(bound) for bound in (node.lower, node.upper, node.step)]
                return (
                    Term("Slice", bounds, line)
                    if node.lower or node.upper or node.step
                    else Term(":")
                )
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp():
                return self._comprehension(node.generators, node.elt)
            case ast.DictComp():
                return self._comprehension(node.generators, node.key, node.value)
            case ast.Lambda(args=arguments, body=body):
                return Term(
                    "function", [Term("Return", [self._inside(arguments)._value(body)], line)]
                )
        return Term(type(node).__name__, self._children(node), line)

    def _call(self, node: ast.Call) -> Term:
        """A function, a method and an operator of one name are one operation."""
        operands = [self._value(argument) for argument in node.args]
        for keyword in sorted(node.keywords, key=lambda keyword: keyword.arg or ""):
            operands.append(Term(f"{keyword.arg}=", [self._value(keyword.value)], keyword.lineno))
        if isinstance(node.func, ast.Attribute):
            return operation(node.func.attr, self._owner(node.func.value) + operands, node.lineno)
        called = self._value(node.func)
        if isinstance(node.func, ast.Name) and not called.operands:
            is_imported = called.label == "name"
            return operation(node.func.id if is_imported else called.label, operands, node.lineno)
        return Term("call", [called, *operands], node.lineno)

    def _owner(self, node: ast.expr) -> list[Term]:
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        is_module = isinstance(root, ast.Name) and root.id in self.modules
        return [] if is_module else [self._value(node)]

    def _comprehension(self, loops: list[ast.comprehension], *items: ast.expr) -> Term:
        loop, inner = loops[0], self._inside(None)
        over = self._value(loop.iter)
        inner._bind(loop.target, Term("each", [over], loop.iter.lineno))
        made = [inner._comprehension(loops[1:], *items)] if loops[1:] else map(inner._value, items)
        return Term("collect", [over, *map(inner._value, loop.ifs), *made], items[0].lineno)

    def _children(self, node: ast.AST) -> list[Term]:
        return [self._value(n) for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr)]

    def _known(self, name: str) -> str:
        return name if name in self.public else "name"


def _is_step(statement: ast.stmt, counter: str) -> bool:
    match statement:
        case (
            ast.AugAssign(target=ast.Name(id=name), value=ast.Constant(value=1))
            | ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp(right=ast.Constant(value=1)))
        ):
            return name == counter
    return False


def _changed_in(statements: Sequence[ast.AST]) -> list[str]:
    """The variables that are assigned, stored into or sent a method."""
    names = []
    for statement in statements:
        match statement:
            case ast.Assign(targets=targets):
                names += [name for target in targets for name in _bases(target)]
            case ast.AugAssign(target=target) | ast.AnnAssign(target=target):
                names += _bases(target)
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method))):
                names += [name] * hasattr(list, method)
        for block in ("body", "orelse", "handlers"):
            names += _changed_in(getattr(statement, block, ()))
    return names


def _bases(target: ast.expr) -> list[str]:
    match target:
        case ast.Name(id=name):
            return [name]
        case ast.Subscript(value=whole):
            return _bases(whole)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return [name for part in parts for name in _bases(part)]
    return []
