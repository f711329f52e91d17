import shutil

import pytest
from room_samples import Clock, copy_course, small_room
from site_course import site_course


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def room(tmp_path, clock):
    with small_room(tmp_path / "room.sqlite", clock) as running:
        yield running


@pytest.fixture
def course_folder(tmp_path):
    return copy_course(tmp_path / "course")


@pytest.fixture(scope="session")
def fresh_course(tmp_path_factory):
    """Lays the site's small course out anew. It is always in one place, so graders stay warm."""
    original = site_course(tmp_path_factory.mktemp("original"))
    place = tmp_path_factory.mktemp("site")

    def lay_out():
        shutil.rmtree(place)
        return shutil.copytree(original, place)

    return lay_out


@pytest.fixture
def folder(fresh_course):
    return fresh_course()
