"""Make the zip: the engine and one assignment, laid out as a checkout so that nothing is built."""

import io
import stat
import sys
import zipfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from polygrade.authoring.rehearse import filled_notebook, solved_answers
from polygrade.course import Course
from polygrade.gradescope.packages import needed_packages
from polygrade.gradescope.settings import SETTINGS_FILE, Settings
from polygrade.grading.parcel import pack_course
from polygrade.master import Master
from polygrade.versions import engine_files, polycheck_code

_SCRIPTS = ("setup.sh", "run_autograder")


def autograder_zip(course: Course, master: Master, settings: Settings) -> bytes:
    # The container has one Python, in which setup.sh installs what the course imports.
    notebooks = [replace(n, kernel=replace(n.kernel, python=())) for n in master.notebooks]
    master = replace(master, notebooks=notebooks)
    parcel = pack_course(course, {master.assignment: master}, settings.fitted(course.limits))
    ours = {name: Path(__file__).with_name(name) for name in _SCRIPTS}
    ours |= {f"autograder/polygrade/{name}": path for name, path in engine_files().items()}
    ours |= {f"exercises/{name}": path for name, path in polycheck_code().items()}
    contents = parcel | {name: path.read_bytes() for name, path in ours.items()}
    contents[SETTINGS_FILE] = msgspec.json.encode(settings)
    contents["python-version"] = b"%d.%d\n" % sys.version_info[:2]
    contents["requirements.txt"] = needed_packages(course, master, parcel)
    for notebook in master.notebooks:
        answers = solved_answers(course, master, notebook)
        contents[f"solved/{notebook.name}.ipynb"] = filled_notebook(notebook, answers)
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o600)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return zipped.getvalue()
