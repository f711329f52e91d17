"""Find which parts of `solutions` are an assignment's own, so that no other's get in its way."""

import ast
import contextlib
from collections import Counter
from pathlib import Path

from polygrade.course.self_checks import SelfChecks
from polygrade.course.settings import Course
from polygrade.model.assignment import HiddenChecks
from polygrade.model.code import bound_names, compiles, defined_names, statements
from polygrade.model.errors import PolygradeError, Unreadable
from polygrade.system import files
from polygrade.system.ipynb import read_cells


def own_solutions(course: Course, assignment: str) -> HiddenChecks:
    """Without its list of files."""
    sources = {
        f"solutions.{name[:-3]}".replace("/", ".").removesuffix(".__init__"): path.read_text(
            encoding="utf-8-sig", errors="replace"
        )
        for name, path in files.course_files(course.solutions).items()
        if name.endswith(".py")
    }
    mine = _exercises(course, assignment)
    own = f"solutions.{assignment}"
    if own in sources:
        _require_valid(course.solutions / f"{assignment}.py", sources[own])
    broken = [
        module for module, source in sources.items() if not compiles(source) and "." in module
    ]
    left_out = [m for m in broken if not mine & defined_names(sources[m])]
    modules = {module: _definitions(source) for module, source in sources.items()}
    return HiddenChecks(str(course.root), [], _homes(course, assignment, mine, modules), left_out)


def _homes(
    course: Course, assignment: str, mine: set[str], modules: dict[str, Counter[str]]
) -> dict[str, str]:
    """The module to take each reference from, where there are several."""
    own = f"solutions.{assignment}"
    asked = mine | _practised(course, assignment) if own in modules else set()
    homes = {name: own for name in asked if name in modules[own]}
    contested = [n for n in mine - homes.keys() if sum(m[n] for m in modules.values()) > 1]
    exercises = {name: _exercises(course, name) for name in course.assignments if contested}
    for name in sorted(contested):
        owners = {
            m: _owners(m, defined, exercises) for m, defined in modules.items() if name in defined
        }
        ours = [module for module in owners if assignment in owners[module]]
        is_shared = sum(name in names for names in exercises.values()) > 1
        if len(ours) == 1 and not (is_shared and modules[ours[0]][name] > 1):
            homes[name] = ours[0]
        elif is_shared and own in modules and not ours:
            raise PolygradeError(f"{course.solutions / assignment}.py has no {name}.")
        elif is_shared:
            raise PolygradeError(
                f"{course.solutions} defines {name} more than once, and it is not clear which is "
                f"that of {assignment}. Move that one to solutions/{assignment}.py."
            )
    return homes


def _require_valid(path: Path, source: str) -> None:
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise PolygradeError(f"{path}, line {error.lineno}: {error.msg}.") from error


def _practised(course: Course, assignment: str) -> set[str]:
    """What its cells pass to the self-check, with points or without."""
    cells = (cell for path in course.masters(assignment) for cell in read_cells(path))
    code = [cell.source for cell in cells if cell.type == "code"]
    return {name for names in map(SelfChecks(code).exercises, code) for name in names}


def _definitions(source: str) -> Counter[str]:
    code = statements(source)
    own = (s for s in code if not isinstance(s, ast.Import | ast.ImportFrom))
    return Counter(name for statement in own for name in bound_names(statement))


def _exercises(course: Course, assignment: str) -> set[str]:
    """From the metadata alone, so that a master which does not compile still keeps its names."""
    names: set[str] = set()
    for path in course.masters(assignment):
        with contextlib.suppress(Unreadable):
            names |= {cell.grade_id for cell in read_cells(path) if cell.nbgrader.get("grade")}
    return names


def _owners(module: str, defined: Counter[str], exercises: dict[str, set[str]]) -> set[str]:
    """The assignments that a module is named for or, failing that, has most in common with."""
    stem = module.rpartition(".")[2]

    def fit(assignment: str) -> tuple[bool, float]:
        names = exercises[assignment]
        is_named = f"{assignment}_".replace("-", "_").startswith(f"{stem}_")
        return is_named, len(names & defined.keys()) / len(names | defined.keys())

    best = max(map(fit, exercises))
    return {assignment for assignment in exercises if fit(assignment) == best}
