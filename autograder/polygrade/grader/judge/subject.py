"""Whoever is being judged: a confined notebook, or a plain object in this process."""

from typing import Any, Protocol

from polycheck.calls import Observed
from polycheck.rules import Rules
from polygrade.sandbox.wire import Target


class Undefined(Exception):
    """The exercise's name is not there."""


class Subject(Protocol):
    def call(self, name: str, cases: list[Any], rules: Rules, cells: int) -> list[Observed]:
        """One result a case; the right ones have `cells` in all. Raises Undefined or Stopped."""

    def fix(self, name: str, targets: list[Target]) -> Any:
        """What the work says would put it right, if it can be asked. Nothing in it is trusted."""

    def value(self, name: str) -> Any:
        """A variable's value as plain data. Raises Undefined or Stopped."""
