"""A student's computer: one file, a real kernel, and none of the grader's packages."""

import contextlib
import os

from jupyter_client.manager import start_new_kernel

from courses import Notebook, solved

_WITHOUT_THE_GRADER = (
    "import sys; sys.modules.update(dict.fromkeys("
    "['polygrade', 'solutions', 'nbgrader', 'pytest', 'msgspec']))"
)
# Stands in for Colab, whose open notebook is live.json.
COLAB = (
    "import json, types\ncolab = sys.modules['google.colab'] = types.ModuleType('colab')\n"
    "reply = {'ipynb': json.load(open('live.json', encoding='utf-8'))}\n"
    "colab._message = types.SimpleNamespace(blocking_request=lambda *_, **__: reply)\n"
    "sys.modules['google'] = types.ModuleType('google')"
)


def handout(course, level, is_solved=True):
    """The one file, with every answer right unless it is to be blank."""
    notebook = Notebook.read(course / "handouts" / f"{level}.ipynb")
    right = {cell["id"]: cell["source"] for cell in solved(course, level).cells}
    for cell in notebook.cells:
        cell["source"] = "".join(cell["source"])
        is_theirs = cell["metadata"].get("nbgrader", {}).get("solution") or cell["id"] == "your-id"
        if is_solved and is_theirs:
            cell["source"] = right[cell["id"]]
    return notebook


@contextlib.contextmanager
def kernel(folder, prelude="", **variables):
    """Gives a function that runs some code, and returns the text of its output."""
    manager, client = start_new_kernel(cwd=str(folder), env=os.environ | variables)

    def run(source):
        messages = []
        client.execute_interactive(
            source, allow_stdin=False, stop_on_error=False, timeout=120, output_hook=messages.append
        )
        return "\n".join(filter(None, map(_text_of, messages)))

    try:
        run(f"{_WITHOUT_THE_GRADER}\n{prelude}")
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def _text_of(message):
    content = message["content"]
    if message["msg_type"] == "error":
        return f"ERROR {content['ename']}"
    return content.get("text") or content.get("data", {}).get("text/plain")


def code_of(notebook):
    return [cell["source"] for cell in notebook.cells if cell["cell_type"] == "code"]
