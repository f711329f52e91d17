"""File operations that never follow a link and never leave half a file."""

import hashlib
import os
import shutil
import stat
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

CLUTTER = frozenset(
    {".ipynb_checkpoints", ".virtual_documents", "__pycache__", "__MACOSX", ".DS_Store", ".git"}
)
PROGRAM_MODE = 0o755


def write_atomically(path: Path, content: bytes, mode: int = 0o666) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{threading.get_native_id()}.partial")
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def flush_to_disk(*paths: Path) -> None:
    """Files, and the folders that name them, so that they outlast a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def walk(folder: Path, everything: bool = False) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """What is below `folder`, by relative name: without `everything`, no folder but clutter."""
    pending = [(str(folder), "")]
    while pending:
        place, prefix = pending.pop()
        with os.scandir(place) as entries:
            for entry in entries:
                wanted = everything or entry.name not in CLUTTER
                if opened := wanted and entry.is_dir(follow_symlinks=False):
                    pending.append((entry.path, f"{prefix}{entry.name}/"))
                if everything or not opened:
                    yield prefix + entry.name, entry


def regular_files(folder: Path) -> dict[str, Path]:
    """The ordinary files below `folder` in name order: no links, devices or clutter."""
    if not folder.is_dir():
        return {}
    found = {
        name: Path(entry.path)
        for name, entry in walk(folder)
        if entry.name not in CLUTTER and entry.is_file(follow_symlinks=False)
    }
    return dict(sorted(found.items()))


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    for parent in {name.rpartition("/")[0] for name in files}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        copy = shutil.copyfile(path, folder / name)
        with path.open("rb") as original:
            if is_program(original.read(4)) or os.fstat(original.fileno()).st_mode & stat.S_IXUSR:
                copy.chmod(PROGRAM_MODE)


def is_program(content: bytes) -> bool:
    """A file's own mode is lost in a zip, on a platform and on the way to a cluster."""
    return content.startswith((b"#!", b"\x7fELF"))


def digest(files: Mapping[str, Path], *more: object) -> str:
    """A hash of the files' names and contents, and of anything else that matters."""
    total = hashlib.sha256(repr((list(files), more)).encode())
    for path in files.values():
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def states(folders: Iterable[Path]) -> Iterator[tuple[Path, int, int]]:
    """The size and time of all that `contents` finds: shared data may be too large to read."""
    for path in (path for folder in folders for path in contents(folder)):
        yield path, (status := path.lstat()).st_size, status.st_mtime_ns


def contents(folder: Path) -> Iterator[Path]:
    """Without what we may not read, which no student can either."""
    for place, folders, names in os.walk(folder):
        if os.access(place, os.X_OK):
            yield from (Path(place, name) for name in (*folders, *names))


def course_files(folder: Path, prefix: str = "") -> dict[str, Path]:
    """The files below one of the instructor's own folders, whose links are to be trusted."""
    found = {}
    for place, folders, names in os.walk(folder, followlinks=True):
        folders[:] = set(folders) - CLUTTER
        within = "".join(f"{part}/" for part in Path(place).relative_to(folder).parts)
        for name in set(names) - CLUTTER:
            if (path := Path(place, name)).is_file():
                found[prefix + within + name] = path
    return dict(sorted(found.items()))
