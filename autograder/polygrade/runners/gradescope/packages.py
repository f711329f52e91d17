"""Which packages the container installs: the grader's few, and those that the course imports."""

from importlib import metadata

from polygrade.course.settings import Course
from polygrade.model.assignment import Assignment
from polygrade.model.code import imported_modules
from polygrade.system.software import distributions, requirements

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
    modules = {"numpy", "matplotlib", *(m for code in set(sources) for m in imported_modules(code))}
    names = distributions(modules)
    pins = "".join(f"{n}=={metadata.version(n).partition('+')[0]}\n" for n in names)
    own = course.root / "requirements.txt"
    extra = own.read_text(encoding="utf-8-sig") if own.is_file() else ""
    return (requirements(*_GRADERS.split()) + pins + extra).encode()
