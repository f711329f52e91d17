"""Read the inbound folder of nbgrader's exchange, which every student can write to."""

import contextlib
import os
import pwd
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from polygrade.gradebook.times import parse_stamp, read_timestamp
from polygrade.model.attempt import Attempt, HandIn, Skipped
from polygrade.platforms.records import Download
from polygrade.system import files

# An id may hold a `+`, and so may a time zone.
_NAME = re.compile(
    r"(?P<student>.+)\+(?P<assignment>[^+]+)\+(?P<time>\d[^+]*:[^+]*?(?:\+\d{2,4})?)(?:\+[^+]*)?"
)


@dataclass(frozen=True)
class Exchange:
    """The course's settings for it."""

    zones: list[str]
    checks_owner: bool


def is_submission(path: Path) -> bool:
    return path.is_dir() and bool(_NAME.fullmatch(path.name))


def read_exchange(folders: list[Path], assignments: Collection[str], rules: Exchange) -> Download:
    """Every attempt, oldest first."""
    download = Download()
    named = {folder: found for folder in folders if (found := _NAME.fullmatch(folder.name))}
    claims = {folder: found["student"] for folder, found in named.items()}
    doubts = _not_their_own(claims) if rules.checks_owner else {}
    for folder, found in named.items():
        reason = doubts.get(folder)
        if found["assignment"] not in assignments or found["student"].startswith("."):
            reason = "it is for no assignment of this course"
        elif folder.is_symlink():
            reason = "it is a link"
        if reason:
            download.skipped.append(Skipped(folder.name, "ignored", reason))
            continue
        handed_in, origin = files.regular_files(folder), {}
        if secret := handed_in.get("submission_secret.txt"):  # by which feedback is fetched
            with secret.open(encoding="ascii", errors="replace") as file:
                origin["secret"] = file.read(1000)
        time = _time(folder, found["time"], rules.zones)
        attempt = Attempt(found["student"], time=time, origin=origin)
        download.hand_ins.append(HandIn(attempt, handed_in, found["assignment"]))
    download.hand_ins.sort(key=lambda hand_in: hand_in.attempt.time or datetime.min)
    return download


def _time(folder: Path, in_name: str, zones: list[str]) -> datetime | None:
    with contextlib.suppress(ValueError):
        return parse_stamp(in_name, zones)
    with contextlib.suppress(ValueError):
        return read_timestamp(folder, zones)
    return None


def _not_their_own(claims: dict[Path, str]) -> dict[Path, str]:
    """Where one account owns everything, as in a copy or under Docker, owners prove nothing."""
    owners = {folder: folder.lstat().st_uid for folder in claims}
    if len(set(owners.values())) < 2:
        return {}
    ours = (0, os.geteuid())
    ids_used, accounts_used, names = defaultdict(set), defaultdict(set), {}
    for folder, owner in owners.items():
        ids_used[owner].add(claims[folder])
        accounts_used[claims[folder]].add(owner)
        with contextlib.suppress(KeyError):
            names[owner] = pwd.getpwuid(owner).pw_name.removeprefix("jupyter-")

    def is_theirs(student: str, owner: int) -> bool:
        if owner in ours or names.get(owner) == student.removeprefix("jupyter-"):
            return True
        if names.get(owner) in accounts_used or _has_account(student):
            return False
        # Accounts are not named for ids, so of two owners the one who uses more ids is in doubt.
        rivals = accounts_used[student] - {owner}
        return all(r not in ours and len(ids_used[r]) > len(ids_used[owner]) for r in rivals)

    return {
        folder: f"it is in the name of {claims[folder]}, but the account {names.get(owner, owner)} "
        "owns it. If accounts are not ids here, set c.ExchangeCollect.check_owner = False"
        for folder, owner in owners.items()
        if not is_theirs(claims[folder], owner)
    }


def _has_account(student: str) -> bool:
    with contextlib.suppress(KeyError, ValueError):
        return bool(pwd.getpwnam(student))
    return False
