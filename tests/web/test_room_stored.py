"""Rooms that other releases stored."""

import contextlib
import hashlib
import json
import sqlite3
import zipfile
from pathlib import Path

import pytest
from room_samples import small_room

from polycheck.room_home import identify
from polygrade.model.errors import PolygradeError
from polygrade.web.workshop import schema
from polygrade.web.workshop.store import Store

TABLES = ("room", "people", "outcomes", "mistakes", "revealed")


def rows(path, query):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(query)]


@pytest.fixture(params=["format-1", "format-2"])
def old_room(request, tmp_path, clock):
    """The saved room, with a second person who has something in every table."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored" / f"{request.param}.zip") as saved:
        path = Path(saved.extract(".polygrade/workshop/room-1.sqlite", tmp_path))
    key, now = hashlib.sha256(b"student-02").hexdigest(), clock.now
    for values in (
        f"people VALUES (2, '{key}', 'student-02', 'mean', 'off_by_one', {now}, {now}, 'mean')",
        "outcomes VALUES (2, 'mean', 'wrong', 'off_by_one')",
        f"mistakes VALUES (2, 'mean', 'off_by_one', {now})",
        "revealed VALUES ('mean')",
    ):
        rows(path, f"INSERT INTO {values}")
    return path


def test_an_old_room_keeps_every_value_and_carries_on(old_room, clock):
    before = {table: rows(old_room, f"SELECT * FROM {table}") for table in TABLES}
    Store(old_room).close()
    for table, old in before.items():
        assert rows(old_room, f"SELECT {', '.join(old[0])} FROM {table}") == old
    with small_room(old_room, clock) as room:
        board = room.board()
        assert board.texts("#hands bdi, #stuck bdi") == ["student-02"] * 2
        assert board.texts("#everyone .seen") == ["not known"] * 2
        assert room.report("student-02", "mean", "passed").status == 200
        assert room.join("student-02").status == room.join("student-03").status == 200
        room.send("student-02", "help", {"by_hand": False})
        assert room.board().texts("bdi") == ["student-01", "student-02", "student-03"]


def test_a_new_notebook_has_the_key_that_an_old_room_knows(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".polycheck-id").write_text("ab")
    recipe = json.dumps(["6162", "bcdfghjk", tmp_path.parts, "student-01"])
    key = hashlib.sha256(recipe.encode()).hexdigest()
    assert identify("http://room.example.edu/bcdf-ghjk", "student-01").key == key


def test_a_migration_that_fails_changes_nothing(old_room, monkeypatch):
    before = rows(old_room, "SELECT * FROM sqlite_master")
    monkeypatch.setattr(schema, "_STEPS", (*schema._STEPS, "DROP TABLE missing;"))
    with pytest.raises(PolygradeError, match="no such table"):
        Store(old_room)
    assert rows(old_room, "SELECT * FROM sqlite_master") == before


def test_a_room_of_a_later_release_is_refused_and_left_alone(old_room):
    rows(old_room, "PRAGMA user_version = 99")
    before = old_room.read_bytes()
    with pytest.raises(PolygradeError, match="Upgrade polygrade"):
        Store(old_room)
    assert old_room.read_bytes() == before
