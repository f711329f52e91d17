"""A week of a course, with Chromium, JupyterLab and a platform that we did not write."""

import re
from datetime import UTC, datetime, timedelta

from lti_platform import ASSISTANT, INSTRUCTOR, LEARNER, running_platform
from playwright.sync_api import expect
from polling import eventually
from site_course import hours_from_now
from site_samples import STUDENTS, running_site

from browser import PATIENCE_MS, browser, jupyterlab  # noqa: F401
from courses import Notebook, polygrade, solved, totals
from marking_samples import ready

LEVEL, TITLE, WRITTEN = "level3_analysis", "Level 3: Analysis", "diagnose_two_fits"
IN_LAB, BY_UPLOAD, LATE, TWIN = STUDENTS[:4]
GOOD = "P underfits and Q overfits, so more data lowers only the variance $\\sigma^2 / n$ of Q."
WEAK = "Both teams need more data."


def written(course, student, answer):
    notebook = solved(course, LEVEL, student)
    notebook[WRITTEN]["source"] = answer
    return notebook


def upload(page, notebook, folder):
    page.get_by_label("Your notebook").set_input_files(notebook.save(folder) / notebook.name)
    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_role("status")).to_contain_text("Its receipt is")


def hand_in_from_jupyterlab(page, course, lab):
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Download {LEVEL}.ipynb").click()
    download.value.save_as(path := lab.root / download.value.suggested_filename)
    mine, answers = Notebook.read(path), written(course, IN_LAB, GOOD)
    assert f'my_id("{IN_LAB}")' in "".join("".join(cell["source"]) for cell in mine.cells)
    for flags in (cell["metadata"].get("nbgrader", {}) for cell in mine.cells):
        if flags.get("solution"):
            mine[flags["grade_id"]]["source"] = answers[flags["grade_id"]]["source"]
    mine.save(lab.root)
    notebook = lab.open(path.name)
    notebook.command("notebook:run-all-cells")
    expect(notebook.page.get_by_text("in a new cell.")).to_be_visible()
    notebook.command("docmanager:save")
    said = notebook.run_new("polycheck.hand_in()")
    expect(said).to_contain_text("attempt 1 of 2")
    expect(said).to_contain_text("would give the answer away")
    return said.locator("code").first.inner_text()


def test_a_week(course, browser, jupyterlab, tmp_path):
    with running_site(course, "--workers", "1") as site, running_platform() as platform:
        platform.connect(site)
        errors, outside = [], []

        def visit(user, role, **device):
            page = browser.new_context(**device).new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.on("dialog", lambda dialog: dialog.accept())
            page.on("pageerror", lambda error: errors.append(error))
            ours = site.url, platform.url, "data:"
            page.on("request", lambda sent: sent.url.startswith(ours) or outside.append(sent.url))
            page.goto(platform.launch_url(user, role, TITLE))
            expect(page.get_by_role("heading", level=1)).to_contain_text(LEVEL)
            return page

        # Monday: the rules.
        teacher = visit("Teacher A", INSTRUCTOR)

        def set_rules(**fields):
            teacher.goto(f"{site.url}/assignments/{LEVEL}")
            if not teacher.get_by_label("Time zone").is_visible():
                teacher.get_by_text("Dates and rules").click()
            for field, value in fields.items():
                teacher.locator(f"[name={field}]").fill(value)
            teacher.get_by_role("button", name="Save the rules").click()
            expect(teacher.get_by_role("status")).to_contain_text("saved")

        set_rules(timezone="UTC", due=hours_from_now(72), attempts="2", percent="10")

        # Midweek: hand-ins, one of them from a phone.
        phone = {"viewport": {"width": 375, "height": 667}, "color_scheme": "dark"}
        pages = {s: visit(s, LEARNER, **(phone if s == BY_UPLOAD else {})) for s in STUDENTS[:4]}
        receipt = hand_in_from_jupyterlab(pages[IN_LAB], course, jupyterlab)
        pages[IN_LAB].reload()
        expect(pages[IN_LAB].get_by_role("main")).to_contain_text(f"Receipt {receipt}")
        for student, answer in ((BY_UPLOAD, WEAK), (TWIN, WEAK), (LATE, "P is too simple.")):
            upload(pages[student], written(course, student, answer), tmp_path / student)
            expect(pages[student].get_by_role("main")).to_contain_text("can come with the release")
        assert pages[BY_UPLOAD].evaluate("document.documentElement.scrollWidth <= innerWidth")

        # Friday: the deadline turns out to have been earlier, and all but one are excused.
        set_rules(due=(due := hours_from_now(-3)))

        def extend(student, days):
            teacher.goto(f"{site.url}/assignments/{LEVEL}/students/{student}")
            teacher.get_by_text("Grant an extension").click()
            teacher.get_by_label("Days after").fill(f"{days:.8f}")
            teacher.get_by_role("button", name="Grant it").click()
            expect(teacher.get_by_role("status")).to_contain_text("now due")

        for student in (IN_LAB, BY_UPLOAD, TWIN):
            extend(student, 1)

        # The weekend: two markers at once, who never see the same answer or any name.
        markers = [visit(name, ASSISTANT) for name in ("Marker A", "Marker B")]
        for page in markers:
            page.get_by_role("link", name=re.compile("Advise two teams")).click()
            ready(page)
        seen = []
        while busy := [page for page in markers if ready(page).locator("#answer .theirs").count()]:
            for page in busy:
                seen.append(answer := page.locator("#answer .theirs").inner_text())
                assert "synthetic" not in page.content()
                page.keyboard.press("1" if "overfits" in answer else "2")
        assert len(seen) == len({*seen}) == 3
        for page in markers:
            page.close()
        eventually(lambda: "All marked" in site.instructor().get("/").text)
        history = "".join(polygrade(course, "show", student).stdout for student in STUDENTS[:3])
        assert "marked by Marker A" in history and "marked by Marker B" in history
        assert "in a group of 2" in history

        # Monday: the release reaches those whose time is up, and the platform.
        teacher.goto(f"{site.url}/assignments/{LEVEL}")
        teacher.get_by_role("button", name="Release marks").click()
        eventually(lambda: platform.grades(TITLE) == {LATE: round(100 * 24.3 / 31, 2)})
        until_now = datetime.now(UTC) - datetime.fromisoformat(f"{due}:59Z")
        for student in (IN_LAB, BY_UPLOAD, TWIN):
            extend(student, until_now / timedelta(days=1))
        eventually(lambda: len(platform.grades(TITLE)) == 4)
        student = pages[BY_UPLOAD]
        student.reload()
        expect(student.get_by_role("main")).to_contain_text("27 of 31")

        # Tuesday: an appeal, which changes one mark of the group that was marked together.
        student.get_by_text("New request").click()
        student.get_by_label("The mark").select_option(f"{LEVEL}/{WRITTEN}")
        student.get_by_label("Why you think").fill("More data does help Q.")
        student.get_by_role("button", name="Send the request").click()
        teacher.get_by_role("link", name="Appeals", exact=True).click()
        teacher.get_by_role("link", name="See the answer").click()
        ready(teacher).keyboard.press("m")
        teacher.keyboard.type("0.5\n")
        eventually(lambda: platform.grades(TITLE)[BY_UPLOAD] == round(100 * 27.5 / 31, 2))
        teacher.get_by_role("link", name="Appeals", exact=True).click()
        teacher.get_by_label("Your reply").fill("That earns half a point.")
        teacher.get_by_role("button", name="Send the reply").click()
        expect(teacher.get_by_role("status")).to_contain_text("can now read")
        student.reload()
        expect(student.get_by_role("main")).to_contain_text("Teacher A: That earns half a point.")
        student.get_by_role("link", name="Feedback").first.click()
        expect(student.locator(".big")).to_have_text("27.5")

        expected = {IN_LAB: 31, BY_UPLOAD: 27.5, LATE: 24.3, TWIN: 27}
        assert platform.grades(TITLE) == {s: round(100 * t / 31, 2) for s, t in expected.items()}
        assert (errors, outside) == ([], [])
    assert totals(course) == expected
