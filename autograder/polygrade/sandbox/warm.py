"""Pay once, before any fork, for everything that a notebook would otherwise pay for.

All of this is for speed alone, so a step that no longer fits a library is left out.
"""

import contextlib
import gc
import importlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from polygrade.model import limits
from polygrade.sandbox.confine import Confinement
from polygrade.sandbox.stand_ins import do_without_shared_memory, do_without_terminals
from polygrade.sandbox.wire import CellRole, RunCell

if TYPE_CHECKING:
    from polygrade.sandbox.shell import Shell

REHEARSAL = (
    "import numpy as np, numpy.polynomial, numpy.testing, matplotlib.pyplot as plt, polycheck",
    "%matplotlib inline\nget_ipython().db",
    "plt.scatter(*np.random.default_rng(0).random((2, 3))); plt.plot([0, 1], label='a')\n"
    "plt.title('$a^2$'); plt.legend(); plt.show()",
    "plt.close('all'); print(np.linalg.lstsq(np.eye(2), np.ones(2))); np.eye(2)",
    "plt.draw_if_interactive.called = False; assert False",
)
_ESCAPE = re.compile(r"[%?]|!(?!=)|^\s*[,;/!]", re.MULTILINE)


def warm_shell(libraries: list[str], confinement: Confinement) -> "Shell":
    if (os.cpu_count() or 0) > limits.CORES:  # or a pool with a process for each would be stopped
        vars(os).update(cpu_count=lambda: limits.CORES)
    if confinement.is_landlock_alone:
        do_without_shared_memory()
    with _without("debugpy"):  # nobody debugs here, and it is slow to load
        from polygrade.sandbox.shell import Shell

        shell = Shell.start()
    if not confinement.has_terminals:
        do_without_terminals()
    with contextlib.suppress(Exception):
        importlib.import_module("polygrade.sandbox.timing").shorten_timeit(shell)
    with contextlib.suppress(Exception):
        _tokenize_only_for_magics(shell.input_transformer_manager)
    with contextlib.suppress(Exception):
        importlib.import_module("polygrade.sandbox.pictures").draw_figures_once()
    preload(libraries)
    _rehearse(shell)
    for name in ("MPLCONFIGDIR", "XDG_CACHE_HOME", "IPYTHONDIR"):
        os.environ.pop(name, None)
    return shell


def preload(libraries: Iterable[str]) -> None:
    for module in libraries:
        with contextlib.suppress(Exception):  # the notebook's own import will report it
            importlib.import_module(module)


def freeze_memory() -> None:
    """Call this last, so that the children share what the server holds instead of copying it."""
    for name, module in sys.modules.items():
        if name.partition(".")[0] in ("polygrade", "polycheck"):
            vars(module).pop("__file__", None)  # or %autoreload would try to read them
    gc.collect()
    gc.freeze()
    gc.enable()  # launch.py turned it off, before the imports


def _tokenize_only_for_magics(manager: Any) -> None:
    """IPython tokenizes every cell to find them, which is a third of the cost of a short one."""
    transform, own = manager.do_token_transforms, list(manager.token_transformers)

    def if_needed(lines: list[str]) -> Any:
        is_needed = _ESCAPE.search("".join(lines)) or manager.token_transformers != own
        return transform(lines) if is_needed else lines

    manager.do_token_transforms = if_needed


def _rehearse(shell: "Shell") -> None:
    namespace = dict(shell.user_ns)
    for source in REHEARSAL:
        shell.run(RunCell(0, source, CellRole.STUDENT))
    shell.loop.close()
    shell.displayhook.flush()
    shell.user_ns.clear()
    shell.user_ns.update(namespace)
    shell.user_ns_hidden.update({name: namespace.get(name, "") for name in ("_", "__", "___")})
    assert shell.history_manager
    history = shell.history_manager
    history.reset(new_session=False)
    del history.input_hist_parsed[1:], history.input_hist_raw[1:]
    vars(history).update(_i00="", _i="", _ii="", _iii="")
    shell.execution_count = 1


@contextlib.contextmanager
def _without(module: str) -> Iterator[None]:
    sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[module]
