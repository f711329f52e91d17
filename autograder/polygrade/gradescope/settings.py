"""What the instructor chose on Gradescope, which the container cannot find out for itself."""

from dataclasses import replace
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from polygrade.course import CONFIG_FILE, Course
from polygrade.errors import PolygradeError
from polygrade.limits import RunLimits

SETTINGS_FILE = "gradescope.json"
_GRADERS_OWN_MB = 384


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    minutes: Annotated[float, Meta(gt=0, le=1440)] = 10
    memory_mb: Annotated[int, Meta(ge=_GRADERS_OWN_MB + 128)] = 768
    # Feedback quotes hidden inputs and expected values, and students can submit again.
    visibility: Literal["visible", "after_due_date", "after_published"] = "after_published"

    @property
    def grading_seconds(self) -> float:
        """The rest is for the container's start, and for writing the results."""
        return 0.9 * 60 * self.minutes

    def fitted(self, limits: RunLimits) -> RunLimits:
        return replace(limits, memory_mb=min(limits.memory_mb, self.memory_mb - _GRADERS_OWN_MB))


def read_settings(course: Course) -> Settings:
    try:
        return msgspec.convert(dict(course.config.Gradescope), Settings)
    except msgspec.ValidationError as error:
        cause = str(error).replace("$.", "")
        raise PolygradeError(f"{course.root / CONFIG_FILE}: c.Gradescope: {cause}.") from error
