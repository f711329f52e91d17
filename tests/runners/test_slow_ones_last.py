"""A loop or a slow answer keeps nobody else waiting, and gets the mark that it would alone."""

import contextlib
import multiprocessing
import random

import pytest

from courses import PLAIN, cell, hand_in, small_course, totals
from polygrade.course.settings import Course
from polygrade.course.surroundings import surroundings
from polygrade.model.errors import SetAside
from polygrade.runners.jobs import Job
from polygrade.runners.local import LocalRunner
from polygrade.runners.turns import Hurrier, mixed, slow_ones_last, turns_of
from polygrade.sandbox.settings import Sandbox
from polygrade.system.workers import Workers
from polygrade.workflow.batch import grade_class
from polygrade.workflow.request import GradeRequest


def test_the_others_have_marks_and_feedback_first(tmp_path):
    folder = small_course(tmp_path, cell("data = [1, 2, 3]"))
    quick = dict.fromkeys((f"quick{number}" for number in range(6)), "")
    slow = "import time\ndef total():\n    time.sleep(1)\n    return 6"
    hand_in(folder, a_loop="def total():\n    while True: pass", **quick, slow=slow)
    course, seen = Course.load(folder), []

    def look(count):
        pages = {page.parts[-3] for page in folder.glob(f"feedback/*/{PLAIN}/*.html")}
        seen.append((count, totals(folder), pages))

    runner = LocalRunner(surroundings(course), course.limits(), Sandbox.LANDLOCK, 1)
    with contextlib.closing(runner):
        summary = grade_class(course, GradeRequest(), runner, before_slow_ones=look)
    assert seen == [(2, dict.fromkeys(quick, 2), {*quick})]
    assert totals(folder) == dict.fromkeys(quick, 2) | {"a_loop": 0, "slow": 2}
    assert summary.moved == []


def _order_and_waste(seconds):
    """Who is done when, and the seconds spent on runs that were put off."""
    jobs, order = mixed([Job(student, PLAIN, {}, "") for student in seconds]), []
    wasted = multiprocessing.Value("d")

    def work(job, patience):
        if seconds[job.student] > patience:
            wasted.value += patience
            raise SetAside

    with Workers(1, turns_of(jobs), lambda: Hurrier(work)) as workers:
        for job, _ in slow_ones_last(workers, jobs, order.append):
            order.append(job.student)
    return order, wasted.value


@pytest.mark.parametrize("usual", [0.01, 0.5, 2])
def test_only_those_who_are_slow_for_their_assignment_come_last(usual):
    seconds = {str(number): 1000 if number % 10 == 5 else usual for number in range(40)}
    order, _ = _order_and_waste(seconds)
    assert order[-5] == 4
    assert {*order[-4:]} == {"5", "15", "25", "35"}
    assert sorted(order[:-5] + order[-4:]) == sorted(seconds)


@pytest.mark.parametrize(
    "looping",
    [range(20), range(90, 110), range(0, 200, 10)]
    + [random.Random(seed).sample(range(200), 20) for seed in range(20)],
)
def test_loops_cost_the_others_as_little_wherever_they_stand_in_the_class(looping):
    order, wasted = _order_and_waste({str(n): 1000 if n in looping else 0.01 for n in range(200)})
    assert order[180] == 20
    assert wasted < 20 * 0.1


def test_mixing_keeps_an_assignments_work_together():
    jobs = [Job(str(number), name, {}, "") for name in "ab" for number in range(20)]
    assert [job.assignment for job in mixed(jobs)] == [job.assignment for job in jobs]
    assert sorted(job.key for job in mixed(jobs)) == sorted(job.key for job in jobs)
