"""The Containerfile's own entry point and settings, and the refusal that leads a laptop to it."""

import json
import os
import re
import sys
import tomllib

import pytest

from courses import run
from polygrade import TEMPLATE
from polygrade.cli.app import app

STEPS = (TEMPLATE / "Containerfile").read_text().replace("\\\n", "")
MANUAL = (TEMPLATE / "docs" / "container.md").read_text(encoding="utf-8")
ON_A_LAPTOP = """
import os, runpy, signal, sys, sysconfig
import asyncio, click, multiprocessing.connection, psutil, urllib.request, uuid  # these do port
sysconfig.get_config_vars()
sys.platform = sys.argv.pop(1)
modules, names = "pyseccomp py_landlock", "O_PATH sched_getaffinity memfd_create unshare"
if sys.platform == "win32":
    modules += " fcntl pwd grp resource termios pty tty"
    names += " fork geteuid getuid getegid killpg register_at_fork setsid O_NOFOLLOW O_DIRECTORY"
    names += " SIGKILL SIGPROF SIGALRM SIGVTALRM SIGSTOP SIGHUP SIGCHLD pthread_sigmask setitimer"
sys.modules.update(dict.fromkeys(modules.split()))
for name in names.split():
    vars(os).pop(name, None), vars(signal).pop(name, None)
runpy.run_module("polygrade", run_name="__main__")
"""


def entry_point():
    """Without tini, which only passes signals on."""
    tini, _, *rest = json.loads(re.search(r"^ENTRYPOINT (.*)", STEPS, re.MULTILINE)[1])
    assert tini == "tini"
    return rest


@pytest.mark.parametrize("system", ["darwin", "win32"])
@pytest.mark.parametrize("command", ["grade", "serve", "verify"])
def test_a_laptop_is_told_the_manuals_commands(plain, system, command):
    said = run(sys.executable, "-c", ON_A_LAPTOP, system, command, cwd=plain, ok=False).stderr
    commands = re.findall(r"^docker .*", MANUAL, re.MULTILINE)
    assert len(commands) == 2 and re.findall(r"`(.*?)`", said) == commands
    assert "Traceback" not in said and ("--no-sandbox" in said) == (system == "darwin")


def test_the_site_listens_where_the_port_arrives_and_links_to_where_it_is_published(monkeypatch):
    for name, value in re.findall(r"(POLYGRADE_\w+)=(\S+)", STEPS):
        monkeypatch.setenv(name, value)
    options = app.commands["serve"].make_context("serve", []).params
    outside, inside = re.search(r" -p (\S+):(\d+) ", MANUAL).groups()
    assert (options["host"], options["port"]) == ("0.0.0.0", int(inside))
    assert options["public_url"] == f"http://{outside}" and outside.startswith("127.0.0.1:")


def test_the_image_is_given_only_what_the_wheel_needs():
    project = tomllib.loads((TEMPLATE / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["only-include"], *wheel["force-include"], project["project"]["readme"]}
    rules = re.findall(r"^[^#\n].*", (TEMPLATE / ".dockerignore").read_text(), re.MULTILINE)
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule[0] == "!"} == needed | {"LICENSE", "pyproject.toml"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
@pytest.mark.parametrize(
    ("owner", "user", "expected"),
    [((0, 0), 0, "0 0"), ((4321, 20), 0, "4321 20"), ((4321, 20), 501, "501 501")],
)
def test_it_runs_as_the_folders_owner_or_the_chosen_user(tmp_path, owner, user, expected):
    (tmp_path / "polygrade").write_text(
        '#!/bin/sh\necho $(id -u) $(id -G); printf "%s\\n" "$@"; exit 3'
    )
    for path in (tmp_path, tmp_path / "polygrade"):
        path.chmod(0o755)
    os.chown(tmp_path, *owner)
    as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
    arguments = ["grade", "my class's *.zip", "$HOME"]
    path = {"PATH": f".:{os.defpath}"}
    done = run(*as_user, *entry_point(), *arguments, cwd=tmp_path, env=path, ok=False)
    assert (done.returncode, done.stdout.splitlines()) == (3, [expected, *arguments])
