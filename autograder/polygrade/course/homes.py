"""Where `solutions` defines a name twice, find the definition that is an assignment's own."""

import ast
import contextlib
from collections import Counter
from pathlib import Path

from polygrade.course.settings import Course
from polygrade.model.code import bound_names, statements
from polygrade.model.errors import PolygradeError, Unreadable
from polygrade.system import files
from polygrade.system.ipynb import read_cells


def find_homes(course: Course, assignment: str) -> dict[str, str]:
    """The module to take each such reference from."""
    modules = {
        f"solutions.{name[:-3]}".replace("/", ".").removesuffix(".__init__"): _definitions(path)
        for name, path in files.course_files(course.solutions).items()
        if name.endswith(".py")
    }
    mine = _exercises(course, assignment)
    homes = {
        name: own for name in mine if name in modules.get(own := f"solutions.{assignment}", ())
    }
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
        elif is_shared:
            raise PolygradeError(
                f"{course.solutions} defines {name} more than once, and it is not clear which is "
                f"that of {assignment}. Move that one to solutions/{assignment}.py."
            )
    return homes


def _definitions(path: Path) -> Counter[str]:
    code = statements(path.read_text(encoding="utf-8-sig", errors="replace"))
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
