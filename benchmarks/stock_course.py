"""Make and release a course that has only stock nbgrader's settings."""

import json
from pathlib import Path
from typing import Any

from benchmarks.processes import NBGRADER, run
from polygrade.model.notebook import notebook_json
from polygrade.system.files import write_atomically

_KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}


def hidden(tests: str) -> str:
    return f"### BEGIN HIDDEN TESTS\n{tests}\n### END HIDDEN TESTS"


def release(folder: Path, assignment: str, cells: list[Any], files: dict[str, bytes]) -> None:
    release_notebooks(folder, assignment, {assignment: cells}, files)


def release_notebooks(
    folder: Path, assignment: str, notebooks: dict[str, list[Any]], files: dict[str, bytes]
) -> None:
    masters = {
        f"{name}.ipynb": json.dumps(notebook_json(cells, _KERNEL), indent=1).encode()
        for name, cells in notebooks.items()
    }
    for name, content in (files | masters).items():
        write_atomically(folder / "source" / assignment / name, content)
    write_atomically(folder / "nbgrader_config.py", b'c.CourseDirectory.course_id = "benchmark"\n')
    run(NBGRADER, "generate_assignment", assignment, cwd=folder)
