"""One zip per level, which works unpacked on a machine with only the student's packages."""

import io
import stat
import zipfile

from polygrade.authoring.editions import edition_files
from polygrade.course import Course
from polygrade.files import PROGRAM_MODE, is_program
from polygrade.master import Master
from polygrade.masters.load import load_master
from polygrade.versions import requirements

STUDENT_PACKAGES = ("ipywidgets", "jupyterlab", "matplotlib", "numpy")
_README = """# {level}

With Python 3.11 or later, in this folder:

    python -m pip install -r requirements.txt
    python -m jupyterlab {level}.ipynb

Keep `polycheck/` and `data/` beside the notebook. Hand in only `{level}.ipynb`.
"""


def handout_zip(course: Course, level: str) -> bytes:
    master = load_master(course, level)
    return zip_edition(master, edition_files(course, master))


def zip_edition(master: Master, edition: dict[str, bytes]) -> bytes:
    guide = {
        "README.md": _README.format(level=master.assignment).encode(),
        "requirements.txt": requirements(*STUDENT_PACKAGES).encode(),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in ((guide if master.is_workbook else {}) | edition).items():
            archive.writestr(f"{master.assignment}/{name}", data)
            if is_program(data):
                archive.filelist[-1].external_attr = (stat.S_IFREG | PROGRAM_MODE) << 16
    return content.getvalue()
