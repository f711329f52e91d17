"""`polycheck.hand_in()` in a student's kernel, against a faulty stand-in and the real site."""

import json
import os
import signal
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from browser import browser, jupyterlab  # noqa: F401
from courses import LEVEL, Notebook, cell, grade, polygrade, scores
from polycheck.room_pace import BY_HAND_SECONDS
from polygrade import TEMPLATE
from samples.answers import RIGHT, SLIPS
from students import COLAB, code_of, handout, kernel
from web.site_samples import STUDENTS, running_site

CALL, SECRET = "polycheck.hand_in()", "t0p-s3cret_code"
RECEIPT = {
    "Polygrade-Receipt": "K7-Q2",
    "Polygrade-Attempt": "2 of 3",
    "Polygrade-Time": "2027-03-01 16:00 UTC",
    "Polygrade-Student": "Synth%C3%A9tic%20One%20(synthetic)",
}


def row(exercise, score, message=""):
    return {"exercise": exercise, "score": score, "max_score": 2, "message": message}


def reply(body, status=200, headers=RECEIPT):
    def send(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body if isinstance(body, bytes) else b"  " + json.dumps(body).encode())

    return send


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.got.append((self.path, self.headers["Content-Type"], body))
        self.server.reply(self)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def built(new_course, tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("hand-in") / "course")


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.reply = [], reply([row("poly_mse", 2)])
        server.link = f"http://127.0.0.1:{server.server_port}/s/{SECRET}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def blank(built):
    return handout(built, LEVEL)


@pytest.fixture
def notebook(blank, site, tmp_path):
    """Solved, and saved as it would be after a download from the site."""
    copy = type(blank)(blank.content(), blank.name)
    download = {"address": f"{site.link}/{LEVEL}", "id": "Synthetic", "who": "One (Synthetic)"}
    copy.json["metadata"]["course_site"] = download
    copy.save(tmp_path)
    return copy


@pytest.fixture(scope="module")
def shared_kernel(blank, tmp_path_factory):
    with kernel(tmp_path_factory.mktemp("kernel")) as run:
        run(code_of(blank)[0])
        yield run


@pytest.fixture
def run(shared_kernel, notebook, tmp_path):
    """A kernel beside the notebook. Nothing that it shows may hold the secret."""
    shared_kernel(f"import os; os.chdir({str(tmp_path)!r}); polycheck.my_id('')")
    shared_kernel("del get_ipython().history_manager.input_hist_raw[1:]")

    def run(source):
        said = shared_kernel(source)
        assert SECRET not in said and "ERROR" not in said
        return said

    return run


def test_the_file_is_sent_and_the_receipt_comes_before_the_marks(run, site, notebook):
    rows = [row("a", 2), row("b", 0.5, "Off by one."), row("why", None, "A person marks this.")]
    site.reply = reply(rows, headers=RECEIPT | {"Polygrade-Due": "2027-03-01 12:00 UTC"})
    assert run(CALL).splitlines() == [
        f"✓ Handed in {LEVEL}.ipynb for Synthétic One (synthetic)",
        "Receipt `K7-Q2`, attempt 2 of 3, 2027-03-01 16:00 UTC.",
        "It is late: it was due 2027-03-01 12:00 UTC. The site shows any penalty.",
        "It was saved just now. Anything that you typed since is not in it.",
        "You need not wait for the marks, which are also on the course site.",
        "Marks: 2.5 of 4 so far, with 2 more to be decided",
        "a: 2 of 2.",
        "b: 0.5 of 2. Off by one.",
        "why: worth 2. A person marks this.",
    ]
    assert site.got == [(f"/s/{SECRET}/{LEVEL}", "application/x-ipynb+json", notebook.content())]


def test_marks_that_are_not_shown_yet_are_no_zero(run, site):
    site.reply = reply([row(name, None, "Shown on release.") for name in "abc"])
    assert run(CALL).endswith("No marks yet\nShown on release.")


def test_the_sites_text_stays_text(run, site):
    tag = "<img src=x>"
    site.reply = reply([row(tag, 1, tag)], headers=dict.fromkeys([*RECEIPT, "Polygrade-Due"], tag))
    run(f"%%capture seen\n{CALL}")
    markup = run("print(*(output.data['text/html'] for output in seen.outputs))")
    assert "<img" not in markup and markup.count("&lt;img") == 7


@pytest.mark.parametrize(
    "form", ["{}", " {} \n", "{}/", f"{{}}/{LEVEL}", "{}/level1_recognition/", "<{}>", "{}?a=b"]
)
def test_a_link_however_it_is_pasted(run, site, notebook, tmp_path, form):
    del notebook.json["metadata"]["course_site"]
    notebook.save(tmp_path)
    assert run(f"polycheck.hand_in({form.format(site.link)!r})").startswith("✓")
    assert site.got[0][0] == f"/s/{SECRET}/{LEVEL}"


@pytest.mark.parametrize(
    "link", [LEVEL, "mine.ipynb", f"/s/{SECRET}", 7, f"http://127.0.0.1:port/s/{SECRET}"]
)
def test_what_is_no_link(run, site, link):
    said = run(f"polycheck.hand_in({link!r})")
    assert said.startswith("✗ NOT handed in") and "personal link" in said and not site.got


@pytest.mark.parametrize("download", [None, "text", {"address": 3}, {"address": "/s/x/other"}])
def test_without_an_address_it_says_how_to_get_one(run, notebook, tmp_path, download):
    notebook.json["metadata"]["course_site"] = download
    notebook.save(tmp_path)
    assert "the link that your instructor gave you" in run(CALL)


FAILURES = {
    "refused": (reply({"refusal": "No attempt is left."}, 403, {}), "says: No attempt is left."),
    "quoting": (reply({"refusal": f"/s/{SECRET} is revoked."}, 404, {}), "/s/… is revoked."),
    "a proxy's page": (reply(b"<h1>Bad Gateway</h1>", 502, {}), "(status 502) is no receipt"),
    "a portal": (reply(b"<h1>Sign in</h1>", 200, {}), "(status 200) is no receipt"),
    "marks without a receipt": (reply([row("a", 2)], 200, {}), "is no receipt"),
    "a redirect": (reply(b"", 302, RECEIPT | {"Location": "/on"}), "(status 302) is no receipt"),
    "hanging up": (lambda handler: None, "did not answer"),
    "no HTTP": (lambda handler: handler.wfile.write(b"SSH-2.0\r\n"), "did not answer"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_only_a_receipt_is_success(run, site, failure):
    site.reply, words = FAILURES[failure]
    said = run(CALL)
    assert said.startswith("✗ NOT handed in") and words in said and len(site.got) == 1


def test_a_site_that_is_down(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        said = run(f"polycheck.hand_in('http://{host}/s/{SECRET}')")
    assert said.startswith(f"✗ NOT handed in\n{host} did not answer")


@pytest.mark.parametrize(
    "broken",
    [
        reply(b"   "),
        reply(b'  [{"exerc'),
        reply(b"9\r\n  ", headers=RECEIPT | {"Transfer-Encoding": "chunked"}),
        reply({"refusal": "The grader stopped."}),
        reply([]),
    ],
)
def test_a_line_that_breaks_after_the_receipt(run, site, broken):
    site.reply = broken
    said = run(CALL)
    assert said.startswith("✓") and "Your work is handed in" in said and "NOT" not in said


@pytest.mark.parametrize("has_receipt", [False, True])
def test_the_stop_button(run, site, tmp_path, has_receipt):
    process, ended, shown = int(run("os.getpid()")), threading.Event(), tmp_path / "shown"
    note = f"lambda message: open({str(shown)!r}, 'w').close() or message"
    run(f"get_ipython().display_pub.register_hook(note := {note})")

    def interrupt(handler):
        if has_receipt:
            reply(b" ")(handler)
            while not (shown.exists() or ended.wait(0.01)):
                pass
        os.kill(process, signal.SIGINT)
        ended.wait(60)

    site.reply = interrupt
    said = run(CALL)
    ended.set()
    run("get_ipython().display_pub.unregister_hook(note)")
    assert ("NOT handed in" not in said) == ("Your work is handed in" in said) == has_receipt


def test_work_that_was_run_but_not_saved(run, site, notebook, tmp_path):
    run(newer := SLIPS["root"]["poly_mse"])
    assert "does not hold what you last ran for `poly_mse`" in run(CALL) and not site.got
    notebook.answer("poly_mse", newer).save(tmp_path)
    run("polycheck.my_id('another')")
    assert "does not hold what you last ran for `my_id`" in run(CALL) and not site.got
    run("polycheck.my_id('synthetic')")
    assert run(CALL).startswith("✓") and site.got[0][2] == notebook.content()


@pytest.mark.parametrize("filled_in", ["synthetic-02", ""])
def test_a_friends_copy_needs_ones_own_link(run, site, notebook, tmp_path, filled_in):
    notebook.json["metadata"]["course_site"] |= {"id": filled_in, "who": "Two (synthetic-02)"}
    notebook.save(tmp_path)
    assert "downloaded by Two (synthetic-02)" in run(CALL) and not site.got
    assert run(f"polycheck.hand_in({site.link + 'own'!r})").startswith("✓")
    assert site.got[0][0] == f"/s/{SECRET}own/{LEVEL}"


def test_it_does_not_guess_between_files(run, site, notebook, tmp_path):
    notebook.answer("standardize", "standardize = abs").name = "mine.ipynb"
    notebook.save(tmp_path)
    assert f"This folder has `{LEVEL}.ipynb`, `mine.ipynb`" in run(CALL)
    assert "`absent.ipynb` was not found" in run("polycheck.hand_in(file='absent.ipynb')")
    (tmp_path / "notes.ipynb").write_text('{"cells": []}')
    assert "not this assignment" in run(f"polycheck.hand_in({site.link!r}, 'notes.ipynb')")
    assert not site.got
    run("polycheck.hand_in(file='mine.ipynb')")
    run(f"__vsc_ipynb_file__ = r'C:\\Users\\me\\mine.ipynb'\n{CALL}\ndel __vsc_ipynb_file__")
    assert [body for *_, body in site.got] == [notebook.content()] * 2


def test_it_does_not_take_another_file_for_the_one_that_is_open(run, site):
    said = run(f"__vsc_ipynb_file__ = 'not saved.ipynb'\n{CALL}\ndel __vsc_ipynb_file__")
    assert "not clear which file" in said and not site.got


def test_run_all_passes_over_a_call_that_was_left_in(run, site, notebook, tmp_path):
    notebook.cells.append(cell(CALL))
    notebook.save(tmp_path)
    run("polycheck.room_pace.BY_HAND_SECONDS = 600")  # however slow this machine is
    assert "as in Run All" in run(CALL) and not site.got
    assert run(CALL).startswith("✓")
    run("polycheck.room_pace.BY_HAND_SECONDS = 0")
    assert run(CALL).startswith("✓")


def test_a_module_beside_the_notebook_is_pointed_out(run, notebook, tmp_path):
    notebook.insert_after("setup", "import math\nfrom helper import twice").save(tmp_path)
    (tmp_path / "helper.py").touch()
    assert "If you wrote `helper.py`, upload" in run(CALL)


@pytest.mark.parametrize("name", ["POLYGRADE_GRADING", "NBGRADER_EXECUTION", "NBGRADER_VALIDATING"])
def test_it_does_nothing_unattended(run, site, name):
    assert run(f"os.environ['{name}'] = '1'\n{CALL}\ndel os.environ['{name}']") == ""
    assert not site.got


def test_after_a_restart_the_check_leads_to_it(site, notebook, tmp_path):
    check = code_of(notebook)[-1]
    with kernel(tmp_path) as run:
        assert run(check).endswith(f"run `{CALL}` in a new cell.")
        assert run(CALL).startswith("✓")
        del notebook.json["metadata"]["course_site"]
        notebook.cells.append(cell(f"polycheck.hand_in({site.link!r})"))
        notebook.save(tmp_path)
        said = run(check)
    assert said.startswith("✓") and "hand_in" not in said and len(site.got) == 1


def test_among_all_five_levels_it_knows_its_own(site, notebook, tmp_path):
    del notebook.json["metadata"]["course_site"]
    with kernel(notebook.save(tmp_path), PYTHONPATH=str(TEMPLATE / "exercises")) as run:
        assert run(f"import polycheck; polycheck.hand_in({site.link!r})").startswith("✓")
    assert site.got[0][0].endswith(LEVEL)


def test_colab_hands_in_the_notebook_as_it_stands(site, notebook, tmp_path):
    (tmp_path / "live.json").write_bytes(notebook.answer("standardize", "# é").content())
    with kernel(tmp_path, COLAB) as run:
        run(code_of(notebook)[0])
        assert "as it stands in Colab" in run(CALL)
    assert json.loads(site.got[0][2]) == notebook.json


def test_the_cell_is_no_written_answer(built, site, tmp_path):
    notebook = handout(built, "level3_analysis")
    notebook["diagnose_two_fits"]["source"] = "YOUR ANSWER HERE"
    notebook.insert_after("diagnose_two_fits", cell(CALL, "markdown"))
    with kernel(notebook.save(tmp_path)) as run:
        said = run(f"{code_of(notebook)[0]}\npolycheck.hand_in({site.link!r})")
    assert "Blank in that file: `diagnose_two_fits`." in said


def test_the_cell_changes_no_mark(built, site, tmp_path):
    level = "level3_analysis"
    for name in ("without", "with"):
        notebook = handout(built, level)
        notebook["diagnose_two_fits"]["source"] = "YOUR ANSWER HERE"
        if name == "with":
            notebook.insert_after("diagnose_two_fits", CALL)
            notebook.cells.append(cell(f"import polycheck\npolycheck.hand_in({site.link!r})"))
        notebook.save(tmp_path / name)
    marks = scores(grade(built, tmp_path))
    assert marks["with"] == marks["without"] and marks["with"]["diagnose_two_fits"] == 0
    assert "Repaired" not in polygrade(built, "grade").stdout and not site.got


def test_the_cell_is_no_work_to_the_grader_or_the_site(level2):
    master = Notebook.read(level2 / "source" / LEVEL / f"{LEVEL}.ipynb")
    source = "### BEGIN SOLUTION\nx = 1\n### END SOLUTION"
    marked = cell(source, grade_id="by_hand", grade=True, solution=True, points=2)
    master.insert_after("poly_mse", marked).save(level2 / "source" / LEVEL)
    polygrade(level2, "build", LEVEL)
    notebook = handout(level2, LEVEL, is_solved=False)
    without, with_it = notebook.content(), notebook.insert_after("by_hand", CALL).content()
    with running_site(level2) as real:
        first, second = (real.hand_in(STUDENTS[0], LEVEL, sent) for sent in (with_it, without))
    assert {row["score"] for row in first.json} == {0}
    assert first.headers["Polygrade-Receipt"] == second.headers["Polygrade-Receipt"]


def by_hand(notebook, source=None):
    time.sleep(BY_HAND_SECONDS + 0.5)  # as a person would pause
    return notebook.run(CALL, source)


def test_from_jupyterlab_to_the_real_site(level2, jupyterlab):  # noqa: F811
    with running_site(level2) as real:
        student, name = real.student(STUDENTS[0]), f"{LEVEL}.ipynb"
        real.instructor().post(f"/assignments/{LEVEL}/rules", attempts="2", due="2020-01-01T12:00")
        for copy in (name, "a spare copy.ipynb"):
            (jupyterlab.root / copy).write_bytes(student.get(f"/work/{LEVEL}/handout/{name}").body)
        notebook = jupyterlab.open(name)
        notebook.command("notebook:run-all-cells")
        notebook.run("def poly_value", RIGHT["poly_value"][0])
        notebook.run("def poly_mse", SLIPS["root"]["poly_mse"])
        expect(said := notebook.run_new(CALL)).to_contain_text("does not hold what you last ran")

        notebook.command("docmanager:save")
        by_hand(notebook)
        expect(said).to_contain_text(f"Handed in {name} for Student 01 ({STUDENTS[0]})")
        expect(said).to_contain_text("attempt 1 of 2")
        expect(said).to_contain_text("It is late")
        expect(said).to_contain_text("root of the mean squared error")
        receipt = said.locator("code").first.inner_text()
        by_hand(notebook)
        expect(said).to_contain_text(f"{receipt}, attempt 1 of 2")

        notebook.run("def poly_mse", RIGHT["poly_mse"][0])
        notebook.command("docmanager:save")
        notebook.restart_kernel()
        notebook.command("notebook:run-all-cells")
        expect(notebook.cell(CALL)).to_contain_text("as in Run All")
        expect(notebook.page.get_by_text("in a new cell.")).to_be_visible()
        page = student.get(f"/work/{LEVEL}").text
        assert receipt in page and "1 of 2 used" in page
        expect(by_hand(notebook)).to_contain_text("attempt 2 of 2")

        notebook.run("def poly_mse", f"{RIGHT['poly_mse'][0]}  # again")
        notebook.command("docmanager:save")
        by_hand(notebook)
        expect(said).to_contain_text("none is left")
        by_hand(notebook, f"polycheck.hand_in({real.links[STUDENTS[1]]!r})")
        expect(said).to_contain_text("for Student 02")
