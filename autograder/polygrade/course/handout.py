"""What a student is given: one notebook that carries all it needs, or a zip of the same."""

import base64
import io
import re
import stat
import sys
import zipfile

from msgspec.structs import replace

from polygrade.course.editions import Edition
from polygrade.course.notebook_file import notebook_bytes
from polygrade.model import limits
from polygrade.model.assignment import Assignment
from polygrade.model.code import imported_modules
from polygrade.model.notebook import CARRIER_ID, Cell
from polygrade.system.files import PROGRAM_MODE, is_program
from polygrade.system.software import distributions

MOST_CARRIED_BYTES = limits.NOTEBOOK_BYTES // 4  # the rest is for the student's own output
_README = """# {level}

With Python 3.11 or later, in this folder:

    python -m pip install -r requirements.txt
    python -m jupyterlab {level}.ipynb

Keep the other files beside the notebook. Hand in only `{level}.ipynb`.
"""
# Its first and last lines are how the grader and the hand-in check know it.
_CARRIER = """# @title Run this {purpose}
def _unpack(packed):
    import base64, io, os, sys, tempfile, zipfile

    if "POLYGRADE_GRADING" not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="polycheck-", ignore_cleanup_errors=True)
        zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(folder.name)
        sys.path.insert(0, folder.name)
        from polycheck.carried import settle_in

        settle_in(folder)
    globals()["polycheck"] = __import__("polycheck")


_unpack("{packed}")
del _unpack
"""
_FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}, "editable": False}
_AFTER_A_RESTART = {
    "progress": "to see your progress.",
    "fresh_run": "to check the saved notebook.",
}


def libraries(assignment: Assignment, edition: Edition) -> list[str]:
    """What a student must install for the code that they are given."""
    code = [cell.released.source for cell in assignment.cells if cell.released.type == "code"]
    own = {name: content for name, content in edition.files.items() if name in assignment.given}
    code += [content.decode(errors="replace") for n, content in own.items() if n.endswith(".py")]
    modules = {"numpy", *(module for source in code for module in imported_modules(source))}
    modules -= {
        "polycheck",
        "IPython",
        *sys.stdlib_module_names,
        *(re.split("[./]", n)[0] for n in own),
    }
    return sorted({name for module in modules for name in distributions([module]) or [module]})


def single_notebooks(assignment: Assignment, edition: Edition) -> dict[str, bytes]:
    """By file name. There are none if the files are too large, or if no self-check unpacks them."""
    code = {name: data for name, data in edition.files.items() if name.startswith("polycheck/")}
    beside = {
        f"beside/{name}": edition.files[name] for name in assignment.given if name in edition.files
    }
    packed = zipped(code | beside)
    if len(packed) > MOST_CARRIED_BYTES or (beside and not assignment.checks):
        return {}
    needs = ", ".join(libraries(assignment, edition))
    first = _carrier(f"first. It unpacks the self-check and the data. You need {needs}.", packed)
    packed_code = zipped({name: data for name, data in code.items() if "/own_numbers/" not in name})
    notebooks = {}
    for notebook in assignment.notebooks:
        cells = edition.cells[notebook.name]
        if assignment.checks:
            cells = [_self_sufficient(cell, packed_code) for cell in cells]
            start = next((at for at, cell in enumerate(cells) if cell.type == "code"), 0)
            cells.insert(start, Cell("code", first.rstrip(), CARRIER_ID, _FOLDED))
        name = f"{assignment.name}-{notebook.name}" if assignment.notebooks[1:] else assignment.name
        notebooks[f"{name}.ipynb"] = notebook_bytes(notebook.metadata, cells)
    return notebooks


def _self_sufficient(cell: Cell, packed_code: bytes) -> Cell:
    """The last cells are the first that a returning student runs, so they carry polycheck too."""
    call = re.fullmatch(r"(?:import polycheck\s+)?polycheck\.(\w+)\(.*\)", cell.source)
    if not (cell.type == "code" and call and call[1] in _AFTER_A_RESTART):
        return cell
    source = _carrier(_AFTER_A_RESTART[call[1]], packed_code) + cell.source
    return replace(cell, source=source, metadata=cell.metadata | _FOLDED)


def _carrier(purpose: str, packed: bytes) -> str:
    return _CARRIER.format(purpose=purpose, packed=base64.b64encode(packed).decode())


def zip_edition(assignment: Assignment, edition: Edition) -> bytes:
    files = edition.files
    if assignment.checks:
        needs = "".join(
            f"{name}\n" for name in sorted({*libraries(assignment, edition), "jupyterlab"})
        )
        readme = _README.format(level=assignment.notebooks[0].name)
        files = {"README.md": readme.encode(), "requirements.txt": needs.encode()} | files
    return zipped({f"{assignment.name}/{name}": data for name, data in files.items()})


def zipped(contents: dict[str, bytes]) -> bytes:
    """Without dates, so that the same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (
                stat.S_IFREG | (PROGRAM_MODE if is_program(data) else 0o644)
            ) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
