"""Which packages the container installs: the grader's few, and those that the course imports."""

import ast
import functools
from collections.abc import Iterator, Mapping
from importlib import metadata

from polygrade.course.settings import Course
from polygrade.model.assignment import Assignment
from polygrade.model.code import statements
from polygrade.system.software import requirements

_GRADERS = (
    "ipykernel ipython jinja2 math-core matplotlib mistune msgspec nh3 numpy psutil py-landlock "
    "pyseccomp pytest"
)


def needed_packages(course: Course, assignment: Assignment, bundle: dict[str, bytes]) -> bytes:
    """A requirements.txt. What a mark depends on is pinned to the version that grades here."""
    sources = [
        source
        for cell in assignment.cells
        if cell.released.type == "code"
        for source in (cell.released.source, cell.graded_source, cell.solved_source)
    ]
    sources += [code.decode(errors="replace") for n, code in bundle.items() if n.endswith(".py")]
    modules = {"numpy", "matplotlib", *(name for code in set(sources) for name in _imports(code))}
    names = {name for module in modules for name in _providers().get(module, [])} - {"polygrade"}
    pins = "".join(f"{n}=={metadata.version(n).partition('+')[0]}\n" for n in sorted(names))
    own = course.root / "requirements.txt"
    extra = own.read_text(encoding="utf-8-sig") if own.is_file() else ""
    return (requirements(*_GRADERS.split()) + pins + extra).encode()


@functools.cache
def _providers() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


def _imports(source: str) -> Iterator[str]:
    for node in (node for statement in statements(source) for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
