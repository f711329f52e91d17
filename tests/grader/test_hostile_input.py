"""Fuzz what reads a child's messages and a student's files."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from courses import PLAIN, plain_course
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.grader.repair import rebuild
from polygrade.model.errors import Unreadable
from polygrade.model.notebook import Cell
from polygrade.sandbox import wire
from polygrade.system.ipynb import read_cells

LEAVES = (
    st.none() | st.booleans() | st.floats() | st.integers(-(2**63), 2**63 - 1) | st.text(max_size=8)
)
GENUINE = wire.frame(
    wire.CellRan(1, [wire.Stream("stdout", "x"), wire.Display({"a": "b"})], wire.Error("E", "m"))
)


def take_all(data):
    received, replies = bytearray(data), []
    with contextlib.suppress(ValueError):
        while reply := wire.take_reply(received):
            replies.append(reply)
    return replies


@settings(max_examples=500)
@given(
    st.lists(st.tuples(st.integers(0, len(GENUINE) - 1), st.integers(0, 255)), max_size=4),
    st.binary(max_size=30),
)
def test_a_mutated_message_is_a_reply_or_a_value_error(mutations, tail):
    data = bytearray(GENUINE)
    for position, byte in mutations:
        data[position] = byte
    replies = take_all(data + len(tail).to_bytes(4) + tail)
    assert all(isinstance(reply, wire.Reply) for reply in replies)
    assert mutations or replies[0].error.name == "E"


@pytest.mark.parametrize("body", [b"\x91" * 100_000, b"\xdd\xff\xff\xff\xff"])
def test_nesting_and_false_lengths_are_refused(body):
    start = msgpack.encode({"type": "Answered", "ticket": 1, "values": [0]})[:-1]
    with pytest.raises(ValueError, match="malformed"):
        wire.take_reply(bytearray(len(start + body).to_bytes(4) + start + body))


def test_an_oversized_message_is_refused_from_its_header():
    with pytest.raises(ValueError, match="too large"):
        wire.take_reply(bytearray(b"\x7f\xff\xff\xff"))


KEYS = st.sampled_from(
    ["cell_type", "source", "input", "id", "metadata", "attachments", "nbgrader", "grade_id"]
)
JSON = st.recursive(
    LEAVES | st.just("code"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@given(st.lists(JSON, max_size=3))
def test_any_json_is_read_or_refused(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "fuzzed.ipynb"
    path.write_text(json.dumps({"cells": cells}))
    with contextlib.suppress(Unreadable):
        assert all(isinstance(c.source + c.grade_id + c.id, str) for c in read_cells(path))


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return compile_assignment(
        Course.load(plain_course(tmp_path_factory.mktemp("plain"))), PLAIN
    ).notebooks[0]


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.integers(0, 10), st.booleans(), st.booleans(), st.booleans()), max_size=16
    )
)
def test_a_rebuilt_notebook_has_each_graded_cell_once_and_all_code_in_order(master, picks):
    submitted, written = [], []
    for number, (index, keep_metadata, keep_id, edit) in enumerate(picks):
        given = master.cells[index].released
        source = f"{given.source}\nmine_{number} = 1" if edit else given.source
        written += [f"mine_{number} = 1"] if edit and given.type == "code" else []
        submitted.append(
            Cell(given.type, source, given.id * keep_id, given.metadata if keep_metadata else {})
        )
    placed, _ = rebuild(master, submitted)
    tracked = [item.master.grade_id for item in placed if item.master and item.master.grade_id]
    assert sorted(tracked) == sorted(cell.grade_id for cell in master.cells if cell.grade_id)
    lines = [
        line for item in placed if item.cell.type == "code" for line in item.cell.source.split("\n")
    ]
    assert [line for line in lines if line in written] == written
    for name in ("poly_value", "horner_steps", "standardize"):
        assert tracked.index(f"{name}_answer") < tracked.index(name)
