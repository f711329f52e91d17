import pytest
from room_samples import Clock, copy_course, small_room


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
