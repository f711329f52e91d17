"""Find the kernel that a master asks for, as Jupyter would."""

import sys
from pathlib import Path
from typing import Any

import msgspec
from jupyter_core.paths import jupyter_path

from polygrade.course.config import EXECUTE, setting
from polygrade.course.settings import Course
from polygrade.model.assignment import Kernelspec
from polygrade.model.errors import PolygradeError

_ANY_PYTHON = ("python", "python3", f"python3.{sys.version_info.minor}")


class _KernelJson(msgspec.Struct):
    argv: list[str] = []
    env: dict[str, Any] = {}


def find_kernelspec(course: Course, metadata: dict[str, Any]) -> Kernelspec:
    """A kernel that is not installed here, such as one of the author's laptop, is our Python."""
    name = setting(course.config, EXECUTE, "kernel_name", "")
    name = name or metadata.get("kernelspec", {}).get("name", "python3")
    for folder in jupyter_path("kernels"):
        for path in Path(folder).glob("*/kernel.json"):
            if path.parent.name.lower() == name.lower():
                return _read(path)
    return Kernelspec()


def _read(path: Path) -> Kernelspec:
    try:
        spec = msgspec.json.decode(path.read_bytes(), type=_KernelJson)
    except msgspec.DecodeError as error:
        raise PolygradeError(f"{path}: {error}") from error
    argv = [word.replace("{resource_dir}", str(path.parent)) for word in spec.argv]
    # A launcher that takes no Python options is tried all the same, and its failure is reported.
    python = argv[: argv.index("-m")] if "-m" in argv else argv[:1]
    python = [word for word in python if not word.startswith("-X")]
    match python:
        case [only] if only in _ANY_PYTHON or Path(only).parent == Path(sys.executable).parent:
            python = []
    env = tuple((name, str(value)) for name, value in spec.env.items())
    return Kernelspec(path.parent.name, tuple(python), env) if python or env else Kernelspec()
