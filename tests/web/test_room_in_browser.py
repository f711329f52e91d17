"""A workshop as people meet it: the welcome page, JupyterLab, the board and the projector."""

import zipfile

from playwright.sync_api import expect
from room_samples import small_room, workshop_command

from browser import browser, jupyterlab  # noqa: F401

LEVEL = "level2_application"
NAMES = ['Synthetic "Student" A', "<b>Student</b> B"]
MSE = """def poly_mse(coeffs, points):
    if not points:
        raise ValueError("no points")
    errors = [sum(c * x**p for p, c in enumerate(coeffs)) - y for x, y in points]
    return round(sum(error**2 for error in errors) / DIVISOR, 4)"""


def arrive(lab, address, name, folder):
    """Follow the welcome page, and return the joined notebook."""
    welcome = lab.browser.new_page()
    welcome.goto(address)
    with welcome.expect_download() as download:
        welcome.get_by_role("link", name="Download workbook.zip").click()
    with zipfile.ZipFile(download.value.path()) as workbook:
        workbook.extractall(lab.root / folder)
    welcome.get_by_label("Any name").fill(name)
    line = welcome.locator("#join-line").inner_text()
    welcome.close()
    notebook = lab.open(f"{folder}/{LEVEL}/{LEVEL}.ipynb")
    notebook.run("import polycheck")
    expect(notebook.run_new(line)).to_contain_text(f"You have joined as {name}.")
    return notebook


def attempt(notebook, divisor):
    notebook.run("def poly_mse(", MSE.replace("DIVISOR", divisor))
    return notebook.run('polycheck.check("poly_mse")')


def test_a_workshop_from_download_to_revealed_solution(jupyterlab, course_folder):  # noqa: F811
    with workshop_command(course_folder, LEVEL) as (room, _):
        board = jupyterlab.browser.new_page()
        board.on("dialog", lambda dialog: dialog.accept())
        board.goto(room.link())
        with board.expect_popup() as popup:
            board.get_by_role("link", name="Open the projector view").click()
        projector = popup.value
        first, second = (arrive(jupyterlab, room.address, n, f"{i}") for i, n in enumerate(NAMES))
        expect(board.locator("#everyone bdi")).to_have_text(sorted(NAMES))
        assert room.token not in board.url + projector.url

        expect(attempt(first, "len(points)")).to_contain_text("passes")
        expect(attempt(second, "1")).to_contain_text("not yet")
        expect(second.run_new("polycheck.ask_for_help()")).to_contain_text("number 1")
        expect(board.locator("#exercise-poly_mse .number")).to_have_text(["1", "1"])
        expect(board.locator("#hands bdi, #stuck bdi")).to_have_text([NAMES[1]] * 2)
        expect(projector.locator("#mistakes strong")).to_contain_text("sum", ignore_case=True)
        assert "Student" not in projector.content()
        board.locator("#hands").get_by_role("button", name="Helped").click()
        expect(board.locator("#hands")).to_contain_text("No hands are up")

        expect(second.run_new('polycheck.solution("poly_mse")')).to_contain_text("not revealed")
        board.locator("#exercise-poly_mse").get_by_role("button", name="Reveal").click()
        expect(projector.locator("#commands")).to_contain_text('polycheck.solution("poly_mse")')
        second.restart_kernel()
        expect(second.run("polycheck.join(")).to_contain_text(f"joined as {NAMES[1]}.")
        expect(second.run("polycheck.solution(").locator("pre code")).to_contain_text(
            "def poly_mse"
        )
        expect(board.locator("#present")).to_have_text("2 people")


def test_the_board_says_when_it_is_stale_and_recovers(browser, tmp_path, clock):  # noqa: F811
    with browser.new_page() as board:
        with small_room(tmp_path / "room.sqlite", clock) as room:
            board.goto(room.link())
        expect(board.get_by_role("alert")).to_contain_text("out of date")
        with small_room(tmp_path / "room.sqlite", clock, room.port):
            room.join("student-01")
            expect(board.locator("#everyone bdi")).to_have_text("student-01")
            expect(board.get_by_role("alert")).to_be_hidden()
