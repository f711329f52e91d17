"""Settings for a process that is only our command line, and so free to change its own imports."""

import gc
import importlib.util
import io
import os
import signal
import sys
import threading
from types import ModuleType
from typing import Any


def tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # there is already a worker per core
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(500_000)  # imports make many objects and no garbage
    sys.unraisablehook = _keep_interrupt
    _trim_nbgraders_imports()


def _keep_interrupt(lost: Any) -> None:
    """Python drops a Ctrl-C that lands in a finalizer, so it is sent again."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def _trim_nbgraders_imports() -> None:
    """Most of the time that nbgrader.api takes to import goes on what we never call."""
    # jsonschema builds a parser for IRIs at import if it can. No notebook schema has one.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # setuptools is there for zip_collect's unzip.
    unused = sys.modules.setdefault("setuptools.archive_util", ModuleType("archive_util"))
    for name in ("unpack_archive", "unpack_tarfile", "unpack_zipfile"):
        vars(unused).setdefault(name, None)
    # nbgrader's __init__ only loads its Jupyter server extensions, and the server with them.
    spec = importlib.util.find_spec("nbgrader")
    if spec and "nbgrader" not in sys.modules:
        package = sys.modules["nbgrader"] = importlib.util.module_from_spec(spec)
        try:
            vars(package)["__version__"] = importlib.import_module("nbgrader._version").__version__
        except (ImportError, AttributeError):
            del sys.modules["nbgrader"]  # it is then imported in the slow way
        else:
            vars(package)["utils"] = _load_at_first_use("nbgrader.utils")
    _load_at_first_use("requests")  # for JupyterHub


def _load_at_first_use(name: str) -> ModuleType:
    """importlib's LazyLoader would load it at the first `import`."""
    stand_in = ModuleType(name)

    def attribute(wanted: str) -> Any:
        if sys.modules[name] is stand_in:
            del sys.modules[name]
        return getattr(importlib.import_module(name), wanted)

    vars(stand_in).update(__getattr__=attribute)
    return sys.modules.setdefault(name, stand_in)
