"""Prove that a known mistake earns the same under every secret."""

from collections import Counter
from collections.abc import Iterator

from polygrade.course.remarks import Remark
from polygrade.model.marks import Verdict


def unstable(mistake: str, verdicts: list[Verdict]) -> Iterator[Remark]:
    """`verdicts` has one for each secret."""
    shares = Counter(round(verdict.share or 0, 9) for verdict in verdicts)
    if len(shares) < 2:
        return
    spread = " and ".join(f"{share:.0%} under {n}" for share, n in sorted(shares.items()))
    text = f"the mistake {mistake} earns {spread} of {len(verdicts)} secrets"
    passed = [{check.label for check in v.checks if check.passed} for v in verdicts]
    if flips := sorted(set.union(*passed) - set.intersection(*passed)):
        labels = " and ".join(f'"{label}"' for label in flips)
        yield Remark(f"{text}: it passes {labels} under some only")
    else:
        yield Remark(f"{text}: it is named, and so has its own credit, under some only")
