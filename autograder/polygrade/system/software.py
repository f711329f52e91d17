"""Digests of the software that a mark depends on, so that no stale mark is reused."""

import functools
import os
import site
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from polygrade import PACKAGE, TEMPLATE
from polygrade.system import files

POLYCHECK = TEMPLATE / "exercises" / "polycheck"


def polycheck_code() -> dict[str, Path]:
    return {f"polycheck/{path.name}": path for path in sorted(POLYCHECK.glob("*.py"))}


def engine_files() -> dict[str, Path]:
    """The package, without the course that a wheel bundles in it."""
    return {n: p for n, p in files.course_files(PACKAGE).items() if not n.startswith("template/")}


@functools.cache
def engine_digest() -> str:
    return files.digest(engine_files() | polycheck_code())


@functools.cache
def libraries_digest() -> str:
    """Changes with the interpreter and with anything installed, upgraded or removed."""
    installed = []
    for folder in filter(os.path.isdir, [*site.getsitepackages(), site.getusersitepackages()]):
        for entry in os.scandir(folder):
            if entry.name.endswith((".dist-info", ".egg-info", ".py", ".pth")):
                installed.append((entry.name, entry.stat().st_mtime_ns))
    return files.digest({}, sys.version, sorted(installed))


def requirements(*packages: str) -> str:
    """Our own requirements on these packages, or on all, as a requirements.txt."""
    from importlib.metadata import requires

    lines = [line for line in requires("polygrade") or [] if "extra ==" not in line]
    return "".join(f"{line}\n" for line in lines if not packages or line.startswith(packages))


def distributions(modules: Iterable[str]) -> list[str]:
    """The names to install these modules by, for those that are installed here."""
    return sorted(
        {name for module in modules for name in _providers().get(module, [])} - {"polygrade"}
    )


@functools.cache
def _providers() -> Mapping[str, list[str]]:
    from importlib.metadata import packages_distributions

    return packages_distributions()
