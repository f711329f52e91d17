"""Marking by question, through the requests that its page makes."""

import json
import re
import shutil
from urllib.parse import urlencode

import pytest
from site_samples import quick_site

from courses import PLAIN, grade, mark_by_hand, polygrade
from marking_samples import STUDENTS, hand_in, marking_course, recorded
from polygrade.web.site.marking import pile
from polygrade.web.site.marking.leases import LEASE_SECONDS, Leases

FULL = {"entries": [1]}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = marking_course(tmp_path_factory.mktemp("marking") / "course")
    grade(course)
    return course


@pytest.fixture(scope="module")
def unchanging(graded, tmp_path_factory):
    with quick_site(shutil.copytree(graded, tmp_path_factory.mktemp("site") / "course")) as site:
        yield site


@pytest.fixture
def site(graded, tmp_path):
    with quick_site(shutil.copytree(graded, tmp_path / "course")) as site:
        yield site


class Tab:
    opened = 0

    def __init__(self, visitor, item="why", **query):
        Tab.opened += 1
        self.visitor, self.page, self.holding = visitor, str(Tab.opened), []
        self.query = urlencode({"item": f"{PLAIN}/{item}", **query})

    def ask(self, action, **fields):
        path = f"/mark/{PLAIN}/{action}?{self.query}"
        return self.visitor.post_json(path, page=self.page, **fields)

    def next(self, **view):
        cards = self.ask("deal", holding=self.holding, view=view).json["cards"]
        self.holding += [handle for card in cards for handle in stamps(card)]
        return cards[0] if cards else None

    def everything(self, **view):
        cards = list(iter(lambda: self.next(**view), None))
        self.close()
        return cards

    def close(self):
        self.holding = []
        assert self.ask("keep", holding=[]).status == 200

    def give(self, card, choice=FULL):
        return self.ask("give", seen=stamps(card), choice=choice)


def stamps(card):
    return {m["handle"]: m["stamp"] for each in card["spellings"] for m in each["members"]}


def numbers(cards):
    """Of the students in each spelling of each card."""
    return sorted(
        sorted("".join(sorted(m["who"][-1] for m in each["members"])) for each in card["spellings"])
        for card in cards
    )


@pytest.mark.parametrize(
    ("item", "view", "groups"),
    [
        ("why", {}, [["12", "3"], ["4"], ["5"], ["6"], ["7"]]),
        ("why", {"review": True}, [["8"]]),
        ("show", {}, [["1", "2"], ["3"], ["46"], ["5"], ["7"], ["8"]]),
        ("total", {}, [["67", "8"]]),
        ("total", {"review": True}, [["1234"], ["5"]]),
    ],
)
def test_groups(unchanging, item, view, groups):
    assert numbers(Tab(unchanging.instructor(), item, names=1).everything(**view)) == groups


def test_a_group_past_the_limits_becomes_several():
    spellings = [range(size) for size in (1100, *[1] * 7)]
    sizes = [[*map(len, group)] for group in pile._within_limits(spellings)]
    assert sizes == [[500], [500], [100, 1, 1, 1, 1, 1], [1, 1]]


def test_a_marker_is_sent_no_name(unchanging):
    marker = unchanging.marker()
    cards = [card for item in ("why", "total") for card in Tab(marker, item, names=1).everything()]
    signed = next(card for card in cards if "Signed" in json.dumps(card))
    others = Tab(marker, names=1).ask("others", answer=[*stamps(signed)][0]).text
    pages = [marker.get(f"/mark/{PLAIN}{rest}").text for rest in ("", "/question?item=ps1/why")]
    assert "Signed, [hidden]" in json.dumps(signed) and "def total" in others
    assert not re.search(r"synthetic|Student 0", "".join([json.dumps(cards), others, *pages]))


def test_the_list_shows_progress_and_causes(unchanging):
    marker = unchanging.marker("Marker C")
    text = marker.get(f"/mark/{PLAIN}").text
    assert "7 to mark</b> of 8" in text and "no_such_module, a module that the grader" in text
    cause = re.search(r"ps1%2Ftotal&amp;cause=(\w+)", text)[1]
    assert [len(stamps(card)) for card in Tab(marker, "total").everything(cause=cause)] == [3]
    assert Tab(marker, "why").everything(cause=cause) == []


def test_who_may_mark(unchanging):
    of = f"/mark/{PLAIN}/of?item=ps1/total&student="
    for visitor in (unchanging.stranger(), unchanging.student(STUDENTS[0])):
        for path in (f"/mark/{PLAIN}", f"/mark/{PLAIN}/question?item=ps1/why", of + STUDENTS[0]):
            assert visitor.get(path).status == 403
        for action in ("deal", "keep", "show", "give", "undo", "entry", "uses", "others"):
            assert Tab(visitor).ask(action).status == 403
    assert unchanging.marker("Marker D").get(of + STUDENTS[0]).status == 403
    instructor = unchanging.instructor()
    assert [instructor.get(of + who).status for who in (STUDENTS[0], "nobody")] == [200, 404]


def test_bad_requests_change_nothing(unchanging):
    tab = Tab(unchanging.instructor())
    card = tab.next()
    tab.close()
    refused = [
        (tab.give(card, {"score": 9}), 400, "between 0 and 4"),
        (tab.give(card, {"score": "many"}), 400, "cannot be read"),
        (tab.give(card, {"entries": [77]}), 409, "deleted"),
        (tab.ask("give", seen={}, choice=FULL), 400, "cannot be read"),
        (tab.ask("give", seen={"nobody": ""}, choice=FULL), 409, "no longer counts"),
        (tab.ask("give", seen=dict.fromkeys(stamps(card), ""), choice=FULL), 409, "since you saw"),
        (tab.ask("undo", token="none"), 409, "no longer be undone"),
        (tab.ask("entry", entry={"text": "", "effect": "gives"}), 400, "needs a text"),
        (Tab(tab.visitor, "nothing").ask("deal", holding=[]), 404, "has no question"),
    ]
    for reply, status, words in refused:
        assert (reply.status, words in reply.json["refusal"]) == (status, True), words
    assert set(recorded(unchanging.course, "why").values()) == {(None, None)}


def test_two_markers_never_hold_one_answer(unchanging):
    tabs = [Tab(unchanging.marker(name)) for name in ("Marker E", "Marker F")]
    for tab in tabs * 3:
        tab.next()
    one, other = (set(tab.holding) for tab in tabs)
    assert one and other and not one & other and len(one | other) == 7
    reply = tabs[1].ask("show", answers=[*one], even_if_held=True).json
    assert (reply["cards"], reply["held_by"]) == ([], ["Marker E"])
    assert set(tabs[1].ask("keep", holding=[*one, *other]).json["lost"]) == one
    tabs[0].close()
    assert {handle for card in tabs[1].everything() for handle in stamps(card)} == one


def test_a_lease_that_is_not_renewed_ends():
    now = 0
    leases = Leases(lambda: now)
    for page in "ab":
        leases.keep(leases.sitting(1, page, "Marker A"), [page])
    now += LEASE_SECONDS
    leases.sitting(1, "a", "Marker A")
    now += 1
    assert leases.of_others(leases.sitting(2, "c", "Marker B")) == {"a": "Marker A"}


def test_a_groups_mark_reaches_only_those_shown_and_stale_ones_are_refused(site):
    tab = Tab(site.marker())
    group = tab.next()
    words = group["spellings"][0]["pieces"][0][1]
    hand_in(site.course, STUDENTS[7], "It makes the contours round.")
    grade(site.course)
    assert "contours" in words and tab.give(group).status == 200
    marks = recorded(site.course, "why")
    assert [marks[student][0] for student in STUDENTS] == [4, 4, 4, *[None] * 5]
    assert "marked by Marker A" in polygrade(site.course, "show", STUDENTS[0]).stdout

    cards = tab.everything()
    for student in STUDENTS[3:5]:
        mark_by_hand(site.course, PLAIN, student, "why", 1)
    for student in STUDENTS[5:]:
        hand_in(site.course, student, f"Second thoughts of number {student[-1]}.")
    grade(site.course)
    assert [tab.give(card).status for card in cards] == [409] * 5
    assert [score for score, _ in recorded(site.course, "why").values()] == [
        4,
        4,
        4,
        1,
        1,
        *[None] * 3,
    ]
    assert ["Second thoughts" in json.dumps(card) for card in tab.everything()] == [True] * 3


def test_a_card_can_be_marked_after_a_restart(graded, tmp_path):
    course = shutil.copytree(graded, tmp_path / "course")
    with quick_site(course) as site:
        card = Tab(site.instructor()).next()
    with quick_site(course) as site:
        assert Tab(site.instructor()).give(card).status == 200
    assert recorded(course, "why")[STUDENTS[0]] == (4, "Full marks")


def test_a_teams_work_is_marked_once(tmp_path):
    course = marking_course(tmp_path / "course")
    work = course / "submitted"
    shutil.copytree(work / STUDENTS[3], work / STUDENTS[4], dirs_exist_ok=True)
    (tmp_path / "groups.csv").write_text(f"id,group\n{STUDENTS[3]},Team\n{STUDENTS[4]},Team\n")
    grade(course, "--groups", tmp_path / "groups.csv")
    with quick_site(course) as site:
        tab = Tab(site.instructor(), names=1)
        (card,) = (card for card in tab.everything() if STUDENTS[4] in json.dumps(card))
        assert len(stamps(card)) == 1 and tab.give(card).status == 200
        assert tab.ask("deal", holding=[], count=0).json["in_view"] == 5
    for student in STUDENTS[3:5]:
        assert "Full marks" in polygrade(course, "show", student).stdout


def test_unreadable_work_is_given_no_marks_in_one_step(site):
    def spoil(student):
        (site.course / "submitted" / student / PLAIN / "ps1.ipynb").write_text("{")
        grade(site.course)

    def offer():
        page = marker.get(f"/mark/{PLAIN}").text
        return dict(re.findall(r'name="(cause|seen)" value="(\w+)"', page))

    marker, address = site.marker(), f"/mark/{PLAIN}/unreadable"
    for student in ("new-a", "new-b"):
        (site.course / "submitted" / student / PLAIN).mkdir(parents=True)
        earlier = offer()
        spoil(student)
    assert marker.post(address, **earlier).status == 409
    assert "Gave no marks to 2 hand-ins." in marker.post(address, **offer()).text
    assert "new-a, ps1: 0 of 9" in polygrade(site.course, "show", "new-a").stdout
    assert offer() == {} and set(recorded(site.course, "why").values()) == {(None, None)}

    shutil.copytree(
        site.course / "submitted" / STUDENTS[0], site.course / "submitted/new-a", dirs_exist_ok=True
    )
    grade(site.course)
    assert "new-a, ps1: – of 9" in polygrade(site.course, "show", "new-a").stdout
