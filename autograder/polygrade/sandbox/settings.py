"""What the warm server is told. None of it is secret."""

from enum import StrEnum

from msgspec import Struct

from polygrade.model.assignment import Kernelspec
from polygrade.model.limits import RunLimits


class Sandbox(StrEnum):
    LANDLOCK = "landlock"
    USER = "separate user"  # for a container that grades one student, as root
    NONE = "none"


class Ceiling(Struct, frozen=True, forbid_unknown_fields=True):
    """The most of the system that the sandbox uses. A lower one stands for an older machine."""

    landlock: int = 99
    namespaces: bool = True
    broker: bool = True


class HeadStart(Struct, frozen=True):
    """What a lane does once, so that none of its children has to."""

    cells: tuple[str, ...] = ()  # the instructor's, from before any student's code
    libraries: tuple[str, ...] = ()


class ServerSettings(Struct, frozen=True):
    sandbox: Sandbox
    limits: RunLimits
    hidden: list[str]  # folders that no child may read, even inside the Python installation
    shared: dict[str, list[str]]  # folders that every child may read, with their relative names
    preload: list[str]
    ceiling: Ceiling = Ceiling()
    kernel: Kernelspec = Kernelspec()
