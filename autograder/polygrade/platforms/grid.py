"""A delimited text file whose cells can be changed without touching any other byte."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from polygrade.model import limits
from polygrade.model.errors import PolygradeError

SHEET_BYTES = 100 * limits.MB
TITLE_ROWS = 30
UNDECODED = "\N{REPLACEMENT CHARACTER}"

# Blackboard's ".xls" is UTF-16 text.
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Row:
    line: int
    span: tuple[int, int]
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Grid:
    """The file as it reads with one separator. Empty rows are left out of `rows`."""

    path: Path
    text: str
    encoding: str
    separator: str
    rows: list[Row]
    broken_at: int | None  # the line where quoting stopped making sense

    def require_whole(self) -> None:
        if self.broken_at is not None:
            raise PolygradeError(
                f"{self.path.name}, line {self.broken_at}: a quotation mark is out of place "
                "or never closed. Correct it, or download the file again."
            )

    def with_cells(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file's bytes with new values, given by line number, in one column."""
        cell = re.compile(rf' *"(?:[^"]|"")*+"|[^{re.escape(self.separator)}\r\n]*')
        pieces, done = [], 0
        for row in self.rows:
            if row.line not in values:
                continue
            start = end = row.span[0] - 1
            for _ in range(min(column + 1, len(row.cells))):
                start, end = next(cell.finditer(self.text, end + 1, row.span[1])).span()
            missing = self.separator * (column + 1 - len(row.cells))
            start = end if missing else start
            value = values[row.line]
            if self.separator in value or self.text[start:end].endswith('"'):
                value = f'"{value}"'
            pieces += [self.text[done:start], missing, value]
            done = end
        return "".join([*pieces, self.text[done:]]).encode(self.encoding, "surrogateescape")


def sheet_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(SHEET_BYTES + 1)
    except OSError as error:
        raise PolygradeError(f"{path} cannot be opened: {error.strerror}") from error
    if len(content) > SHEET_BYTES:
        raise PolygradeError(f"{path.name} is larger than {SHEET_BYTES // limits.MB} MB")
    return content


def readings(path: Path, content: bytes | None = None) -> Iterator[Grid]:
    """The file under each separator that it may use. Its header shows which one is right."""
    content = sheet_bytes(path) if content is None else content
    if content.startswith(_WORKBOOKS):
        raise PolygradeError(f"{path.name} is a workbook or a zip. Save the sheet as CSV UTF-8.")
    if not content.strip():
        raise PolygradeError(f"{path.name} is empty. Download it again.")
    encoding = _UTF16.get(content[:2], "utf-8")
    try:
        text = content.decode(encoding, "surrogateescape")
    except UnicodeError as error:
        raise PolygradeError(f"{path.name} is damaged or cut short. Download it again.") from error
    csv.field_size_limit(SHEET_BYTES)  # Moodle puts whole essays in cells
    for separator in [each for each in "\t;,|" if each in text] or [","]:
        yield Grid(path, text, encoding, separator, *_rows(text, separator))


def unrecognised(grids: Sequence[Grid], problem: str) -> PolygradeError:
    """Blames the quoting instead, if it stopped every reading of the file."""
    if all(grid.broken_at for grid in grids):
        grids[0].require_whole()
    return PolygradeError(f"{grids[0].path.name} {problem}")


def _rows(text: str, separator: str) -> tuple[list[Row], int | None]:
    start = int(text.startswith("\ufeff"))
    source = io.StringIO(re.sub("[\udc80-\udcff]", UNDECODED, text), newline="")
    source.seek(start)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells):
                rows.append(Row(line, (start, source.tell()), cells))
            start, line = source.tell(), reader.line_num + 1
    except csv.Error:
        return rows, line
    return rows, None
