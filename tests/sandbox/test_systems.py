"""Marks do not depend on the machine: a weaker one may make a mark wait, and never lowers it."""

import functools
import shutil

import pytest

from courses import LEVEL, configure, plain_course, polygrade
from examples.batch import assert_fair, cases, grade_examples
from examples.habits import BROKERED, HABITS
from systems import SYSTEMS, is_weaker

# A plain course's tests run in cells, which is another route for evidence. Two systems try it.
CASES = [
    (system, kind, name)
    for system in SYSTEMS
    for kind, name in cases(HABITS)
    if kind == "workbook" or system in ("this system", "the least")
]


@pytest.fixture(scope="module")
def batches(new_course, tmp_path_factory):
    @functools.cache
    def original(kind):
        folder = tmp_path_factory.mktemp(kind) / "course"
        course = new_course(folder, LEVEL) if kind == "workbook" else plain_course(folder)
        configure(course, "c.Execute.timeout = 20\nc.Polygrade.memory_mb = 2048")
        polygrade(course, "build")
        return course

    @functools.cache
    def batch(system, kind):
        folder = tmp_path_factory.mktemp("system")
        course = shutil.copytree(original(kind), folder / "course")
        env = {"POLYGRADE_CEILING": SYSTEMS[system]}
        return grade_examples(HABITS, course, kind, folder / "class", env=env)

    return batch


@pytest.mark.parametrize(("system", "kind", "name"), CASES)
def test_a_habit_costs_nothing(batches, system, kind, name):
    is_enough = name in BROKERED and "broker=false" not in SYSTEMS[system]
    assert_fair(batches(system, kind), name, HABITS[name], is_weaker(system) and not is_enough)
