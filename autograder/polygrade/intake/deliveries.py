"""Read a download, a folder or one notebook as a list of who handed in what."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from polygrade import files
from polygrade.errors import PolygradeError
from polygrade.intake.submission import BOOKKEEPING, is_notebook_name
from polygrade.master import Master
from polygrade.platforms.archive import unpack
from polygrade.platforms.downloads import read_download
from polygrade.platforms.records import Skipped
from polygrade.record.receipts import Receipt

_EXCHANGE = re.compile(r"([^+]+)\+([^+]+)\+(\d{4}-\d\d-\d\d [^+]*)(\+.*)?")


@dataclass(frozen=True)
class Delivery:
    receipt: Receipt
    files: dict[str, Path]
    assignment: str | None = None  # when a folder's name says


@dataclass
class Arrivals:
    deliveries: list[Delivery] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    one_assignment: bool = False


def read_arrivals(
    path: Path, masters: dict[str, Master], scratch: Path, student: str | None
) -> Arrivals:
    if not path.exists():
        raise PolygradeError(f"{path}: no such file or folder.")
    if path.is_dir():
        return _from_folder(path, masters, Arrivals())
    if path.suffix.lower() != ".zip":
        return _from_notebook(path, masters, student)
    arrivals = Arrivals(skipped=unpack(path, scratch))
    return _from_folder(_unwrapped(scratch, masters), masters, arrivals)


def _unwrapped(folder: Path, masters: dict[str, Master]) -> Path:
    """A zipped class often has one folder around it."""
    match [part for part in folder.iterdir() if part.name not in files.CLUTTER]:
        case [only] if only.is_dir() and not read_download(folder):
            inside = [part for part in only.iterdir() if part.name not in files.CLUTTER]
            is_student = any(p.name in masters or is_notebook_name(p.name) for p in inside)
            return folder if is_student or not any(p.is_dir() for p in inside) else only
    return folder


def _from_notebook(path: Path, masters: dict[str, Master], student: str | None) -> Arrivals:
    folder = path.resolve().parent
    assignment = folder.name if folder.name in masters else None
    names = {notebook.name for master in masters.values() for notebook in master.notebooks}
    # Several students' notebooks may share a folder, but then not the master's name.
    named_by_folder = assignment or path.stem in names
    student = student or (
        (folder.parent if assignment else folder).name if named_by_folder else path.stem
    )
    modules = {
        module.name: module for module in sorted(folder.glob("*.py")) if not module.is_symlink()
    }
    beside = files.regular_files(folder) if assignment else modules if named_by_folder else {}
    return Arrivals([Delivery(Receipt(student), beside | {path.name: path}, assignment)])


def _from_folder(folder: Path, masters: dict[str, Master], arrivals: Arrivals) -> Arrivals:
    if download := read_download(folder):
        arrivals.one_assignment = True
        arrivals.skipped += download.skipped
        for attempt in download.attempts:
            # The time is the platform's to give: a student's own timestamp.txt does not count.
            handed_in = {n: p for n, p in attempt.files.items() if n not in BOOKKEEPING}
            receipt = Receipt(
                attempt.student, download.platform, attempt.name,
                attempt.submitted_at, attempt.late, attempt.origin,
            )  # fmt: skip
            arrivals.deliveries.append(Delivery(receipt, handed_in))
        return arrivals
    folder = folder / "inbound" if (folder / "inbound").is_dir() else folder
    parts = sorted(part for part in folder.iterdir() if part.name not in files.CLUTTER)
    attempts = [
        found for part in parts if part.is_dir() and (found := _EXCHANGE.fullmatch(part.name))
    ]
    _from_exchange(folder, attempts, masters, arrivals)
    in_exchange = {attempt[0] for attempt in attempts}
    taken = Counter(part.name if part.is_dir() else part.stem for part in parts)
    for part in (part for part in parts if part.name not in in_exchange):
        if part.is_dir() and not part.name.startswith("."):
            _from_student_folder(part, masters, arrivals)
        elif part.is_file() and part.suffix.lower() in (".ipynb", ".zip") and part.name[0] != ".":
            student = part.stem if taken[part.stem] == 1 else part.name
            arrivals.deliveries.append(Delivery(Receipt(student), {part.name: part}))
        else:
            arrivals.skipped.append(Skipped(part.name, "ignored", "it is in no student's folder"))
    return arrivals


def _from_exchange(
    folder: Path, attempts: list[re.Match[str]], masters: dict[str, Master], arrivals: Arrivals
) -> None:
    latest = {(a[1], a[2]): a[0] for a in sorted(attempts, key=lambda attempt: attempt[3])}
    for attempt in attempts:
        name, student, assignment = attempt[0], attempt[1], attempt[2]
        if assignment not in masters or student.startswith("."):
            arrivals.skipped.append(
                Skipped(name, "ignored", "it is for no assignment of this course")
            )
        elif latest[student, assignment] != name:
            arrivals.skipped.append(Skipped(name, "superseded", "there is a later attempt"))
        else:
            handed_in = files.regular_files(folder / name)
            arrivals.deliveries.append(Delivery(Receipt(student), handed_in, assignment))


def _from_student_folder(folder: Path, masters: dict[str, Master], arrivals: Arrivals) -> None:
    groups: dict[str | None, dict[str, Path]] = {}
    for name, entry in sorted(files.walk(folder), key=lambda found: found[0]):
        first, _, rest = name.partition("/")
        if entry.name in files.CLUTTER:
            continue
        if not entry.is_file(follow_symlinks=False):
            arrivals.skipped.append(
                Skipped(f"{folder.name}/{name}", "ignored", "it is a link or a device")
            )
        elif first in masters and rest:
            groups.setdefault(first, {})[rest] = Path(entry.path)
        else:
            groups.setdefault(None, {})[name] = Path(entry.path)
    loose = groups.get(None, {})
    if len(groups) > 1 and not any(map(is_notebook_name, loose)):
        reason = "it is in no assignment's folder"
        arrivals.skipped += [
            Skipped(f"{folder.name}/{n}", "ignored", reason) for n in groups.pop(None, {})
        ]
    for assignment, handed_in in (groups or {None: {}}).items():
        arrivals.deliveries.append(Delivery(Receipt(folder.name), handed_in, assignment))
