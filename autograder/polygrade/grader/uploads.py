"""Sort one student's files: which notebook answers which master, and what lies beside it."""

import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from polygrade.grader.identify import Identifier, could_be
from polygrade.model import limits
from polygrade.model.assignment import Assignment, Fingerprint, MasterNotebook
from polygrade.model.attempt import BOOKKEEPING
from polygrade.model.errors import Unreadable
from polygrade.model.marks import Concern, Note
from polygrade.model.notebook import Cell
from polygrade.system import files
from polygrade.system.archive import unpack
from polygrade.system.ipynb import read_cells

_MAYBE_A_NOTEBOOK = ("", ".json", ".txt", ".pdf", ".html", ".docx")
# Canvas numbers a file that is uploaded again, and a browser one that is downloaded again.
_RENAMED = re.compile(
    r"(.+?)(?:-\d{1,3}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}| ?\(\d+\))+(\.\w+)"
)

_BACKUP = re.compile(r"\.ipynb(~|[._-](bak|backup|old|orig|tmp)\d*)$", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    """A file that is, or should have been, a notebook."""

    name: str
    cells: list[Cell]
    candidates: list[Fingerprint]
    problem: str = ""

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).name.partition(".ipynb")[0].casefold()


@dataclass
class Sorted:
    notebooks: dict[str, Upload] = field(default_factory=dict)
    helpers: dict[str, Path] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def is_notebook_name(name: str) -> bool:
    return ".ipynb" in PurePosixPath(name).name.lower()


def refuse_oversized(handed_in: dict[str, Path]) -> None:
    if len(handed_in) > limits.SUBMISSION_FILES:
        raise Unreadable(f"the submission has more than {limits.SUBMISSION_FILES} files")
    if sum(path.stat().st_size for path in handed_in.values()) > limits.SUBMISSION_BYTES:
        raise Unreadable(f"the submission is larger than {limits.SUBMISSION_BYTES // limits.MB} MB")


def with_zips_opened(handed_in: dict[str, Path], scratch: Path) -> dict[str, Path]:
    """A student who zipped their folder handed in what is inside. Raises Unreadable."""
    refuse_oversized(handed_in)
    if any(map(is_notebook_name, handed_in)):
        return handed_in
    opened = dict(handed_in)
    for number, name in enumerate(n for n in handed_in if n.lower().endswith(".zip")):
        folder = scratch / str(number)
        folder.mkdir(parents=True)
        unpack(opened.pop(name), folder, limits.SUBMISSION_FILES, limits.SUBMISSION_BYTES)
        opened |= files.regular_files(folder)
        refuse_oversized(opened)
    return opened


def read_uploads(handed_in: dict[str, Path], identifier: Identifier) -> list[Upload]:
    visible = [n for n in handed_in if not PurePosixPath(n).name.startswith("._")]
    names = [name for name in visible if is_notebook_name(name)] or [
        name
        for name in visible
        if PurePosixPath(name).suffix.lower() in _MAYBE_A_NOTEBOOK and name not in BOOKKEEPING
    ]
    uploads = []
    for name in names:
        try:
            cells = read_cells(handed_in[name])
            uploads.append(Upload(name, cells, identifier.candidates(cells)))
        except Unreadable as error:
            uploads.append(Upload(name, [], [], str(error)))
    return uploads


def sort_submission(
    handed_in: dict[str, Path], assignment: Assignment, identifier: Identifier
) -> Sorted:
    found, uploads = Sorted(), read_uploads(handed_in, identifier)
    matches: dict[str | None, list[Upload]] = {}
    for upload in uploads:
        matches.setdefault(notebook_for(upload, assignment), []).append(upload)
    others = matches.pop(None, [])
    is_complete = len(matches) == len(assignment.notebooks)
    for upload in others:
        problem = f"{upload.name}: {upload.problem or _mismatch(upload, assignment)}"
        if upload.problem or not (is_complete or _is_used(upload, uploads)):
            found.problems.append(problem)
        elif upload.candidates:
            found.notes.append(Note(Concern.IGNORED, f"{problem}."))
    for notebook in assignment.notebooks:
        if notebook.name in matches:
            _choose(notebook, matches[notebook.name], others, found)
    if not found.notebooks and not found.problems:
        names = ", ".join(name for name in list(handed_in)[:5] if name not in BOOKKEEPING)
        found.problems.append(
            f"there is no notebook, only {names}" if names else "there is no file"
        )
    found.helpers = _helpers(handed_in, [upload.name for upload in found.notebooks.values()])
    _restore_names(found)
    return found


def has_work(handed_in: dict[str, Path], assignment: Assignment, identifier: Identifier) -> bool:
    """Whether any of the assignment's notebooks is there, and can be read."""
    try:
        with tempfile.TemporaryDirectory() as scratch:
            opened = with_zips_opened(handed_in, Path(scratch))
            return bool(sort_submission(opened, assignment, identifier).notebooks)
    except Unreadable:
        return False


def with_repair(
    handed_in: dict[str, Path],
    repair: dict[str, Path],
    assignment: Assignment,
    identifier: Identifier,
) -> dict[str, Path]:
    """A student's files, with one notebook in place of the damaged or earlier one."""
    repaired = {notebook_for(upload, assignment) for upload in read_uploads(repair, identifier)}
    replaced = [
        upload.name
        for upload in read_uploads(handed_in, identifier)
        if (upload.problem and is_notebook_name(upload.name))
        or notebook_for(upload, assignment) in repaired - {None}
    ]
    folder = replaced[0][: replaced[0].rfind("/") + 1] if replaced else ""
    kept = {name: path for name, path in handed_in.items() if name not in replaced}
    return kept | {folder + name: path for name, path in repair.items()}


def notebook_for(upload: Upload, assignment: Assignment) -> str | None:
    """The name of the master that an upload answers."""
    if upload.candidates or upload.problem:
        ours = [fit.notebook for fit in upload.candidates if fit.assignment == assignment.name]
        return min(ours, key=lambda name: name.casefold() != upload.stem, default=None)
    named = (n for n in assignment.notebooks if n.name.casefold() == upload.stem)
    return next((master.name for master in named if could_be(upload.cells, master)), None)


def _mismatch(upload: Upload, assignment: Assignment) -> str:
    if upload.candidates:
        return f"it is the notebook of {upload.candidates[0].assignment}, not of {assignment.name}"
    return f"it does not match any notebook of {assignment.name}"


def _is_used(helper: Upload, uploads: list[Upload]) -> bool:
    """Whether another notebook runs or imports it."""
    use = re.compile(rf"^\s*(%run|import|from)\b.*\b{re.escape(helper.stem)}\b", re.I | re.M)
    cells = (cell for upload in uploads if upload is not helper for cell in upload.cells)
    return any(use.search(cell.source) for cell in cells if cell.type == "code")


def _choose(
    notebook: MasterNotebook, uploads: list[Upload], others: list[Upload], found: Sorted
) -> None:
    """The file with the right name counts unless it is blank; then the one with most work."""
    released = {cell.released.source.strip() for cell in notebook.cells} | {""}

    def work(upload: Upload) -> int:
        return sum(cell.source.strip() not in released for cell in upload.cells)

    def rank(upload: Upload) -> tuple[object, ...]:
        named = upload.stem == notebook.name.casefold()
        copy_number = [int(digits[:9]) for digits in re.findall(r"\d+", upload.stem)]
        is_backup = upload.stem.endswith("-checkpoint") or bool(_BACKUP.search(upload.name))
        worked_on = work(upload) > 0
        depth = upload.name.count("/")
        return worked_on, not is_backup, named, work(upload), -depth, copy_number

    best = max(uploads, key=rank)
    damaged = any(f"{notebook.name}.ipynb:".casefold() in p.casefold() for p in found.problems)
    if not work(best) and (damaged or (others and best.stem != notebook.name.casefold())):
        found.problems = found.problems or [f"{best.name}: it is blank, and no other file fits"]
        return  # the work is probably in the other file
    found.notebooks[notebook.name] = best
    if best.name != f"{notebook.name}.ipynb":
        found.notes.append(
            Note(Concern.REPAIRED, f"{best.name} was graded as {notebook.name}.ipynb.")
        )
    for other in uploads:
        if other is not best:
            found.notes.append(
                Note(Concern.IGNORED, f"{other.name} was not graded; {best.name} was.")
            )


def _helpers(handed_in: dict[str, Path], notebooks: list[str]) -> dict[str, Path]:
    """The files in and below the first notebook's folder, by their names from there."""
    prefix = notebooks[0][: notebooks[0].rfind("/") + 1] if notebooks else ""
    return {
        name.removeprefix(prefix): path
        for name, path in handed_in.items()
        if name.startswith(prefix) and name not in BOOKKEEPING
    }


def _restore_names(found: Sorted) -> None:
    """Give a renamed file its own name too. A data file gets it only if the code asks by it."""
    renamed = [match for name in found.helpers if (match := _RENAMED.fullmatch(name))]
    cells = (cell for upload in found.notebooks.values() for cell in upload.cells)
    code = "\n".join(cell.source for cell in cells if renamed and cell.type == "code")
    folders = {str(folder) for name in found.helpers for folder in PurePosixPath(name).parents}
    for match in sorted(renamed, key=lambda match: (len(match[0]), match[0]), reverse=True):
        name, own_name = match[0], match[1] + match[2]
        is_asked_for = match[2] == ".py" or (own_name in code and name not in code)
        if is_asked_for and own_name not in found.helpers and own_name not in folders:
            found.helpers[own_name] = found.helpers[name]
            found.notes.append(Note(Concern.REPAIRED, f"{name} was used as {own_name}."))
