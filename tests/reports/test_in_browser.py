"""The self-check, formgrader, feedback and the report in a real browser."""

import re
import shutil

import pytest
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from browser import browser, jupyterlab, running_lab  # noqa: F401
from courses import LEVEL, PLAIN, cell, grade, plain_course, polygrade, read_csv, solved
from samples.answers import RIGHT, SLIPS

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9Q"
    "DwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
ATTACK = "<img src=x onerror=window.attacked=1><script>window.attacked=1</script>"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="window.attacked=1"/>'
STUDENT = '=1+1"><img src=x onerror=window.attacked=1>'


def test_a_student_sees_the_mistake_then_the_pass(course, jupyterlab):  # noqa: F811
    shutil.copytree(course / "exercises", jupyterlab.root, dirs_exist_ok=True)
    notebook = jupyterlab.open(f"{LEVEL}.ipynb")
    notebook.run("plt.style.use")
    notebook.run("def poly_value", RIGHT["poly_value"][0])
    notebook.run("def poly_mse", SLIPS["root"]["poly_mse"])
    expect(notebook.run('check("poly_mse")')).to_contain_text("root of the mean squared error")
    notebook.run("def poly_mse", RIGHT["poly_mse"][0])
    expect(notebook.run('check("poly_mse")')).to_contain_text("poly_mse: passes")
    expect(notebook.run("polycheck.progress")).to_contain_text("2 of 11 done")
    notebook.command("docmanager:save")
    expect(notebook.run("polycheck.fresh_run")).to_contain_text("2 of 11 graded problems are ready")
    notebook.run("def poly_value", "# deleted, though the kernel still has it")
    notebook.command("docmanager:save")
    expect(notebook.run("polycheck.fresh_run")).to_contain_text("0 of 11 graded problems are ready")


@pytest.fixture(scope="module")
def attacked_course(tmp_path_factory):
    course = plain_course(tmp_path_factory.mktemp("attacked"))
    notebook = solved(course, PLAIN)
    bundles = [
        {"text/html": ATTACK},
        {"image/svg+xml": SVG},
        {"text/markdown": ATTACK},
        {"text/latex": ATTACK},
    ]
    bundles += [{"application/javascript": "window.attacked=1"}, {"image/png": f'">{ATTACK}'}]
    code = f"for b in {bundles!r}: display(b, raw=True)\nprint({ATTACK!r}); plt.plot([1])\n"
    notebook.answer("poly_value", f"{code}def poly_value(c, x):\n    raise ValueError({ATTACK!r})")
    notebook["why"]["source"] = (
        f"My words, with $x < 2$ and ![a sketch](attachment:my sketch.png)\n\n{ATTACK}\n\n{SVG}\n\n"
        "[link](javascript:window.attacked=1) $\\href{javascript:window.attacked=1}{x}$ "
        "![](http://127.0.0.1:9/beacon) <div>\n\n[again](javascript:1)</div>"
    )
    notebook["why"]["attachments"] = {"my sketch.png": {"image/png": PIXEL}}
    notebook.insert_after(
        "why", cell(ATTACK, "raw"), cell(f"```mermaid\n{ATTACK}\n```", "markdown")
    )
    notebook.name = f"{ATTACK.replace('/', '')}.ipynb"
    notebook.save(course / "submitted" / STUDENT / PLAIN)
    assert list(grade(course)) == [STUDENT]
    return course


def assert_inert(page):
    page.wait_for_load_state("load")
    assert page.evaluate("window.attacked") is None
    assert page.locator("[href^=javascript], [src*=beacon], [onerror], svg[onload]").count() == 0


def assert_shows_the_work(page):
    expect(page.locator("math", has_text="<").first).to_be_visible()
    expect(page.get_by_text("My words").first).to_be_visible()
    assert page.get_by_alt_text("a sketch").evaluate("image => image.naturalWidth") == 1
    assert max(page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)")) > 300


def test_feedback_report_and_sheet_keep_text_as_text(browser, attacked_course):  # noqa: F811
    page = browser.new_page()
    page.goto((attacked_course / "feedback" / STUDENT / PLAIN / "ps1.html").as_uri())
    assert_inert(page)
    assert_shows_the_work(page)
    assert not re.search(r"\b4321\b", page.content()), "a hidden test's code"
    page.goto((attacked_course / "reports" / "ps1.html").as_uri())
    assert_inert(page)
    expect(page.get_by_text(STUDENT).first).to_be_visible()
    assert read_csv(attacked_course / "grades.csv")[0]["student_id"] == f"'{STUDENT}"


def test_formgrader_shows_the_work_inert_and_takes_a_mark(browser, attacked_course, tmp_path):  # noqa: F811
    with Gradebook(f"sqlite:///{attacked_course}/gradebook.db") as book:
        (submission,) = book.notebook_submissions(PLAIN, PLAIN)
        address = f"formgrader/submissions/{submission.id}/"
    with running_lab(browser, attacked_course, tmp_path) as lab:
        page = lab.page()
        page.goto(f"{lab.url}formgrader/gradebook/{PLAIN}/{PLAIN}")
        expect(page.get_by_text("Submission #1")).to_be_visible()
        assert_inert(page)
        page.goto(lab.url + address)
        expect(page.locator("input#horner_steps")).to_have_attribute("placeholder", "2")
        assert_inert(page)
        assert_shows_the_work(page)
        for field, text in (("input#why", "2.5"), ("textarea#why-comment", "Nearly.")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).fill(text)
                page.locator(field).blur()
    polygrade(attacked_course, "export")
    assert float(read_csv(attacked_course / "grades.csv")[0]["score"]) == 6.5
    assert "Nearly." in (attacked_course / "feedback" / STUDENT / PLAIN / "ps1.html").read_text()


def test_formgraders_buttons_grade_a_renamed_notebook(browser, course, tmp_path):  # noqa: F811
    notebook = solved(course)
    notebook.name = "my work.ipynb"
    notebook.save(course / "submitted" / "student-01" / LEVEL)
    with running_lab(browser, course, tmp_path / "home") as lab:
        page = lab.page()
        for button in ("autograde", "generate-feedback"):
            page.goto(f"{lab.url}formgrader/manage_submissions/{LEVEL}")
            page.locator(f"td.{button} a").click()
            expect(page.locator(".modal-title")).to_have_text("Success", timeout=60_000)
        expect(page.locator("td.score")).to_contain_text("25 / 25")
    assert '"big">25<' in (course / f"feedback/student-01/{LEVEL}/{LEVEL}.html").read_text()
