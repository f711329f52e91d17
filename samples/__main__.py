"""Write the synthetic class: python -m samples COURSE FOLDER."""

import json
import sys
from pathlib import Path

from polygrade.course.compile import compile_assignment
from polygrade.course.editions import filled_notebook, right_answers
from polygrade.course.settings import Course
from polygrade.system.files import write_atomically
from samples.answers import RIGHT, SLIPS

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


def write_class(course: Course, folder: Path) -> None:
    master = compile_assignment(course, LEVEL)
    (notebook,) = master.notebooks
    solved = right_answers(notebook)

    def work(number: int, slips: list[str]) -> bytes:
        code = {name: styles[number % len(styles)] for name, styles in RIGHT.items()}
        for slip in slips:
            code |= SLIPS[slip]
        return filled_notebook(notebook, solved | {f"{n}_answer": c for n, c in code.items()})

    name, right = f"{LEVEL}.ipynb", work(0, [])
    stripped = json.loads(right)
    stripped["cells"] = [cell | {"metadata": {}} for cell in stripped["cells"]]
    handed_in = [(name, work(number, slips)) for number, slips in enumerate(SLIPS_MADE)]
    handed_in += [
        (name, filled_notebook(notebook, {})),
        ("Copy of my homework (1).ipynb", right),
        (name, json.dumps(stripped).encode()),
        (name, right[: len(right) // 2]),
        (f"{LEVEL}.pdf", b"%PDF-1.7\n"),
    ]
    for number, (file, content) in enumerate(handed_in, 1):
        write_atomically(folder / f"synthetic-{number:02}" / file, content)


if __name__ == "__main__":
    write_class(Course.load(Path(sys.argv[1])), Path(sys.argv[2]))
