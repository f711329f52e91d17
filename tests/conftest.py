import fcntl
import os
import shutil
import sys

import pytest
from hypothesis import settings

from courses import LEVEL, QUICK_LIMITS, configure, fix_secret, plain_course, polygrade
from polygrade.course.scaffold import lay_out_course
from polygrade.system.workers import cores

# With this library, jsonschema takes over a second to build a parser that no notebook needs.
sys.modules.setdefault("rfc3987_syntax", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Files whose names hold these start first, so that no core is left with a long one at the end.
LONGEST = ["test_examples", "test_systems", "hand_in", "in_browser", "test_docs", "test_installed"]


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a time limit or a browser."""
    return cores() + 1


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [word not in item.path.name for word in LONGEST])


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """`made_once(name, make)` gives a folder that `make(folder)` has filled, for all workers."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent

    def folder_made_by(name, make):
        folder, done = shared / "once" / name, shared / f"{name}.done"
        with (shared / f"{name}.lock").open("w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True)
                make(folder)
                done.touch()
        return folder

    return folder_made_by


def build_workbook(folder, only):
    lay_out_course(folder)
    for master in (folder / "source").glob("level*"):
        if only and master.name != only:
            shutil.rmtree(master)
    fix_secret(folder)
    configure(folder, QUICK_LIMITS)
    polygrade(folder, "build")


@pytest.fixture(scope="session")
def new_course(made_once):
    """Makes a course of our five levels, or `only` one, with short limits, in a given folder."""

    def copy(folder, only=""):
        original = made_once(f"course-{only}", lambda empty: build_workbook(empty, only))
        return shutil.copytree(original, folder)

    return copy


@pytest.fixture
def course(new_course, tmp_path):
    return new_course(tmp_path / "course")


@pytest.fixture
def level2(new_course, tmp_path):
    """A course without the other levels, which is much quicker to compile again after a change."""
    return new_course(tmp_path / "course", LEVEL)


@pytest.fixture
def plain(tmp_path):
    return plain_course(tmp_path / "plain")
