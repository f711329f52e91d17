"""A value arrives as it was sent, and whatever arrives can be judged."""

import contextlib
import copy
import json
import sys

import numpy as np
import pandas as pd
import pytest
import samples_of_values as samples
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack

from courses import run
from polycheck.answers import BadForm, Form
from polycheck.calls import Observed, observe, unpack_result
from polycheck.compare import difference
from polycheck.packing import pack
from polycheck.rules import Rules
from polycheck.showing import show
from polycheck.unpacking import rebuild, unpack
from polycheck.values import TOO_LARGE, Opaque, Plot, Printed
from polygrade import TEMPLATE
from polygrade.checks.sending import pack_sent
from polygrade.grader.judge.lender import Lender
from polygrade.model.limits import RunLimits


def crossed(value):
    return rebuild(json.loads(json.dumps(pack(value))), vars(samples))


@pytest.mark.parametrize("table", samples.TABLES)
def test_a_table_keeps_its_labels_and_dtypes(table):
    same = pd.testing.assert_series_equal if table.ndim == 1 else pd.testing.assert_frame_equal
    same(crossed(table), table, check_exact=True)


@pytest.mark.parametrize("array", samples.SPARSE)
def test_a_sparse_array_keeps_its_format(array):
    assert type(crossed(array)) is type(array)
    assert (crossed(array).toarray() == array.toarray()).all()


@pytest.mark.parametrize("value", [*samples.ARRAYS, *samples.PLAIN], ids=repr)
def test_other_values_keep_their_types(value):
    assert repr(crossed(value)) == repr(value) or (crossed(value) == value and type(value) is set)


def test_judging_a_table_needs_neither_pandas_nor_scipy():
    code = (
        "import json, sys; sys.modules.update(pandas=None, scipy=None)\n"
        "from polycheck.unpacking import unpack; from polycheck.showing import show\n"
        "print(*map(show, unpack(json.loads(sys.argv[1]))))"
    )
    packed = json.dumps(pack(samples.EVERYTHING))
    said = run(sys.executable, "-c", code, packed, cwd=TEMPLATE / "exercises").stdout
    assert "DataFrame of shape (3, 12)" in said and "csr_array of shape (2, 2)" in said


LEAVES = st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=8)
HASHABLE = (
    st.integers() | st.text(max_size=2) | st.dates() | st.frozensets(st.integers(), max_size=2)
)
VALUES = st.recursive(
    LEAVES
    | st.complex_numbers(allow_nan=False)
    | st.datetimes()
    | st.frozensets(HASHABLE, max_size=1)
    | arrays.arrays(st.sampled_from(["f8", "i4", "u8", "?"]), arrays.array_shapes(min_side=0)),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.builds(samples.Pair, inner, inner)
        | st.builds(samples.Point, inner, inner)
        | st.dictionaries(HASHABLE, inner, max_size=2)
    ),
    max_leaves=8,
)


@settings(max_examples=200)
@given(VALUES)
def test_data_crosses_unchanged(value):
    packed = msgpack.decode(msgpack.encode(pack(value)))
    assert (
        difference(
            Observed(unpack(packed)), Observed(unpack(pack(crossed(value)))), Rules(typed=True)
        )
        is None
    )


GENUINE = [
    pack(v) for v in (*samples.EVERYTHING, Plot([np.eye(2)], np.eye(2), []), Printed("a", 1))
]
GENUINE += [pack(v) for v in (1.5, True, "a", [1.0, 2.0], np.eye(2), ([1.0], 2), {"a": 1}, ...)]
EXPECTED = [Observed(unpack(packed)) for packed in GENUINE]
FORMS = [
    Form("choice", "AB"),
    Form("number"),
    Form("array"),
    Form("cases", like=pack(([0.0],)), most=2),
]


def places(data):
    for at, part in enumerate(data if isinstance(data, list) else ()):
        yield data, at
        yield from places(part)


PARTS = [holder[at] for holder, at in places(GENUINE)]
ODD = [-1, 0, 2**63 - 1, -(2**63), float("nan"), float("inf"), "", "O", "<U9", [], {}, b"a", None]


def damaged(rng):
    """A genuine value, with some of its parts swapped for others, dropped or doubled."""
    data = [copy.deepcopy(GENUINE[original := rng.integers(len(GENUINE))])]
    for _ in range(rng.integers(1, 3)):
        spots = list(places(data))
        holder, at = spots[rng.integers(len(spots))]
        pool = [PARTS, ODD, GENUINE][rng.integers(3)]
        other = copy.deepcopy(pool[rng.integers(len(pool))])
        holder[at : at + 1] = [
            [other],
            [other],
            [holder[at]] * 2,
            [] or [other] * (holder is data),
        ][rng.integers(4)]
    return data[0], EXPECTED[original]


def fuzz(seed, rounds):
    """How many of the damaged values could still be read."""
    rng, read = np.random.default_rng(seed), 0
    for _ in range(rounds):
        data, original = damaged(rng)
        try:
            got = unpack_result([data, None, False])
        except ValueError:
            continue
        read += 1
        assert len(show(got.value)) <= 600
        for expected in (original, EXPECTED[rng.integers(len(EXPECTED))]):
            for rules in (
                Rules(typed=True, ordered=True),
                Rules(ordered=False),
                Rules(form_only=True),
            ):
                difference(expected, got, rules)
        for form in FORMS:
            with contextlib.suppress(BadForm):
                form.read(got.value)
    return read


def test_a_damaged_value_is_refused_or_can_be_compared_shown_and_read():
    assert 400 < fuzz(0, 4000) < 3600


def nested(depth):
    value = ["list"]
    for _ in range(depth):
        value = ["list", value]
    return value


@pytest.mark.parametrize(
    "data",
    [
        nested(101),
        ["array", "<f8", [0, 10**9], ""],
        ["array", "|O", [1], "AAAAAAAA8D8="],
        ["set", *(["int", hex(k * (2**61 - 1))] for k in range(5000))],
    ],
    ids=["deep", "empty but vast", "pointers", "colliding"],
)
def test_a_costly_value_is_refused(data):
    with pytest.raises(ValueError):
        unpack(data)


def test_a_result_that_is_too_large_or_holds_itself_is_only_described():
    loop = []
    loop.append(loop)
    assert [unpack(pack(v)) for v in (loop, range(10**9), np.broadcast_to(1, 10**9))] == [
        TOO_LARGE
    ] * 3


def test_code_in_a_students_data_is_never_run(tmp_path):
    marker = str(tmp_path / "ran")
    call = [
        "sent",
        "f",
        ["partial", ["tuple", pack_sent(open, callable), pack((marker, "w")), pack({})]],
    ]
    assert unpack(call) == rebuild(call, {}) == Opaque("f")
    with Lender({"apply": lambda f: f()}, RunLimits()) as lender:
        for arguments in (["tuple", ["list", call], pack({})], ["use", call]):
            assert lender.lend("apply", arguments)[1]
    assert not (tmp_path / "ran").exists()
    observe(lambda f: f().close(), ["tuple", call], Rules())  # as a check's own case, it does run
    assert (tmp_path / "ran").exists()
