"""learn: open the workbook in JupyterLab, on the learner's own copy."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from polygrade import TEMPLATE
from polygrade.course.scaffold import copy_workbook, lay_out_course
from polygrade.course.settings import Course
from polygrade.system.terminal import say


def run_learn(course: Path, folder: Path, with_solutions: bool, lab_options: list[str]) -> None:
    if (course / "autograder" / "checks").is_dir():
        Course.load(course).require_assignments()
    root = course if (course / "exercises" / "polycheck").is_dir() else TEMPLATE
    if with_solutions:
        _copy_self_study(root, folder)
    else:
        copy_workbook(root / "exercises", folder)
    say(f"Your copy of the workbook is in {folder}. Nothing in it is ever overwritten.")
    first = min(folder.glob("*.ipynb"))
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder.resolve()}"]
    command += [f"--LabApp.default_url=/lab/tree/{first.name}", *lab_options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    sys.stdout.flush()
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


def _copy_self_study(root: Path, folder: Path) -> None:
    from polygrade.course.build import write_self_study
    from polygrade.course.compile import compile_assignment

    with tempfile.TemporaryDirectory() as scratch:
        if root == TEMPLATE:  # an installed package is not ours to write in
            lay_out_course(root := Path(scratch))
        course = Course.load(root)
        levels = [compile_assignment(course, name) for name in course.assignments]
        copy_workbook(write_self_study(course, levels), folder)
