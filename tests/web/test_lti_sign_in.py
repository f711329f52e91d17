"""Who a launch signs in, on a running site."""

import html
import re
import stat
from urllib.parse import urlencode

import pytest
from lti_platform import (
    ASSISTANT,
    INSTRUCTOR,
    LEARNER,
    LTI,
    VOCABULARY,
    running_platform,
    submit,
)
from site_samples import quick_site

from courses import PLAIN, small_course

MOODLE = {f"{LTI}tool_platform": {"product_family_code": "moodle"}}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with quick_site(small_course(tmp_path_factory.mktemp("lti") / "course")) as running:
        yield running


@pytest.fixture(scope="module")
def platform(site):
    with running_platform() as running:
        running.connect(site)
        yield running


def signed_in_as(visitor):
    page = visitor.get("/")
    if page.status == 200:
        visitor.csrf = re.search(r'data-csrf="(\w+)"', page.text)[1]
        return html.unescape(re.search(r'<span class="whole">(.*?)</span>', page.text)[1])
    return None


@pytest.fixture
def arrive(site, platform):
    def launch(user, roles=LEARNER, link=PLAIN, **options):
        visitor = site.stranger()
        visitor.landed = platform.click(visitor, user, roles, link, **options)
        visitor.who = signed_in_as(visitor)
        return visitor

    return launch


def waiting_key(site, text):
    forms = site.instructor().get("/platform").text.split("<form")
    (form,) = (each for each in forms if text in each and 'name="member"' in each)
    return re.search(r'name="member" value="(\w+)"', form)[1]


def test_a_student_on_the_roster_is_that_student(site, arrive):
    before = site.instructor().get("/people").text.count("<tr>")
    student = arrive("synthetic-01", claims={"name": "Student 01"})
    assert student.who == arrive("synthetic-01").who == "Student 01 (synthetic-01)"
    assert site.instructor().get("/people").text.count("<tr>") == before
    assert f"<h1>{PLAIN}" in student.landed.text
    assert student.get("/platform").status == 403


def test_a_newcomer_keeps_one_id_that_is_safe_as_a_folder(arrive):
    assert arrive("newcomer").who == "newcomer"
    made_up = arrive("../odd/one").who
    assert re.fullmatch(r"lti-[0-9a-f]{10}", made_up)
    assert arrive("../odd/one", claims={f"{LTI}lis": {"person_sourcedid": "new"}}).who == made_up


def test_a_name_that_a_student_chose_cannot_put_them_in_a_group(arrive):
    assert arrive("joiner", claims={"name": "Team 3"}).who == "joiner"


@pytest.mark.parametrize(
    "profile",
    [
        MOODLE | {f"{LTI}lis": {"person_sourcedid": "synthetic-02"}},
        {"email": "Synthetic-02"},
        {"name": "02, Student"},
    ],
    ids=["Moodle's id number", "email", "name"],
)
def test_what_a_user_can_edit_opens_nobodys_work(arrive, profile):
    impostor = arrive("impostor", claims=profile)
    assert (impostor.landed.status, impostor.who) == (403, None)
    assert "must confirm who you are" in impostor.landed.text


def test_an_edited_profile_does_not_move_a_known_user(arrive):
    arrive("settled")
    assert (
        arrive("settled", claims={"email": "synthetic-02", "name": "Student 02"}).who == "settled"
    )


def test_an_id_that_fits_someone_of_another_name_is_not_trusted(arrive):
    assert arrive("synthetic-08", claims={"name": "Quite Different"}).who is None


def test_a_number_that_a_download_has_used_is_not_trusted(site, arrive):
    (site.course / "submitted" / "4711").mkdir(parents=True)
    assert arrive("4711").who is None


def test_a_second_user_with_the_same_id_does_not_get_the_account(arrive):
    assert arrive("synthetic-07").who
    assert arrive("synthetic-07", claims={"sub": "another"}).who is None


def test_a_personal_link_proves_who_one_is(site, platform, arrive):
    assert arrive("synthetic-03", claims=MOODLE).who is None
    platform.click(site.student("synthetic-03"), "synthetic-03", LEARNER, PLAIN, claims=MOODLE)
    assert arrive("synthetic-03", claims=MOODLE).who == "Student 03 (synthetic-03)"


def test_a_refused_launch_ends_the_session_that_was_left_open(site, platform):
    shared = site.student("synthetic-06")
    platform.click(shared, "synthetic-02", LEARNER, PLAIN, claims=MOODLE)
    assert signed_in_as(shared) is None


def test_the_instructor_confirms_a_student_and_can_undo_it(site, arrive):
    instructor, profile = site.instructor(), {"email": "synthetic-04"}
    assert arrive("login-4", claims=profile).who is None
    key = waiting_key(site, "login-4")
    assert instructor.post("/platform/students", member=key, student="nobody").status == 404
    instructor.post("/platform/students", member=key, student="synthetic-04")
    student = arrive("login-4", claims=profile)
    assert student.who == "Student 04 (synthetic-04)"
    instructor.post("/platform/students", undo=key)
    assert signed_in_as(student) is None
    assert arrive("login-4").who is None
    instructor.post("/platform/students", member=key, new="")
    assert arrive("login-4", claims=profile).who == "login-4"


def test_locked_profiles_prove_who_one_is(site, platform, arrive):
    instructor, form = site.instructor(), platform.registration_form
    instructor.post("/platform/register", **form, has_locked_profiles="on")
    known = arrive("login-5", claims={"email": "synthetic-05"})
    new = arrive("login-9", claims={"name": "Student <b>Nine"})
    instructor.post("/platform/register", **form)
    assert (known.who, new.who) == ("Student 05 (synthetic-05)", "Student <b>Nine (login-9)")
    assert "<b>" not in instructor.get("/platform").text


def test_staff_get_their_role_and_lose_it_with_the_next_launch(arrive):
    teacher = arrive("Teacher B", INSTRUCTOR, claims={"name": "Instructor"})
    assert teacher.who == "Instructor (2)"
    assert teacher.get("/platform").status == 200
    assert arrive("Teacher B", ASSISTANT).who == "Instructor (2)"
    assert teacher.get("/platform").status == 403


def test_moodles_non_editing_teacher_is_a_marker_until_an_instructor_says_otherwise(arrive):
    teacher, helper = (arrive(name, INSTRUCTOR, claims=MOODLE) for name in ("Teacher A", "Helper"))
    assert helper.get("/people").status == 403
    key = re.search(r'name="instructor" value="(\w+)"', teacher.get("/platform").text)[1]
    assert helper.post("/platform/staff", instructor=key).status == 403
    teacher.post("/platform/staff", instructor=key)
    assert arrive("Helper", INSTRUCTOR, claims=MOODLE).get("/people").status == 200
    teacher.post("/platform/staff", marker=key)
    assert helper.get("/people").status == 403


def test_a_teacher_of_the_institution_who_studies_here_is_a_student(arrive):
    roles = [*LEARNER, f"{VOCABULARY}institution/person#Instructor"]
    assert arrive("lecturer", roles).get("/people").status == 403


def test_an_observer_is_told_why_not(arrive):
    parent = arrive("parent", [f"{VOCABULARY}membership#Mentor"])
    assert (parent.landed.status, parent.who) == (403, None)
    assert "Your role has no access" in parent.landed.text


def test_a_revoked_student_stays_out(site, arrive):
    arrive("leaver")
    page = site.instructor().get("/people").text
    key = re.search(r'leaver.*?name="revoke" value="(\d+)"', page, re.DOTALL)[1]
    site.instructor().post("/people/access", revoke=key)
    assert arrive("leaver").who is None


def test_another_course_gets_in_only_while_an_instructor_connects_it(site, arrive):
    outsider = arrive("Teacher C", INSTRUCTOR, course="course-2")
    assert (outsider.landed.status, outsider.who) == (403, None)
    assert PLAIN not in outsider.landed.text
    assert arrive("pupil", course="course-2").who is None
    instructor = site.instructor()
    key = re.search(r'name="connect" value="(\w+)"', instructor.get("/platform").text)[1]
    for visitor in (outsider, arrive("Marker B", ASSISTANT), arrive("newcomer")):
        assert visitor.post("/platform/courses", connect=key).status == 403
    instructor.post("/platform/courses", connect=key)
    colleague, own = (arrive(f"Teacher {n}", INSTRUCTOR, course=f"course-{n}") for n in (2, 1))
    assert colleague.get("/people").status == 200
    instructor.post("/platform/courses", remove=key)
    assert (colleague.get("/people").status, own.get("/people").status) == (403, 200)


def test_a_launch_is_no_use_twice_or_in_another_browser(site, platform):
    def answered(visitor):
        return submit(visitor, visitor.get(platform.launch_url("newcomer", LEARNER, PLAIN)))

    first, second = site.stranger(), site.stranger()
    submit(first, form := answered(first))
    assert signed_in_as(first) == "newcomer"
    assert "used already" in submit(second, form).text
    assert "another browser" in submit(second, answered(first)).text
    assert signed_in_as(second) is None


def test_a_login_by_get_or_in_a_frame(site, platform):
    hint = platform.launch_url("newcomer", LEARNER, PLAIN)[-16:]
    query = urlencode({"iss": platform.url, "login_hint": "x", "lti_message_hint": hint})
    visitor = site.student("synthetic-06")
    door = visitor.send(f"/lti/login?{query}", headers={"Sec-Fetch-Dest": "iframe"})
    assert "frame-ancestors" not in door.headers["Content-Security-Policy"]
    assert visitor.csrf not in door.text and "synthetic-06" not in door.text
    onward = html.unescape(re.search(r'href="(.*?)" target="_blank"', door.text)[1])
    submit(visitor, visitor.get(onward))
    assert signed_in_as(visitor) == "newcomer"


@pytest.mark.parametrize(
    ("path", "fields", "cause"),
    [
        ("/lti/login", {}, "for a course platform to call"),
        ("/lti/login", {"iss": "https://other.invalid", "login_hint": "1"}, "not registered"),
        ("/lti/launch", {"state": "made-up", "id_token": "a.b.c"}, "used already"),
        ("/lti/launch", {"lti_version": "LTI-1p0"}, "LTI 1.1"),
    ],
)
def test_a_wrong_request_is_told_its_cause(site, path, fields, cause):
    reply = site.stranger().post(path, **fields)
    assert reply.status == 400 and cause in reply.text


def test_a_slip_in_the_registration_keeps_what_was_typed(site, platform):
    form = platform.registration_form | {"client_id": "typed-id", "keys_url": "keys"}
    reply = site.instructor().post("/platform/register", **form)
    assert reply.status == 400
    assert "Keyset URL must" in reply.text and 'value="typed-id"' in reply.text
    assert "typed-id" not in site.instructor().get("/platform").text


def test_the_teacher_says_what_an_unclear_link_means(site, arrive):
    assert "has not yet said" in arrive("newcomer", link="Homework").landed.text
    teacher = arrive("Teacher A", INSTRUCTOR, link="Homework")
    action = re.search(r'action="(/platform/links/\w+)"', teacher.landed.text)[1]
    assert teacher.post(action, assignment="none-such").status == 404
    assert f"now opens {PLAIN}" in teacher.post(action, assignment=PLAIN).text
    assert "has not yet said" not in arrive("newcomer", link="Homework").landed.text


def test_a_custom_parameter_goes_before_the_title(arrive):
    def is_clear(link, named):
        claims = {f"{LTI}custom": {"assignment": named}}
        return "has not yet said" not in arrive("newcomer", link=link, claims=claims).landed.text

    assert is_clear("Week 1", PLAIN.upper())
    assert not is_clear(f"{PLAIN} again", "mistyped")


def test_the_key_and_the_records_are_private(site):
    for name in ("lti-key.pem", "lti.sqlite"):
        assert stat.S_IMODE((site.course / ".polygrade/site" / name).stat().st_mode) == 0o600
    assert "d" not in site.stranger().get("/lti/keys").json["keys"][0]
