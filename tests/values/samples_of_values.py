"""Values of every kind that can cross, as real libraries make them."""

import datetime as dt
import enum
from collections import namedtuple
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from scipy import sparse

Move = enum.Enum("Move", "ROCK PAPER")
Right = enum.Flag("Right", "READ WRITE")
Pair = namedtuple("Pair", "left right")


@dataclass(frozen=True)
class Point:
    x: float
    y: float


MIXED = pd.DataFrame(
    {
        "count": np.array([1, 2, 3], "u1"),
        "size": [0.5, np.nan, 2.0],
        "name": ["a", None, "c"],
        "flag": [True, False, True],
        "maybe": pd.array([1, None, 3], "Int64"),
        "grade": pd.Categorical(list("bab"), list("cba"), ordered=True),
        "day": pd.to_datetime(["2024-01-01", None, "2024-03-01"]),
        "local": pd.date_range("2024-03-30", periods=3, tz="Europe/Oslo"),
        "month": pd.period_range("2024-01", periods=3, freq="M"),
        "wait": pd.to_timedelta([1, 2, 3], "h"),
        "band": pd.cut([1, 5, 9], [0, 4, 10]),
        "things": [[1], {"a": 2}, (3,)],
    },
    index=pd.Index(["u", "v", "u"], name="id"),
)
TABLES = [
    MIXED,
    MIXED.iloc[:0, :2],
    MIXED[[]],
    MIXED["size"],
    MIXED.groupby(["flag", "grade"], observed=True).agg({"size": ["min", "max"], "count": "sum"}),
    MIXED.groupby("band", observed=False)["count"].sum(),
    MIXED.set_index("month")["count"],
    pd.Series([1, 2], pd.date_range("2024-01-01", periods=2, freq="MS"), name=("a", 1)),
    pd.DataFrame(np.eye(2), columns=["a", "a"]),
    pd.DataFrame(np.eye(2)),
]
SPARSE = [
    sparse.csr_array([[0, 1.5], [2j, 0]]),
    sparse.dok_matrix(np.eye(3, dtype=int)),
    sparse.lil_array((2, 5)),
    sparse.eye_array(4),
]
ARRAYS = [
    np.arange(6, dtype="u1").reshape(2, 3),
    np.array([2**64 - 1], "u8"),
    np.array([1 + 0j, 2]),
    np.array([["a", "bc"]]),
    np.array([Fraction(1, 3), None], object),
    np.array(["2024-02-29", "NaT"], "M8[D]"),
    np.empty((0, 3)),
]
PLAIN = [
    2 + 0j,
    {Move.ROCK: Right.READ | Right.WRITE},
    -(10**30),
    Fraction(10**30, 3),
    Decimal("0.10"),
    b"\x00a",
    dt.date(2024, 2, 29),
    dt.time(12, 30),
    dt.datetime(2024, 7, 1, tzinfo=ZoneInfo("Europe/Oslo")),
    dt.timedelta(-1, 2, 3),
    np.datetime64("2024-01"),
    pd.Timestamp("2024-01-01 09:00:00.000000001"),
    pd.Interval(0, 1),
    {frozenset({1, 2}), frozenset()},
    {(1, "a"): [None, True], Point(1, 2): Pair(3, {4})},
]
EVERYTHING = [*TABLES, *SPARSE, *ARRAYS, *PLAIN, MIXED.columns]
