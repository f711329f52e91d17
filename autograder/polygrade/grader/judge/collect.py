"""Load a course's solutions and checks by path, and run single checks under pytest."""

import contextlib
import hashlib
import importlib.machinery
import importlib.util
import inspect
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytest

from polygrade import checks
from polygrade.checks.sending import SecretGenerator
from polygrade.model.assignment import HiddenChecks
from polygrade.model.errors import BrokenCheck
from polygrade.system.terminal import shortest

_UNUSED_PLUGINS = (
    "cacheprovider capture doctest faulthandler junitxml legacypath logging pastebin setuponly "
    "setupplan skipping stepwise subtests terminal terminalprogress threadexception unittest "
    "unraisableexception warnings"
)


@dataclass(frozen=True)
class CollectedCheck:
    item: pytest.Function | None  # a variable needs none
    label: str
    weight: float


class Collected:
    """One level's checks. It is also the pytest plugin that runs them, many times over."""

    def __init__(self, hidden: HiddenChecks, level: str) -> None:
        self.errors: list[str] = []
        self.solutions = ModuleType("solutions")
        self.checks: dict[str, list[CollectedCheck]] = defaultdict(list)
        self._student: Any = None
        self._seed = ""
        self._failure: BaseException | None = None
        folder = Path(hidden.root, "autograder", "checks")
        checks.declared.clear()
        with _importing(hidden):
            try:
                self.solutions = import_solutions(hidden)
                _import_folder("checks", folder)
                self._collect(folder / level)
            except Exception as error:
                self.errors.append(f"{type(error).__name__}: {error}")
        self.declared = list(checks.declared)
        self.errors += [] if self.errors else self._never_run()

    def _never_run(self) -> list[str]:
        items = (check.item for found in self.checks.values() for check in found if check.item)
        collected = {inspect.unwrap(item.function) for item in items}
        return [
            f"{shortest(Path(inspect.getfile(test)))}:{test.__code__.co_firstlineno}: the check "
            f"{test.__name__} would never run. Its name must start with test_, and be no other's"
            for exercise in self.declared
            for test in map(inspect.unwrap, exercise.tests)
            if inspect.isfunction(test) and test not in collected
        ]

    def _collect(self, folder: Path) -> None:
        options = [str(folder), "--assert=plain", "--import-mode=importlib"]
        options += ["--disable-plugin-autoload", "-c", os.devnull]
        options += [f"--rootdir={folder.parent.parent}", f"--confcutdir={folder.parent}"]
        options += [f"-pno:{name}" for name in _UNUSED_PLUGINS.split()]
        with _without_variables("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            config = pytest.Config.fromdictargs({}, options)
        config.pluginmanager.register(self)
        config.addinivalue_line("markers", "exercise(name, weight): a hidden check")
        session = pytest.Session.from_config(config)
        config.hook.pytest_configure.call_historic(kwargs={"config": config})
        config.hook.pytest_sessionstart(session=session)
        for item in session.perform_collect():
            marker = item.get_closest_marker("exercise")
            if marker is None or not isinstance(item, pytest.Function):
                self.errors.append(f"{item.nodeid} is not marked as any exercise's check")
                continue
            label = (inspect.getdoc(item.function) or item.originalname).splitlines()[0]
            self.checks[marker.args[0]].append(CollectedCheck(item, label, marker.kwargs["weight"]))

    def run(self, check: CollectedCheck, student: Any, seed: str) -> BaseException | None:
        """Run one check, and return what made it fail."""
        self._student, self._seed, self._failure = student, seed, None
        assert check.item
        check.item.config.hook.pytest_runtest_protocol(item=check.item, nextitem=None)
        return self._failure

    @pytest.fixture
    def student(self) -> Any:
        return self._student

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.Generator:
        state = hashlib.sha256(f"{self._seed} {request.node.nodeid}".encode()).digest()
        return SecretGenerator(np.random.PCG64(int.from_bytes(state[:16])))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            said = report.longreprtext.splitlines()[-1][1:].strip()
            self.errors.append(f"{report.nodeid}: {re.sub(r'^polygrade[.a-zA-Z]+: ', '', said)}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        # pytest's own report renders a traceback, which is slow and shows the check's code.
        if call.excinfo and self._failure is None:
            self._failure = call.excinfo.value
            if call.when != "call":
                self._failure = BrokenCheck(f"a fixture of {item.name} raised {self._failure!r}")
        outcome: Any = "failed" if call.excinfo else "passed"
        when: Any = call.when
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, when)


def import_solutions(hidden: HiddenChecks) -> ModuleType:
    """The course's `solutions`, in which each name is that of this assignment."""
    with _importing(hidden):
        solutions = _import_folder("solutions", Path(hidden.root, "solutions"), hidden.left_out)
        own = {n: getattr(importlib.import_module(home), n) for n, home in hidden.homes.items()}
    vars(solutions).update(own)
    return solutions


def _import_folder(name: str, folder: Path, left_out: Iterable[str] = ()) -> ModuleType:
    for loaded in [module for module in sys.modules if module.partition(".")[0] == name]:
        del sys.modules[loaded]
    sys.modules.update({empty: ModuleType(empty) for empty in left_out})
    importlib.invalidate_caches()
    spec = importlib.machinery.PathFinder.find_spec(name, [str(folder.parent)])
    if spec is None:
        raise FileNotFoundError(f"{folder} is missing")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if spec.origin and spec.loader:
        spec.loader.exec_module(module)
    return module


@contextlib.contextmanager
def _importing(hidden: HiddenChecks) -> Iterator[None]:
    """A module finds data/ as a notebook does."""
    beside = Path(hidden.root, "exercises")
    # Bytecode is trusted by size and second, so a quick edit to a check could be missed.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with contextlib.chdir(beside) if beside.is_dir() else contextlib.nullcontext():
            yield
    finally:
        sys.dont_write_bytecode = before


@contextlib.contextmanager
def _without_variables(*names: str) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        for name in names:
            patch.delenv(name, raising=False)
        yield
