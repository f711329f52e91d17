"""The instructor's pages: people and links, a platform's files, and the reports."""

import io
import re
import stat
import zipfile
from urllib.parse import urljoin

import pytest
from polling import eventually
from site_course import (  # noqa: F401
    ASSIGNMENT,
    WORK,
    send,
    shared_site,
    site,
    student,
    words,
    work,
)

import platform_samples as platforms
from courses import PLAIN, read_csv


def key_of(site, who):
    page = site.instructor().get("/people").text
    return re.search(rf'{re.escape(who)}.*?name="renew" value="(\d+)"', page, re.DOTALL)[1]


def finished(instructor):
    def page():
        return "data-waits" not in (reply := instructor.get(f"{ASSIGNMENT}/files")).text and reply

    return words(eventually(page))


def test_the_links_file(site):
    path = site.course / "export" / "links.csv"
    assert [*read_csv(path)[0]] == ["student", "link"]
    assert len({*site.links.values()}) == len(site.links) >= 70
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert site.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("action", ["revoke", "renew"])
def test_an_old_link_opens_nothing(site, student, action):
    link, visitor = site.links[student], site.student(student)
    handout = visitor.get(f"{WORK}/handout/{PLAIN}.ipynb").json
    send(site, student)
    site.instructor().post("/people/access", **{action: key_of(site, student)})
    content, stranger = work(site.course, half="0").content(), site.stranger()
    replies = [visitor.get(WORK), stranger.get(link), stranger.send(f"{link}/{PLAIN}", content)]
    replies.append(stranger.send(handout["metadata"]["course_site"]["address"], content))
    assert [reply.status for reply in replies] == [403] * 4
    if action == "revoke":
        site.instructor().upload("/people/roster", ("roster", "r.csv", f"id\n{student}".encode()))
        assert student not in site.links
    else:
        assert "1 used" in words(site.student(student).get(WORK))


@pytest.mark.parametrize("platform", platforms.PLATFORMS)
def test_a_platforms_sheet_is_a_roster_and_a_second_one_adds_nobody(site, platform, tmp_path):
    number = 1 + platforms.PLATFORMS.index(platform)
    sheet = platforms.sheet(platform, platforms.students(number)[-1:], tmp_path / "sheet.csv")
    for added in ("1 student", "0 students"):
        reply = site.instructor().upload("/people/roster", ("roster", "s.csv", sheet.read_bytes()))
        assert f"Added {added}." in words(reply)


def test_a_roster_that_is_not_one_names_its_file(site):
    reply = site.instructor().upload("/people/roster", ("roster", "photo.csv", b"a,b\n1,2"))
    assert reply.status == 400 and "photo.csv has no column of student ids" in words(reply)


def test_odd_ids_and_names_stay_text(site):
    instructor = site.instructor()
    instructor.post("/people/student", id="=<b>a/b?#%2F é", name='<img src=x onerror="y">')
    (link,) = [link for listed, link in site.links.items() if listed.startswith("'=<b>")]
    assert site.stranger().send(f"{link}/{PLAIN}", work(site.course).content()).status == 200
    overview = instructor.get(ASSIGNMENT)
    record = instructor.get(re.search(r'href="([^"]*students/%3D[^"]*)"', overview.text)[1])
    assert "Total 6 of 9" in words(record)
    for reply in (overview, record, instructor.get("/people"), site.stranger().get(link)):
        assert (
            "&lt;img src=x" in reply.text and "<img" not in reply.text and "<b>a" not in reply.text
        )


@pytest.mark.parametrize("platform, first", [("canvas", 10), ("moodle", 20)])
def test_a_download_comes_back_as_a_sheet_and_feedback(site, platform, first, tmp_path):
    right, wrong, _ = people = platforms.students(first + 3)[first:]
    uploads = [
        platforms.Upload(right, {f"{PLAIN}.ipynb": work(site.course).content()}),
        platforms.Upload(wrong, {f"{PLAIN}.ipynb": work(site.course, half="0").content()}),
    ]
    download = platforms.download(platform, uploads, tmp_path / "d.zip", PLAIN)
    sheet = platforms.sheet(platform, people, tmp_path / "s.csv", PLAIN, maximum=9)
    instructor = site.instructor()
    given = (
        ("download", "--force.zip", download.read_bytes()),
        ("sheet", "s.csv", sheet.read_bytes()),
    )
    instructor.upload(f"{ASSIGNMENT}/files", *given)
    assert "done Graded 2 submissions" in finished(instructor)
    filled = platforms.grades(platform, instructor.get(f"{ASSIGNMENT}/files/filled-s.csv").body)
    assert [filled[person.number] for person in people] == ["6", "4", ""]
    names = [
        name
        for file in (site.course / "export" / PLAIN).glob("feedback*.zip")
        for name in zipfile.ZipFile(
            io.BytesIO(instructor.get(f"{ASSIGNMENT}/files/{file.name}").body)
        ).namelist()
    ]
    assert any(right.id(platform) in name for name in names)
    assert not [*(site.course / ".polygrade" / "site" / "arriving").iterdir()]


def test_a_download_that_is_none_says_why(site):
    instructor = site.instructor()
    instructor.upload(f"{ASSIGNMENT}/files", ("download", "class.zip", b"no zip"))
    assert "stopped polygrade: class.zip" in finished(instructor)


def test_a_downloads_number_does_not_open_another_students_marks(site, tmp_path):
    other = platforms.students(31)[-1]
    site.instructor().post("/people/student", id=other.id("moodle"), name="Someone Else")
    uploads = [platforms.Upload(other, {f"{PLAIN}.ipynb": work(site.course).content()})]
    download = platforms.download("moodle", uploads, tmp_path / "d.zip", PLAIN)
    site.instructor().upload(f"{ASSIGNMENT}/files", ("download", "d.zip", download.read_bytes()))
    assert "Graded 1 submission" in finished(site.instructor())
    site.release(PLAIN)
    assert site.student(other.id("moodle")).get(f"{WORK}/feedback/{PLAIN}").status == 404


def test_the_report_and_similar_work_lead_to_each_other(site, student):
    send(site, student, why="Because.")
    instructor, reports = site.instructor(), f"{ASSIGNMENT}/reports"
    instructor.post(f"{ASSIGNMENT}/similar")
    assert "done" in finished(instructor)
    report = instructor.get(f"{reports}/{PLAIN}.html")
    assert "default-src 'none'" in report.headers["Content-Security-Policy"]
    links = {*re.findall(r'href="([^"#]+)"', report.text)}
    assert f"{PLAIN}-similar.html" in links and f"../students/{student}" in links
    for link in links:
        assert instructor.get(urljoin(f"{site.url}{reports}/", link)).status == 200
