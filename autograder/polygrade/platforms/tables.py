"""Tables for a spreadsheet to open."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence


def write_table(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """A CSV in UTF-8, with the byte order mark that Excel needs to see that it is."""
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([_inert(cell) if isinstance(cell, str) else cell for cell in row])
    return table.getvalue().encode("utf-8-sig", "replace")


def _inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    # Where the list separator is a semicolon, Excel starts a new cell at one despite the quotes.
    return ";".join(f"'{part}" if _is_formula(part) else part for part in text.split(";"))


def _is_formula(text: str) -> bool:
    start = unicodedata.normalize("NFKC", text).lstrip(' \t\r\n\0"')
    return start.startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
