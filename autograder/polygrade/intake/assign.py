"""Decide which assignment each delivery is for."""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from polygrade.errors import Unreadable
from polygrade.intake.deliveries import Arrivals, Delivery
from polygrade.intake.identify import Identifier
from polygrade.intake.submission import Upload, read_uploads, with_zips_opened
from polygrade.master import Master
from polygrade.platforms.records import Skipped


def assign(arrivals: Arrivals, masters: dict[str, Master], asked: str | None) -> list[Delivery]:
    """One delivery per student and assignment. The assignment stays None if nothing tells it."""
    identifier = Identifier(masters.values())
    only = asked or (next(iter(masters)) if len(masters) == 1 else None)
    parts = []
    for delivery in arrivals.deliveries:
        if delivery.assignment or only:
            parts.append([replace(delivery, assignment=delivery.assignment or only)])
        else:
            parts.append(_split(delivery, masters, identifier))
    votes = Counter(part.assignment for split in parts for part in split if part.assignment)
    usual = votes.most_common(1)[0][0] if votes else None
    if arrivals.one_assignment:
        return [replace(delivery, assignment=usual) for delivery in arrivals.deliveries]
    merged: dict[tuple[str, str | None], Delivery] = {}
    for part in (part for split in parts for part in split):
        key = part.receipt.student, part.assignment or usual
        if asked and key[1] != asked:
            arrivals.skipped.append(Skipped(f"{key[0]}/{key[1]}", "ignored", f"it is not {asked}"))
        elif key in merged:
            others = {f"also/{name}": path for name, path in part.files.items()}
            merged[key] = replace(merged[key], files=others | merged[key].files)
        else:
            merged[key] = replace(part, assignment=key[1])
    return list(merged.values())


def _split(
    delivery: Delivery, masters: dict[str, Master], identifier: Identifier
) -> list[Delivery]:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            uploads = read_uploads(with_zips_opened(delivery.files, Path(scratch)), identifier)
    except Unreadable:
        return [delivery]
    homes = {upload.name: _home(upload, masters) for upload in uploads}
    return [
        replace(
            delivery,
            assignment=assignment,
            files={n: p for n, p in delivery.files.items() if homes.get(n) in (None, assignment)},
        )
        for assignment in sorted(filter(None, set(homes.values())))
    ] or [delivery]


def _home(upload: Upload, masters: dict[str, Master]) -> str | None:
    """A file named for one assignment but holding another's is a mistake for a person to see."""
    by_content = [assignment for assignment, _ in upload.candidates]
    by_name = [
        assignment
        for assignment, master in masters.items()
        if any(Path(upload.stem).stem == notebook.name.casefold() for notebook in master.notebooks)
    ]
    agreed = [assignment for assignment in by_content if assignment in by_name]
    return next(iter(agreed or (by_name if len(by_name) == 1 else by_content)), None)


def why_unplaced(delivery: Delivery, masters: dict[str, Master]) -> str:
    uploads = read_uploads(delivery.files, Identifier(masters.values()))
    causes = [
        f"{u.name}: {u.problem or 'it matches no assignment of this course'}" for u in uploads
    ]
    return "; ".join(causes) or "there is no notebook"
