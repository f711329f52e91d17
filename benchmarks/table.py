"""The benchmark's report, in Markdown."""

import platform
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.processes import CORES, run

_PACKAGES = ("polygrade", "nbgrader", "ipykernel", "numpy", "matplotlib")
HEADING = (
    "| Row | Students | polygrade (s) | Peer (s) | Ratio | Target | Met |\n"
    "|---|--:|--:|--:|--:|---|---|"
)


@dataclass(frozen=True)
class Row:
    name: str
    students: int | None = None
    ours: str = ""
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        met = {True: "yes", False: "**no**", None: ""}[self.met]
        cells = self.name, self.students or "", self.ours, self.peer, self.ratio, self.target, met
        return f"| {' | '.join(map(str, cells))} |"


def speed_up(
    name: str, students: int | None, ours: float, peer: float, least: float | None, note: str = ""
) -> Row:
    target, met = (f"at least {least:g}x", peer / ours >= least) if least else ("", None)
    return Row(
        name, students, f"{ours:.2f}", f"{peer:.2f}{note}", f"{peer / ours:.1f}x", target, met
    )


def machine(otter: Path | None) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    versions = [f"{name} {version(name)}" for name in _PACKAGES]
    if otter:
        versions += [x for x in run(otter, "--version").splitlines() if x.startswith("Otter")]
    return (
        f"{next(models, platform.machine())}, {CORES} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, Linux {platform.release()}. "
        f"Python {platform.python_version()}, {', '.join(versions).replace(' version:', '')}."
    )
