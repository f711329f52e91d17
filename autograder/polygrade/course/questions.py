"""Find each item's label and question. Only released text is read, so nothing secret gets in."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from polygrade.grader.images import LinkedImages
from polygrade.grader.markup import markdown_html, one_line, preformatted
from polygrade.model.assignment import Marking, MasterCell, Runs
from polygrade.model.notebook import Cell

_HEADING_OR_CODE = re.compile(
    r"^ {0,3}(?P<fence>```|~~~)(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"
    r"|^ {0,3}(?P<hashes>#{1,6})[ \t]+(?P<after_hashes>.+)"
    r"|^<h(?P<level>[1-6])[^>\n]*>(?P<in_tags>.+)</h[1-6]>"
    r"|(?:\A|(?<=\n\n))(?P<underlined>\w.{0,200})\n(?P<rule>={3,}|-{3,})[ \t]*$",
    re.MULTILINE,
)
_POINTS = re.compile(r"\s*[(\[]\s*[\d.,]+\s*(?:points?|pts?|marks?)\.?\s*[)\]]", re.IGNORECASE)
_DECORATION = re.compile(r"\*\*|</?(?:a|b|i|em|strong|span|font|code)\b[^>]*>|\s#+\s*$")
_ASIDE = re.compile(
    r"(?:your )?(?:hint|tip|note|example|answer|solution|code|test)s?\W*", re.IGNORECASE
)


class _Heading(NamedTuple):
    level: int
    text: str
    place: tuple[int, int]  # of its end: a cell, and a character in it


def with_questions(cells: list[MasterCell], images: LinkedImages) -> list[MasterCell]:
    """An item is labelled by the heading above it, and asked by the text since then."""
    headings = [h for index, cell in enumerate(cells) for h in _headings(index, cell)]
    if [h for h in headings if h.level == 1] == headings[:1]:
        headings = headings[1:]  # the notebook's title names no one question
    found: dict[int, tuple[str, str]] = {}
    start, label, question = 0, "", ""
    for index, cell in enumerate(cells):
        if not cell.item:
            continue
        # A heading between an answer and its test, such as "Check", asks nothing.
        answer = max((n for n in range(start, index + 1) if cells[n].is_answer), default=index)
        place = start, 0
        if heading := _naming([h for h in headings if start <= h.place[0] <= answer]):
            label, place = _plain(heading.text), heading.place
        asked = "".join(_shown(cells[place[0] : index + 1], place[1], images))
        # A second test of one answer has no text of its own.
        question = asked if asked or heading or cell.item.answer_cells else question
        found[index], start = (label, question), index + 1
    uses = Counter(label for label, _ in found.values())
    cells = cells.copy()
    for index, (label, question) in found.items():
        item = cells[index].item
        assert item
        if label and uses[label] > 1 and label != item.name:
            label = f"{label} · {item.name}"
        cells[index] = replace(cells[index], item=replace(item, label=label, question=question))
    return cells


def _is_given(cell: MasterCell) -> bool:
    return not cell.is_answer and (not cell.item or cell.item.marking is Marking.TASK)


def _headings(index: int, cell: MasterCell) -> Iterator[_Heading]:
    if cell.released.type != "markdown" or not _is_given(cell):
        return
    for match in _HEADING_OR_CODE.finditer(cell.released.source):
        if text := match["after_hashes"] or match["in_tags"] or match["underlined"]:
            underlined = 1 if (match["rule"] or "").startswith("=") else 2
            level = len(match["hashes"] or "") or int(match["level"] or underlined)
            yield _Heading(level, text, (index, match.end()))


def _naming(headings: list[_Heading]) -> _Heading | None:
    """The nearest one that states points, or else the nearest that is more than "Hint"."""
    with_points = [h for h in headings if _POINTS.search(h.text)]
    fitting = with_points or [h for h in headings if not _ASIDE.fullmatch(_plain(h.text))]
    return fitting[-1] if fitting else None


def _plain(heading: str) -> str:
    return " ".join(_POINTS.sub("", _DECORATION.sub("", heading)).split())


def _shown(cells: list[MasterCell], skipped: int, images: LinkedImages) -> Iterator[str]:
    """As HTML, without the first cell's first `skipped` characters."""
    for number, cell in enumerate(cells):
        given = replace(cell.released, source=cell.released.source[0 if number else skipped :])
        if given.source.strip() and _is_given(cell) and cell.runs is Runs.ALWAYS:
            yield _as_html(given, images)


def _as_html(cell: Cell, images: LinkedImages) -> str:
    if cell.type == "markdown":
        return markdown_html(cell.source, cell.attachments, images)
    return one_line(preformatted(cell.source))
