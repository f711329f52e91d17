"""Turn the model-written classes in similar_classes/ into graded courses."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.processes import POLYGRADE, run
from polygrade.course.compile import compile_assignment
from polygrade.course.editions import filled_notebook
from polygrade.course.settings import Course
from polygrade.model.assignment import MasterNotebook
from polygrade.system.files import write_atomically

FOLDER = Path(__file__).with_name("similar_classes")
LEVELS = {  # by the name of a class
    "level2": "level2_application",
    "level3": "level3_analysis",
    "level4": "level4_synthesis",
    "level5": "level5_mastery",
    "level3b": "level3_analysis",
}


@dataclass(frozen=True)
class WrittenClass:
    level: str
    answers: dict[str, dict[str, str]]  # by student, then by exercise
    copies: dict[frozenset[str], str]  # how each was disguised


def read_class(name: str) -> WrittenClass:
    """All the files that begin with its name make one class."""
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    copies = {}
    for path in sorted(FOLDER.glob(f"{name}-*.txt")):
        _, *parts = re.split(r"^=== (\S+) (\S+) *\n", path.read_text("utf-8"), flags=re.MULTILINE)
        for student, exercise, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            answers[student][exercise] = text.rstrip()
        for line in filter(None, path.with_suffix(".copies").read_text("utf-8").splitlines()):
            copier, source, disguise = line.split(maxsplit=2)
            copies[frozenset((copier, source))] = disguise
    return WrittenClass(LEVELS[name], dict(answers), copies)


def dealt(written: WrittenClass, size: int) -> WrittenClass:
    """A class of any size, for timing. Each answer is drawn apart, and no two have equal text."""
    rng, pool = random.Random(size), list(written.answers.values())
    answers = {
        f"student-{number:05}": {
            exercise: f"{rng.choice(pool).get(exercise, '')}\n# {number}" for exercise in pool[0]
        }
        for number in range(size)
    }
    return WrittenClass(written.level, answers, {})


def master_of(course: Path, level: str) -> MasterNotebook:
    return compile_assignment(Course.load(course), level).notebooks[0]


def graded_course(written: WrittenClass, folder: Path) -> Path:
    """A course that is there already is graded again only where it has changed."""
    if not folder.exists():
        run(POLYGRADE, "init", folder)
    master = master_of(folder, written.level)
    cells = {item.name: item.answer_cells[0] for item in master.items}
    for student, answers in written.answers.items():
        notebook = filled_notebook(master, {cells[name]: text for name, text in answers.items()})
        handed_in = folder / "submitted" / student / written.level / f"{master.name}.ipynb"
        write_atomically(handed_in, notebook)
    run(POLYGRADE, "grade", "--course", folder)
    return folder
