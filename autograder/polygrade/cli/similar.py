"""similar: list the pairs worth a look, and the work that matches the reference."""

import json
import sys
from typing import TextIO

from polygrade.course.settings import Course
from polygrade.gradebook.opening import open_gradebook
from polygrade.reports.similar.comparison import Comparison
from polygrade.reports.similar.page import beyond_the_reference, reference_matches
from polygrade.reports.similar.records import ListedPair
from polygrade.system.terminal import counted, first_few, say, shortest
from polygrade.workflow.publish import similar_path
from polygrade.workflow.similar import find_similar

_LISTED, _SENTENCES = 30, 3


def run_similar(course: Course, assignment: str, as_json: bool) -> None:
    name = course.require_assignment(assignment)
    with open_gradebook(course) as book:
        comparison, pairs = find_similar(book, name)
    works, out = comparison.works, sys.stderr if as_json else sys.stdout
    if as_json:
        rows = [
            {
                "students": [works[place].standing.student for place in pair.places],
                "score": pair.score,
                "evidence": pair.evidence,
            }
            for pair in pairs
        ]
        print(json.dumps(rows, indent=2))
    else:
        _tell_pairs(name, comparison, beyond_the_reference(comparison, pairs))
    _tell_reference(comparison, out)
    if unread := [work.who for work in works if not work.answers]:
        say(f"Not compared, as no answer could be read ({len(unread)}): {first_few(unread)}", out)
    if pairs or comparison.like_reference:
        say("Likeness shows where to look, and proves nothing. No mark has changed.", out)
    say(f"Side by side: {shortest(similar_path(course, name))}", out)


def _tell_pairs(name: str, comparison: Comparison, pairs: list[ListedPair]) -> None:
    among = counted(len(comparison.works), "submission")
    if not pairs:
        apart = ", apart from the work below" * bool(comparison.like_reference)
        say(f"{name}: no pair stands out among {among}{apart}.")
        return
    say(f"{name}: {counted(len(pairs), 'pair')} worth a look among {among}, likeliest first.")
    for pair in pairs[:_LISTED]:
        one, other = (comparison.works[place].who for place in pair.places)
        say(f"  {one} and {other}: score {pair.score:g}")
        for sentence in pair.evidence[:_SENTENCES]:
            say(f"      {sentence}")
        if more := len(pair.evidence[_SENTENCES:]):
            say(f"      The page has {more} more.")
    if more := len(pairs[_LISTED:]):
        say(f"  The page and --json have {counted(more, 'more pair')}.")


def _tell_reference(comparison: Comparison, out: TextIO) -> None:
    if matches := reference_matches(comparison):
        say(f"Work that matches the reference answers ({len(matches)}):", out)
    for match in matches[:_LISTED]:
        say(f"  {match.who}: score {match.score:g}, in {first_few(match.exercises, 5)}", out)
    if more := len(matches[_LISTED:]):
        say(f"  The page has {more} more.", out)
