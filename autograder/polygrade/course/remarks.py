"""What `verify` has to say of an assignment."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Remark:
    text: str
    is_problem: bool = True  # or else advice, which fails nothing

    def about(self, subject: str) -> "Remark":
        return Remark(f"{subject}: {self.text}", self.is_problem)
