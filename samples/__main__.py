"""Write the synthetic class: python -m samples COURSE FOLDER."""

import json
import sys
from pathlib import Path

from polygrade.course.compile import compile_assignment
from polygrade.course.editions import filled_notebook
from polygrade.course.settings import Course
from polygrade.system.files import write_atomically
from samples.answers import RIGHT, SLIPS
from samples.notebooks import Handout

LEVEL = "level2_application"
SLIPS_MADE = [
    *[[]] * 8,
    *([slip] for slip in SLIPS),
    ["root", "no ones"],
    ["root", "sample sd"],
    ["root", "reversed"],
    ["sum", "no ones", "sample sd"],
    ["no ones"],
]


def _id(number: int) -> str:
    return f"synthetic-{number:02}"


def write_class(course: Course, folder: Path) -> None:
    handout = Handout(compile_assignment(course, LEVEL))

    def work(number: int, slips: list[str]) -> bytes:
        code = {name: styles[number % len(styles)] for name, styles in RIGHT.items()}
        for slip in slips:
            code |= SLIPS[slip]
        return handout.solved(_id(number), {f"{n}_answer": c for n, c in code.items()})

    name, last = f"{LEVEL}.ipynb", len(SLIPS_MADE)
    stripped = json.loads(work(last + 3, []))
    stripped["cells"] = [cell | {"metadata": {}} for cell in stripped["cells"]]
    handed_in = [(name, work(number, slips)) for number, slips in enumerate(SLIPS_MADE, 1)]
    handed_in += [
        (name, filled_notebook(handout.master, {})),
        ("Copy of my homework (1).ipynb", work(last + 2, [])),
        (name, json.dumps(stripped).encode()),
        (name, work(last + 4, [])[:9000]),
        (f"{LEVEL}.pdf", b"%PDF-1.7\n"),
    ]
    for number, (file, content) in enumerate(handed_in, 1):
        write_atomically(folder / _id(number) / file, content)


if __name__ == "__main__":
    write_class(Course.load(Path(sys.argv[1])), Path(sys.argv[2]))
