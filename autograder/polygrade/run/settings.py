"""What the warm server is told. None of it is secret."""

from enum import StrEnum

from msgspec import Struct

from polygrade.limits import RunLimits


class Sandbox(StrEnum):
    LANDLOCK = "landlock"
    USER = "separate user"  # for a container that grades one student, as root
    NONE = "none"


class ServerSettings(Struct, frozen=True):
    sandbox: Sandbox
    limits: RunLimits
    hidden: list[str]  # folders that no child may read, even inside the Python installation
    preload: list[str]
