"""The folders of one run: where the notebook works, its home, and the ways to shared data."""

import os
from dataclasses import dataclass
from pathlib import Path

# nbgrader runs a notebook in autograded/<student>/<assignment>, and data may lie above the course.
_ABOVE = ("site", "courses", "course", "autograded", "student")
ALL_TEMPORARY = Path("/.temporary")  # in namespaces, what the temporary folders are parts of
RUNNING = "run"  # every child of a lane works here, so a path that its head start kept is right


@dataclass(frozen=True)
class Workspace:
    root: Path
    shared: dict[str, list[str]]

    @property
    def folder(self) -> Path:
        return self.root.joinpath(*(_ABOVE if self.shared else ()), "assignment")

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def temporary(self) -> Path:
        """For a child that cannot have a /tmp of its own."""
        return self.root / "tmp"

    def make(self) -> None:
        """A shared folder gets its relative names in the home folder and at every `..`."""
        self.folder.mkdir(parents=True)
        self.home.mkdir()
        links = sorted((name, target) for target, names in self.shared.items() for name in names)
        for place in (self.home, *self.folder.parents[: len(_ABOVE)]):
            for name, target in links:
                link = place / name
                if not os.path.lexists(link) and link.resolve() == link:
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(target)
