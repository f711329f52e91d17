"""What the class report ranks, lists and links to."""

import re

import pytest
from playwright.sync_api import expect

from browser import browser  # noqa: F401
from courses import PLAIN, grade, mark_by_hand, polygrade, solved, worth

ODD_NAME = "student #1 & ü%20"


@pytest.fixture
def graded(plain):
    polygrade(plain, "deadline", PLAIN, "2027-02-01 12:00", "--percent-per-day", 10)
    polygrade(plain, "build")
    late = solved(plain, PLAIN)
    late.files["timestamp.txt"] = b"2027-02-01 20:00:00.000000 UTC"
    crashing = solved(plain, PLAIN).answer("poly_value", "import os\nos._exit(1)")
    crashing.answer("standardize", "import os\ndef standardize(v):\n    os._exit(1)")
    renamed = solved(plain, PLAIN)
    renamed.name = "mine.ipynb"
    work = {ODD_NAME: late, "crashing": crashing, "renamed": renamed, "weak": worth(plain, 4)}
    for student, notebook in work.items():
        notebook.save(plain / "submitted" / student / PLAIN)
    released = (plain / "release" / PLAIN / "ps1.ipynb").read_bytes()
    for student, content in (("untouched", released), ("cut", released[:99])):
        (folder := plain / "submitted" / student / PLAIN).mkdir(parents=True)
        (folder / "ps1.ipynb").write_bytes(content)
    grade(plain)
    return plain


def sections(course):
    report = (course / "reports" / "ps1.html").read_text(encoding="utf-8")
    return dict(part.split("</h2>") for part in report.split("<h2>")[1:])


def ranked(course):
    return re.findall("<li><b>(.*?)</b>", sections(course)["Teach again"])


def test_the_report_follows_the_marking(graded):
    before = sections(graded)
    assert "why" not in ranked(graded)
    assert "Left out until more answers are marked: why." in before["Teach again"]
    late, _, blank = before["Late and blank work"].partition("Blank: 1")
    assert "8 hours late, with a penalty of 0.6." in late
    assert ">untouched<" in blank
    assert all(title in before["Needs a look"] for title in ("Unreadable: 1", "Crashed: 1"))
    assert "Repaired" not in before["Needs a look"]
    assert "Repaired: 1" in before["For the record"]

    for student in (ODD_NAME, "crashing", "renamed", "cut"):
        mark_by_hand(graded, PLAIN, student, "why", 1)
    mark_by_hand(graded, PLAIN, "cut", "poly_value", 2)
    grade(graded)
    assert ranked(graded)[0] == "why"
    assert "Unreadable: 1" in sections(graded)["Needs a look"]

    for student in ("cut", "crashing"):
        for name in ("poly_value", "horner_steps", "standardize"):
            mark_by_hand(graded, PLAIN, student, name, 0)
    assert not re.search("Unreadable|Crashed", polygrade(graded, "grade").stdout)
    assert sections(graded)["Needs a look"].strip() == "<p>Nobody.</p>"


def test_it_fits_a_phone_and_names_lead_to_the_work(browser, graded):  # noqa: F811
    page = browser.new_page(viewport={"width": 320, "height": 700})
    page.goto((graded / "reports" / "ps1.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.get_by_role("link", name=ODD_NAME).first.click()
    expect(page.get_by_text(f"Feedback for {ODD_NAME}")).to_be_visible()
    page.go_back()
    page.get_by_role("row", name="cut short").get_by_role("link", name="files").click()
    expect(page.get_by_role("link", name="ps1.ipynb")).to_be_visible()
