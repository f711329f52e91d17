"""The files of a new assignment: one checked function, for the instructor to edit."""

import hashlib
from pathlib import Path
from typing import Any

from polygrade.course.notebook_file import notebook_bytes
from polygrade.course.settings import Course
from polygrade.model.notebook import Cell

_SOLUTION = '''"""The reference answers of {name}. Students never get this file."""


def spread(values):
    return max(values) - min(values)
'''
_CHECKS = '''from polygrade.checks import Function

spread = Function("spread", examples=[([3, 9, 4],), ([-2.5, 1.0],)])


@spread.check()
def test_any_list(student, rng):
    """Lists of 1 to 8 numbers"""
    student.agrees((rng.uniform(-9, 9, size).tolist(),) for size in range(1, 9))
'''
_ENTRY = "from polygrade.authoring import enter_course\n\nenter_course()\nimport solutions"
_NOTE = """**For the instructor.** Students get neither this cell nor the one above.

A function has the same name in four places:

1. Its answer cell. Students get a blank in place of the line `return solutions.…`.
2. Its graded cell, in `polycheck.check("…")` and as the cell's id. The id and the points are in \
the *Create Assignment* panel, on the right.
3. `solutions/{name}.py`, which has the reference answer.
4. A `test_….py` in `autograder/checks/{name}/`, which has the public examples and the hidden \
checks. Each example or input is a tuple of arguments.

For another function, add an *Autograded answer* cell and an *Autograder tests* cell like those \
below. After an edit, save and run `polygrade verify`."""
_TITLE = """# {name}

Run every code cell in order, also one that is folded to a single line. Write your answer in place \
of `raise NotImplementedError()`, run it, then run its check."""
_STATEMENT = """## Spread

Write `spread(values)`. Given a list of one or more numbers, it returns the distance from the \
smallest to the largest. For example, `spread([3, 9, 4])` is 6."""
_ANSWER = "def spread(values):\n    return solutions.spread(values)"
_HAND_IN = """## Before you hand in

The first cell shows where you stand. **Save the notebook**, then run the second. It runs the \
saved file from the top, as the grader will. Hand in that `.ipynb` file."""
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def starter_files(course: Course, name: str) -> dict[Path, str]:
    """The master, the solution and the check file, in that order."""
    return {
        course.source / name / f"{name}.ipynb": _master(name),
        course.solutions / f"{name}.py": _SOLUTION.format(name=name),
        course.checks / name / "test_spread.py": _CHECKS,
    }


def _master(name: str) -> str:
    private = {"tags": ["master-only"]}
    cells = [
        ("code", _ENTRY, private),
        ("markdown", _NOTE.format(name=name), private),
        ("markdown", _TITLE.format(name=name), {}),
        ("code", "import polycheck", _tracked("setup", locked=True) | {"tags": ["setup"]}),
        ("markdown", _STATEMENT, {}),
        ("code", _ANSWER, _tracked("spread_answer", solution=True)),
        (
            "code",
            'polycheck.check("spread")',
            _tracked("spread", grade=True, locked=True, points=1),
        ),
        ("markdown", _HAND_IN, {}),
        ("code", f'import polycheck\n\npolycheck.progress("{name}")', {}),
        ("code", f'import polycheck\n\npolycheck.fresh_run("{name}")', {}),
    ]
    # A submission is recognised by its cells' ids, so no two assignments may share them.
    own = hashlib.sha256(name.encode()).hexdigest()[:8]
    made = [
        Cell(kind, source, f"{own}-{number}", metadata)
        for number, (kind, source, metadata) in enumerate(cells)
    ]
    about = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    return notebook_bytes(about, made).decode()


def _tracked(grade_id: str, **flags: object) -> dict[str, Any]:
    plain = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    return {"nbgrader": plain | {"grade_id": grade_id, "schema_version": 3} | flags}
