"""The list of an assignment's questions, and one question's page."""

import functools
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import urlencode

import msgspec
from aiohttp import web
from markupsafe import Markup

from polygrade.gradebook import rubric
from polygrade.grader.markup import markdown_html
from polygrade.model.assignment import Assignment, Item
from polygrade.model.marks import mark_key
from polygrade.model.obstacles import remedy
from polygrade.model.standing import Standing
from polygrade.reports.alike import cause_of, works
from polygrade.reports.anonymous import without_names
from polygrade.web.plumbing.pages import POLICY
from polygrade.web.plumbing.requests import Refusal
from polygrade.web.site.access import STAFF, allow, me
from polygrade.web.site.accounts import Role
from polygrade.web.site.marking.cards import authors_of
from polygrade.web.site.marking.dealing import View, catch_up, cause_id
from polygrade.web.site.marking.pile import Pile, Script, scripts_of
from polygrade.web.site.marking.unreadable import unreadable_stamp
from polygrade.web.site.pages import compiled_assignment, go_to, page
from polygrade.web.site.state import SITE

routes = web.RouteTableDef()
PILES = web.AppKey("piles", dict[tuple[str, str], Pile])
# The sanitiser leaves a few styles on formulas, which line up their columns.
_POLICY = f"{POLICY}; style-src-attr 'unsafe-inline'"


class QuestionRow(NamedTuple):
    item: Item
    address: str
    waiting: int
    by_hand: int
    total: int


class CauseRow(NamedTuple):
    id: str
    cause: str
    remedy: str
    links: list[tuple[Item, str, int]]  # each with its address and a count of answers


@routes.get("/mark/{assignment}")
@allow(*STAFF)
async def questions(request: web.Request) -> web.Response:
    assignment = await compiled_assignment(request)
    pieces_of_work = await _works(request, assignment)
    rows, causes = [], dict[str, CauseRow]()
    for item in assignment.items:
        scripts, held_up = scripts_of(pieces_of_work, item), defaultdict(list)
        waiting = [script for script in scripts if script.line.score is None]
        by_hand = sum(s.line.by_hand and s.line.score is not None for s in scripts)
        rows.append(QuestionRow(item, _query(item), len(waiting), by_hand, len(scripts)))
        for script in waiting:
            if cause_of(script.line.verdict):
                held_up[cause_id(script)].append(script)
        for cause, group in held_up.items():
            row = causes.setdefault(cause, _cause_row(group))
            row.links.append((item, _query(item, cause=cause), len(group)))
    return await page(
        request,
        "marking_questions.html",
        name=assignment.name,
        unreadable=functools.partial(unreadable_stamp, pieces_of_work, assignment),
        rows=rows,
        causes=sorted(causes.values(), key=lambda row: -sum(link[2] for link in row.links)),
        unread=sum(not authors[0].revision for authors in pieces_of_work),
        has_notebooks=len(assignment.notebooks) > 1,
    )


@routes.get("/mark/{assignment}/question")
@allow(*STAFF)
async def question(request: web.Request) -> web.Response:
    entry = request.query.get("entry", "")
    entry_id = int(entry) if entry.isdecimal() and len(entry) < 9 else 0
    view = View("review" in request.query, entry_id, request.query.get("cause", ""))
    return await _question_page(request, await pile_of(request), view)


@routes.get("/mark/{assignment}/next")
@allow(*STAFF)
async def next_question(request: web.Request) -> web.Response:
    """The first after this one that has marks waiting, or else the list."""
    assignment, pile = await compiled_assignment(request), await pile_of(request)
    pieces_of_work, cause = await _works(request, assignment), request.query.get("cause")
    kept = {name: request.query[name] for name in ("cause", "names") if name in request.query}
    reply = await go_to(request, "mark", assignment.name)
    for item in assignment.items[assignment.items.index(pile.item) + 1 :]:
        scripts = scripts_of(pieces_of_work, item)
        if any(s.line.score is None and cause in (None, cause_id(s)) for s in scripts):
            reply.headers["Location"] += f"/question?{_query(item, **kept)}"
            break
    return reply


@routes.get("/mark/{assignment}/of")
@allow(Role.INSTRUCTOR)
async def one_answer(request: web.Request) -> web.Response:
    pile, student = await pile_of(request), request.query.get("student", "")
    await catch_up(request.app[SITE].clerk, pile)
    for script in pile.scripts.values():
        if any(author.student == student for author in script.authors):
            return await _question_page(request, pile, View(), pile.handle(script.student))
    raise Refusal(404, f"{student[:100]!r} has no graded answer to {pile.item.name}.")


async def _works(request: web.Request, assignment: Assignment) -> list[list[Standing]]:
    clerk = request.app[SITE].clerk
    return works(await clerk.do(lambda desk: list(desk.standings(assignment.name).values())))


async def pile_of(request: web.Request) -> Pile:
    assignment, key = await compiled_assignment(request), request.query.get("item", "")
    item = next((i for i in assignment.items if mark_key(i.notebook, i.name) == key), None)
    if item is None:
        raise Refusal(404, f"{assignment.name} has no question {key[:100]!r}.")
    piles, course = request.app[PILES], request.app[SITE].course
    if (assignment.name, key) not in piles:
        piles[assignment.name, key] = Pile(course, assignment, item)
    pile = piles[assignment.name, key]
    pile.follow(course, assignment, item)
    return pile


def shows_names(request: web.Request) -> bool:
    return "names" in request.query and me(request).role is Role.INSTRUCTOR


async def _question_page(
    request: web.Request, pile: Pile, view: View, only: str = ""
) -> web.Response:
    item, has_names = pile.item, bool(only) or shows_names(request)
    names = {"names": "1"} if has_names else {}
    here = {name: value for name, value in request.query.items() if name in View.__struct_fields__}
    response = await page(
        request,
        "marking_question.html",
        name=pile.assignment,
        item=item,
        question=Markup(item.question),
        guide=Markup(markdown_html(item.rubric) if item.rubric else ""),
        view=view,
        view_json=msgspec.json.encode(view).decode(),
        only=only,
        query=_query(item, **names),
        onwards=_query(item, **names, **({"cause": view.cause} if view.cause else {})),
        other_names=_query(item, **here, **({} if has_names else {"names": "1"})),
        has_names=has_names,
        longest_entry=rubric.LONGEST_ENTRY,
        longest_comment=rubric.LONGEST_COMMENT,
    )
    response.headers["Content-Security-Policy"] = _POLICY
    return response


def _query(item: Item, **more: str) -> str:
    return urlencode({"item": mark_key(item.notebook, item.name), **more})


def _cause_row(scripts: list[Script]) -> CauseRow:
    verdict = scripts[0].line.verdict
    cause = without_names(cause_of(verdict), authors_of(scripts))
    return CauseRow(
        cause_id(scripts[0]), cause, remedy(verdict.obstacle) if verdict.obstacle else "", []
    )
