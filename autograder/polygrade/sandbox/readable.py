"""Which files a child may read: Python, the system's programs and the course's shared folders."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

_SYSTEM = """
    /bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/include /usr/lib /usr/lib64 /usr/libexec
    /usr/share /usr/local/bin /usr/local/lib /etc/alternatives /etc/fonts /etc/ld.so.cache
    /etc/localtime /etc/matplotlibrc /etc/mime.types /etc/os-release /etc/protocols /etc/services
    /etc/ssl/certs /dev/urandom /dev/random /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us
    /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""
_IN_PREFIX = ("bin", "include", "lib", "lib64", "share", "pyvenv.cfg")


class Readable:
    """Everything below `roots`, except for what is below a `hidden` path inside one."""

    def __init__(self, hidden: Iterable[Path], shared: Iterable[Path]) -> None:
        self.hidden = list(hidden)
        prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
        installation = [prefix / name for prefix in prefixes for name in _IN_PREFIX]
        searched = [*sys.path, *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)]
        libraries = [
            path
            for path in map(Path, searched)
            if path.is_absolute() and not any(map(path.resolve().is_relative_to, self.hidden))
        ]
        wanted = (*map(Path, _SYSTEM.split()), *installation, *libraries, *shared)
        roots = {path.resolve() for path in wanted if os.path.exists(path)}  # noqa: PTH110
        self.roots = sorted(root for root in roots if not roots.intersection(root.parents))
        self.names = [*wanted, Path(sys.executable)]  # as programs spell them, with their links
        self.hidden += self._installed_courses()
        self.hidden_inside = tuple(f"{path}/" for path in self.hidden if self.holds(path))

    def holds(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.roots))

    def allows(self, path: Path) -> bool:
        return self.holds(path) and not f"{path}/".startswith(self.hidden_inside)

    def parts(self) -> Iterator[Path]:
        """Paths that cover the roots except what is hidden in them: Landlock can only allow."""
        for root in self.roots:
            yield from _around(root, self.hidden)

    def _installed_courses(self) -> list[Path]:
        """The answers inside any installed copy of polygrade, not only the one that is running."""
        sites = [*self.roots, *map(Path, sys.path)]
        sites += [site for root in self.roots for site in root.glob("python3*/*-packages")]
        return [p.resolve() for site in sites if (p := site / "polygrade" / "template").is_dir()]


def links_on_the_way(paths: Iterable[Path]) -> set[Path]:
    """The symbolic links that are followed when these paths are opened."""
    links, pending = set(), list(paths)
    while pending:
        path = pending.pop()
        for step in filter(os.path.islink, (path, *path.parents)):
            if (link := step.parent.resolve() / step.name) not in links:
                links.add(link)
                pending.append(link.parent / link.readlink())
    return links


def _around(root: Path, hidden: list[Path]) -> Iterator[Path]:
    inside = [path for path in hidden if path.is_relative_to(root) and path.exists()]
    if not inside:
        yield root
    elif root not in inside:
        for part in root.iterdir():
            # A rule on a link would be a rule on its target.
            if not part.is_symlink():
                yield from _around(part, inside)
