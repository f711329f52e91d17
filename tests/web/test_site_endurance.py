"""The site beside the command line, under an editor, with loops, and killed."""

import contextlib
import http.client
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
from polling import eventually
from site_course import (
    ASSIGNMENT,
    CLASS,
    WORK,
    marks_in,
    send,
    set_rules,
    total_of,
    words,
    work,
)
from site_samples import quick_site, running_site
from yarl import URL

import platform_samples as platforms
from courses import BIN, PLAIN, Notebook, configure, edit_file, grade, polygrade, run, scores
from polygrade.course.settings import Course
from polygrade.gradebook.opening import open_gradebook

A, B, C = CLASS[:3]


def receipt_for(site, student, notebook):
    """Without waiting for the marks."""
    link = URL(site.links[student])
    with contextlib.closing(http.client.HTTPConnection(link.host, link.port, timeout=60)) as line:
        line.request("POST", f"{link.path}/{PLAIN}", notebook.content())
        return line.getresponse().headers["Polygrade-Receipt"]


def test_killed_at_any_moment_it_loses_nothing_that_has_a_receipt(folder):
    rng, receipts = random.Random(15), {student: [] for student in CLASS[:6]}

    def keep_handing_in(site, student, stop):
        with contextlib.suppress(OSError, http.client.HTTPException):
            while not stop.wait(0.05):
                number = len(receipts[student])
                notebook = work(folder, half="x / 2" if number % 2 else "0", why=f"Try {number}.")
                receipts[student] += filter(None, [receipt_for(site, student, notebook)])

    for _ in range(4):
        with (
            running_site(folder, "--workers", "1") as site,
            ThreadPoolExecutor(len(receipts)) as threads,
        ):
            stop, before = threading.Event(), sum(map(len, receipts.values()))
            jobs = [threads.submit(keep_handing_in, site, student, stop) for student in receipts]
            eventually(lambda before=before: sum(map(len, receipts.values())) > before + 3)
            time.sleep(rng.uniform(0, 0.6))
            helpers = psutil.Process(site.process.pid).children(recursive=True)
            site.process.kill()
            stop.set()
            assert [job.result() for job in jobs] == [None] * len(jobs)
            assert not psutil.wait_procs(helpers, timeout=60)[1]
    with quick_site(folder) as site:
        eventually(lambda: "Being graded" not in site.instructor().get(ASSIGNMENT).text)
        for student, codes in receipts.items():
            page = site.instructor().get(f"{ASSIGNMENT}/students/{student}").text
            assert codes and all(f"Receipt {code}" in page for code in codes)
            counted = Notebook.read(folder / "submitted" / student / PLAIN / f"{PLAIN}.ipynb")
            number = int(counted["why"]["source"][4:-1])
            assert number >= len(codes) - 1  # the last may have been stored with no time to say so
            assert total_of(site, student) == (6 if number % 2 else 4)
    assert "Graded 0 submissions" in polygrade(folder, "grade").stdout


def test_a_receipt_does_not_wait_for_the_command_line(folder):
    with quick_site(folder) as site:
        instructor = site.instructor()
        with open_gradebook(Course.load(folder)):
            code = receipt_for(site, A, work(folder))
            assert f"Receipt {code}" in words(site.student(A).get(WORK))
            assert "in use" in words(instructor.get(ASSIGNMENT))
        eventually(lambda: total_of(site, A) == 6)


def test_links_and_sessions_outlast_a_restart(folder):
    with quick_site(folder) as site:
        links, instructor, visitor = site.links, site.instructor_link, site.student(A)
        assert "already open" in polygrade(folder, "serve", "--port", "0", ok=False).stderr
    shutil.copytree(folder / "source" / PLAIN, folder / "source" / "exam")
    with quick_site(folder, students=[], port=URL(site.url).port) as site:
        assert (site.links, site.instructor_link) == (links, instructor)
        assert PLAIN in (page := words(visitor.get("/"))) and "exam" not in page
        assert "Hidden until you open them: exam" in site.announcement


def test_an_assignment_whose_grades_have_gone_back_starts_hidden(folder, tmp_path):
    work(folder).save(folder / "submitted" / "student-01" / PLAIN)
    polygrade(folder, "grade")
    sheet = platforms.sheet("blackboard", platforms.students(1), tmp_path / "sheet.csv", PLAIN)
    polygrade(folder, "export", sheet)
    with quick_site(folder, students=["student-01"]) as site:
        assert send(site, "student-01", choice="A").status == 404


def test_a_master_that_is_edited_broken_and_mended(folder):
    master = folder / "source" / PLAIN / f"{PLAIN}.ipynb"
    with quick_site(folder) as site:
        assert marks_in(send(site, A, half="x // 2"))["half"] == 2
        edit_file(master, "half(4) == 2", "half(5) == 2.5")
        mended = master.read_bytes()
        eventually(lambda: "as they are now" in site.instructor().get(ASSIGNMENT).text)
        assert marks_in(send(site, B, half="x // 2"))["half"] == 0
        master.write_text("{")
        eventually(lambda: str(master) in words(site.instructor().get("/")))
        assert receipt_for(site, C, work(folder))
        assert str(master) not in site.student(C).get(WORK).text
        master.write_bytes(mended)
        eventually(lambda: total_of(site, C) == 6)
        assert "as they are now: 1 of 3" in words(site.instructor().get(ASSIGNMENT))
        site.instructor().post(f"{ASSIGNMENT}/regrade")
        eventually(lambda: "half(5)" in site.student(A).get(WORK).text)
        assert "as they are now" not in site.instructor().get(ASSIGNMENT).text


def test_a_change_to_shared_data_alone_asks_for_grading_again(folder, tmp_path):
    def is_outdated():
        return "as they are now: 1 of 1" in words(site.instructor().get(ASSIGNMENT))

    (data := tmp_path / "data").mkdir()
    (data / "divisor").write_text("2")
    configure(folder, f"c.Polygrade.shared_folders = [{str(data)!r}]")
    half = f"x / int(open('{data}/divisor').read())"
    with quick_site(folder) as site:
        assert marks_in(send(site, A, half=half))["half"] == 2 and not is_outdated()
        (data / "divisor").write_text("20")
        eventually(is_outdated)
        assert scores(grade(folder))[A]["half"] == 0 and not is_outdated()
        assert marks_in(send(site, B, half=half))["half"] == 0
        assert "Graded 0 submissions" in polygrade(folder, "grade").stdout


def test_the_best_attempt_is_chosen_again_when_a_test_is_put_right(folder):
    with quick_site(folder) as site:
        set_rules(site, counts="best")
        send(site, A, choice="B")
        send(site, A, choice="C", why="Because.", half="0", double="0")
        send(site, A, choice="C")
        assert total_of(site, A) == 6
        master = folder / "source" / PLAIN / f"{PLAIN}.ipynb"
        master.write_text(master.read_text().replace('\\"C\\"', '\\"B\\"'))
        assert scores(grade(folder))[A]["choice"] == 0
        eventually(lambda: total_of(site, A) == 6)
        assert "'B'" in (folder / "submitted" / A / PLAIN / f"{PLAIN}.ipynb").read_text()


def test_endless_loops_hold_up_nobody_else(folder):
    configure(folder, "c.Execute.timeout = 600")
    with running_site(folder, "--workers", "1") as site:
        for student in (A, B):
            loops = (
                work(folder, double=f"next(n for n in iter(int, 1) if n > {k})") for k in range(4)
            )
            receipts = [receipt_for(site, student, loop) for loop in loops]
            assert all(receipts[:3]) and not receipts[3]
        assert marks_in(send(site, C))["double"] == 2
        assert total_of(site, A) is None
        helpers = psutil.Process(site.process.pid).children(recursive=True)
    assert not psutil.wait_procs(helpers, timeout=60)[1]
    assert f"yet to grade 6 hand-ins: {A} (ps1)" in polygrade(folder, "export").stdout


def test_a_grader_that_is_killed_costs_no_mark(folder):
    with running_site(folder) as site:
        for helper in psutil.Process(site.process.pid).children():
            helper.kill()
        assert marks_in(send(site, A))["double"] == 2


def test_a_group_shares_its_attempts_and_its_mark(folder, tmp_path):
    with quick_site(folder) as site:
        send(site, C)
        (groups := tmp_path / "groups.csv").write_text(f"id,group\n{A},Red\n{B},Red\n")
        polygrade(folder, "grade", "--groups", groups)
        set_rules(site, attempts=2)
        send(site, A, half="0")
        assert send(site, B).headers["Polygrade-Attempt"] == "2 of 2"
        assert send(site, A, choice="A").status == 403
        site.release(PLAIN)
        assert all("6 of 9" in words(site.student(member).get(WORK)) for member in (A, B))
        assert sorted(path.name for path in (folder / "submitted").iterdir()) == [A, C]


def test_a_port_or_a_roster_that_will_not_do(folder, tmp_path):
    (roster := tmp_path / "class.csv").write_text("id,name\n7,Student A\n7,Student B\n")
    command = BIN / "polygrade", "serve", "--course", folder, "--port"
    assert (
        "class.csv gives the id 7 to both" in run(*command, 0, "--roster", roster, ok=False).stderr
    )
    assert "between 0 and 65535" in run(*command, 70_000, ok=False).stderr
