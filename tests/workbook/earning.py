"""What an answer to the workbook earns, where its mistake's name does not matter."""

from marking import suite_of, verdicts
from polygrade.grader.judge.local import LocalSubject


def shares(level, name, answer, secrets):
    """Each different one. A whole verdict is made under the first secret, and must agree."""
    (verdict,) = verdicts(level, name, answer)
    found, suite = [verdict.share], suite_of(level)
    for secret in range(secrets):
        found.append(suite.seeded(f"secret {secret}").share(name, LocalSubject(answer)))
    return {round(share, 3) for share in found}
