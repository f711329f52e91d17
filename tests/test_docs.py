"""The manual's commands run, its links lead somewhere, and the code keeps to its architecture."""

import ast
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from collections import Counter
from datetime import datetime
from importlib.metadata import version

import pytest

import platform_samples as platforms
from courses import BIN, LEVEL, read_csv, run, solved
from polygrade import PACKAGE, TEMPLATE
from polygrade.cli.app import app
from web.site_samples import Visitor

PAGES = {path.name: path for path in [*TEMPLATE.glob("*.md"), *sorted(TEMPLATE.glob("docs/*.md"))]}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def commands(page, *programs):
    blocks = re.findall(r"```sh\n(.*?)```", text_of(page), re.DOTALL)
    lines = (shlex.split(line, comments=True) for line in "".join(blocks).splitlines())
    return [words for words in lines if words and words[0] in programs]


MAKE = ["make", f"BIN={BIN}", "INSTALLED=", "-f", TEMPLATE / "Makefile"]


@pytest.fixture(scope="module")
def after_the_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    run(*MAKE, "demo", cwd=folder, env={"PYTHONPATH": str(TEMPLATE)})
    return folder


def test_the_readmes_demo_grades_the_sample_class(after_the_demo):
    assert ["make", "demo"] in commands("README.md", "make")
    totals = [row["score"] for row in read_csv(after_the_demo / "demo/course/grades.csv")]
    assert (len(totals), totals.count("25.0"), totals.count("0.0"), totals.count("")) == (
        30,
        10,
        1,
        2,
    )


def test_the_readmes_site_opens_on_the_sample_class(after_the_demo, tmp_path):
    assert ["make", "site"] in commands("README.md", "make")
    demo, site = (
        run(*MAKE, "--dry-run", "--silent", goal, cwd=tmp_path).stdout for goal in ("demo", "site")
    )
    assert site.startswith(demo)
    shutil.copytree(after_the_demo / "demo", tmp_path / "demo")
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o755)
    env = os.environ | {"PYTHONPATH": str(TEMPLATE), "BROWSER": str(browser)}
    opened = tmp_path / "opened"
    command = [*MAKE, "site", "--assume-old=demo", "SITE_OPTIONS=--port 0"]
    with subprocess.Popen(command, cwd=tmp_path, env=env, start_new_session=True) as make:
        try:
            while not (opened.is_file() and (link := opened.read_text().strip())):
                assert make.poll() is None
                time.sleep(0.1)
            page = Visitor("").get(link).text
        finally:
            os.killpg(make.pid, signal.SIGTERM)
    assert "30 of 30 handed in" in page and "To mark: 18" in page


def test_the_instructors_guide_from_top_to_bottom(tmp_path):
    folder, said = tmp_path, ""
    for program, *arguments in commands("instructor.md", "polygrade", "cd"):
        if program == "polygrade":
            said += run(BIN / program, *arguments, cwd=folder).stdout
            continue
        folder /= arguments[0]
        *present, _ = people = platforms.students(3)
        work = {f"{LEVEL}.ipynb": solved(folder).content()}
        uploads = [platforms.Upload(p, work, datetime(2027, 3, 2, 9)) for p in present]
        platforms.download("blackboard", uploads, folder / "download.zip", "Level 2")
        platforms.sheet("blackboard", people, folder / "sheet.csv", "Level 2", maximum=100)
    filled = (folder / "export" / LEVEL / "filled-sheet.csv").read_bytes()
    grades = platforms.grades("blackboard", filled)
    assert (float(grades[1]), float(grades[2]), grades[3]) == (90, 100, "")
    assert "Late penalty: 2.5 → 0." in said


def test_the_students_guide_opens_each_edition(tmp_path):
    for program, *arguments in commands("student.md", "polygrade"):
        run(BIN / program, *arguments, "--version", cwd=tmp_path)  # JupyterLab's, so that it ends
    answer = "running = running * x + coefficient"
    assert answer not in (tmp_path / "my-workbook" / f"{LEVEL}.ipynb").read_text()
    assert answer in (tmp_path / "my-workbook-with-solutions" / f"{LEVEL}.ipynb").read_text()


# Those that need a room, a cluster or a container are run by the tests of these.
@pytest.mark.parametrize(
    "words", [w for p in PAGES for w in commands(p, "polygrade")], ids=" ".join
)
def test_a_command_has_the_options_shown(words):
    command = app.commands[words[1]]
    assert command.make_context(words[1], words[2:]).args == []


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text_of(page)):
        path = PAGES[page].parent / target
        assert path.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in re.sub(
                "[,']", "", text_of(path.name).lower()
            )


def test_imports_run_one_way():
    table = text_of("architecture.md").partition("| Package |")[2].partition("\n\n")[0]
    first_column = " ".join(row.split("|")[1] for row in table.splitlines()[1:])
    rank = {name: number for number, name in enumerate(re.findall(r"`(\w+)", first_column))}
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())) if own[0] != "_" else ():
            assert own in rank
            if isinstance(node, ast.ImportFrom) and node.module.startswith("polygrade."):
                assert rank[node.module.split(".")[1]] <= rank[own], (path, node.module)


def test_one_name_is_one_class():
    sources = [*PACKAGE.rglob("*.py"), *(TEMPLATE / "exercises" / "polycheck").glob("*.py")]
    code = "\n".join(path.read_text(encoding="utf-8") for path in sources)
    names = Counter(re.findall(r"^class ([A-Z]\w*)", code, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_version(tmp_path):
    assert (
        run(BIN / "polygrade", "--version", fork=False).stdout
        == f"polygrade {version('polygrade')}\n"
    )
