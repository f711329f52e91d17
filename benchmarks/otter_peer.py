"""Grade the plain class with `otter run`, a notebook to a core, on the same assertions."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.cohort import Cohort, grade_id
from benchmarks.graders import Grading
from benchmarks.marks import Marks
from benchmarks.plain import PROBLEMS
from benchmarks.processes import CORES, run, timed
from polygrade.system.files import write_atomically

_TEST_FILE = """from otter.test_files import test_case

OK_FORMAT = False
name = "{name}"


@test_case(points={points})
def test(np, {name}):
    assert {assertions}
"""


def otter(program: Path, cohort: Cohort, folder: Path) -> Grading:
    for p in PROBLEMS:
        test = _TEST_FILE.format(name=p.name, points=p.points, assertions=" and ".join(p.tests))
        write_atomically(folder / "tests" / f"{p.name}.py", test.encode())
    run(program, "generate", cwd=folder)
    for student in cohort.students:
        notebook = cohort.notebook(student)
        # Otter runs its test files after the notebook, so test cells would be extra work.
        notebook["cells"] = [c for c in notebook["cells"] if grade_id(c) not in cohort.points]
        write_atomically(folder / student.id / "work.ipynb", json.dumps(notebook).encode())
    homes = [folder / student.id for student in cohort.students]

    def grade(home: Path) -> None:
        run(program, "run", "--autograder", folder / "autograder.zip", "work.ipynb", cwd=home)

    with ThreadPoolExecutor(CORES) as pool:
        seconds = timed(lambda: list(pool.map(grade, homes)))
    marks: Marks = {
        (home.name, test["name"]): test.get("score")
        for home in homes
        for test in json.loads((home / "results.json").read_bytes())["tests"]
    }
    return Grading(seconds, marks)
