"""Unpack a zip that nobody has vouched for."""

import io
import os
import stat
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from polygrade.model import limits
from polygrade.model.attempt import Skipped
from polygrade.model.errors import Unreadable
from polygrade.system.filenames import Namer, path_parts, shortened

DEPTH = 50
PATH_BYTES = 700
EXPANSION = 200

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
)


def unpack(
    archive: Path,
    into: Path,
    most_entries: int = limits.ARCHIVE_ENTRIES,
    most_bytes: int = limits.ARCHIVE_BYTES,
) -> list[Skipped]:
    """Write the entries below `into`, and list those that were left out or renamed.

    An entry that is left out becomes an empty file, so that its student is still seen.
    """
    try:
        file = _ZipSource(archive, most_entries)
    except OSError as error:
        raise Unreadable(f"{archive.name} cannot be opened: {error.strerror}") from error
    with file, file.open_zip() as source:
        entries = source.infolist()
        _check_limits(archive, entries, most_entries, most_bytes)
        tree = _Tree(into)
        skipped = []
        for entry in entries:
            name = _name(entry)
            parts = _fitted(path_parts(name))
            if name.endswith("/"):
                if name.strip("./"):
                    tree.folder(parts)
                continue
            place = tree.new_file(parts)
            if reason := _objection(entry) or _extract(source, entry, tree.path(place)):
                skipped.append(Skipped(name, "ignored", reason))
            elif place != name.removeprefix("./"):
                reason = f"its name is unsafe, too long or already taken, so it is read as {place}"
                skipped.append(Skipped(name, "ignored", reason))
            with suppress(OverflowError):  # the date tells an older download from a newer one
                os.utime(tree.path(place), (time.time(), time.mktime((*entry.date_time, 0, 0, -1))))
    return skipped


class _ZipSource(io.FileIO):
    """Sizes up the zip's index as it is read, since parsing a huge one takes minutes."""

    def __init__(self, path: Path, most_entries: int) -> None:
        super().__init__(path)
        self._label, self._most_entries, self._indexing = path.name, most_entries, True

    def open_zip(self) -> zipfile.ZipFile:
        try:
            source = zipfile.ZipFile(self)
        except _DAMAGE as error:
            raise Unreadable(f"{self._label} is not a zip, or is damaged or cut short") from error
        self._indexing = False
        return source

    def read(self, size: int | None = -1, /) -> bytes:
        if not self._indexing or size is None or size < limits.MB:
            return super().read(size)
        if size <= limits.MB + 1024 * self._most_entries:
            index = super().read(size)
            if index.count(b"PK\x01\x02") <= self._most_entries:
                return index
        raise _too_many(self._label, self._most_entries)


def _too_many(label: str, most_entries: int) -> Unreadable:
    return Unreadable(f"{label} holds more than {most_entries:,} files or folders")


def _check_limits(
    archive: Path, entries: list[zipfile.ZipInfo], most_entries: int, most_bytes: int
) -> None:
    """Declared sizes suffice: zipfile stops there, and an entry that lied fails its checksum."""
    if len(entries) > most_entries:
        raise _too_many(archive.name, most_entries)
    if sum(entry.file_size for entry in entries) > most_bytes:
        raise Unreadable(f"{archive.name} unpacks to more than {most_bytes / limits.MB:,g} MB")
    size = archive.stat().st_size
    wanted = [entry for entry in entries if not _objection(entry)]
    if sum(entry.file_size for entry in wanted) > max(limits.SUBMISSION_BYTES, EXPANSION * size):
        raise Unreadable(f"{archive.name} unpacks to more than {EXPANSION} times its size")
    if sum(min(entry.compress_size, size) for entry in wanted) > 2 * size:
        raise Unreadable(f"{archive.name} is damaged: its entries overlap")
    folders: dict[tuple[int, str], int] = {}
    for entry in entries:
        parts = path_parts(entry.filename)
        if len(parts) > DEPTH:
            raise Unreadable(f"{archive.name} nests folders more than {DEPTH} deep in {parts[0]}")
        parent = -1
        for part in parts[:-1]:
            parent = folders.setdefault((parent, part), len(folders))
        if len(folders) > most_entries:
            raise _too_many(archive.name, most_entries)


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename.replace("\\", "/")
    if not entry.flag_bits & _UTF8_NAME:
        # Canvas and macOS write UTF-8 names without setting the flag that says so.
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _fitted(parts: list[str]) -> list[str]:
    parts = [shortened(part) for part in parts]
    while len("/".join(parts).encode()) > PATH_BYTES:
        del parts[-2]
    return parts


def _objection(entry: zipfile.ZipInfo) -> str | None:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "it is a link, not a file"
    if entry.flag_bits & _ENCRYPTED:
        return "it is protected by a password"
    # zipfile inflates the other methods in one piece, however large that turns out to be.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "it is compressed by an unusual method; zip it again with the default settings"
    if entry.file_size > limits.SUBMISSION_BYTES:
        return f"it is larger than {limits.SUBMISSION_BYTES // limits.MB} MB"
    return None


def _extract(source: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Path) -> str | None:
    try:
        with target.open("wb") as file:
            file.writelines(_chunks(source, entry))
    except Unreadable as damage:
        target.write_bytes(b"")
        return str(damage)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    return None


def _chunks(source: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    """Only reading happens in here, so a full disk is never taken for a damaged entry."""
    try:
        with source.open(entry) as file:
            while chunk := file.read(limits.MB):
                yield chunk
    except _DAMAGE as error:
        raise Unreadable("it is damaged inside the zip") from error


class _Tree:
    """Creates only what is not there yet, so nothing is overwritten and no link is followed."""

    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self._root = root
        self._namer = Namer()
        self._folders: dict[str, str] = {}

    def path(self, place: str) -> Path:
        # Names are UTF-8 on disk under any locale.
        return self._root / os.fsdecode(place.encode())

    def folder(self, parts: list[str]) -> str:
        place = ""
        for part in parts:
            wanted = place + part
            if wanted not in self._folders:
                self._folders[wanted] = self._create(wanted, is_folder=True) + "/"
            place = self._folders[wanted]
        return place

    def new_file(self, parts: list[str]) -> str:
        return self._create(self.folder(parts[:-1]) + parts[-1], is_folder=False)

    def _create(self, wanted: str, is_folder: bool) -> str:
        while True:
            place = self._namer.fresh(wanted)
            with suppress(FileExistsError):
                if is_folder:
                    self.path(place).mkdir()
                else:
                    self.path(place).touch(exist_ok=False)
                return place
