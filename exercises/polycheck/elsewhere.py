"""Errors that belong to a machine. The grader and the hand-in check pass over the same ones."""

import traceback
from types import ModuleType


def depends_on_the_machine(error: BaseException) -> bool:
    """Whether a line that raises this may have worked elsewhere, whoever is to blame."""
    match error:
        case AttributeError():  # a module of another version or system
            return isinstance(error.obj, ModuleType) or str(error).startswith("module '")
        case NameError():  # an editor gives such names as __file__
            return str(error.name).startswith("__")
        case KeyError() if module_that_raised(error) == "os":  # an environment variable
            return True
        case MemoryError():  # the limit is the course's, on any machine
            return False
        case ImportError() | OSError() | UnicodeError():
            return True
    # A library's own kind, such as Tk's for a missing screen, or IPython's for an unknown magic.
    return isinstance(error, Exception) and type(error).__module__ not in ("builtins", "__main__")


def module_that_raised(error: BaseException) -> str:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return str(frames[-1].f_globals.get("__name__")) if frames else ""
