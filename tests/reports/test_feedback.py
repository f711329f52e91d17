"""What a student and a marker are shown, from the files handed in to the browser."""

import io
import json
import re
import zipfile

import nbformat
import pytest
from nbgrader.api import Gradebook
from PIL import Image
from playwright.sync_api import expect

from browser import browser, running_lab  # noqa: F401
from courses import (
    PLAIN,
    answer_cell,
    cell,
    edit_file,
    grade,
    graded_cell,
    mark_by_hand,
    plain_course,
    polygrade,
    solved,
    totals,
    written_cell,
)
from polygrade import TEMPLATE
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.gradebook.opening import open_gradebook
from polygrade.gradebook.standings import Standings
from polygrade.reports.feedback import Questions
from polygrade.reports.feedback_notebook import feedback_notebook

LEVEL = "level3_analysis"
WRITTEN = (
    "## Team P\n\n| Team | Gap |\n|--|--|\n| P | $\\frac{1}{7}$ |\n\n![my scan](figs/scan.png)\n\n"
    "$$\\begin{bmatrix}1&2\\\\3&4\\end{bmatrix} " + "+ x " * 40 + "$$"
)
DOT_TO_DOT = (
    "np.log(0)\ndef plot_fits(x, y, degrees):\n    plt.scatter(x, y)\n    np.sqrt(-1)\n"
    "    for d in degrees:\n        plt.plot(x, np.polyval(np.polyfit(x, y, d), x))"
)


def png(width):
    Image.new("RGB", (width, 10)).save(content := io.BytesIO(), "png")
    return content.getvalue()


def page_of(course, student, assignment=PLAIN):
    return course / "feedback" / student / assignment / f"{assignment}.html"


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("feedback") / "course")
    notebook = solved(course, LEVEL)
    notebook.save(course / "submitted" / "right" / LEVEL)
    notebook["diagnose_two_fits"]["source"] = WRITTEN
    notebook.files["figs/scan.png"] = png(900)
    notebook.answer("plot_fits", DOT_TO_DOT).save(course / "submitted" / "wrong" / LEVEL)
    grade(course)
    return course


def assert_shows_the_work(page):
    expect(page.get_by_role("heading", name="Team P")).to_be_visible()
    expect(page.get_by_role("columnheader", name="Gap")).to_be_visible()
    expect(page.get_by_text("RuntimeWarning: divide by zero")).to_be_visible()
    expect(page.locator("pre", has_text="in sqrt (line 4: np.sqrt(-1))")).to_be_visible()
    for alt, width in (("my scan", 900), ("Expected", 320), ("Yours", 320)):
        expect(page.get_by_alt_text(alt, exact=True)).to_have_js_property("naturalWidth", width)


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_leads_with_what_to_fix(browser, graded, width):  # noqa: F811
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto(page_of(graded, "wrong", LEVEL).as_uri())
    assert page.locator(".item > summary h3").all_inner_texts()[:3] == [
        "G8 · Plot several fits",
        "G10 · Advise two teams",
        "G1 · Another parabola",
    ]
    expect(page.get_by_text("Two teams fit polynomials")).to_be_visible()
    expect(page.locator("td mfrac")).to_be_visible()
    assert_shows_the_work(page)
    target, own = (page.get_by_alt_text(alt, exact=True) for alt in ("Expected", "Yours"))
    assert target.get_attribute("src") != own.get_attribute("src")
    assert (target.bounding_box()["y"] == own.bounding_box()["y"]) == (width > 360)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert not re.search(r"\$|##|a plot of|Rubric|P underfits", page.inner_text("body"))


def test_a_right_plot_is_shown_too(graded):
    page = page_of(graded, "right", LEVEL).read_text(encoding="utf-8")
    assert 'alt="Yours"' in page
    assert "What to fix" not in page


def test_the_marker_and_the_notebook_show_the_same_offline(browser, graded, tmp_path):  # noqa: F811
    course = Course.load(graded)
    assignment = compile_assignment(course, LEVEL)
    with open_gradebook(course) as book:
        standing = next(s for s in Standings(book, LEVEL, assignment).of() if s.student == "wrong")
    content = feedback_notebook(
        standing, graded / "autograded/wrong" / LEVEL, Questions(assignment)
    )
    nbformat.validate(json.loads(content))
    assert not re.search(b"Rubric|P underfits", content)
    (graded / "feedback.ipynb").write_bytes(content)
    with Gradebook(f"sqlite:///{graded}/gradebook.db") as book:
        submission = book.find_submission_notebook(LEVEL, LEVEL, "wrong").id
    with running_lab(browser, graded, tmp_path) as lab:
        page = lab.page()
        page.route(lambda url: not url.startswith(lab.url), lambda route: route.abort())
        page.goto(f"{lab.url}formgrader/submissions/{submission}/")
        assert_shows_the_work(page)
        expect(page.locator("td mfrac")).to_be_visible()
        expect(page.get_by_role("columnheader", name="Gap")).to_have_css("padding-left", "8px")
        assert "$" not in "".join(page.locator(".text_cell_render").all_text_contents())
        page = lab.page("feedback.ipynb")
        expect(page.locator(".jp-Notebook h3").first).to_contain_text(
            "G8 · Plot several fits: 1.4 of"
        )
        assert_shows_the_work(page)
        expect(page.locator("td mjx-mfrac")).to_be_visible()
        expect(page.locator("mjx-mtable:visible").first).to_be_visible()
        assert page.locator("mjx-merror").count() == 0


@pytest.fixture
def small(tmp_path):
    hidden = "print(4321, file=sys.stderr)\nnp.log(0 * 4321)\nassert total(0)"
    cells = [
        cell("import sys\nimport numpy as np", grade_id="setup", locked=True),
        cell("## Q1 Add up (2 points)\n\nSee ![the data](data.png).", "markdown"),
        answer_cell("total", "def total(x):\n    return 1"),
        graded_cell("total", f"### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"),
        cell("## Q2 Explain\n\nSay why.", "markdown"),
        written_cell("why"),
    ]
    course = plain_course(tmp_path / "course", cells)
    (course / "source" / PLAIN / "data.png").write_bytes(png(3))
    return course


def test_a_plain_course_shows_images_and_warnings_and_no_hidden_test(small):
    code = "def total(x):\n    np.sqrt(x - 1)\n    return 1\nopen('made.png', 'wb').write({!r})"
    notebook = solved(small, PLAIN).answer("total", code.format(png(5)))
    notebook["why"]["source"] = "![what I made](made.png)"
    notebook.save(small / "submitted" / "student-01" / PLAIN)
    grade(small)
    page = page_of(small, "student-01").read_text(encoding="utf-8")
    assert "<h3>Q1 Add up</h3>" in page
    assert re.findall(r'src="data:image/png[^>]*alt="(.*?)"', page) == ["what I made", "the data"]
    assert "invalid value encountered in sqrt (line 2: np.sqrt(x - 1))" in page
    assert not re.search(r"\b4321\b|divide by zero", page)
    edit_file(small / "source" / PLAIN / f"{PLAIN}.ipynb", "Say why.", "Give a reason.")
    polygrade(small, "export")
    assert "Give a reason." in page_of(small, "student-01").read_text(encoding="utf-8")


def test_extra_credit_is_called_that(small):
    notebook = solved(small, PLAIN).answer("total", "def total(x):\n    return 0")
    notebook.save(small / "submitted" / "student-01" / PLAIN)
    grade(small)
    mark_by_hand(small, PLAIN, "student-01", "why", 3.5)
    with Gradebook(f"sqlite:///{small}/gradebook.db") as book:
        book.find_grade("total", PLAIN, PLAIN, "student-01").extra_credit = 2
        book.db.commit()
    assert grade(small)["student-01"]["total"]["message"] == "A hidden test failed."
    page = page_of(small, "student-01").read_text(encoding="utf-8")
    to_fix, _, full = page.partition("Full marks")
    assert all(s in to_fix for s in ('"big">5.5<', "2.5 extra credit", "0 / 2", "plus 2 extra"))
    assert all(s in full for s in ("3 / 3", "plus 0.5 extra credit"))
    assert "total: 0 of 2, plus 2 extra credit" in polygrade(small, "show", "student-01").stdout


def test_a_hand_mark_waits_when_the_linked_image_changes(small):
    notebook = solved(small, PLAIN)
    notebook["why"]["source"] = "![](scan.png)"

    def hand_in(**files):
        notebook.files |= {f"{name}.png": content for name, content in files.items()}
        notebook.save(small / "submitted" / "student-01" / PLAIN)
        grade(small)
        return totals(small)["student-01"]

    hand_in(scan=png(1))
    mark_by_hand(small, PLAIN, "student-01", "why", 3)
    assert (hand_in(other=png(2)), hand_in(scan=png(2))) == (5, None)


@pytest.mark.parametrize("stored", ["format-1", "format-2"])
def test_an_earlier_releases_work_gives_whole_pages(stored, tmp_path):
    with zipfile.ZipFile(TEMPLATE / "tests" / "stored" / f"{stored}.zip") as archive:
        archive.extractall(tmp_path)
    course = next(tmp_path.rglob("gradebook.db")).parent
    polygrade(course, "export")
    page = page_of(course, "student-01").read_text(encoding="utf-8")
    assert all(part in page for part in ("The question", "Your answer", "Nearly.", "def poly_val"))
