"""Make the zip: the engine and one assignment, laid out as a checkout so that nothing is built."""

import io
import stat
import sys
import zipfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from polygrade.course.editions import solved_notebooks
from polygrade.course.settings import Course
from polygrade.model.assignment import Assignment
from polygrade.runners.bundle import pack
from polygrade.runners.gradescope.packages import needed_packages
from polygrade.runners.gradescope.settings import SECRET_FILE, SETTINGS_FILE, Settings
from polygrade.system.software import engine_files, polycheck_code

_SCRIPTS = ("setup.sh", "run_autograder")


def autograder_zip(course: Course, assignment: Assignment, settings: Settings) -> bytes:
    # The container has one Python, in which setup.sh installs what the course imports.
    notebooks = [replace(n, kernel=replace(n.kernel, python=())) for n in assignment.notebooks]
    assignment = replace(assignment, notebooks=notebooks, limits=settings.fitted(assignment.limits))
    bundle = pack([assignment])
    ours = {name: Path(__file__).with_name(name) for name in _SCRIPTS}
    ours |= {f"autograder/polygrade/{name}": path for name, path in engine_files().items()}
    ours |= {f"exercises/{name}": path for name, path in polycheck_code().items()}
    contents = bundle | {name: path.read_bytes() for name, path in ours.items()}
    contents[SECRET_FILE] = course.secret.encode()
    contents[SETTINGS_FILE] = msgspec.json.encode(settings)
    contents["python-version"] = b"%d.%d\n" % sys.version_info[:2]
    contents["requirements.txt"] = needed_packages(course, assignment, bundle)
    contents |= {f"solved/{file}": solved for file, solved in solved_notebooks(assignment).items()}
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o600)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return zipped.getvalue()
