"""`polygrade workshop` on the bundled course."""

import contextlib
import io
import re
import socket
import zipfile

import nbformat
import psutil
import pytest
from room_samples import fetch, workshop_command

from polygrade.course.settings import Course
from polygrade.model.errors import PolygradeError
from polygrade.web.workshop.command import serve
from polygrade.web.workshop.programme import WORKBOOK, load_programme
from polygrade.web.workshop.store import Store, room_file

LEVEL = "level2_application"


def test_a_crash_loses_nothing_and_new_starts_afresh(course_folder):
    with workshop_command(course_folder, LEVEL) as (first, said):
        listening = [
            connection.laddr
            for child in psutil.Process().children()
            for connection in child.net_connections()
            if connection.laddr.port == first.port
        ]
        assert listening == [("127.0.0.1", first.port)]
        assert "Only this computer" in said
        first.join("student-01")
        first.report("student-01", "poly_mse", "wrong")
        first.lead("reveal", exercise="poly_mse", shown=True)
    with workshop_command(
        course_folder,
    ) as (resumed, said):
        assert resumed.board().texts("nav button") == ["Follow the room", "Level 2 · Application 1"]
        assert LEVEL in said
        assert (resumed.code, resumed.token) == (first.code, first.token)
        assert resumed.board().texts("#stuck bdi") == ["student-01"]
        assert (
            "def poly_mse" in resumed.send("student-01", "solution", {"exercise": "poly_mse"}).text
        )
    public = "https://room.example.edu/today"
    options = ["--new", "--port", str(first.port), "--public-url", f"{public}/"]
    with workshop_command(course_folder, LEVEL, *options) as (fresh, _):
        assert fresh.url == public
        assert fetch(first.address).status == 404
        assert first.board().status == 403
        assert fetch(f"{first.url}/board?token={fresh.token}").texts("#present") == ["0 people"]
    old = Store(course_folder / ".polygrade/workshop/room-1.sqlite")
    assert old.names() == {"student-01"}
    old.close()
    assert not (course_folder / "gradebook.db").exists()


def test_naming_levels_again_replaces_those_that_the_room_kept(course_folder):
    (course_folder / ".polygrade").mkdir()
    path = room_file(course_folder / ".polygrade/workshop", new=False)
    with contextlib.closing(Store(path)) as store:
        store.offer(["deleted_level"])
    with pytest.raises(PolygradeError, match="offered deleted_level.*Name the levels"):
        serve(Course.load(course_folder), port=0)
    with workshop_command(course_folder, LEVEL):
        pass
    with contextlib.closing(Store(path)) as store:
        assert store.offered() == [LEVEL]


def test_the_downloads_hold_the_chosen_levels(course_folder):
    levels = ["level1_recognition", LEVEL]
    programme = load_programme(Course.load(course_folder), levels[::-1])
    assert [level.title[:7] for level in programme.levels] == ["Level 1", "Level 2"]
    with zipfile.ZipFile(io.BytesIO(programme.downloads[WORKBOOK])) as workbook:
        assert {name.partition("/")[0] for name in workbook.namelist()} == set(levels)
    assert b"_unpack" in programme.downloads[f"{LEVEL}.ipynb"]
    for exercise in programme.exercises.values():
        assert exercise.label[0] == ("G" if exercise.solution else "W")


def test_a_revealed_solution_gives_away_no_other(course_folder):
    exercises = load_programme(Course.load(course_folder), [LEVEL]).exercises
    code = re.search(r"```python(.*)```", exercises["poly_mse"].solution, re.DOTALL)[1]
    namespace = {}
    exec(code, namespace)
    assert namespace.keys() & exercises.keys() == {"poly_mse"}
    namespace["poly_value"] = lambda coeffs, x: coeffs[0] + coeffs[1] * x
    assert namespace["poly_mse"]([0, 1], [(1, 3)]) == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"levels": ["level9"]}, "no assignment 'level9'"),
        ({"public_url": "room.example.edu"}, "--public-url"),
        ({"port": 70_000}, "--port 70000"),
    ],
)
def test_a_bad_option_is_named(course_folder, options, cause):
    with pytest.raises(PolygradeError, match=cause):
        serve(Course.load(course_folder), **{"port": 0} | options)


@pytest.mark.parametrize("levels", [None, ["plain"]])
def test_a_course_without_self_checks_is_refused(tmp_path, levels):
    (tmp_path / "source/plain").mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(), tmp_path / "source/plain/plain.ipynb")
    with pytest.raises(PolygradeError, match="self-checks for a room"):
        serve(Course.load(tmp_path), port=0, levels=levels)


def test_a_busy_port_makes_no_new_room(course_folder):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(PolygradeError, match="Cannot listen"),
    ):
        serve(Course.load(course_folder), port=taken.getsockname()[1], levels=[LEVEL], new=True)
    assert not list(course_folder.rglob("*.sqlite"))


def test_a_room_in_use_or_damaged_is_left_alone(tmp_path):
    path = room_file(tmp_path, new=False)
    Store(path).close()
    running = Store(path)
    with pytest.raises(PolygradeError, match="room-1.sqlite: this room is already open"):
        Store(path)
    running.close()
    path.write_bytes(b"damaged" * 100)
    with pytest.raises(PolygradeError, match="room-1.sqlite: file is not a database.*--new"):
        Store(path)
    assert path.read_bytes() == b"damaged" * 100
