"""A student's day in JupyterLab, with nothing but the one file."""

from playwright.sync_api import expect

from browser import browser, jupyterlab  # noqa: F401
from courses import LEVEL
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from samples.answers import SLIPS
from samples.notebooks import Handout
from students import handout

WAIT = 60_000


def run_last(notebook, from_end):
    """The last cells are folded, so they are chosen by their place."""
    notebook.page.evaluate(
        "n => { const book = jupyterapp.shell.currentWidget.content;"
        " book.activeCellIndex = book.widgets.length - n }",
        from_end,
    )
    notebook.command("notebook:run-cell")
    return notebook.page.locator(".jp-CodeCell.jp-mod-active .jp-OutputArea")


def test_checking_saving_renaming_and_returning(course, jupyterlab):  # noqa: F811
    handout(course, LEVEL).save(jupyterlab.root)
    notebook = jupyterlab.open(f"{LEVEL}.ipynb")
    page = notebook.page
    expect(page.get_by_text("Run this first")).to_be_visible()
    expect(page.get_by_text("zipfile.ZipFile")).to_have_count(0)
    notebook.command("notebook:run-all-cells")
    expect(run_last(notebook, 1)).to_contain_text(
        "11 of 11 graded problems are ready", timeout=WAIT
    )

    expect(notebook.run("def poly_mse", SLIPS["root"]["poly_mse"])).to_have_count(1)
    expect(notebook.run('check("poly_mse")')).to_contain_text("root of the mean squared error")
    expect(run_last(notebook, 1)).to_contain_text("does not hold what you last ran", timeout=WAIT)

    # The old name then holds a notebook that is all right, and newer.
    page.evaluate("jupyterapp.shell.currentWidget.context.rename('mine.ipynb')")
    notebook.command("docmanager:save")
    handout(course, LEVEL).save(jupyterlab.root)
    notebook.restart_kernel()
    expect(run_last(notebook, 2)).to_contain_text("in mine.ipynb: 10 of 11 done", timeout=WAIT)
    said = run_last(notebook, 1)
    expect(said).to_contain_text("Hand-in check of mine.ipynb", timeout=WAIT)
    expect(said).to_contain_text("root of the mean squared error")
    expect(said).not_to_contain_text("another file")

    notebook.command("notebook:run-all-cells")
    expect(page.locator(".widget-slider").first).to_be_attached(timeout=WAIT)


def test_typing_an_id_fills_in_the_questions_and_their_pictures(course, jupyterlab):  # noqa: F811
    level = "level1_recognition"
    handout(course, level, is_solved=False).save(jupyterlab.root)
    notebook = jupyterlab.open(f"{level}.ipynb")
    notebook.command("notebook:run-all-cells")
    expect(notebook.page.get_by_text("This question has numbers of your own.")).to_have_count(5)
    notebook.run("polycheck.my_id", 'polycheck.my_id("Synthetic 7")')
    variant = Handout(compile_assignment(Course.load(course), level)).variants("synthetic7")
    rise = variant["parameters_of_degree_seven"].values["rise"]
    expect(notebook.page.get_by_text(f"you raise the degree by {rise}.")).to_be_visible()
    picture = notebook.page.get_by_alt_text("Three curves, read from left to right.")
    expect(picture).to_have_js_property("naturalWidth", 800)
