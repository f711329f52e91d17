"""Follow an obstacle from the statement that met it to the names that depend on that statement."""

import builtins
import dis
import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from polygrade.model.code import nested_code
from polygrade.model.obstacles import Obstacle

_ANY_NAME = "*"  # of those that nothing has defined
_CHANGES_ITS_OBJECT = re.compile(
    "add|append|build|clear|compile|extend|fill|fit|insert|load|merge|partial_fit|pop|put|read|"
    "remove|seed|set|sort$|train|update"
)
_BINDING_UNSEEN = {"exec", "run_line_magic", "run_cell_magic"}


class Lineage:
    """It costs nothing until a notebook meets its first obstacle."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._unread: list[CodeType] = []
        self._blocked: dict[str, set[Obstacle]] = {}
        self._uses: dict[str, set[str]] = defaultdict(set)  # when it is called, later
        self._sets: dict[str, set[str]] = defaultdict(set)  # by `global`, when it is called
        self._is_clear = True

    def of(self, names: Iterable[str], without: Collection[str] = ()) -> set[Obstacle]:
        """The obstacles that these names depend on."""
        if self._is_clear:
            return set()
        reached = self._reach(names, without)
        if any(n not in self._namespace and not hasattr(builtins, n) for n in reached):
            reached.add(_ANY_NAME)
        return set().union(*(self._blocked.get(name, ()) for name in reached))

    def follow(self, statement: CodeType, met: set[Obstacle], missed: str = "") -> set[Obstacle]:
        """Note a statement that has run. Returns the obstacles that it met or depends on."""
        if self._is_clear and not met:
            self._unread.append(statement)
            return met
        while self._unread:
            self._read(self._unread.pop(0), set(), "")
        self._is_clear = False
        return self._read(statement, met, missed)

    def cut_short(self, obstacles: set[Obstacle]) -> None:
        """The rest of a cell never ran, and might have defined anything."""
        self._blocked[_ANY_NAME] = self._blocked.get(_ANY_NAME, set()) | obstacles

    def _read(self, statement: CodeType, met: set[Obstacle], missed: str) -> set[Obstacle]:
        steps = list(dis.get_instructions(statement))
        inner = [step for code in nested_code(statement) for step in dis.get_instructions(code)]
        used = _names(steps, "LOAD_NAME", "LOAD_GLOBAL") | {missed} - {""}
        used_inside = _names(inner, "LOAD_NAME", "LOAD_GLOBAL") - _names(inner, "STORE_NAME")
        bound = _names(steps, "STORE_NAME", "STORE_GLOBAL")
        is_definition = bool(inner) and all(self._is_code(name) for name in bound or {""})
        obstacles = met | self.of((used if is_definition else used | used_inside) - (bound - used))
        callables = {name for name in used if self._uses[name]}
        is_straight = not any("JUMP" in step.opname for step in steps)
        for name in bound:
            earlier = set() if is_straight else self._blocked.get(name, set())
            self._blocked[name] = obstacles | earlier
            self._uses[name] = used_inside | callables
            self._sets[name] = _names(inner, "STORE_GLOBAL")
        if obstacles:
            for name in self._changed(statement, steps, used):
                self._blocked[name] = self._blocked.get(name, set()) | obstacles
        return obstacles

    def _changed(
        self, statement: CodeType, steps: list[dis.Instruction], used: set[str]
    ) -> set[str]:
        """The names that a statement may change without assigning to them."""
        reached = self._reach(used)
        changed = set().union(*(self._sets[name] for name in reached))
        if _BINDING_UNSEEN & {*statement.co_names} or ("*",) in statement.co_consts:
            changed.add(_ANY_NAME)
        operations = {step.opname for step in steps}
        assigns = bool(operations & {"STORE_SUBSCR", "STORE_ATTR"})
        if assigns or "inplace" in str(statement.co_consts) or any(map(self._is_own, used)):
            objects = reached
        else:
            objects = {
                name for name, method in _attributes(steps) if _CHANGES_ITS_OBJECT.match(method)
            }
        return changed | set(filter(self._can_change, objects))

    def _reach(self, names: Iterable[str], without: Collection[str] = ()) -> set[str]:
        reached, pending = set(), set(names)
        while pending:
            reached.add(name := pending.pop())
            pending |= self._uses[name].difference(reached, without)
        return reached

    def _is_code(self, name: str) -> bool:
        return isinstance(self._namespace.get(name), FunctionType | type)

    def _is_own(self, name: str) -> bool:
        """Whether the notebook wrote this function, or this object's class."""
        value = self._namespace.get(name)
        return (value if isinstance(value, FunctionType) else type(value)).__module__ == "__main__"

    def _can_change(self, name: str) -> bool:
        fixed = (ModuleType, FunctionType, type, str, int, float, tuple, type(None))
        return name != "get_ipython" and not isinstance(self._namespace.get(name), fixed)


def _attributes(steps: list[dis.Instruction]) -> Iterator[tuple[str, str]]:
    """("a", "c") for each `a.b.c`."""
    for number, step in enumerate(steps):
        if step.opname == "LOAD_NAME":
            after = steps[number + 1 : number + 10]
            chain = list(
                itertools.takewhile(lambda s: s.opname in ("LOAD_ATTR", "LOAD_METHOD"), after)
            )
            if chain:
                yield step.argval, chain[-1].argval


def _names(steps: list[dis.Instruction], *operations: str) -> set[str]:
    return {step.argval for step in steps if step.opname in operations}
