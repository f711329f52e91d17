"""What a workshop keeps in the home folder, where handing in or sharing work leaves it."""

import contextlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from .public import levels

# An exercise's name, its outcome and the name of a recognised mistake.
Checked = tuple[str, str, str | None]

_FRESH_SECRET = os.urandom(16).hex()


@dataclass(frozen=True)
class Identity:
    """A name, and digests by which the room knows its owner again. They reveal no path."""

    name: str
    key: str
    name_key: str
    folder_key: str


def identify(address: str, name: str) -> Identity:
    """On one account, the same name or the same folder is the same person."""
    secret, code = _secret(), address.rpartition("/")[2].lower().replace("-", "")
    # A level's zip unpacks into a folder of the level's name, which tells nobody apart.
    folder = [part for part in Path.cwd().parts if part not in levels()]
    return Identity(
        name,
        key=_digest(secret, code, folder, name),
        name_key=_digest(secret, code, name.casefold()),
        folder_key=_digest(secret, code, folder),
    )


def keep_unsent(identity: Identity, reports: list[Checked]) -> None:
    """Save reports for the next kernel, or erase the file if there are none."""
    with contextlib.suppress(OSError, RuntimeError):
        path = _unsent_file(identity)
        if reports:
            path.touch(mode=0o600)
            path.write_text(json.dumps(reports), encoding="ascii")
        else:
            path.unlink()


def unsent(identity: Identity) -> list[Checked]:
    try:
        saved = json.loads(_unsent_file(identity).read_bytes())
        return [(str(name), str(outcome), slip and str(slip)) for name, outcome, slip in saved]
    except (OSError, RuntimeError, ValueError, TypeError):
        return []


def _unsent_file(identity: Identity) -> Path:
    # Each level has a kernel of its own, and so a file of its own.
    return Path.home() / f".polycheck-unsent-{_digest(identity.folder_key, sorted(levels()))[:16]}"


def _digest(*parts: object) -> str:
    import hashlib

    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _secret() -> str:
    try:
        path = Path.home() / ".polycheck-id"
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(_FRESH_SECRET, encoding="ascii")
        return path.read_bytes().hex()
    except (OSError, RuntimeError):
        return _FRESH_SECRET
