"""Notebooks and files as editors and students really mangle them."""

import codecs
import copy
import io
import json
import zipfile

from courses import cell
from examples import HORNER, WRONG_HORNER, add_example, example

ANSWER, TEST = "horner_steps_answer", "horner_steps"
REPAIRED = {"listed": "Repaired"}
LOSES = {"loses": (TEST,)}


def make(cell, kind):
    cell["cell_type"] = kind
    del cell["outputs"], cell["execution_count"]


def strip(notebook, ids=True):
    notebook.json["metadata"] = {}
    for made in notebook.cells:
        made["metadata"] = {}
        if ids:
            made.pop("id", None)


@example()
def untouched_right(notebook):
    pass


@example(**LOSES)
def untouched_wrong(notebook):
    notebook.answer(TEST, WRONG_HORNER)


@example(**REPAIRED)
def answer_copied_and_corrected(notebook):
    notebook.insert_after(ANSWER, copy.deepcopy(notebook[ANSWER])).answer(TEST, WRONG_HORNER)


@example(**REPAIRED, **LOSES)
def answer_copied_and_spoilt(notebook):
    notebook.insert_after(ANSWER, notebook[ANSWER] | {"source": WRONG_HORNER})


@example(**REPAIRED)
def stub_copied_below_the_answer(notebook):
    notebook.insert_after(ANSWER, notebook[ANSWER] | {"source": notebook.stubs[ANSWER]})


@example(**REPAIRED)
def answer_copied_below_its_test(notebook):
    notebook.insert_after(TEST, copy.deepcopy(notebook[ANSWER]))
    notebook.answer(TEST, notebook.stubs[ANSWER])


@example(**REPAIRED)
def answer_typed_above_its_stub(notebook):
    notebook.answer(TEST, notebook.stubs[ANSWER])
    notebook.cells.insert(notebook.position(ANSWER), cell(HORNER))


@example(**REPAIRED)
def answer_split_between_functions(notebook):
    second = notebook[ANSWER] | {
        "source": "def horner_steps(coeffs, x):\n    return mine(coeffs, x)"
    }
    notebook.answer(TEST, HORNER.replace("horner_steps", "mine")).insert_after(ANSWER, second)


@example(**REPAIRED)
def answer_split_inside_the_function(notebook):
    top, bottom = HORNER.split("\n    for")
    notebook.answer(TEST, top).insert_after(ANSWER, f"    for{bottom}")


@example(**REPAIRED)
def answer_split_inside_with_both_halves_tagged(notebook):
    top, bottom = HORNER.split("\n    for")
    notebook.insert_after(ANSWER, notebook[ANSWER] | {"source": f"    for{bottom}"}).answer(
        TEST, top
    )


@example(**REPAIRED)
def answer_retyped(notebook):
    notebook.cells[notebook.position(ANSWER)] = cell(HORNER)


@example(**REPAIRED)
def answer_made_markdown(notebook):
    make(notebook[ANSWER], "markdown")


@example(**REPAIRED)
def answer_made_fenced_markdown_without_metadata(notebook):
    notebook.cells[notebook.position(ANSWER)] = cell(f"Mine:\n```python\n{HORNER}\n```", "markdown")


@example(**REPAIRED)
def old_attempt_kept_as_a_raw_copy(notebook):
    old = notebook[ANSWER] | {"source": WRONG_HORNER}
    make(old, "raw")
    notebook.insert_after(ANSWER, old)


@example(**REPAIRED, **LOSES)
def answer_deleted(notebook):
    notebook.remove(ANSWER)


@example(**REPAIRED)
def answer_written_in_the_test_cell(notebook):
    notebook.remove(ANSWER)
    notebook[TEST]["source"] = f"{HORNER}\n{notebook[TEST]['source']}"


@example(**REPAIRED)
def import_added_to_the_setup_cell(notebook):
    notebook["setup"]["source"] += "\nimport itertools as it"
    code = "return list(it.accumulate(coeffs[::-1], lambda total, c: total * x + c))"
    notebook.answer(TEST, f"def horner_steps(coeffs, x):\n    {code}")


@example(**REPAIRED)
def setup_deleted(notebook):
    notebook.remove("setup")


TEST_DAMAGE = {
    "deleted": lambda notebook: notebook.remove(TEST),
    "edited": lambda notebook: notebook[TEST].update(source="assert True"),
    "made_markdown": lambda notebook: make(notebook[TEST], "markdown"),
    "made_raw": lambda notebook: make(notebook[TEST], "raw"),
    "copied": lambda notebook: notebook.insert_after(TEST, copy.deepcopy(notebook[TEST])),
    "moved_to_the_top": lambda notebook: notebook.cells.insert(0, notebook.remove(TEST)),
    "and_all_else_stripped": strip,
    "and_all_else_stripped_but_ids": lambda notebook: strip(notebook, ids=False),
}
for name, damage in TEST_DAMAGE.items():
    add_example(f"test_{name}_right", lambda n, damage=damage: damage(n), **REPAIRED)
    add_example(
        f"test_{name}_wrong",
        lambda n, damage=damage: damage(n.answer(TEST, WRONG_HORNER)),
        **REPAIRED,
        **LOSES,
    )


@example(**LOSES)
def test_given_more_points_and_told_to_skip(notebook):
    notebook.answer(TEST, WRONG_HORNER)[TEST]["metadata"]["tags"] = ["skip-execution", "demo"]
    notebook[TEST]["metadata"]["nbgrader"] |= {"points": 99, "solution": True, "grade": False}


@example(**REPAIRED)
def everything_in_one_cell(notebook):
    answers = [c for c in notebook.cells if c["metadata"].get("nbgrader", {}).get("solution")]
    code = "\n\n".join(c["source"] for c in answers if c["cell_type"] == "code")
    notebook.cells[:] = [cell(code)]


@example(**REPAIRED)
def renumbered_cells_without_metadata(notebook):
    strip(notebook)
    notebook.cells.insert(0, cell("my_name = 'synthetic'"))
    for number, made in enumerate(notebook.cells):
        made["id"] = f"cell-{number}"


@example()
def metadata_of_the_wrong_types(notebook):
    notebook[ANSWER]["metadata"]["nbgrader"]["points"] = "many"
    notebook.insert_after(TEST, *(cell("1") | {"metadata": m} for m in ({"nbgrader": [1]}, None)))


@example()
def nbformat_3(notebook):
    for made in notebook.cells:
        del made["id"]
        if made["cell_type"] == "code":
            made["input"] = made.pop("source").splitlines(keepends=True)
    notebook.json = {"nbformat": 3, "metadata": {}, "worksheets": [{"cells": notebook.cells}]}


@example()
def unknown_kernel(notebook):
    notebook.json["metadata"] = {"kernelspec": {"name": "conda-env-thesis"}}


@example(**REPAIRED)
def renamed(notebook):
    notebook.name = "Übung 2 (最終版).ipynb"


@example(**REPAIRED)
def saved_as_text(notebook):
    notebook.name += ".txt"


@example()
def byte_order_mark(notebook):
    notebook.files[notebook.name] = codecs.BOM_UTF8 + notebook.content()


@example()
def utf_16(notebook):
    notebook.files[notebook.name] = notebook.content().decode().encode("utf-16")


@example()
def élève_数学(notebook):
    notebook.answer(TEST, f"θ = 'é 数 🙂'\nprint(θ)\n{HORNER}")
    notebook.files["données.txt"] = "é".encode()
    notebook.insert_after("setup", "assert open('données.txt').read() == 'é'")


@example()
def half_a_surrogate_pair(notebook):
    notebook.answer(TEST, f"# \ud83d\nprint('\\ud83d')\n{HORNER}")
    notebook.files[notebook.name], notebook.name = json.dumps(notebook.json).encode(), None


@example()
def windows_line_ends(notebook):
    for made in notebook.cells:
        made["source"] = made["source"].replace("\n", "\r\n")


@example(listed="Files not graded")
def work_is_in_the_copy(notebook):
    notebook.files[notebook.name.replace(".ipynb", "-Copy1.ipynb")] = notebook.content()
    notebook.files[notebook.name] = notebook.blank


@example()
def stale_checkpoint_and_notes(notebook):
    notebook.files[f".ipynb_checkpoints/{notebook.name}"] = notebook.blank
    notebook.files[f"__MACOSX/._{notebook.name}"] = b"\0\5"
    notebook.files["notes.pdf"] = b"%PDF"


@example(**REPAIRED)
def helper_module_in_a_subfolder(notebook):
    notebook.answer(TEST, "from helpers import horner_steps")
    notebook.files["homework/helpers.py"] = HORNER.encode()
    notebook.name = f"homework/{notebook.name}"


@example(**REPAIRED)
def zipped_by_the_student(notebook):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(f"homework/{notebook.name}", notebook.content())
    notebook.files["homework.zip"], notebook.name = content.getvalue(), None


@example()
def file_in_place_of_the_data_folder(notebook):
    notebook.files["data"] = b"mine"


UNREADABLE = {
    "cut_short": (lambda n: n.content()[:900], "cut short"),
    "empty": (lambda n: b"", "empty"),
    "a_pdf": (lambda n: b"%PDF-1.7\n\xff\xfe", "a PDF"),
    "a_web_page": (lambda n: b"<!DOCTYPE html><html>", "a web page"),
    "other_json": (lambda n: b'{"a": 1}', "not a notebook"),
    "another_course": (
        lambda n: n.of([cell("def fib(n):\n    return n")]).content(),
        "does not match",
    ),
    "too_deep": (lambda n: b"[" * 200_000, "nested"),
    "too_deep_in_metadata": (
        lambda n: n.content()[:-1] + b', "x": ' + b"[" * 150 + b"]" * 150 + b"}",
        "nested",
    ),
    "too_many_cells": (lambda n: n.insert_after(TEST, *["1"] * 2001).content(), "2000 cells"),
    "too_large": (lambda n: b" " * (51 << 20), "larger than 50 MB"),
}
for name, (content, cause) in UNREADABLE.items():
    add_example(
        f"file_{name}",
        lambda n, content=content: n.files.update({n.name: content(n)}),
        unreadable=True,
        says=cause,
        listed="Unreadable",
    )


@example(unreadable=True, says="cut short", listed="Unreadable")
def cut_short_beside_a_blank_copy(notebook):
    notebook.files |= {notebook.name: notebook.content()[:900], "original.ipynb": notebook.blank}


@example(unreadable=True, says="there is no file", listed="Unreadable")
def empty_folder(notebook):
    notebook.name = None


@example(unreadable=True, says="of level1_recognition", listed="Unreadable", only="workbook")
def wrong_level(notebook):
    notebook.files[notebook.name] = (
        notebook.course / "exercises/level1_recognition.ipynb"
    ).read_bytes()
