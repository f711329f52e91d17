"""An installed polygrade works outside the checkout, and hides the answers that it bundles."""

import ast
import json
import shutil
import site
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from courses import run, solved
from polygrade import PACKAGE, TEMPLATE
from polygrade.system.files import course_files

OFFLINE = ["--no-deps", "--no-build-isolation"]
BORROWERS = {
    "imports": "from polygrade.template.solutions import horner_steps",
    "reads": "import polygrade\nexec((polygrade.TEMPLATE / 'solutions/level2.py').read_text())",
}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    names = ["autograder", "exercises", "solutions", "source"]
    for name in names:
        shutil.copytree(
            TEMPLATE / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE", "nbgrader_config.py"):
        shutil.copy(TEMPLATE / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        run("git", *command, cwd=folder)
    return folder


def installed(source, environment):
    """Gives the folder of a new environment's packages, with `source` installed in it."""
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    # The dependencies come from this environment, to keep the test quick and offline.
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    run(environment / "bin/python", "-m", "pip", "install", *OFFLINE, "--ignore-installed", source)
    assert {p.name for p in packages.iterdir() if p.is_dir() and "dist-info" not in p.name} == {
        "polygrade"
    }
    return packages


@pytest.fixture(scope="module")
def from_a_wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", folder, repository)
    (wheel,) = folder.glob("*.whl")
    environment = folder / "environment"
    return environment / "bin" / "polygrade", installed(wheel, environment)


def test_a_git_url_installs_the_wheels_files_and_starts_a_course(
    repository, from_a_wheel, tmp_path
):
    packages = installed(f"git+{repository.as_uri()}", tmp_path / "environment")
    ours, the_wheels = (
        {name: path.read_bytes() for name, path in course_files(folder / "polygrade").items()}
        for folder in (packages, from_a_wheel[1])
    )
    assert ours == the_wheels and "template/solutions/level2.py" in ours

    command = tmp_path / "environment" / "bin" / "polygrade"
    run(command, "init", "own", "--empty", cwd=tmp_path)
    run(command, "new", "week1", cwd=tmp_path / "own")
    assert "✓ week1" in run(command, "verify", "--secrets", 2, cwd=tmp_path / "own").stdout


def test_a_wheel_makes_the_course_and_grades(from_a_wheel, tmp_path):
    (command, _), course = from_a_wheel, tmp_path / "course"
    run(command, "init", course, cwd=tmp_path)
    solved(course).save(tmp_path / "class" / "honest")
    for student, code in BORROWERS.items():
        solved(course).answer("horner_steps", code).save(tmp_path / "class" / student)
    rows = json.loads(run(command, "grade", "../class", "--json", cwd=course).stdout)
    lost = {
        (r["student"], r["exercise"]): r["message"] for r in rows if r["score"] != r["max_score"]
    }
    assert len(rows) == 33
    assert lost.keys() == {(student, "horner_steps") for student in BORROWERS}
    assert [r for r in rows if r["score"] is None] == []
    assert "PermissionError" in lost["reads", "horner_steps"]


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((TEMPLATE / "pyproject.toml").read_text())["project"]
    lines = project["dependencies"] + project["optional-dependencies"]["cluster"]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    modules = {
        name.partition(".")[0]
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in ([node.module] if hasattr(node, "module") else (a.name for a in node.names))
    } - {"polygrade", "polycheck", *sys.stdlib_module_names}
    providers = packages_distributions()
    assert len(modules) > 20
    assert {m for m in modules if not declared & {*map(canonicalize_name, providers[m])}} == set()
