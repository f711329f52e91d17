"""Cells behave in the confined shell as they do in a real ipykernel."""

import contextlib
import itertools
import re

import nbformat
import pytest
from nbclient import NotebookClient

from courses import plain_course
from polygrade.course.settings import Course
from polygrade.course.surroundings import surroundings
from polygrade.grader.sanitise import safe_output
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.session import Session
from polygrade.sandbox.settings import Sandbox

CELLS = [
    "1 + 1",
    "_ * 3",
    "'quiet';",
    "print('a', end=''); print('b')",
    "import sys; print('note', file=sys.stderr)",
    "__name__, sys.stdout.encoding.lower(), sys.stdout.isatty()",
    "    indented = 3\n    indented",
    ">>> 2 ** 5",
    "1 / 0",
    "def broken(:",
    "%no_such_magic",
    "input()",
    "import getpass; getpass.getpass()",
    "%matplotlib inline\nimport matplotlib.pyplot as plt, numpy as np",
    "%config InlineBackend.figure_format = 'retina'",
    "%load_ext autoreload\n%autoreload 2",
    "%env COLOUR=mint",
    "!echo $COLOUR",
    "word = 'hello'\n!echo {word}",
    "lines = !printf 'a\\nb\\n'\nlist(lines)",
    "!exit 3\n_exit_code",
    "%%bash\necho from bash",
    "%%capture caught\nprint('hidden')",
    "caught.stdout",
    "%%writefile mine.py\nvalue = 7",
    "import mine; mine.value",
    "%run mine.py\nvalue",
    "%%time\ntimed = 5\nraise KeyError('inside a magic')",
    "timing = %timeit -q -o -n1 -r1 1\ntype(timing).__name__",
    "%%html\n<b>bold</b>",
    "from IPython.display import HTML, Markdown, clear_output\ndisplay(HTML('<i>x</i>'), 3)",
    "print('gone'); clear_output(); print('kept')",
    "import asyncio\nawait asyncio.sleep(0, 'awaited')",
    "import inspect\ndef f(): return 1\ninspect.getsource(f)",
    "import pickle; pickle.loads(pickle.dumps(f))()",
    "len?",
    "__doc__, __spec__, __package__, type(sys.modules['__main__']).__name__",
    "len(In), In[1], _i1",
    "%store timed\ndel timed\n%store -r timed\ntimed",
    "runs = []\n%timeit -q -n3 -r2 runs.append(1)\nlen(runs)",
    "task = asyncio.create_task(asyncio.sleep(0, 'in the background'))",
    "task.result()",
    "asyncio.get_running_loop().is_running()",
    "np.set_printoptions(precision=2)",
    "np.array([np.pi])",
    "handle = display('old', display_id=True); handle.update('new')",
    "import warnings; warnings.filterwarnings('ignore', '.*multi-threaded')",
    "import os\nif not (fork := os.fork()): print('fork', end='', flush=True); os._exit(0)\n"
    "os.waitpid(fork, 0);",
    "plt.plot([1, 2]);",
    "figure, axes = plt.subplots(); axes.bar([1], [2]); plt.show(); print('after')",
    "plt.get_fignums()",
    "plt.figure(); plt.close()",
    "np.arange(3), np.float64(2)",
    "import ipywidgets\nslider = ipywidgets.IntSlider(3); slider.value += 1; slider",
    "seen = []\nipywidgets.interactive(lambda n=2: seen.append(n)).update(); seen",
    # An Output widget's contents go into the cell here, for the marker, so they are cleared.
    "with ipywidgets.Output():\n    1 / 0\nclear_output(); 'the widget kept the error'",
]


def with_streams_joined(outputs):
    """A kernel flushes on a timer, so it may send one printed line in two pieces."""
    for stream, run in itertools.groupby(outputs, lambda output: output.get("name")):
        if stream:
            yield {"output_type": "stream", "name": stream, "text": "".join(o["text"] for o in run)}
        else:
            yield from run


def essence(outputs):
    seen = []
    for output in with_streams_joined(outputs):
        kind = output["output_type"]
        if kind == "error" or output.get("text", "").startswith("UsageError"):
            seen.append(output.get("ename", "UsageError"))
        elif kind == "stream":
            text = re.sub(r"(CPU times|Wall time).*\n", "", output["text"].replace("\r\n", "\n"))
            seen += [(output["name"], line) for line in text.splitlines()]
        else:
            seen.append((kind, output["data"]["text/plain"], "image/png" in output["data"]))
    return seen


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in CELLS])
    resources = {"metadata": {"path": str(folder)}}
    NotebookClient(
        notebook, kernel_name="python3", allow_errors=True, resources=resources
    ).execute()
    course = Course.load(plain_course(folder / "course"))
    with (
        Server(server_settings(surroundings(course), course.limits(), Sandbox.LANDLOCK)) as server,
        contextlib.closing(Lane(server)) as lane,
        Session(lane, {}) as session,
    ):
        ours = [map(safe_output, session.run_cell(source).ran.outputs) for source in CELLS]
    return [(essence(a), essence(b.outputs)) for a, b in zip(ours, notebook.cells, strict=True)]


@pytest.mark.parametrize("number", range(len(CELLS)), ids=CELLS)
def test_same_outputs_as_ipykernel(both, number):
    ours, real = both[number]
    assert ours == real
