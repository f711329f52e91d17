"""Read nbgrader_config.py as nbgrader does, and refuse what we cannot honour."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from traitlets.config.loader import Config, LazyConfigValue, PyFileConfigLoader

from polygrade.model.errors import PolygradeError

CONFIG_FILE = "nbgrader_config.py"
OWN_SETTINGS = ("assignments", "file_mb", "memory_mb", "own_numbers", "shared_folders")
LAYOUT = "{nbgrader_step}/{student_id}/{assignment_id}"
EXECUTE = ("Execute", "ExecutePreprocessor", "NotebookClient")  # a class, then its bases

# nbgrader still reads these earlier names.
_SECTIONS = {
    **dict.fromkeys(("NbGraderConfig", "BasicConfig", "BaseNbGraderApp", "BaseApp"), "NbGrader"),
    **dict.fromkeys(("AssignApp", "Assign", "GenerateAssignmentApp"), "GenerateAssignment"),
    "AutogradeApp": "Autograde",
    "CollectApp": "ExchangeCollect",
    "TransferApp": "Exchange",
}
_STEPS = ("source", "release", "submitted", "autograded", "feedback")
_MOVED = {
    **{
        ("NbGrader", f"{step}_directory"): ("CourseDirectory", f"{step}_directory")
        for step in _STEPS
    },
    **{
        ("NbGrader", name): ("CourseDirectory", name)
        for name in ("course_id", "db_url", "directory_structure", "ignore", "notebook_id")
    },
    ("NbGrader", "course_directory"): ("CourseDirectory", "root"),
    ("Exchange", "course_id"): ("CourseDirectory", "course_id"),
    ("Exchange", "exchange_directory"): ("Exchange", "root"),
}
# Each changes stock nbgrader's marks, so it must keep its default.
_FIXED: dict[tuple[str, ...], dict[str, Any]] = {
    ("CourseDirectory",): {"notebook_id": "*"},
    ("Autograde",): {"pre_convert_hook": None, "post_convert_hook": None},
    EXECUTE: {
        "allow_errors": True,
        "enabled": True,
        "extra_arguments": [],
        "force_raise_errors": False,
        "timeout_func": None,
    },
    ("OverwriteCells",): {"enabled": True},
    ("SaveAutoGrades",): {"enabled": True},
}
_KNOWN_STEPS = ("nbgrader.", "nbconvert.", "polygrade.")


def read_config(folder: Path, paths: list[Path]) -> Config:
    config = Config()
    for path in paths:
        try:
            with contextlib.chdir(folder):
                config.merge(PyFileConfigLoader(path.name, str(path.parent)).load_config())
        except Exception as error:
            raise PolygradeError(f"{path}: {type(error).__name__}: {error}") from error
    for old, new in _SECTIONS.items():
        config[new].merge(config.pop(old, Config()))
    for (section, name), (home, new_name) in _MOVED.items():
        if name in config[section]:
            config[home][new_name] = config[section].pop(name)
    return config


def setting(config: Config, sections: str | tuple[str, ...], name: str, default: Any) -> Any:
    """The value in the first section that has one, after any `.append` or `.update`."""
    for section in [sections] if isinstance(sections, str) else sections:
        if name in config[section]:
            value = config[section][name]
            return value.get_value(default) if isinstance(value, LazyConfigValue) else value
    return default


def misspelt_settings(config: Config) -> list[str]:
    """traitlets takes any name, so a misspelt one would do nothing."""
    sections = [name for name in config if name.lower() == "polygrade"]
    named = (f"c.{section}.{name}" for section in sections for name in config[section])
    return [name for name in named if name.removeprefix("c.Polygrade.") not in OWN_SETTINGS]


def unsupported_settings(config: Config) -> Iterator[str]:
    for sections, defaults in _FIXED.items():
        for section, name in ((section, name) for section in sections for name in defaults):
            if setting(config, section, name, defaults[name]) != defaults[name]:
                yield f"c.{section}.{name}"
    for name in ("sanitize_preprocessors", "autograde_preprocessors"):
        for step in setting(config, "Autograde", name, []):
            dotted = step if isinstance(step, str) else f"{step.__module__}.{step.__name__}"
            if not dotted.startswith(_KNOWN_STEPS):
                yield f"{dotted} in c.Autograde.{name}"
