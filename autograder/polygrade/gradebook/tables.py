"""The tables in gradebook.db: nbgrader's, and ours beside them so that one commit covers both."""

from nbgrader.api import Base
from sqlalchemy import Column, DateTime, Float, Integer, MetaData, String, Table, Text

FORMAT_VERSION = 4

_stock = Base.metadata.tables
courses = _stock["course"]
assignments = _stock["assignment"]
master_notebooks = _stock["notebook"]
cells = _stock["base_cell"]
grade_cells = _stock["grade_cells"]
task_cells = _stock["task_cells"]
students = _stock["student"]
submissions = _stock["submitted_assignment"]
notebooks = _stock["submitted_notebook"]
grades = _stock["grade"]
comments = _stock["comment"]

ours = MetaData()


def _keys(*names: str) -> list[Column[str]]:
    return [Column(name, String(255), primary_key=True) for name in names]


version = Table("polygrade_format", ours, Column("version", Integer, nullable=False))
attempts = Table(
    "polygrade_attempt",
    ours,
    *_keys("assignment", "student"),
    Column("number", Integer, primary_key=True),
    Column("attempt", Text, nullable=False),  # an Attempt as JSON
)
scorecards = Table(
    "polygrade_scorecard",
    ours,
    *_keys("assignment", "student"),
    Column("scorecard", Text, nullable=False),  # a Scorecard as JSON
    Column("work", String(64), nullable=False),  # the digest of the attempt that it is for
    Column("grader", String(64), nullable=False),  # empty after a fault, to be tried again
    Column("adjustments", Text, nullable=False),  # Adjustments as JSON
)
members = Table(
    "polygrade_member",
    ours,
    *_keys("assignment", "student"),
    Column("member", Text, nullable=False),  # a Member as JSON
)
exports = Table(
    "polygrade_export",
    ours,
    *_keys("assignment", "student"),
    Column("shares", Text, nullable=False),  # the grades that were written, as shares of the points
    Column("sheet", String(64), nullable=False),  # the digest of the sheet that was filled last
)
closed = Table(
    "polygrade_closed", ours, *_keys("assignment"), Column("at", DateTime, nullable=False)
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
rules = Table(
    "polygrade_rules",
    ours,
    *_keys("assignment"),
    Column("rules", Text, nullable=False),  # SiteRules as JSON
)
rubrics = Table(
    "polygrade_rubric",
    ours,
    *_keys("notebook_id", "exercise"),  # a notebook keeps its id when it is renamed
    Column("rubric", Text, nullable=False),  # a Rubric as JSON
)
extensions = Table(
    "polygrade_extension",
    ours,
    *_keys("assignment", "student"),
    Column("days", Float),
    Column("until", DateTime),
)
