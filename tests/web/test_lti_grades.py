"""Grades on their way to the platform, from a running site. Each test has a column of its own."""

import re

import pytest
from lti_platform import INSTRUCTOR, LEARNER, running_platform
from polling import eventually
from site_samples import STUDENTS, quick_site, running_site

from courses import PLAIN, grade, mark_by_hand, plain_course, polygrade, solved, worth
from polygrade.platforms.lti.grade_service import WRITE_SCORES, Points
from polygrade.web.site.lti.courier import pause_after
from polygrade.web.site.lti.records import Delivery

FULL, PART, NOTHING, WAITS, ABSENT = STUDENTS[:5]
RELEASED = {FULL: 66.67, PART: 22.22, NOTHING: 0}
ENDPOINT = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"


def graded_course(folder):
    course = plain_course(folder)
    work = {s: worth(course, n) for s, n in {FULL: 6, PART: 2, NOTHING: 0, ABSENT: 4}.items()}
    for student, notebook in (work | {WAITS: solved(course, PLAIN)}).items():
        place = notebook.save(course / "submitted" / student / PLAIN)
        (place / "timestamp.txt").write_text("2024-03-02 10:00:00 UTC")
    grade(course)
    return course


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    course = graded_course(tmp_path_factory.mktemp("lti") / "course")
    with quick_site(course) as running:
        running.release(PLAIN)
        yield running


@pytest.fixture(scope="module")
def platform(site):
    with running_platform() as running:
        enter(running, site)
        yield running


def enter(platform, site):
    platform.connect(site)
    for student in (FULL, PART, NOTHING, WAITS):
        platform.click(site.stranger(), student, LEARNER, "Course menu")


class Column:
    def __init__(self, site, platform, title):
        self.site, self.platform, self.title = site, platform, title
        self.instructor = site.instructor()

    def open(self, **options):
        self.platform.click(self.site.stranger(), "Teacher A", INSTRUCTOR, self.title, **options)
        return self.settled()

    @property
    def grades(self):
        return self.platform.grades(self.title)

    def settled(self):
        """Its part of the instructor's page, once nothing more is on the way."""

        def quiet():
            page = self.instructor.get("/platform/grades").text
            return "data-waits" not in page and page

        return next(part for part in eventually(quiet).split("<h2>") if part.startswith(self.title))

    def retry(self):
        self.instructor.post("/platform/grades/retry")
        return self.settled()

    def press(self, name):
        """The last button of that name, which is the one for all where there are several."""
        value = re.findall(rf'name="{name}" value="([\w ]+)"', self.settled())[-1]
        self.instructor.post("/platform/grades/overwrite", **{name: value})
        return self.settled()

    def mark(self, student, score):
        mark_by_hand(self.site.course, PLAIN, student, "why", score)
        return self.settled()


@pytest.fixture
def column(site, platform, request):
    yield Column(site, platform, f"{PLAIN}: {request.node.originalname}")
    platform.failure, platform.filters_by_user = None, True
    platform.refused.clear()
    platform.locked.clear()
    mark_by_hand(site.course, PLAIN, FULL, "why", 0)


def counted(page, label):
    return int(re.search(rf"{label}</dt><dd>(\d+)", page)[1])


def test_only_complete_totals_go_and_the_rest_are_listed(column):
    page = column.open()
    assert column.grades == RELEASED
    assert counted(page, "Arrived") == 3
    assert re.search(rf"never come from the platform \(1\).*{ABSENT}", page)
    assert re.search(rf"Held back.* \(1\).*{WAITS}", page)
    score = [each for each in column.platform.scores if each["userId"] == f"sub-{FULL}"][-1]
    assert (score["scoreGiven"], score["scoreMaximum"]) == (6, 9)
    assert score["submission"] == {"submittedAt": "2024-03-02T10:00:00.000+00:00"}


def test_a_changed_mark_is_sent_again_and_no_other(column):
    column.open()
    column.mark(FULL, 3)
    assert column.grades == RELEASED | {FULL: 100}
    column.platform.scores.clear()
    column.retry()
    assert column.platform.scores == []


def test_a_grade_that_a_teacher_changed_stays_until_it_is_overwritten(column):
    column.platform.filters_by_user = False  # so that it is on the second page
    column.platform.set_grade(column.title, NOTHING, None)
    column.platform.set_grade(column.title, PART, None)
    column.open()
    column.platform.set_grade(column.title, FULL, 90)
    page = column.mark(FULL, 1)
    assert column.grades[FULL] == 90
    assert re.search(rf"{FULL}.*7 of 9.*90 of 100", page, re.DOTALL)
    assert counted(column.press("grades"), "Differ") == 0
    assert column.grades[FULL] == 77.78


def test_grades_that_were_there_first_or_were_cleared_are_respected(column):
    column.platform.set_grade(column.title, PART, 50)
    column.open()
    column.platform.set_grade(column.title, NOTHING, None)
    assert counted(column.retry(), "Differ") == 2
    assert column.grades == RELEASED | {PART: 50, NOTHING: None}
    column.press("grades")
    assert column.grades == RELEASED


def test_an_overwrite_is_only_of_the_grade_that_was_shown(column):
    column.platform.set_grade(column.title, PART, 50)
    column.open()
    column.platform.set_grade(column.title, PART, 60)
    assert "60 of 100" in column.press("grades")
    assert column.grades[PART] == 60


def test_a_change_that_is_taken_back_lets_the_new_mark_through(column):
    column.open()
    column.platform.set_grade(column.title, FULL, 90)
    column.mark(FULL, 3)
    column.platform.set_grade(column.title, FULL, RELEASED[FULL])
    column.retry()
    assert column.grades[FULL] == 100


def test_a_grade_that_is_accepted_and_not_shown_has_not_arrived(column):
    column.platform.locked.add(PART)
    column.platform.set_grade(column.title, PART, 50)
    column.open()
    page = column.press("grades")
    assert "overridden or locked" in page and counted(page, "Arrived") == 2
    assert counted(column.press("keep"), "Differ") == 1
    column.platform.locked.clear()
    column.retry()
    assert column.grades[PART] == 50


def test_an_outage_is_shown_and_ends_by_itself(column):
    column.platform.failure = 503
    page = column.open()
    assert counted(page, "Failed") == 3 and "503" in page and "down for maintenance" in page
    column.platform.failure = None
    eventually(lambda: column.grades == RELEASED)


def test_one_students_refusal_holds_up_nobody_else(column):
    column.platform.refused.add(FULL)
    page = column.open()
    assert re.search(rf"422.*user is not enrolled.*{FULL}", page, re.DOTALL)
    assert column.grades == {PART: 22.22, NOTHING: 0}
    column.platform.refused.clear()
    assert counted(column.retry(), "Failed") == 0
    assert column.grades == RELEASED


def test_where_grades_cannot_be_read_a_change_waits_for_the_instructor(column):
    lineitem = column.platform.column_url(f"course-1:{column.title}")
    column.open(claims={ENDPOINT: {"scope": [WRITE_SCORES], "lineitem": lineitem}})
    assert "does not let this site read" in column.mark(FULL, 3)
    assert column.grades == RELEASED
    column.press("grades")
    assert column.grades[FULL] == 100


def test_a_column_is_made_when_the_instructor_asks_and_only_once(column):
    page = column.open(has_column=False)
    assert column.grades == {}
    action = re.search(r'action="(\S+/column)"', page)[1]
    column.instructor.post(action)
    column.instructor.post(action)
    column.open(has_column=False)
    assert [made["scoreMaximum"] for made in column.platform.made_columns] == [9]
    assert column.grades == RELEASED


def test_grades_from_a_link_that_was_set_wrong_can_be_cleared(column):
    link = re.search(r'href="(/platform/links/\w+)"', column.open())[1]
    column.instructor.post(link, assignment="")
    assert "no final mark here now" in column.settled()
    assert column.grades == RELEASED
    assert "no final mark here now" not in column.press("grades")
    assert column.grades == dict.fromkeys(RELEASED)


def test_a_release_that_is_withdrawn_half_way_sends_no_more(column):
    column.platform.on_score = lambda: column.instructor.post(f"/assignments/{PLAIN}/withdraw")
    page = column.open()
    column.platform.on_score = None
    assert len(column.grades) == 1 and "no final mark here now" in page
    column.site.release(PLAIN)
    column.settled()
    assert column.grades == RELEASED


def test_release_penalty_extension_and_a_kill(tmp_path):
    course = graded_course(tmp_path / "course")
    polygrade(
        course,
        "deadline",
        PLAIN,
        "2024-03-01 12:00",
        "--timezone",
        "UTC",
        "--percent-per-day",
        "50",
    )
    with running_platform() as platform:
        with running_site(course, "--workers", "1") as site:
            enter(platform, site)
            column = Column(site, platform, PLAIN)
            assert "not released" in column.open()
            assert platform.scores == []
            platform.failure = 503
            site.release(PLAIN)
            assert counted(column.settled(), "Failed") == 3
            site.process.kill()
        platform.failure = None
        with quick_site(course, port=site.url.rpartition(":")[2]) as site:
            eventually(lambda: len(column.grades) == 3)
            assert column.grades == {FULL: 33.33, PART: 11.11, NOTHING: 0}
            polygrade(course, "extend", PLAIN, FULL, "--days", "2")
            eventually(lambda: column.grades[FULL] == RELEASED[FULL])


def test_the_pause_doubles_up_to_an_hour():
    assert [pause_after(failures) for failures in (1, 2, 3, 11, 5000)] == [5, 10, 20, 3600, 3600]


def test_a_grade_whose_answer_was_lost_is_known_as_our_own():
    one = Delivery("l", "c", "s", wanted=Points(3, 4), sent=Points(1, 4), tried=Points(2, 4))
    assert one.may_replace(Points(50, 100))
    assert not one.may_replace(Points(51, 100))
    assert not one.may_replace(None)
