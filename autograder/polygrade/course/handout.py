"""One zip per level, which works unpacked on a machine with only the student's packages."""

import io
import stat
import zipfile

from polygrade.model.assignment import Assignment
from polygrade.system.files import PROGRAM_MODE, is_program
from polygrade.system.software import requirements

STUDENT_PACKAGES = ("ipywidgets", "jupyterlab", "matplotlib", "numpy")
_README = """# {level}

With Python 3.11 or later, in this folder:

    python -m pip install -r requirements.txt
    python -m jupyterlab {level}.ipynb

Keep `polycheck/` and `data/` beside the notebook. Hand in only `{level}.ipynb`.
"""


def zip_edition(assignment: Assignment, edition: dict[str, bytes]) -> bytes:
    guide = {
        "README.md": _README.format(level=assignment.name).encode(),
        "requirements.txt": requirements(*STUDENT_PACKAGES).encode(),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in ((guide if assignment.checks else {}) | edition).items():
            archive.writestr(f"{assignment.name}/{name}", data)
            if is_program(data):
                archive.filelist[-1].external_attr = (stat.S_IFREG | PROGRAM_MODE) << 16
    return content.getvalue()
