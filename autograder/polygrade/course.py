"""Where a course keeps things, and its settings from nbgrader_config.py."""

import contextlib
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import Config, PyFileConfigLoader

from polygrade import TEMPLATE
from polygrade.errors import PolygradeError
from polygrade.files import write_atomically
from polygrade.limits import RunLimits

CONFIG_FILE = "nbgrader_config.py"
_EXCHANGE = "/usr/local/share/nbgrader/exchange"
_SETTINGS = ("file_mb", "memory_mb", "shared_folders")
_LAYOUT = "{nbgrader_step}/{student_id}/{assignment_id}"


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config
    config_files: dict[str, Path]

    @classmethod
    def load(cls, folder: Path) -> Self:
        folder = folder.resolve()
        if not folder.is_dir():
            raise PolygradeError(f"{folder}: no such folder.")
        places = [
            place / CONFIG_FILE for place in (*map(Path, jupyter_config_path()[::-1]), folder)
        ]
        paths = [path for path in places if path.is_file()]
        config = _read_config(folder, paths)
        root = (folder / config.CourseDirectory.get("root", ".")).resolve()
        course = cls(root, config, {f"config {n}": path for n, path in enumerate(paths)})
        if not course.source.is_dir():
            raise PolygradeError(
                f"{folder} is not a course: it has no {course.source.name}/ folder. "
                "Pass --course DIR, or make one with `polygrade init DIR`."
            )
        if unknown := _unknown_settings(config):
            raise PolygradeError(
                f"{folder / CONFIG_FILE}: there is no setting {unknown[0]}. "
                f"c.Polygrade has {', '.join(_SETTINGS)}."
            )
        if course.setting("directory_structure", _LAYOUT) != _LAYOUT:
            raise PolygradeError(
                f"{folder / CONFIG_FILE}: only nbgrader's default directory_structure is supported."
            )
        return course

    def setting(self, name: str, default: Any) -> Any:
        return self.config.CourseDirectory.get(name, default)

    def _step(self, name: str) -> Path:
        return self.root / str(self.setting(f"{name}_directory", name))

    @property
    def source(self) -> Path:
        return self._step("source")

    @property
    def release(self) -> Path:
        return self._step("release")

    @property
    def submitted(self) -> Path:
        return self._step("submitted")

    @property
    def autograded(self) -> Path:
        return self._step("autograded")

    @property
    def feedback(self) -> Path:
        return self._step("feedback")

    @property
    def exercises(self) -> Path:
        return self.root / "exercises"

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def checks(self) -> Path:
        return self.root / "autograder" / "checks"

    @property
    def state(self) -> Path:
        """Polygrade's private folder, made on first use."""
        folder = self.root / ".polygrade"
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    @property
    def private(self) -> list[Path]:
        """Where there are answers, marks or students' work."""
        made = (
            ".git",
            ".polygrade",
            "export",
            "gradebook.db",
            "grades.csv",
            "reports",
            "self-study",
        )
        places = [self.source, self.submitted, self.autograded, self.feedback, self.solutions]
        places += [self.checks, *(self.root / name for name in made), *self.config_files.values()]
        places += [TEMPLATE / name for name in ("source", "solutions", "autograder/checks")]
        places += [Path(self.db_url.removeprefix("sqlite:///"))] * self.db_url.startswith("sqlite")
        places += [Path(self.config.Exchange.get("root", _EXCHANGE))]
        return [(self.root / place).resolve() for place in places]

    @property
    def db_url(self) -> str:
        return str(self.setting("db_url", "") or f"sqlite:///{self.root / 'gradebook.db'}")

    @property
    def assignments(self) -> list[str]:
        folders = {path.parent.name for path in self.source.glob("*/*.ipynb")}
        return sorted(name for name in folders if not name.startswith("."))

    def require_assignment(self, name: str) -> str:
        if name not in self.assignments:
            known = ", ".join(self.assignments) or "none"
            raise PolygradeError(f"{self.source} has no assignment {name!r}. It has: {known}.")
        return name

    @property
    def limits(self) -> RunLimits:
        stock = self.config.ExecutePreprocessor.get("timeout", RunLimits.seconds)
        seconds = self.config.Execute.get("timeout", stock)
        unlimited = seconds is None or seconds <= 0
        return RunLimits(
            seconds=RunLimits.LONGEST if unlimited else float(seconds),
            memory_mb=int(self.config.Polygrade.get("memory_mb", RunLimits.memory_mb)),
            file_mb=int(self.config.Polygrade.get("file_mb", RunLimits.file_mb)),
        )

    @property
    def secret(self) -> str:
        """The seed of every hidden input."""
        path = self.state / "secret"
        if not path.exists():
            write_atomically(path, secrets.token_hex(16).encode())
        return path.read_text(encoding="utf-8").strip()


def _unknown_settings(config: Config) -> list[str]:
    """traitlets takes any name, so a misspelt one would do nothing."""
    sections = [name for name in config if name.lower() == "polygrade"]
    named = (f"c.{section}.{name}" for section in sections for name in config[section])
    return [name for name in named if name.removeprefix("c.Polygrade.") not in _SETTINGS]


def _read_config(folder: Path, paths: list[Path]) -> Config:
    config = Config()
    for path in paths:
        try:
            with contextlib.chdir(folder):
                config.merge(PyFileConfigLoader(path.name, str(path.parent)).load_config())
        except Exception as error:
            raise PolygradeError(f"{path}: {error!r}") from error
    return config
