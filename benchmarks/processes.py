"""Run command lines under equal conditions, and measure their time and memory."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.marks import Invalid

BIN = Path(sys.executable).parent
POLYGRADE, NBGRADER = BIN / "polygrade", BIN / "nbgrader"
CORES = len(os.sched_getaffinity(0))
_SAMPLE_SECONDS = 0.25


def run(program: Path, *arguments: str | Path, cwd: Path | None = None) -> str:
    """What the command prints. Kernels that it starts use the Python beside it."""
    environment = os.environ | {
        "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",
        "OPENBLAS_NUM_THREADS": "1",  # polygrade sets this for itself, and it helps the peers too
    }
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [str(part) for part in (program, *arguments)]
    done = subprocess.run(
        command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        raise Invalid(f"{' '.join(command)[:200]} failed:\n{(done.stdout + done.stderr)[-2000:]}")
    return done.stdout


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def compile_bytecode(python: Path, *folders: Path) -> None:
    """Compile an interpreter's packages, and load them once so that nobody pays for a cold disk."""
    script = (
        "import compileall, sys, sysconfig\n"
        "for folder in [sysconfig.get_path('purelib'), *sys.argv[1:]]:\n"
        "    compileall.compile_dir(folder, quiet=2, workers=0)\n"
        "import ipykernel.kernelapp, matplotlib.pyplot, nbconvert"
    )
    run(python, "-c", script, *folders)


@contextlib.contextmanager
def memory_samples() -> Iterator[list[int]]:
    """Bytes of PSS, summed over all our descendants, including those in other sessions."""
    samples: list[int] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            samples.append(sum(map(_pss, psutil.Process().children(recursive=True))))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def _pss(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().pss)
    except psutil.NoSuchProcess:
        return 0
