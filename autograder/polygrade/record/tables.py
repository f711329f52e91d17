"""The tables in gradebook.db: nbgrader's, and ours beside them so that one commit covers both."""

from nbgrader.api import Base
from sqlalchemy import Column, DateTime, Float, Integer, MetaData, String, Table, Text

FORMAT_VERSION = 1

_stock = Base.metadata.tables
students = _stock["student"]
submissions = _stock["submitted_assignment"]
notebooks = _stock["submitted_notebook"]
cells = _stock["base_cell"]
grades = _stock["grade"]
comments = _stock["comment"]

ours = MetaData()


def _keys(*names: str) -> list[Column[str]]:
    return [Column(name, String(255), primary_key=True) for name in names]


version = Table("polygrade_format", ours, Column("version", Integer, nullable=False))
results = Table(
    "polygrade_result",
    ours,
    *_keys("assignment", "student"),
    Column("result", Text, nullable=False),  # results.Result as JSON
    Column("recheck", Text, nullable=False),  # hand marks whose answer has changed since
    Column("seen", Text, nullable=False),  # hand marks and penalty, as the history last saw them
    Column("published", String(64), nullable=False),  # digest of what the feedback shows
)
receipts = Table(
    "polygrade_receipt",
    ours,
    *_keys("assignment", "student"),
    Column("receipt", Text, nullable=False),
)
history = Table(
    "polygrade_history",
    ours,
    Column("id", Integer, primary_key=True),
    Column("at", DateTime, nullable=False),
    Column("assignment", String(255), nullable=False),
    Column("student", String(255), nullable=False, index=True),
    Column("exercise", String(255), nullable=False),
    Column("old", Float),
    Column("new", Float),
    Column("reason", Text, nullable=False),
)
policies = Table(
    "polygrade_policy",
    ours,
    *_keys("assignment"),
    Column("timezone", String(64), nullable=False),
    Column("percent_per_day", Float),
    Column("grace_minutes", Float, nullable=False),
)
extensions = Table(
    "polygrade_extension",
    ours,
    *_keys("assignment", "student"),
    Column("days", Float),
    Column("until", DateTime),
)
