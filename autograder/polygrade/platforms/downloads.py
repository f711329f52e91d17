"""Turn a platform's unpacked download into each student's attempts."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from polygrade.model.attempt import BOOKKEEPING, Attempt, HandIn, Skipped
from polygrade.model.errors import PolygradeError
from polygrade.platforms.entries import READERS, Entry
from polygrade.platforms.records import Download
from polygrade.system.filenames import Namer, path_parts
from polygrade.system.files import CLUTTER, walk

# Browsers add to the name of a notebook that they save.
_NOTEBOOK = re.compile(r"(?i)\.ipynb( ?\(\d+\))?(\.txt|\.json)?$")


@dataclass(frozen=True)
class _Upload:
    entry: Entry
    place: str  # where it lies in the download
    file: str  # the student's own name for it
    path: Path


def read_download(folder: Path) -> Download | None:
    """None if `folder` is no platform's download: a folder per student, say, or loose notebooks."""
    files, skipped = _survey(folder)
    wrapper = _wrapper(files)
    inside = {
        place: place.removeprefix(wrapper).partition("/")
        for place in files
        if place.startswith(wrapper)
    }
    listing = {
        top: folder / os.fsdecode((wrapper + top).encode()) if slash else files[place]
        for place, (top, slash, _) in inside.items()
    }
    with_work = {top for place, (top, _, _) in inside.items() if _is_work(place)}
    recognised = _recognise(listing, with_work, wrapper)
    if recognised is None:
        return None
    platform, entries = recognised

    uploads: dict[str, list[_Upload]] = defaultdict(list)
    for place, path in files.items():
        top, _, below = inside.get(place, ("", "", ""))
        if entry := entries.get(top):
            file = "/".join(path_parts(below or entry.file))
            uploads[entry.student].append(_Upload(entry, place, file, path))
        else:
            reason = f"its name is not that of a {platform.title()} submission"
            skipped.append(Skipped(place, "ignored", reason))
    hand_ins = [
        _hand_in(platform, attempt, skipped)
        for student in sorted(uploads)
        for attempt in _attempts(uploads[student], skipped)
    ]
    title = next(iter(entries.values())).title or wrapper.rstrip("/")
    return Download(hand_ins, sorted(skipped), platform, title)


def _survey(folder: Path) -> tuple[dict[str, Path], list[Skipped]]:
    files, skipped = {}, []
    namer = Namer()
    for name, found in sorted(walk(folder), key=lambda pair: pair[0]):
        place = namer.fresh(os.fsencode(name).decode(errors="replace"))
        if found.name in CLUTTER or found.name.startswith("._"):
            skipped.append(Skipped(place, "ignored", "an editor or operating system made it"))
        elif not found.is_file(follow_symlinks=False):
            skipped.append(Skipped(place, "ignored", "it is a link or device, not a file"))
        else:
            files[place] = Path(found.path)
    return files, skipped


def _wrapper(files: dict[str, Path]) -> str:
    """The one folder that holds all the work, with its slash, unless it is a student's own."""
    tops = {place.partition("/")[:2] for place in files if "/" in place or _is_work(place)}
    if len(tops) != 1:
        return ""
    top, slash = tops.pop()
    somewhere = next(iter(files.values())).parent
    is_entry = any(read({top: somewhere}) for read in READERS.values())
    return top + slash if slash and not is_entry else ""


def _recognise(
    listing: dict[str, Path], with_work: set[str], wrapper: str
) -> tuple[str, dict[str, Entry]] | None:
    for platform, read in READERS.items():
        entries = read(listing)
        strays = listing.keys() - entries.keys()
        rivals = [top for top in strays if top in with_work or listing[top].is_dir()]
        if len(entries) <= len(rivals):
            continue
        # A class of one whose file once passed through Canvas looks like a wrapped download.
        alone = len({entry.student for entry in entries.values()}) == 1
        if platform == "canvas" and alone and wrapper and "submissions" not in wrapper.lower():
            continue
        return platform, entries
    return None


def _is_work(name: str) -> bool:
    return bool(_NOTEBOOK.search(name)) or name.lower().endswith(".zip")


def _attempts(uploads: list[_Upload], skipped: list[Skipped]) -> list[list[_Upload]]:
    """Those that hold work, oldest first, or else the last. The rest are added to `skipped`."""
    attempts: dict[str, list[_Upload]] = defaultdict(list)
    for upload in uploads:
        attempts[upload.entry.attempt].append(upload)
    whole = [each for each in attempts.values() if any(_is_work(one.file) for one in each)]
    if len(whole) > 1 and any(each[0].entry.time is None for each in whole):
        raise PolygradeError(
            f"Cannot read the dates to tell which is the latest of "
            f"{' and '.join(each[0].place for each in whole)}. Download them again with the "
            "platform set to English, or remove the earlier attempts."
        )
    taken = sorted(whole, key=_when) or [max(attempts.values(), key=_when)]
    for attempt in (attempt for attempt in attempts.values() if attempt not in taken):
        skipped += [
            Skipped(one.place, "ignored", "this attempt has no notebook") for one in attempt
        ]
    return taken


def _hand_in(platform: str, uploads: list[_Upload], skipped: list[Skipped]) -> HandIn:
    # A receipt stands in for a student who attached nothing, so that a person is told.
    kept = [upload for upload in uploads if not upload.entry.is_receipt] or uploads
    receipts = (one for one in uploads if one.entry.is_receipt and kept is not uploads)
    skipped += [Skipped(one.place, "ignored", "it is the platform's receipt") for one in receipts]
    main = min(kept, key=lambda one: (not _NOTEBOOK.search(one.file), not _is_work(one.file)))
    namer = Namer()
    for folder in {folder for upload in kept for folder in PurePosixPath(upload.file).parents}:
        namer.fresh(str(folder))  # so that no file takes a folder's name
    attempt = Attempt(
        student=main.entry.student,
        platform=platform,
        name=main.entry.name,
        local_time=main.entry.time,
        late=any(upload.entry.late for upload in kept),
        origin=main.entry.origin,
        serial=max(upload.entry.serial for upload in kept),
    )
    files = {namer.fresh(upload.file): upload.path for upload in kept}
    # The time is the platform's to give: a student's own timestamp.txt does not count.
    return HandIn(attempt, {name: path for name, path in files.items() if name not in BOOKKEEPING})


def _when(attempt: list[_Upload]) -> datetime:
    return attempt[0].entry.time or datetime.min
