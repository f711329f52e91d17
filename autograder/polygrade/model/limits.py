"""Every limit on what a student hands in and on what their code may use."""

from dataclasses import dataclass
from typing import ClassVar

MB = 1024 * 1024

NOTEBOOK_BYTES = 50 * MB
NOTEBOOK_CELLS = 2_000
NOTEBOOK_NESTING = 100
CELL_CHARACTERS = 2 * MB
SUBMISSION_BYTES = 500 * MB
SUBMISSION_FILES = 5_000
ARCHIVE_ENTRIES = 200_000
ARCHIVE_BYTES = 20_000 * MB

CORES = 8  # as many as a notebook is told that there are
PROCESSES = 64
UNREAPED_PROCESSES = 2_000
THREADS = 256
OPEN_FILES = 1_024
FOLDER_ENTRIES = 20_000
CELL_TEXT = 50_000
CELL_OUTPUTS = 200
CELL_RICH_BYTES = 8 * MB
NOTEBOOK_OUTPUT_BYTES = 32 * MB
MESSAGE_BYTES = 16 * MB
ACCIDENTS = 40
OBSTACLES = 20


@dataclass(frozen=True)
class RunLimits:
    """The limits that a course can set."""

    LONGEST: ClassVar[float] = 3600.0

    seconds: float = 30.0
    memory_mb: int = 2048
    file_mb: int = 256

    @property
    def folder_bytes(self) -> int:
        return SUBMISSION_BYTES + 2 * self.file_mb * MB
