"""An instructor's slips in setting an exercise, each told with its file and its cause."""

import ast
import builtins
import difflib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from polygrade.checks import Function
from polygrade.course.remarks import Remark
from polygrade.grader.judge.student import expected_result
from polygrade.grader.judge.suite import Suite, quietly
from polygrade.model.assignment import Assignment, MasterCell
from polygrade.model.code import bound_names, defined_names, statements, used_names
from polygrade.model.errors import BrokenCheck, CannotCross
from polygrade.system.terminal import shortest


def unbuildable(assignment: Assignment, suite: Suite) -> Iterator[str]:
    """What leaves a self-check without its examples."""
    folder, asked = checks_folder(assignment), _asked(assignment)
    if not folder.is_dir():
        yield f"{shortest(folder)} is missing. It needs a test_*.py that declares each exercise."
        return
    if suite.errors:
        return
    yield from _unshown(assignment, suite)
    for name in asked:
        if name not in suite.exercises:
            yield _undeclared(assignment, name, suite.exercises.keys() - asked)
            continue
        try:
            reference = suite.reference(name)
        except BrokenCheck:
            yield _unsolved(assignment, name)
            continue
        if isinstance(exercise := suite.exercises[name], Function):
            file = declaring_file(assignment, name)
            yield from (f"{file}: {text}" for text in _bad_examples(exercise, reference))


def _unshown(assignment: Assignment, suite: Suite) -> Iterator[str]:
    shown = [cell.asks for cell in assignment.cells if cell.asks]
    source = shortest(Path(assignment.surroundings.source, assignment.name))
    for name in (name for name in shown if name not in suite.varying):
        hint = _instead(name, suite.varying.keys() - shown, "One declares")
        yield f"{source} shows the question {name}, but no check file says how it varies.{hint}"
    for name in (name for name in suite.varying if shown.count(name) != 1):
        yield f'{name} varies, so {source} needs one cell that says polycheck.question("{name}").'


def misnamed(assignment: Assignment, suite: Suite) -> Iterator[Remark]:
    """Where the master and the check files speak of different things."""
    asked = _asked(assignment)
    for name in sorted(suite.exercises.keys() - asked):
        yield Remark(
            f"{declaring_file(assignment, name)}: {name} is declared, but no cell checks it"
        )
    code = [cell for cell in assignment.cells if cell.released.type == "code"]
    solved = {name for cell in code for name in _names_in(cell.solved_source)}
    given = {name for cell in code for name in _names_in(cell.released.source)}
    for name in (name for name in asked if isinstance(suite.exercises[name], Function)):
        master = _master(assignment, name)
        headers = (_header_names(name, cell.released.source) for cell in code if cell.is_answer)
        has_star = any("import *" in cell.solved_source for cell in code)
        if (lacking := set().union(*headers) - solved - set(dir(builtins))) and not has_star:
            yield Remark(
                f"{master}: the first line of {name} uses {min(lacking)}, which students "
                "do not have. Import it in the setup cell."
            )
        if name not in solved:
            others = (n for c in code if c.is_answer for n in defined_names(c.solved_source))
            hint = _instead(name, set(others) - set(asked), "An answer cell defines")
            yield Remark(f"{master}: a cell checks {name}, but none defines it.{hint}")
        elif name not in given:
            yield Remark(
                f"{master}: students get a cell without the first line of {name}. To keep it, put "
                "the solution between ### BEGIN SOLUTION and ### END SOLUTION.",
                is_problem=False,
            )


def declaring_file(assignment: Assignment, name: str) -> str:
    """Or the folder, if no file has the name in quotes."""
    folder = checks_folder(assignment)
    quoted = re.compile(rf"""\(\s*["']{re.escape(name)}["']""")
    paths = sorted(folder.rglob("*.py"), key=lambda path: (path.stem != f"test_{name}", path))
    return shortest(next((p for p in paths if quoted.search(_text(p))), folder))


def _undeclared(assignment: Assignment, name: str, spare: Iterable[str]) -> str:
    place = declaring_file(assignment, name)
    if place.endswith(".py") and not Path(place).name.startswith("test_"):
        return f"{place} declares {name}, but is not read: a check file's name starts with test_."
    hint = _instead(name, spare, "One declares")
    return (
        f"{_master(assignment, name)} checks {name}, but no check file in "
        f"{shortest(checks_folder(assignment))} declares it.{hint}"
    )


def _unsolved(assignment: Assignment, name: str) -> str:
    assert assignment.checks
    folder = Path(assignment.checks.root, "solutions")
    own = folder / f"{assignment.name}.py"
    if own.is_file():
        spare = defined_names(_text(own)) - set(_asked(assignment))
        return f"{shortest(own)} has no {name}.{_instead(name, spare, 'It defines')}"
    if other := next((p for p in folder.glob("*.py") if name in defined_names(_text(p))), None):
        return (
            f"{shortest(other)} defines {name}, but solutions does not export it. "
            f"Add it to __all__, or move it to {shortest(own)}."
        )
    return f"solutions has no {name}. Define it in {shortest(own)}."


def _bad_examples(exercise: Function, reference: Any) -> Iterator[str]:
    form = "Each is a tuple of arguments, as in examples=[(1, 2)], or [([1, 2],)] for one list."
    if not exercise.examples:
        yield f"{exercise.name} has no examples. {form}"
    for number, case in enumerate(exercise.examples, 1):
        try:
            with quietly():
                expected_result(exercise, reference, case)
        except CannotCross:
            return  # `freeze` tells the way out
        except BrokenCheck as error:
            hint = f" {form}" if "positional argument" in str(error) else ""
            yield f"on example {number} of {exercise.name}, {str(error).rstrip('.')}.{hint}"
            return


def _instead(name: str, spare: Iterable[str], lead: str) -> str:
    """After a renaming the old name is not alike, but it is the only one left over."""
    names = sorted(spare)
    close = names if len(names) == 1 else difflib.get_close_matches(name, names, 1)
    return f" {lead} {close[0]}: should they be the same?" if close else ""


def _header_names(name: str, source: str) -> set[str]:
    """Those that are looked up when a function or a class is defined."""
    own = [statement for statement in statements(source) if name in bound_names(statement)]
    parts: list[Any] = []
    for node in (node for statement in own for node in ast.walk(statement)):
        if isinstance(node, ast.FunctionDef):
            parts += [node.args, node.returns, *node.decorator_list]
        elif isinstance(node, ast.ClassDef):
            parts += [*node.bases, *node.decorator_list]
    return set().union(*map(used_names, filter(None, parts)))


def _names_in(source: str) -> set[str]:
    nodes = (node for statement in statements(source) for node in ast.walk(statement))
    bound = (bound_names(node) for node in nodes if isinstance(node, ast.stmt))
    return defined_names(source).union(*bound)


def _asked(assignment: Assignment) -> list[str]:
    return _checked_in(assignment.cells)


def _checked_in(cells: list[MasterCell]) -> list[str]:
    return list(dict.fromkeys(name for cell in cells for name in cell.self_checks))


def _master(assignment: Assignment, name: str) -> str:
    notebook = next(n for n in assignment.notebooks if name in _checked_in(n.cells))
    return shortest(Path(assignment.surroundings.source, assignment.name, f"{notebook.name}.ipynb"))


def checks_folder(assignment: Assignment) -> Path:
    assert assignment.checks
    return Path(assignment.checks.root, "autograder", "checks", assignment.name)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
