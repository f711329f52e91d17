"""The floor: a class's cells run bare, one student after another, in one warm process.

As a script, this prints the seconds for the notebooks that it is given. Nothing is confined,
marked or written, and the first run, which imports the libraries, is not counted.
"""

import contextlib
import io
import json
import sys
import time
from pathlib import Path

import matplotlib.pyplot as plt


def _show() -> None:
    for number in plt.get_fignums():
        plt.figure(number).savefig(io.BytesIO(), format="png")
    plt.close("all")


def _run(notebooks: list[list[str]]) -> float:
    start = time.perf_counter()
    for cells in notebooks:
        namespace: dict[str, object] = {}
        for source in cells:
            with contextlib.suppress(Exception):  # some answers are wrong
                exec(source.replace("%matplotlib inline", ""), namespace)
            _show()
    return time.perf_counter() - start


if __name__ == "__main__":
    plt.switch_backend("agg")
    vars(plt).update(show=_show)
    read = (json.loads(Path(name).read_bytes())["cells"] for name in sys.argv[1:])
    code = [["".join(c["source"]) for c in cells if c["cell_type"] == "code"] for cells in read]
    _run(code)
    print(_run(code))
