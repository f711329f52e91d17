"""How one exercise's results are taken and compared."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """docs/writing-exercises.md explains each."""

    rtol: float = 1e-7
    atol: float = 1e-9
    typed: bool = False
    keeps_arguments: bool = False
    resembles: float = 0.0
    draws: bool = False
    form_only: bool = False
    prints: bool = False
    ordered: bool | None = None
    ties_any_way: bool = False
    is_secret: bool = False  # as a variable is: no message quotes the right result
