"""Which files a child may read: the Python installation and the system's programs."""

import sys
from collections.abc import Iterator
from pathlib import Path

_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/bin
    /usr/local/lib /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime /etc/mime.types
    /etc/os-release /etc/ssl/certs /dev/urandom /dev/random /dev/zero /proc/cpuinfo /proc/meminfo
    /proc/stat /sys/devices/system/cpu
"""
_IN_PREFIX = ("bin", "lib", "lib64", "share", "pyvenv.cfg")


def readable_roots(hidden: list[Path]) -> list[Path]:
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    installation = [prefix / name for prefix in prefixes for name in _IN_PREFIX]
    libraries = [Path(entry).resolve() for entry in sys.path if entry]
    libraries = [path for path in libraries if not any(map(path.is_relative_to, hidden))]
    system = map(Path, _SYSTEM.split())
    roots = {path.resolve() for path in (*system, *installation, *libraries) if path.exists()}
    return sorted(root for root in roots if not roots.intersection(root.parents))


def installed_courses(roots: list[Path]) -> list[Path]:
    """The answers inside any installed copy of polygrade, not only the one that is running."""
    sites = [*roots, *map(Path, sys.path)]
    sites += [site for root in roots for site in root.glob("python3*/*-packages")]
    return [p.resolve() for site in sites if (p := site / "polygrade" / "template").is_dir()]


def around(root: Path, hidden: list[Path]) -> Iterator[Path]:
    """Paths that cover `root` except what is hidden in it: Landlock can only allow."""
    inside = [path for path in hidden if path.is_relative_to(root)]
    if not inside:
        yield root
    elif root not in inside:
        for part in root.iterdir():
            # A rule on a link would be a rule on its target.
            if not part.is_symlink():
                yield from around(part, inside)
