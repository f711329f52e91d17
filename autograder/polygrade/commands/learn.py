"""learn: open the workbook in JupyterLab, on the learner's own copy."""

import os
import subprocess
import sys
from pathlib import Path

from polygrade import TEMPLATE
from polygrade.authoring.scaffold import copy_workbook
from polygrade.course import Course
from polygrade.terminal import say


def run_learn(course: Path, folder: Path, with_solutions: bool, lab_options: list[str]) -> None:
    root = course if (course / "exercises" / "polycheck").is_dir() else TEMPLATE
    edition = root / "exercises"
    if with_solutions:
        from polygrade.authoring.build import build_self_study

        loaded = Course.load(root)
        edition = build_self_study(loaded, loaded.assignments)
    copy_workbook(edition, folder)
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
