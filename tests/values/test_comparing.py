"""What agrees with what."""

import datetime as dt
import signal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from samples_of_values import EVERYTHING, Move, Pair, Point
from scipy import sparse

from polycheck.answers import Form
from polycheck.calls import unpack_result
from polycheck.compare import difference
from polycheck.packing import pack
from polycheck.rules import Rules
from polycheck.unpacking import unpack
from polygrade.checks import Variable
from polygrade.grader.judge.collect import import_solutions
from polygrade.grader.judge.origin import with_row_order
from polygrade.model.assignment import HiddenChecks

NUMBERED = pd.DataFrame({"a": [1.0, 2.0, 3.0], "b": ["x", None, "z"]})
LABELLED = NUMBERED.set_axis(["u", "v", "w"])
REORDERED = NUMBERED.iloc[::-1].reset_index(drop=True)
TIED = pd.DataFrame({"sold": [9, 9, 4], "shop": ["b", "c", "a"]})
DAY = dt.date(2024, 1, 2)


def problem(expected, got, **rules):
    found = difference(
        *(unpack_result([pack(v), None, False]) for v in (expected, got)), Rules(**rules)
    )
    return found and found.kind


CASES = [
    (LABELLED, LABELLED.iloc[::-1, ::-1], {}, None),
    (LABELLED, LABELLED.convert_dtypes().rename_axis("id"), {}, None),
    (LABELLED, LABELLED.astype({"b": "category"}), {}, None),
    (LABELLED, LABELLED.iloc[::-1], {"ordered": True}, "order"),
    (LABELLED, LABELLED.set_axis(["b", "a"], axis=1), {}, "value"),
    (LABELLED, LABELLED.set_axis(["w", "v", "u"]), {}, "shape"),
    (LABELLED, LABELLED.fillna("y"), {}, "value"),
    (LABELLED, LABELLED.assign(c=1), {}, "shape"),
    (LABELLED, NUMBERED, {}, "shape"),
    (LABELLED, LABELLED.to_numpy(), {}, "shape"),
    (LABELLED, NUMBERED.assign(a=9), {"form_only": True}, None),
    (LABELLED, NUMBERED.assign(a="9"), {"form_only": True}, "value"),
    (NUMBERED, REORDERED, {}, "order"),
    (NUMBERED, REORDERED, {"ordered": False}, None),
    (NUMBERED, REORDERED.assign(a=[1, 2, 3]), {"ordered": False}, "value"),
    (NUMBERED, NUMBERED.set_axis([1, 2, 3]), {}, "shape"),
    (NUMBERED.a, [1, 2, 3], {}, None),
    (NUMBERED.a, [1, 2, 3], {"typed": True}, "container"),
    (LABELLED.a, [1, 2, 3], {}, "shape"),
    (LABELLED.a, {"w": 3, "v": 2, "u": 1}, {}, None),
    (LABELLED.a, LABELLED[["a"]], {}, "shape"),
    (np.array([1.0, 2, 3]), LABELLED.a, {}, None),
    (np.eye(2, 3), pd.DataFrame(np.eye(2, 3)), {}, None),
    (["a", "b"], NUMBERED.columns, {}, None),
    (pd.Series([1], [0.3]), pd.Series([1], [0.1 + 0.2]), {}, None),
    (pd.Series([1], [DAY]), pd.Series([1], pd.to_datetime([DAY])), {}, None),
    (1 + 2j, np.complex128(1 + 2j + 1e-12), {}, None),
    (1 + 2j, 1 - 2j, {}, "value"),
    (1 + 2j, 1.0, {}, "value"),
    ([2.0], np.array([2 + 1e-15j]), {}, None),
    ([2.0], [2 + 1j], {"form_only": True}, "shape"),
    (sparse.eye_array(2), np.eye(2), {}, None),
    (sparse.eye_array(2), np.eye(2), {"typed": True}, "container"),
    (np.eye(2), sparse.coo_array(([0.5, 0.5, 1, 0], ([0, 0, 1, 1], [0, 0, 1, 0]))), {}, None),
    (sparse.eye_array(2), sparse.csr_array(np.ones((2, 2))), {}, "value"),
    (sparse.eye_array(2), sparse.eye_array(2, 3), {}, "shape"),
    (DAY, np.datetime64("2024-01-02"), {}, None),
    (DAY, dt.datetime(2024, 1, 2, 0, 1), {}, "value"),
    (DAY, "2024-01-02", {}, "shape"),
    ([DAY], pd.to_datetime([DAY]), {}, None),
    (dt.timedelta(1), pd.Timedelta("24h"), {}, None),
    (Point(1, 2), Point(1.0, 2 + 1e-12), {}, None),
    (Point(1, 2), (1, 2), {}, "shape"),
    (Point(1, 2), Pair(1, 2), {}, "shape"),
    (Pair(1, 2), (1, 2), {}, None),
    (Pair(1, 2), (1, 2), {"typed": True}, "container"),
    ((1, 2), Pair(1, 2), {"typed": True}, None),
    ({frozenset({0.3})}, frozenset({frozenset({0.1 + 0.2})}), {}, None),
    ({frozenset({1})}, {(1,)}, {}, "value"),
    (12586269025, 12586269026, {}, "value"),
    ([12586269025], np.array([12586269026]), {}, "value"),
    (12586269025, 12586269025.0001, {}, None),
    ([1, 0], np.array([True, False]), {}, None),
    (True, 1, {"typed": True}, "container"),
    (True, 2, {}, "shape"),
    (Fraction(1, 3), 1 / 3, {}, None),
    (Fraction(1, 3), 1 / 3, {"typed": True}, "container"),
    (3**40, 3.0**40, {"typed": True}, "container"),
    ({-1 + 2j, -1 - 2j}, set(np.roots([1, 2, 5])), {}, None),
    ({(0.0, 1.0), 5}, {(1e-12, 1.0004), 5}, {"rtol": 1e-3}, None),
    ({1j, 2j}, {1j, -2j}, {}, "value"),
    ({"a": 1, "b": 2}, {"b": 2, "a": 1}, {}, None),
    ({"a": 1, "b": 2}, {"b": 2, "a": 1}, {"ordered": True}, "order"),
    (pd.Series([5, 3, 1]), pd.Series([1, 3, 5]), {"ordered": False}, "value"),
    (TIED, TIED.iloc[[1, 0, 2]], {"ordered": True}, "order"),
    (TIED, TIED.iloc[[1, 0, 2]], {"ordered": True, "ties_any_way": True}, None),
    (TIED, TIED.iloc[[0, 2, 1]], {"ordered": True, "ties_any_way": True}, "order"),
    (Move.ROCK, Move.PAPER, {}, "value"),
    (Move.ROCK, "ROCK", {}, "shape"),
    (5, signal.Signals(5), {}, None),
]


@pytest.mark.parametrize(("expected", "got", "rules", "kind"), CASES)
def test_agreement(expected, got, rules, kind):
    assert problem(expected, got, **rules) == kind


def test_a_variables_labels_are_not_told():
    results = [unpack_result([pack(v), None, False]) for v in (LABELLED, NUMBERED)]
    assert "['u', 'v', 'w']" in difference(*results, Rules()).text
    assert "'u'" not in difference(*results, Variable("table").rules).text


def test_each_sample_agrees_with_itself_alone():
    for this, expected in enumerate(EVERYTHING):
        agreeing = [
            at for at, got in enumerate(EVERYTHING) if not problem(expected, got, typed=True)
        ]
        assert agreeing == [this]


def test_a_question_may_be_answered_with_pandas():
    def read(form, value):
        return form.read(unpack(pack(value)))

    assert read(Form("number"), LABELLED.a[:1]) == 1
    assert read(Form("array", dimensions=2), pd.DataFrame([[1, 2]])).tolist() == [[1, 2]]
    assert read(Form("array", dimensions=2), [LABELLED.a]).tolist() == [[1, 2, 3]]
    assert read(Form("choice", "AB", many=True), NUMBERED.columns) == ["A", "B"]
    assert read(Form("choice", "AB", many=True), frozenset("B")) == ["B"]


@pytest.mark.parametrize(
    ("code", "ordered", "ties_any_way"),
    [
        ("t.groupby('a').sum()", None, False),
        ("t.sort_values('a')", True, True),
        ("t.sort_values(['a', 'b'])", True, False),
        ("t.sort_values('a', kind='stable')", True, False),
        ("t.groupby('a').sum().nlargest(3, 'b').reset_index()", True, True),
        ("t.sort_values('b').groupby('a').median()", None, False),
        ("t.groupby('a').sum().reset_index()", False, False),
        ("t.dropna().reset_index(drop=True)", None, False),
        ("pd.merge(t, t, on='a')", False, False),
    ],
)
def test_the_reference_tells_whether_order_counts(tmp_path, code, ordered, ties_any_way):
    (tmp_path / "solutions").mkdir()
    (tmp_path / "solutions" / "__init__.py").write_text(f"def f(t):\n    return {code}\n")
    solutions = import_solutions(HiddenChecks(str(tmp_path), []))
    assert with_row_order(Rules(), "f", solutions) == Rules(
        ordered=ordered, ties_any_way=ties_any_way
    )
    assert with_row_order(Rules(ordered=False), "f", solutions).ordered is False
