"""Every page and request of the course site and of the workshop room, at two sizes of class."""

import contextlib
import json
import random
import re
import sqlite3
import sys
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from aiohttp import web
from msgspec.structs import replace

from benchmarks.bench import Bench
from benchmarks.cohort import Cohort
from benchmarks.marking import ASSIGNMENT, QUESTION, written_cohort
from benchmarks.processes import POLYGRADE, run
from benchmarks.request_times import RequestTimes
from benchmarks.table import Row
from polygrade.course.settings import Course
from polygrade.web.plumbing.database import open_database
from polygrade.web.site import schema
from polygrade.web.site.accounts import Accounts
from polygrade.web.site.app import ROUTES as SITE_ROUTES
from polygrade.web.site.lti.records import key_of
from polygrade.web.site.lti.store import LtiStore
from polygrade.web.site.place import site_file, site_folder
from polygrade.web.workshop import limits
from polygrade.web.workshop.app import ROUTES as ROOM_ROUTES
from polygrade.web.workshop.programme import WORKBOOK, RoomExercise, load_programme

sys.path += [str(Path(__file__).parent.parent / part) for part in ("tests", "tests/web")]

from lti_platform import INSTRUCTOR, LEARNER, LTI, running_platform
from polling import eventually
from room_samples import copy_course, fetch, workshop_command
from site_samples import Visitor, running_site

_LEVEL, _GROUP_SIZE = "level2_application", 4
_FEWEST = 40  # students, for all that is done to them
_WORK, _MANAGE, _MARK = (f"/{part}/{ASSIGNMENT}" for part in ("work", "assignments", "mark"))
_ITEM = urlencode({"item": f"{ASSIGNMENT}/{QUESTION}"})
_MOODLE = {f"{LTI}tool_platform": {"product_family_code": "moodle"}}


def pages(bench: Bench) -> Iterator[Row]:
    sizes = [max(size, _FEWEST) for size in (bench.students, 10 * bench.students)]
    cohort = written_cohort(bench.folder("master"), sizes[1])
    for size in sizes:
        course = _graded(cohort.first(size), bench.folder("course"))
        yield from site_rows(cohort.first(size), course)
    yield from _room_rows(bench.folder("room"), [min(n, limits.PARTICIPANTS) for n in sizes])


def _graded(cohort: Cohort, folder: Path) -> Path:
    first = cohort.lay_out(folder) / "submitted" / cohort.students[0].id / ASSIGNMENT
    (first / f"{ASSIGNMENT}.ipynb").write_text("{")
    for command in (["build"], ["deadline", ASSIGNMENT, "2020-01-01 12:00"], ["grade"]):
        run(POLYGRADE, *command, cwd=folder)
    return folder


def site_rows(cohort: Cohort, course: Path) -> Iterator[Row]:
    """Of a graded class whose first notebook is unreadable: first singly, and then in groups."""
    ids, size = [student.id for student in cohort.students], len(cohort.students)
    with running_platform() as platform:
        began = time.perf_counter()
        with running_site(course, students=ids) as site:
            started, times = time.perf_counter() - began, RequestTimes(site.url, SITE_ROUTES)
            term = _Term(site, platform, cohort, times)
            term.set_up()
            term.hand_in(1)
            term.mark()
            term.give_up_on_unreadable_work()
            term.release()
            began = time.perf_counter()
        stopped = time.perf_counter() - began
        _finish_marking_and_form_groups(course, ids)
        _launch_everyone(Course.load(course))
        with running_site(course, students=[], port=site.url.rpartition(":")[2]):
            term.reopen()
            term.hand_in(_GROUP_SIZE)
            term.mark(review=True)
            term.release()
            term.send_grades()
            term.run_errands()
    yield from times.rows("site", size)
    for name, seconds in zip(("singly", "in groups"), term.waits_for_marks, strict=True):
        yield Row(f"site: the marks of a hand-in, {name}", size, f"{seconds:.3f}")
    yield Row("site: starting", size, f"{started:.2f}")
    yield Row("site: stopping after a release", size, f"{stopped:.2f}")


class _Term:
    """What an instructor, a marker and some students do in a term."""

    def __init__(self, site: Any, platform: Any, cohort: Cohort, times: RequestTimes) -> None:
        self.site, self.platform, self.cohort, self.times = site, platform, cohort, times
        self.instructor = self.visitor(site.instructor_link)
        self.waits_for_marks: list[float] = []

    def visitor(self, link: str = "") -> Any:
        visitor = Visitor(self.site.url)
        visitor.opener.add_handler(self.times)
        if link:
            visitor.sign_in(link)
        return visitor

    def set_up(self) -> None:
        instructor, platform, roster = self.instructor, self.platform, "\n".join(self.site.links)
        instructor.post(f"{_MANAGE}/rules", attempts=10)
        instructor.upload("/people/roster", ("roster", "class.csv", f"id\n{roster}".encode()))
        instructor.post("/people/student", id="latecomer")
        page = instructor.post("/people/staff", name="Marker A", role="marker")
        instructor.post("/people/access", renew=_found(r'latecomer.*?"renew" value="(\d+)"', page))
        instructor.get("/people/links.csv")
        platform.add_tool(self.site.url)
        instructor.post("/platform/register", **platform.registration_form)
        page = platform.click(instructor, "Teacher A", INSTRUCTOR, ASSIGNMENT)
        instructor.post("/platform/courses", connect=_found(r'"connect" value="(\w+)"', page))
        platform.click(self.visitor(), "Helper", INSTRUCTOR, ASSIGNMENT, claims=_MOODLE)
        platform.click(self.visitor(), self.cohort.students[0].id, LEARNER, ASSIGNMENT)

    def hand_in(self, number: int) -> None:
        student = self.cohort.students[number]
        link, notebook = self.site.links[student.id], self.cohort.notebook(student)
        visitor, record = self.visitor(f"{link}/"), f"{_MANAGE}/students/{student.id}"
        visitor.get(f"{link}/{ASSIGNMENT}")
        handout = visitor.get(f"{_WORK}/handout/{ASSIGNMENT}.ipynb").json

        def changed() -> bytes:
            notebook["cells"][1]["source"] += "\n# Once more"
            return json.dumps(notebook).encode()

        visitor.upload(f"{_WORK}/hand-in", ("work", "mine.ipynb", changed()))
        visitor.send(handout["metadata"]["course_site"]["address"], changed())
        began = time.perf_counter()
        code = visitor.send(f"{link}/{ASSIGNMENT}", changed()).headers["Polygrade-Receipt"]
        self.waits_for_marks.append(time.perf_counter() - began)
        for path in ("files", f"feedback/{ASSIGNMENT}"):
            visitor.get(f"{_WORK}/attempts/{code}/{path}")
        visitor.post(f"{_WORK}/appeal", item="", reason="Please look again.")
        visitor.post("/sign-out")
        for path in ("/", f"{record}/attempts/1", f"{record}/feedback/{ASSIGNMENT}"):
            self.instructor.get(path)
        self.instructor.post(f"{record}/extension", days=1)
        self.instructor.post(f"{record}/extra-attempts", extra=1)
        appeal = _found(r'action="(/appeals/\d+)"', self.instructor.get("/appeals"))
        self.instructor.post(appeal, reply="The mark stands.")

    def mark(self, **view: bool) -> None:
        def ask(action: str, **fields: object) -> Any:
            return self.instructor.post_json(f"{_MARK}/{action}?{_ITEM}", page="1", **fields).json

        one = f"student={self.cohort.students[1].id}"
        for path in ("", f"/question?{_ITEM}", f"/next?{_ITEM}", f"/of?{_ITEM}&{one}"):
            self.instructor.get(_MARK + path)
        added = ask("entry", entry={"text": f"Clear {len(view)}", "effect": "gives", "points": 1})
        entry = added["entries"][-1]
        for _ in range(5):
            (card,) = ask("deal", holding=[], view=view)["cards"]
            seen = {m["handle"]: m["stamp"] for each in card["spellings"] for m in each["members"]}
            given = ask("give", seen=seen, choice={"entries": [entry["id"]]})
        ask("undo", token=given["undo"])
        ask("show", answers=[*seen])
        ask("others", answer=min(seen))
        ask("uses", entry=entry["id"])
        ask("entry", seen=entry, entry=entry | {"points": 2})
        ask("keep", holding=[])

    def give_up_on_unreadable_work(self) -> None:
        offer = re.findall(r'name="(cause|seen)" value="(\w+)"', self.instructor.get(_MARK).text)
        self.instructor.post(f"{_MARK}/unreadable", **dict(offer))

    def release(self) -> None:
        self.instructor.get(f"{_MANAGE}/reports/{ASSIGNMENT}.html")
        self.instructor.post(f"{_MANAGE}/release")
        student = self.visitor(self.site.links[self.cohort.students[-1].id])
        for path in ("/", _WORK, f"{_WORK}/feedback/{ASSIGNMENT}"):
            student.get(path)

    def reopen(self) -> None:
        self.instructor.post(f"{_MANAGE}/withdraw")
        self.instructor.post(f"{_MANAGE}/close", reopen="yes")

    def send_grades(self) -> None:
        instructor, platform = self.instructor, self.platform
        platform.click(self.visitor(), "newcomer", LEARNER, ASSIGNMENT)
        self.visitor().get("/lti/keys")
        self.visitor().get(f"/lti/login?{urlencode({'iss': platform.url, 'login_hint': 'x'})}")
        page = instructor.get("/platform")
        instructor.post("/platform/staff", instructor=_found(r'"instructor" value="(\w+)"', page))
        instructor.post("/platform/students", undo=_found(r'"undo" value="(\w+)"', page))
        eventually(lambda: platform.scores)
        link = _found(r'href="(/platform/links/\w+)"', instructor.post("/platform/grades/retry"))
        instructor.get(link)
        instructor.post(link, assignment=ASSIGNMENT)
        instructor.post(f"{link}/column")
        instructor.post("/platform/grades/overwrite", grades="")

    def run_errands(self) -> None:
        """Their work is the command line's, and only the requests are timed."""
        files = f"{_MANAGE}/files"

        def wait() -> None:
            eventually(lambda: "data-waits" not in self.site.instructor().get(files).text)

        self.instructor.post(f"{_MANAGE}/regrade")
        wait()
        self.instructor.upload(files, ("nothing", "nothing.txt", b""))
        wait()
        self.instructor.get(_found(rf'href="({files}/[^"]+)"', self.instructor.get(files)))
        self.instructor.post(f"{_MANAGE}/similar")


def _found(pattern: str, page: Any) -> str:
    return str(re.findall(pattern, page.text, re.DOTALL)[0])


def _finish_marking_and_form_groups(course: Path, ids: list[str]) -> None:
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as book, book:
        book.execute(
            "UPDATE grade SET manual_score = 1, needs_manual_grade = 0 WHERE needs_manual_grade"
        )
    rows = (f"{student},Team {number // _GROUP_SIZE}\n" for number, student in enumerate(ids))
    (course / "groups.csv").write_text("id,group\n" + "".join(rows))
    run(POLYGRADE, "grade", "--groups", "groups.csv", cwd=course)


def _launch_everyone(course: Course) -> None:
    """Store for each student what one student's launch stored, which is quicker than launching."""
    with (
        contextlib.closing(open_database(site_file(course), schema.STEPS)) as database,
        contextlib.closing(LtiStore(site_folder(course) / "lti.sqlite")) as store,
    ):
        (first,) = (member for member in store.members.values() if not member.is_staff)
        members = {}
        for account in Accounts(database).students():
            ids = (account.student,)
            user = replace(first.user, subject=f"sub-{account.student}", vouched_ids=ids)
            key = key_of(first.issuer, user.subject, False)
            members[key] = replace(first, user=user, account=account.key)
        store.members.save(members)


def _room_rows(folder: Path, sizes: list[int]) -> Iterator[Row]:
    course, present = copy_course(folder), 0
    exercises = load_programme(Course.load(course), [_LEVEL]).levels[0].exercises
    # The front door has nothing but a refusal.
    routes = [r for r in ROOM_ROUTES if isinstance(r, web.RouteDef) and r.path != "/"]
    with workshop_command(course, _LEVEL) as (room, _):
        for size in sizes:
            for number in range(present, size):
                _take_part(room, number, exercises)
            times = RequestTimes(room.url, routes)
            urllib.request.install_opener(urllib.request.build_opener(times))
            try:
                _use_room(room, size, exercises)
            finally:
                urllib.request.install_opener(urllib.request.build_opener())
            present = size - 2
            yield from times.rows("room", size)


def _take_part(room: Any, number: int, exercises: tuple[RoomExercise, ...]) -> None:
    """They pass all but their last exercise, each after a mistake. One in ten has a hand up."""
    rng, who = random.Random(number), f"student-{number}"
    reports = [
        report
        for each in exercises[: rng.randint(1, len(exercises))]
        for report in (
            [each.name, "wrong", rng.choice([None, *each.hints])],
            [each.name, "passed", None],
        )
    ]
    room.join(who)
    room.send(who, "reports", {"reports": reports[:-1]})
    if not number % 10:
        room.send(who, "help", {})


def _use_room(room: Any, size: int, exercises: tuple[RoomExercise, ...]) -> None:
    """The last two who came go again."""
    who, solved = f"student-{size - 1}", next(each.name for each in exercises if each.solution)
    for path in ("", "/", f"/{WORKBOOK}"):
        fetch(room.address + path)
    _take_part(room, 0, exercises)
    room.lead("level", level=_LEVEL)
    room.lead("reveal", exercise=solved, shown=True)
    room.send(who, "exercises", {})
    room.send(who, "solution", {"exercise": solved})
    fetch(room.link("projector"))
    people = re.findall(rf'id="person-(\d+)"[^>]*>\s*<bdi>student-{size - 2}<', room.board().text)
    room.lead("helped", person=int(people[0]))
    room.lead("remove", person=int(people[0]))
    room.send(who, "leave", {})
