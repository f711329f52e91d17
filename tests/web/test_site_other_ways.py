"""Hand-ins on the site beside groups, downloads, repairs and changes that come in between."""

import sqlite3
from datetime import datetime

import pytest
from polling import eventually
from site_course import (
    ASSIGNMENT,
    CLASS,
    WORK,
    hours_from_now,
    marks_in,
    send,
    set_rules,
    total_of,
    words,
    work,
)
from site_samples import quick_site

import platform_samples as platforms
from courses import (
    PLAIN,
    Notebook,
    answer_cell,
    cell,
    grade,
    graded_cell,
    mark_by_hand,
    polygrade,
)

A, B, C = CLASS[:3]
NOTHING = {"double": "0", "half": "0", "choice": "A"}


@pytest.fixture
def site(folder):
    with quick_site(folder) as running:
        yield running


def form_groups(site, table):
    work(site.course).save(site.course / "submitted" / "someone" / PLAIN)
    (path := site.course / "groups.csv").write_text(table)
    polygrade(site.course, "grade", "--groups", path)


def page_of(site, student):
    return words(site.student(student).get(WORK))


def test_a_namesake_or_a_groups_number_opens_no_groups_work(site):
    site.instructor().post("/people/student", id="other", name="Student 01")
    site.instructor().post("/people/student", id="2", name="")
    form_groups(site, f"id,name,group\n{A},Student 01,2\n{B},Student 02,2\n2,,5\n{C},,5\n")
    send(site, A)
    for outsider in ("other", "2"):
        assert "0 used" in page_of(site, outsider)
        send(site, outsider, **NOTHING)
    assert [total_of(site, each) for each in (A, B, "other", "2", C)] == [6, 6, 0, 0, 0]


def test_a_table_that_spells_the_ids_otherwise(site):
    form_groups(site, f"id,group\n{A.upper()},Red\n{B.upper()},Red\nStudent 03,Blue\n")
    set_rules(site, attempts=1)
    send(site, A)
    assert send(site, B, choice="A").status == 403
    assert "in no group: Student 03" in words(site.instructor().get(ASSIGNMENT))
    site.release(PLAIN)
    assert "Your marks 6 of 9" in page_of(site, B)


def test_a_group_that_is_formed_after_its_members_handed_in(site):
    send(site, A, **NOTHING)
    send(site, B, half="0")
    form_groups(site, f"id,group\n{A},Red\n{B},Red\n")
    eventually(lambda: total_of(site, A) == 4)
    send(site, A)
    assert (total_of(site, A), total_of(site, B)) == (6, 6)
    assert "Graded 0 submissions" in polygrade(site.course, "grade").stdout


def test_the_best_may_be_a_repair_or_collected_work(site, tmp_path):
    set_rules(site, counts="best")
    send(site, A, half="0")
    right = work(site.course).save(tmp_path / "right") / f"{PLAIN}.ipynb"
    for student in (A, B):
        polygrade(site.course, "grade", right, "--student", student)
        send(site, student, **NOTHING)
        assert total_of(site, student) == 6
        send(site, student, why="Because.")
        assert "Total so far 6" in words(site.instructor().get(f"{ASSIGNMENT}/students/{student}"))


def test_a_download_replaces_a_hand_in_only_if_it_is_later_and_theirs(site, tmp_path):
    stranger, untimed, timed = platforms.students(3)
    site.instructor().post("/people/student", id=stranger.id("brightspace"), name="Someone Else")
    cases = {"brightspace": stranger, "canvas": untimed, "blackboard": timed}
    for platform, person in cases.items():
        site.instructor().post("/people/student", id=person.id(platform), name=person.name)
        send(site, person.id(platform))
        files = {f"{PLAIN}.ipynb": work(site.course, **NOTHING).content()}
        upload = platforms.Upload(person, files, datetime(datetime.now().year + 1, 1, 1))
        grade(
            site.course, platforms.download(platform, [upload], tmp_path / f"{platform}.zip", PLAIN)
        )
    assert [total_of(site, person.id(platform)) for platform, person in cases.items()] == [6, 6, 0]
    assert send(site, timed.id("blackboard")).headers["Polygrade-Attempt"] == "2"


def test_a_receipt_that_waited_does_not_undo_later_work(folder, tmp_path):
    with quick_site(folder) as site:
        send(site, A, **NOTHING)
    with sqlite3.connect(folder / ".polygrade/site/site.sqlite") as stored:  # as if never entered
        stored.execute("UPDATE receipts SET is_waiting = 1, reach = NULL, grader = ''")
    stored.close()
    work(folder).save(later := tmp_path / "later" / A / PLAIN)
    (later / "timestamp.txt").write_text(f"{hours_from_now(1).replace('T', ' ')}:00 UTC")
    grade(folder, tmp_path / "later")
    with quick_site(folder) as site:
        eventually(lambda: "being graded" not in page_of(site, A))
        assert total_of(site, A) == 6


def test_the_best_follows_a_check_that_was_corrected_between_two_attempts(site):
    set_rules(site, counts="best")
    send(site, A, choice="B")
    master = site.course / "source" / PLAIN / f"{PLAIN}.ipynb"
    master.write_text(master.read_text().replace('\\"C\\"', '\\"B\\"'))
    eventually(lambda: "as they are now" in site.instructor().get(ASSIGNMENT).text)
    send(site, A, choice="D")
    eventually(lambda: total_of(site, A) == 6)


def test_the_best_follows_a_persons_marks_after_closing(site):
    set_rules(site, counts="best")
    send(site, A)
    assert marks_in(send(site, A, half="__import__('mine').half(x)"))["half"] is None
    site.instructor().post(f"{ASSIGNMENT}/close")
    mark_by_hand(site.course, PLAIN, A, "half", 0)
    eventually(lambda: total_of(site, A) == 6)
    assert "x / 2" in (site.course / "submitted" / A / PLAIN / f"{PLAIN}.ipynb").read_text()


def test_the_best_weighs_written_answers_and_brings_their_marks_back(site):
    set_rules(site, counts="best")
    send(site, A, why="A draft.")
    send(site, A, why="A good reason.")
    mark_by_hand(site.course, PLAIN, A, "why", 2.5, "Well put.")
    send(site, A, why="Junk.")
    assert total_of(site, A) == 6
    mark_by_hand(site.course, PLAIN, A, "why", 0, "No.")
    eventually(lambda: total_of(site, A) == 8.5)
    shown = polygrade(site.course, "show", A).stdout.partition("History")[0]
    assert "Well put." in shown and shown.count("from the course site") == 3
    set_rules(site, counts="last")
    eventually(lambda: "Total 6 of" in words(site.instructor().get(f"{ASSIGNMENT}/students/{A}")))


def test_a_mark_that_a_person_lowered_is_not_undone_by_an_earlier_attempt(site):
    set_rules(site, counts="best")
    send(site, A, choice="A")
    send(site, A)
    for name in ("double", "half"):
        mark_by_hand(site.course, PLAIN, A, name, 0)
    set_rules(site, counts="best")  # which chooses again before it answers
    page = words(site.instructor().get(ASSIGNMENT))
    assert "Being graded" not in page and total_of(site, A) == 2


def test_a_download_under_another_of_the_rosters_ids(site, tmp_path):
    (person,) = platforms.students(1)
    roster = f"id,name,user id\ns1,{person.name},{person.id('brightspace')}".encode()
    site.instructor().upload("/people/roster", ("roster", "r.csv", roster))
    upload = platforms.Upload(person, {f"{PLAIN}.ipynb": work(site.course).content()})
    grade(site.course, platforms.download("brightspace", [upload], tmp_path / "d.zip", PLAIN))
    assert "(s1)" not in site.instructor().get(ASSIGNMENT).text
    site.release(PLAIN)
    assert "Your marks 6 of 9" in page_of(site, "s1")


def test_extra_attempts_for_one_student(site):
    set_rules(site, attempts=1)
    for student in (A, B):
        send(site, student, half="0")
    assert "no attempt left" in words(site.instructor().get(f"{ASSIGNMENT}/students/{A}"))
    site.instructor().post(f"{ASSIGNMENT}/students/{A}/extra-attempts", extra=1)
    assert [send(site, student).status for student in (A, B)] == [200, 403]
    assert total_of(site, A) == 6
    (site.course / "source" / PLAIN).rename(site.course / "source" / "week1")
    eventually(lambda: "Was it renamed?" in site.instructor().get("/").text)


def test_a_limit_that_is_lowered_while_a_hand_in_is_graded(site):
    send(site, A)
    send(site, A, half="0")
    slow = work(site.course, double="__import__('time').sleep(1.5)", half="0")
    site.student(A).upload(f"{WORK}/hand-in", ("work", "a.ipynb", slow.content()))
    set_rules(site, attempts=1)
    eventually(lambda: total_of(site, A) == 6)


def test_closing_shows_nothing_to_a_student_whose_extension_runs(site):
    set_rules(site, due=hours_from_now(-1))
    site.instructor().post(f"{ASSIGNMENT}/students/{A}/extension", days=1)
    send(site, A, choice="A")
    site.release(PLAIN)
    site.instructor().post(f"{ASSIGNMENT}/close")
    assert site.student(A).get(f"{WORK}/feedback/{PLAIN}").status == 404


def test_while_the_master_is_broken_files_are_still_checked_and_kept(site):
    notebook = work(site.course).answer("double", "from mine import double")
    module = "work", "mine.py", b"def double(x):\n    return x + x"
    site.student(A).upload(f"{WORK}/hand-in", ("work", "a.ipynb", notebook.content()), module)
    eventually(lambda: total_of(site, A) == 6)
    master = site.course / "source" / PLAIN / f"{PLAIN}.ipynb"
    mended = master.read_bytes()
    master.write_text("{")
    eventually(lambda: str(master) in words(site.instructor().get("/")))
    assert site.hand_in(A, PLAIN, b"%PDF-1.7").status == 400
    notebook.answer("choice", "choice = 'A'")
    site.student(A).upload(f"{WORK}/hand-in", ("work", "a.ipynb", notebook.content()))
    master.write_bytes(mended)
    eventually(lambda: total_of(site, A) == 4)


def test_two_notebooks_that_come_one_at_a_time(folder):
    cells = [
        cell("# A second part, on squares", "markdown"),
        answer_cell("square", "def square(x):\n    return x * x"),
        graded_cell("square", "assert square(3) == 9"),
    ]
    Notebook.of(cells, "part2.ipynb").save(folder / "source" / PLAIN)
    polygrade(folder, "build")
    second = Notebook.read(folder / "release" / PLAIN / "part2.ipynb")
    second.answer("square", "from mine import square")
    files = ("work", "b.ipynb", second.content()), ("work", "mine.py", b"square = lambda x: x**2")
    with quick_site(folder) as site:
        send(site, A)
        site.student(A).upload(f"{WORK}/hand-in", *files)
        eventually(lambda: total_of(site, A) == 8)
        send(site, A, half="0")
        assert total_of(site, A) == 6
        set_rules(site, attempts=1)
        assert "lacks part2.ipynb" in send(site, B).json["refusal"]
        site.student(B).upload(
            f"{WORK}/hand-in", ("work", "a.ipynb", work(folder).content()), *files
        )
        eventually(lambda: total_of(site, B) == 8)


def test_a_kill_between_the_files_and_the_gradebook_adds_no_attempt(folder):
    with quick_site(folder) as site:
        send(site, A, half="0")
    before = (folder / "gradebook.db").read_bytes()
    with quick_site(folder) as site:
        send(site, A)
    (folder / "gradebook.db").write_bytes(before)
    with sqlite3.connect(folder / ".polygrade/site/site.sqlite") as stored:
        stored.execute("UPDATE receipts SET is_waiting = 1, reach = NULL WHERE serial = 2")
    stored.close()
    with quick_site(folder) as site:
        eventually(lambda: total_of(site, A) == 6)
        instructor, under = site.instructor(), f"{ASSIGNMENT}/students/{A}/attempts"
        assert ["x / 2" in instructor.get(f"{under}/{n}").text for n in (1, 2)] == [False, True]
        assert instructor.get(f"{under}/3").status == 404
