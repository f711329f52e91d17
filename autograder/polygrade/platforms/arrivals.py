"""Read a download, a folder or one notebook as a list of who handed in what."""

from collections import Counter
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from polygrade.grader.uploads import is_notebook_name
from polygrade.model.attempt import Attempt, HandIn, Skipped
from polygrade.model.errors import PolygradeError
from polygrade.platforms.downloads import read_download
from polygrade.platforms.exchange import Exchange, is_submission, read_exchange
from polygrade.platforms.records import Download
from polygrade.system import files
from polygrade.system.archive import unpack

Notebooks = Mapping[str, Collection[str]]  # the names of each assignment's


def read_arrivals(
    path: Path, masters: Notebooks, scratch: Path, student: str | None, exchange: Exchange
) -> Download:
    """With `student`, a notebook is the instructor's repair of that student's work."""
    if not path.exists():
        raise PolygradeError(f"{path}: no such file or folder.")
    is_zip = path.suffix.lower() == ".zip" and not path.is_dir()
    if is_zip:
        skipped = unpack(path, scratch)
        download = _from_folder(_unwrapped(scratch, masters), masters, exchange)
        download.skipped[:0] = skipped
    elif path.is_dir():
        download = _from_folder(path, masters, exchange)
    else:
        download = Download([_from_notebook(path, masters, student)])
    download.title = download.title or (path.stem if download.platform else "")
    for number, (attempt, handed_in, _) in enumerate(download.hand_ins):
        times = [file.stat().st_mtime for file in handed_in.values() if is_zip or download.platform]
        dated = datetime.fromtimestamp(max(times)) if times else None
        attempt = replace(attempt, source=str(path.resolve()), title=download.title, dated=dated)
        download.hand_ins[number] = download.hand_ins[number]._replace(attempt=attempt)
    return download


def _unwrapped(folder: Path, masters: Notebooks) -> Path:
    """A zipped class often has one folder around it."""
    match [part for part in folder.iterdir() if part.name not in files.CLUTTER]:
        case [only] if only.is_dir() and not read_download(folder):
            inside = [part for part in only.iterdir() if part.name not in files.CLUTTER]
            is_student = any(p.name in masters or is_notebook_name(p.name) for p in inside)
            return folder if is_student or not any(p.is_dir() for p in inside) else only
    return folder


def _from_notebook(path: Path, masters: Notebooks, student: str | None) -> HandIn:
    folder = path.resolve().parent
    assignment = folder.name if folder.name in masters else None
    names = {name for notebooks in masters.values() for name in notebooks}
    # Several students' notebooks may share a folder, but then not the master's name.
    named_by_folder = assignment or path.stem in names
    owner = student or (
        (folder.parent if assignment else folder).name if named_by_folder else path.stem
    )
    modules = {
        module.name: module for module in sorted(folder.glob("*.py")) if not module.is_symlink()
    }
    beside = files.regular_files(folder) if assignment else modules if named_by_folder else {}
    return HandIn(Attempt(owner, is_repair=bool(student)), beside | {path.name: path}, assignment)


def _from_folder(folder: Path, masters: Notebooks, exchange: Exchange) -> Download:
    if download := read_download(folder):
        return download
    folder = folder / "inbound" if (folder / "inbound").is_dir() else folder
    parts = sorted(part for part in folder.iterdir() if part.name not in files.CLUTTER)
    download = read_exchange([*filter(is_submission, parts)], masters, exchange)
    taken = Counter(part.name if part.is_dir() else part.stem for part in parts)
    for part in (part for part in parts if not is_submission(part)):
        if part.is_dir() and not part.name.startswith("."):
            _from_student_folder(part, masters, download)
        elif part.is_file() and part.suffix.lower() in (".ipynb", ".zip") and part.name[0] != ".":
            student = part.stem if taken[part.stem] == 1 else part.name
            download.hand_ins.append(HandIn(Attempt(student), {part.name: part}))
        else:
            download.skipped.append(Skipped(part.name, "ignored", "it is in no student's folder"))
    return download


def _from_student_folder(folder: Path, masters: Notebooks, download: Download) -> None:
    groups: dict[str | None, dict[str, Path]] = {}
    for name, entry in sorted(files.walk(folder), key=lambda found: found[0]):
        first, _, rest = name.partition("/")
        if entry.name in files.CLUTTER:
            continue
        if not entry.is_file(follow_symlinks=False):
            download.skipped.append(
                Skipped(f"{folder.name}/{name}", "ignored", "it is a link or a device")
            )
        elif first in masters and rest:
            groups.setdefault(first, {})[rest] = Path(entry.path)
        else:
            groups.setdefault(None, {})[name] = Path(entry.path)
    loose = groups.get(None, {})
    if len(groups) > 1 and not any(map(is_notebook_name, loose)):
        reason = "it is in no assignment's folder"
        download.skipped += [
            Skipped(f"{folder.name}/{n}", "ignored", reason) for n in groups.pop(None, {})
        ]
    for assignment, handed_in in (groups or {None: {}}).items():
        download.hand_ins.append(HandIn(Attempt(folder.name), handed_in, assignment))
