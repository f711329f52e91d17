"""Handing in on the site: receipts, attempts, rules, and what is shown before the release."""

import io
import json
import re
import sqlite3
import zipfile

import pytest
from polling import eventually
from site_course import (  # noqa: F401
    ASSIGNMENT,
    WORK,
    hours_from_now,
    marks_in,
    pair,
    send,
    set_rules,
    shared_site,
    site,
    student,
    total_of,
    words,
    work,
)

from courses import PLAIN, Notebook, cell, grade, mark_by_hand, polygrade, totals


def test_the_reply_is_the_rows_of_grade_json(site, student):
    set_rules(site, shows="everything at once")
    reply = send(site, student, half="x // 3", why="Because.")
    assert marks_in(reply) == {"double": 2, "half": 0, "choice": 2, "why": None}
    assert reply.json == [*grade(site.course, "--student", student)[student].values()]
    assert "Graded 0 submissions" in polygrade(site.course, "grade", "--student", student).stdout
    assert reply.headers["Polygrade-Receipt"] in polygrade(site.course, "show", student).stdout


def test_the_courses_own_files_follow(site, student):
    send(site, student)
    eventually(lambda: (site.course / "grades.csv").exists() and student in totals(site.course))
    assert totals(site.course)[student] == 6
    assert (site.course / "feedback" / student / PLAIN / f"{PLAIN}.html").is_file()


@pytest.mark.parametrize("counts", ["last", "best"])
def test_trying_each_letter_tells_nothing(site, pair, counts):
    """Of two students, one finds the right letter. All that they can see is the same."""
    set_rules(site, counts=counts, due=hours_from_now(-1), percent=50)

    def all_seen(student, letters):
        replies = [send(site, student, choice=letter) for letter in letters]
        visitor = site.student(student)
        codes = [reply.headers["Polygrade-Receipt"] for reply in replies]
        pages = [visitor.get(f"{WORK}/attempts/{code}/feedback/{PLAIN}") for code in codes]
        assert [page.status for page in pages] == [200, 200]
        seen = " ".join([*(r.text for r in replies), *map(words, [visitor.get(WORK), *pages])])
        for own in (student, f"Student {student[-2:]}", *codes, *(f"'{x}'" for x in letters)):
            seen = seen.replace(own, "")
        return re.sub(r"\d\d:\d\d", "", seen)

    assert all_seen(pair[0], "CA") == all_seen(pair[1], "BD")
    site.release(PLAIN)
    assert total_of(site, pair[0]) == (3 if counts == "best" else 2)


def test_a_choice_shows_with_the_last_attempt_and_no_more_are_taken(site, student):
    set_rules(site, attempts=2)
    assert marks_in(send(site, student, choice="A"))["choice"] is None
    last = send(site, student, choice="B")
    assert (marks_in(last)["choice"], last.headers["Polygrade-Attempt"]) == (0, "2 of 2")
    refused = send(site, student, choice="C")
    assert refused.status == 403 and "allows 2 attempts" in refused.json["refusal"]
    assert total_of(site, student) == 4


def test_the_same_work_again_uses_no_attempt(site, student):
    set_rules(site, attempts=1)
    first, rerun = send(site, student), work(site.course)
    rerun["double_answer"]["execution_count"] = 7
    again = site.hand_in(student, PLAIN, rerun.content())
    assert again.headers["Polygrade-Receipt"] == first.headers["Polygrade-Receipt"]
    assert again.json == first.json


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "it is empty"),
        (b"%PDF-1.7", "a PDF"),
        (b'{"cells": [{"cell_type"', "cut short"),
        (b"[" * 100_000, "nested"),
        (b"PK\x03\x04 and no more", "zip"),
        (Notebook.of([cell("import this")]).content(), "does not match"),
    ],
    ids=range(6),
)
def test_what_cannot_be_graded_is_refused_and_costs_nothing(site, student, content, cause):
    set_rules(site, attempts=1)
    refused = site.hand_in(student, PLAIN, content)
    assert refused.status == 400 and cause in refused.json["refusal"]
    assert send(site, student).status == 200


def test_marks_that_show_on_release(site, student):
    set_rules(site, shows="on release")
    reply, visitor = send(site, student, half="0"), site.student(student)
    assert set(marks_in(reply).values()) == {None} and "assert" not in reply.text
    code = reply.headers["Polygrade-Receipt"]
    for path in (f"{WORK}/feedback/{PLAIN}", f"{WORK}/attempts/{code}/feedback/{PLAIN}"):
        assert visitor.get(path).status == 404
    assert " of 9" not in words(visitor.get(WORK))
    assert visitor.post(f"{WORK}/appeal", item="", reason="Why?").status == 400
    site.release(PLAIN)
    assert "4 of 9" in words(visitor.get(WORK))
    assert "half(4) == 2" in words(visitor.get(f"{WORK}/feedback/{PLAIN}"))
    assert "released" in send(site, student).json["refusal"]


def test_a_persons_mark_waits_for_the_release(site, student):
    set_rules(site, shows="everything at once")
    send(site, student, why="Because.")
    mark_by_hand(site.course, PLAIN, student, "why", 2.5, "Nearly there.")
    assert total_of(site, student) == 8.5
    visitor = site.student(student)
    before = words(visitor.get(WORK)) + send(site, student, why="Because.").text
    assert "2.5" not in before and "Nearly" not in before and "6 of 9 so far" in before
    site.release(PLAIN)
    assert "8.5 of 9" in (after := words(visitor.get(WORK))) and "Nearly there." in after
    site.instructor().post(f"{ASSIGNMENT}/withdraw")
    assert "Nearly" not in words(visitor.get(WORK))
    assert "closed" in send(site, student, choice="A").json["refusal"]


def test_the_attempt_that_counts_follows_the_rules(site, student):
    for answers in ({"half": "0"}, {}, {"double": "0", "half": "0"}):
        send(site, student, **answers)
    assert total_of(site, student) == 2
    for rules, total in (({"counts": "best"}, 6), ({"attempts": 1}, 4), ({"attempts": ""}, 6)):
        set_rules(site, **rules)
        eventually(lambda total=total: total_of(site, student) == total)
    send(site, student, choice="A")
    assert total_of(site, student) == 6
    assert grade(site.course, "--student", student, "--force")[student]["choice"]["score"] == 2
    assert "4 used" in words(site.student(student).get(WORK))


def test_the_best_attempt_is_the_best_after_the_penalty(site, student):
    set_rules(site, counts="best", percent=50)
    send(site, student, half="0")
    with sqlite3.connect(site.course / ".polygrade/site/site.sqlite") as stored:
        stored.execute(
            "UPDATE receipts SET at = ? WHERE student = ?", (hours_from_now(-5), student)
        )
    stored.close()
    set_rules(site, due=hours_from_now(-2))
    late = send(site, student)
    assert late.headers["Polygrade-Due"]
    assert grade(site.course, "--student", student)[student]["half"]["score"] == 0
    polygrade(site.course, "extend", PLAIN, student, "--days", "1")
    eventually(lambda: total_of(site, student) == 6)


def test_deadlines_and_extensions(site, pair):
    late, extended = pair
    set_rules(site, due=hours_from_now(-2), percent=10)
    assert marks_in(send(site, late))["double"] == 2 and total_of(site, late) == 5.4
    set_rules(site, late="no")
    assert "takes no late work" in send(site, extended).json["refusal"]
    site.instructor().post(f"{ASSIGNMENT}/students/{extended}/extension", days=1)
    assert "Polygrade-Due" not in send(site, extended, choice="A").headers
    site.release(PLAIN)
    assert "5.4 of 9" in words(site.student(late).get(WORK))
    assert site.student(extended).get(f"{WORK}/feedback/{PLAIN}").status == 404
    assert marks_in(send(site, extended))["choice"] is None and total_of(site, extended) == 6


def test_an_extension_by_name_from_the_command_line(site, student):
    set_rules(site, due=hours_from_now(-2), late="no", percent=10)
    polygrade(site.course, "extend", PLAIN, f"Student {student[-2:]}", "--days", "1")
    assert send(site, student).status == 200 and total_of(site, student) == 6


@pytest.mark.parametrize("rules", [{"listed": "no"}, {"opens": hours_from_now(48)}], ids=str)
def test_an_assignment_that_is_not_open_does_not_exist(site, student, rules):
    set_rules(site, **rules)
    visitor = site.student(student)
    assert PLAIN not in words(visitor.get("/"))
    replies = [visitor.get(WORK), visitor.get(f"{WORK}/handout/{PLAIN}.ipynb"), send(site, student)]
    assert [reply.status for reply in replies] == [404] * 3


def test_closing_from_the_command_line(site, student):
    polygrade(site.course, "close", PLAIN)
    assert "closed" in send(site, student).json["refusal"]


def test_a_zip_with_a_module_and_then_the_notebook_alone(site, student):
    notebook, zipped = work(site.course, half="0"), io.BytesIO()
    notebook.answer("double", "from mine import double")
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("homework/My copy.ipynb", notebook.content())
        archive.writestr("homework/mine.py", "def double(x):\n    return x + x")
    visitor = site.student(student)
    page = visitor.upload(f"{WORK}/hand-in", ("work", "../../all.zip", zipped.getvalue()))
    assert "Your work is handed in" in page.text
    eventually(lambda: total_of(site, student) == 4)
    notebook.answer("half", "def half(x):\n    return x / 2")
    reply = site.hand_in(student, PLAIN, notebook.content())
    assert marks_in(reply) == {"double": 2, "half": 2, "choice": None, "why": 0}
    kept = visitor.get(f"{WORK}/attempts/{reply.headers['Polygrade-Receipt']}/files").body
    assert len(zipfile.ZipFile(io.BytesIO(kept)).namelist()) == 2


def test_the_notebook_carries_an_address_that_can_only_hand_in(site, student):
    notebook = site.student(student).get(f"{WORK}/handout/{PLAIN}.ipynb").json
    address = notebook["metadata"]["course_site"]["address"]
    assert site.links[student].rpartition("/")[2] not in json.dumps(notebook)
    stranger = site.stranger()
    assert stranger.send(address, work(site.course).content()).json[0]["student"] == student
    as_link = address.replace("/h/", "/s/")
    assert [stranger.get(each).status for each in (address, as_link, WORK)] == [405, 403, 403]


def test_an_instructors_repair_stays(site, student, tmp_path):
    set_rules(site, counts="best")
    send(site, student, half="0")
    repaired = work(site.course).save(tmp_path) / f"{PLAIN}.ipynb"
    polygrade(site.course, "grade", repaired, "--student", student)
    set_rules(site, counts="last")
    assert total_of(site, student) == 6


def test_an_appeal(site, student):
    send(site, student, half="0")
    visitor, instructor = site.student(student), site.instructor()
    asked = {"item": f"{PLAIN}/half", "reason": "<script>It works</script> for me."}
    assert visitor.post(f"{WORK}/appeal", item=f"{PLAIN}/choice", reason="Well?").status == 400
    assert "waits for a reply" in visitor.post(f"{WORK}/appeal", **asked).text
    assert visitor.post(f"{WORK}/appeal", **asked).status == 409
    page = instructor.get("/appeals").text
    assert "&lt;script&gt;It works" in page
    address = re.search(r'action="(/appeals/\d+)"', page)[1]
    assert instructor.post(address, reply="Half of 4 is 2.").status == 200
    assert instructor.post(address, reply="Again.").status == 409
    assert "Instructor: Half of 4 is 2." in words(visitor.get(WORK))
    assert "appeal answered by Instructor" in polygrade(site.course, "show", student).stdout


@pytest.mark.parametrize(
    "fields",
    [
        {"attempts": "1.5"},
        {"attempts": "0"},
        {"percent": "nan"},
        {"timezone": "Mars/Olympus"},
        {"due": "soon"},
        {"counts": "worst"},
        {"opens": "2030-01-02T10:00", "due": "2030-01-01T10:00"},
        {"seen": "an older page"},
    ],
    ids=str,
)
def test_rules_that_make_no_sense_change_nothing(site, fields):
    instructor = site.instructor()
    seen = re.search(r'name="seen" value="\w+"', instructor.get(ASSIGNMENT).text)[0]
    assert instructor.post(f"{ASSIGNMENT}/rules", listed="no", **fields).status == 400
    assert seen in instructor.get(ASSIGNMENT).text
