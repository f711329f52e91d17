"""What the instructor chose on Gradescope, which the container cannot find out for itself."""

from dataclasses import replace
from typing import Annotated, Literal

from msgspec import Meta, Struct

from polygrade.model.limits import RunLimits

SETTINGS_FILE = "gradescope.json"
SECRET_FILE = ".polygrade/secret"
_GRADERS_OWN_MB = 384


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    minutes: Annotated[float, Meta(gt=0, le=40)] = 10  # Gradescope allows no more
    memory_mb: Annotated[int, Meta(ge=_GRADERS_OWN_MB + 128)] = 768
    # Feedback quotes hidden inputs and expected values, and students can submit again.
    visibility: Literal["visible", "after_due_date", "after_published"] = "after_published"

    @property
    def grading_seconds(self) -> float:
        """The rest is for the container's start, and for writing the results."""
        return 0.9 * 60 * self.minutes

    def is_short_of_memory(self, limits: RunLimits) -> bool:
        """Whether the container, and not the course, has set the limit on a student's memory."""
        return limits.memory_mb >= self.memory_mb - _GRADERS_OWN_MB

    def fitted(self, limits: RunLimits) -> RunLimits:
        return replace(limits, memory_mb=min(limits.memory_mb, self.memory_mb - _GRADERS_OWN_MB))
