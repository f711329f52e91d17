"""Pay once, before any fork, for everything that a notebook would otherwise pay for."""

import contextlib
import ctypes
import gc
import importlib
import mmap
import os
import sys
from typing import Any

from polygrade.run.pictures import draw_figures_once
from polygrade.run.shell import Shell
from polygrade.run.wire import RunCell

_REHEARSAL = (
    "import numpy as np, numpy.polynomial, numpy.testing, matplotlib.pyplot as plt, polycheck",
    "%matplotlib inline",
    "plt.scatter(*np.random.default_rng(0).random((2, 3))); plt.plot([0, 1], label='a')\n"
    "plt.title('$a^2$'); plt.legend(); plt.show()",
    "print(np.linalg.lstsq(np.eye(2), np.ones(2))); np.eye(2)",
    "assert False",
)


def warm_shell(preload: list[str]) -> Shell:
    shell = Shell.start()
    draw_figures_once()
    for module in preload:
        with contextlib.suppress(Exception):  # the notebook's own import will report it
            importlib.import_module(module)
    before = dict(shell.user_ns)
    for source in _REHEARSAL:
        ran = shell.run(RunCell(0, source, by_instructor=False))
        if ran.error and source != _REHEARSAL[-1]:
            raise RuntimeError(f"{ran.error.name}: {ran.error.message}")
    _forget_rehearsal(shell, before)
    _close_fonts()
    _use_nameless_semaphores()
    for name in ("MPLCONFIGDIR", "XDG_CACHE_HOME", "IPYTHONDIR"):
        os.environ.pop(name, None)
    gc.collect()
    gc.freeze()
    gc.enable()  # launch.py turned it off, before the imports
    return shell


def _forget_rehearsal(shell: Shell, namespace: dict[str, Any]) -> None:
    shell.displayhook.flush()
    shell.user_ns.clear()
    shell.user_ns.update(namespace)
    shell.user_ns_hidden.update({name: namespace.get(name, "") for name in ("_", "__", "___")})
    assert shell.history_manager
    shell.history_manager.reset(new_session=False)
    shell.execution_count = 1
    shell.forget_cells()
    sys.modules["matplotlib.pyplot"].draw_if_interactive.called = False
    for name, module in sys.modules.items():
        if name.partition(".")[0] in ("polygrade", "polycheck"):
            vars(module).pop("__file__", None)  # or %autoreload would try to read them


def _close_fonts() -> None:
    """Children would share an open font's file position."""
    from matplotlib import font_manager, mathtext

    font_manager._get_font.cache_clear()  # type: ignore[attr-defined]
    mathtext.MathTextParser._parse_cached.cache_clear()  # type: ignore[attr-defined]


def _use_nameless_semaphores() -> None:
    """Let multiprocessing work without /dev/shm, through which students could pass notes."""
    import _multiprocessing

    named = _multiprocessing.SemLock
    libc = ctypes.CDLL(None)
    pages = []

    class NamelessLock:
        SEM_VALUE_MAX = named.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, most: int, *_: object) -> Any:
            pages.append(mmap.mmap(-1, mmap.PAGESIZE))
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            libc.sem_init(ctypes.c_void_p(address), 1, value)
            return named._rebuild(address, kind, most, None)

    if sys.platform == "linux":
        vars(_multiprocessing).update(SemLock=NamelessLock)
