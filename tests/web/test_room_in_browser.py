"""A workshop as people meet it: the welcome page, JupyterLab, the board and the projector."""

import shutil

import nbformat
import pytest
from playwright.sync_api import expect
from room_samples import workshop_command

from browser import browser, running_lab  # noqa: F401
from polygrade import TEMPLATE

LEVEL = "level2_application"
NAMES = ['Synthetic "Student" A', "<b>Student</b> B"]
MSE = """def poly_mse(coeffs, points):
    if not points:
        raise ValueError("no points")
    errors = [sum(c * x**p for p, c in enumerate(coeffs)) - y for x, y in points]
    return round(sum(error**2 for error in errors) / DIVISOR, 4)"""


@pytest.fixture(scope="module")
def shared_lab(browser, tmp_path_factory):  # noqa: F811
    with running_lab(browser, *map(tmp_path_factory.mktemp, ("lab", "lab-home"))) as lab:
        yield lab


@pytest.fixture
def jupyterlab(shared_lab):
    """Each test works in files of its own, and its windows are closed after it."""
    yield shared_lab
    for context in shared_lab.browser.contexts:
        context.close()


def arrive(lab, address, name, folder):
    """Follow the welcome page, and return the joined notebook."""
    welcome = lab.browser.new_page()
    welcome.goto(address)
    with welcome.expect_download() as download:
        welcome.locator(f'a[href$="{LEVEL}.ipynb"]').first.click()
    download.value.save_as(lab.root / folder / f"{LEVEL}.ipynb")
    welcome.get_by_label("Any name").fill(name)
    welcome.locator("pre", has=welcome.locator("#join-line")).get_by_text("Copy").click()
    line = welcome.evaluate("getSelection().toString()")
    welcome.close()
    notebook = lab.open(f"{folder}/{LEVEL}.ipynb")
    set_up(notebook)
    expect(notebook.run_new(line)).to_contain_text(f"You have joined as {name}.")
    return notebook


def set_up(notebook):
    """The first cell is folded, so it is reached from the one below."""
    notebook.cell("import matplotlib").locator(".cm-content").click()
    notebook.command("notebook:run-all-above")
    notebook.run("import matplotlib")


def attempt(notebook, divisor):
    notebook.run("def poly_mse(", MSE.replace("DIVISOR", divisor))
    return notebook.run('polycheck.check("poly_mse")')


def test_a_workshop_from_download_to_revealed_solution(jupyterlab, course_folder):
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
        expect(second.run_new("polycheck.ask_for_help('G9')")).to_contain_text("poly_mse")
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
        set_up(second)
        expect(second.run("polycheck.join(")).to_contain_text(f"joined as {NAMES[1]}.")
        expect(second.run("polycheck.solution(").locator("pre code")).to_contain_text(
            "def poly_mse"
        )
        expect(board.locator("#present")).to_have_text("2 people")


def test_returning_after_a_restart_while_the_room_is_down(jupyterlab, course_folder):
    with workshop_command(course_folder, LEVEL) as (room, _):
        board = jupyterlab.browser.new_page()
        board.goto(room.link())
        notebook = arrive(jupyterlab, room.address, NAMES[0], "work")
    expect(attempt(notebook, "len(points)")).to_contain_text("passes")
    notebook.restart_kernel()
    set_up(notebook)
    expect(notebook.run("polycheck.join(")).to_contain_text("keeps trying")
    wrong = 'try_mse_by_hand = -1; polycheck.check("try_mse_by_hand")'
    expect(notebook.run_new(wrong)).to_contain_text("not yet")
    with workshop_command(course_folder, "--port", str(room.port)):
        expect(board.locator("#exercise-poly_mse .done")).to_have_text("1")
        expect(board.locator("#exercise-try_mse_by_hand .not-yet")).to_have_text("1")
        expect(notebook.cell(wrong)).to_contain_text("You have joined")
        attempt(notebook, "1")
        expect(board.locator("#exercise-poly_mse .number")).to_have_text(["0", "1"])
        expect(board.locator("#everyone bdi")).to_have_text([NAMES[0]])


def test_run_all_leaves_a_helped_hand_down_and_removal_is_told(jupyterlab, room):
    cells = [
        f"import polycheck; polycheck.join({room.address!r}, 'student-01')",
        # However slow the machine, no gap between two cells counts as a pause.
        "polycheck.room_pace.BY_HAND_SECONDS = 3600",
        "polycheck.ask_for_help()",
    ]
    content = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    content.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(content, jupyterlab.root / "hands.ipynb")
    shutil.copytree(TEMPLATE / "exercises/polycheck", jupyterlab.root / "polycheck")
    notebook = jupyterlab.open("hands.ipynb")
    notebook.command("notebook:run-all-cells")
    expect(notebook.cell(cells[2])).to_contain_text("Your hand is up")
    room.lead("helped", person=1)
    for restart in False, True:
        if restart:
            notebook.restart_kernel()
        notebook.command("notebook:run-all-cells")
        expect(notebook.cell(cells[2])).to_contain_text("stays down")
        assert room.board().texts("#hands bdi") == []
    expect(notebook.run(cells[2])).to_contain_text("Your hand is up")
    assert room.board().texts("#hands bdi") == ["student-01"]

    room.lead("remove", person=1)
    told = notebook.run_new("polycheck.room.report('mean', 'passed', None)")
    expect(told).to_contain_text("The instructor removed you")
