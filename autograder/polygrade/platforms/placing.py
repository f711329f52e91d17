"""Decide which assignment each hand-in is for."""

import tempfile
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from polygrade.grader.identify import Identifier
from polygrade.grader.uploads import Upload, read_uploads, with_zips_opened
from polygrade.model.assignment import Fingerprint
from polygrade.model.attempt import Fit, HandIn, Skipped
from polygrade.model.errors import PolygradeError, Unreadable
from polygrade.model.names import titled
from polygrade.platforms.records import Download

_SAMPLE = 25  # hand-ins that are read to check an --assignment


class Placer:
    def __init__(self, known: list[Fingerprint], begun: list[str]) -> None:
        """`begun` are the assignments that have work already, the earliest first."""
        self._known, self._begun = known, begun
        self._identifier = Identifier(known)
        self._names = sorted({master.assignment for master in known})

    def place(self, download: Download, asked: str | None) -> list[HandIn]:
        """The assignment stays None if nothing tells it."""
        named = [hand_in for hand_in in download.hand_ins if hand_in.assignment]
        loose = [hand_in for hand_in in download.hand_ins if not hand_in.assignment]
        if asked and self._names[1:]:
            self._confirm(asked, loose[:: len(loose) // _SAMPLE + 1], download)
        if only := asked or (None if self._names[1:] else self._names[0]):
            loose = [hand_in._replace(assignment=only) for hand_in in loose]
        else:
            loose = self._by_content(loose, download, Counter(h.assignment for h in named))
        placed = loose if download.platform else _merged(named, loose)
        others = [hand_in for hand_in in placed if asked and hand_in.assignment != asked]
        download.skipped += [
            Skipped(f"{other.attempt.student}/{other.assignment}", "ignored", f"it is not {asked}")
            for other in others
        ]
        return [hand_in for hand_in in placed if not asked or hand_in.assignment == asked]

    def why_unplaced(self, hand_in: HandIn) -> str:
        uploads = read_uploads(hand_in.files, self._identifier)
        unknown = "it matches no assignment of this course"
        return (
            "; ".join(f"{u.name}: {u.problem or unknown}" for u in uploads)
            or "there is no notebook"
        )

    def _confirm(self, asked: str, sample: list[HandIn], download: Download) -> None:
        votes = Counter(
            part.assignment for hand_in in sample for part in self._split(hand_in, asked)
        )
        del votes[None]
        for likely, count in votes.most_common(1):
            if not votes[asked] or (download.platform and count > votes[asked]):
                raise PolygradeError(
                    f"{sample[0].attempt.source} holds work for {likely}, not for {asked}. "
                    "Nothing was changed."
                )

    def _by_content(
        self, loose: list[HandIn], download: Download, votes: Counter[str | None]
    ) -> list[HandIn]:
        parts = [part for hand_in in loose for part in self._split(hand_in)]
        votes.update(part.assignment for part in parts)
        del votes[None]
        by_title = titled(download.title, self._names)
        usual = max(votes, key=lambda n: (votes[n], n in by_title, self._recency(n)), default=None)

        def fit(name: str | None) -> Fit:
            if by_title:
                return Fit.USUAL if name in by_title else Fit.STRAY
            if 2 * votes[name] <= votes[usual]:
                return Fit.STRAY
            # Students hand in an earlier assignment's notebook by mistake, seldom a later one's.
            later = (n for n in votes if self._recency(n) > self._recency(name))
            return Fit.MIXED if any(2 * votes[n] >= votes[name] for n in later) else Fit.USUAL

        def placed(hand_in: HandIn, name: str | None) -> HandIn:
            attempt = replace(hand_in.attempt, fit=fit(name))
            return HandIn(attempt, hand_in.files, name)

        if usual and by_title and usual not in by_title:
            download.notices.append(
                f"The download is titled {download.title!r}, but holds work for {usual}."
            )
        if download.platform:
            return [placed(hand_in, usual) for hand_in in loose]
        return [placed(part, part.assignment or usual) for part in parts]

    def _recency(self, name: str | None) -> int:
        return self._begun.index(name) if name in self._begun else len(self._begun)

    def _split(self, hand_in: HandIn, preferred: str = "") -> list[HandIn]:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                opened = with_zips_opened(hand_in.files, Path(scratch))
                uploads = read_uploads(opened, self._identifier)
        except Unreadable:
            return [hand_in]
        homes = {upload.name: self._home(upload, preferred) for upload in uploads}
        return [
            HandIn(
                hand_in.attempt,
                {n: p for n, p in hand_in.files.items() if homes.get(n) in (None, name)},
                name,
            )
            for name in sorted(filter(None, set(homes.values())))
        ] or [hand_in]

    def _home(self, upload: Upload, preferred: str) -> str | None:
        """A file named for one assignment but holding another's is for a person to see."""
        by_content = [master.assignment for master in upload.candidates]
        stem = Path(upload.stem).stem
        by_name = [
            master.assignment for master in self._known if master.notebook.casefold() == stem
        ]
        if preferred in (by_content or by_name):
            return preferred
        agreed = [name for name in by_content if name in by_name]
        return next(iter(agreed or (by_name if len(by_name) == 1 else by_content)), None)


def _merged(named: list[HandIn], loose: list[HandIn]) -> list[HandIn]:
    """A student's loose files join their folder for the same assignment."""
    placed = list(named)
    places = {(one.attempt.student, one.assignment): at for at, one in enumerate(named)}
    for hand_in in loose:
        at = places.setdefault((hand_in.attempt.student, hand_in.assignment), len(placed))
        if at == len(placed):
            placed.append(hand_in)
        else:
            others = {f"also/{name}": path for name, path in hand_in.files.items()}
            placed[at] = placed[at]._replace(files=others | placed[at].files)
    return placed
