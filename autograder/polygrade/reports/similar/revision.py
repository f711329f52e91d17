"""Tell whether the page of similar work is about the class as it is now."""

import hashlib

from polygrade.model.standing import Standing


def class_revision(standings: list[Standing]) -> str:
    """Changes when work is graded anew or a group changes, and not with a hand mark."""
    graded = sorted((s.student, s.group, s.revision) for s in standings)
    return hashlib.sha256(ascii(graded).encode()).hexdigest()
