import shutil

import pytest
from hypothesis import settings

from courses import BIN, QUICK_LIMITS, configure, plain_course, run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """Makes a course of our five levels, with short limits, in the folder that it is given."""
    original = tmp_path_factory.mktemp("original") / "course"
    run(BIN / "polygrade", "init", original)
    # The same numbers and hidden inputs in every run
    shutil.rmtree(original / "own_numbers")
    (original / ".polygrade" / "secret").write_text("5ec2e7" * 5)
    configure(original, QUICK_LIMITS)
    run(BIN / "polygrade", "build", "--course", original)
    return lambda folder: shutil.copytree(original, folder)


@pytest.fixture
def course(new_course, tmp_path):
    return new_course(tmp_path / "course")


@pytest.fixture
def plain(tmp_path):
    return plain_course(tmp_path / "plain")
