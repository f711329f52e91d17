"""Code that borrows a helper is charged for its own time, and not for the grader's."""

import contextlib
import time

import pytest

from courses import configure, plain_course
from polycheck.packing import pack
from polycheck.rules import Rules
from polygrade.course.settings import Course
from polygrade.course.surroundings import surroundings
from polygrade.grader.judge.confined import ConfinedSubject
from polygrade.grader.judge.lender import Lender
from polygrade.model.marks import Outcome, Stopped
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.meter import TICK, Meter
from polygrade.sandbox.session import Session
from polygrade.sandbox.settings import Sandbox


@pytest.fixture(scope="module")
def lane(tmp_path_factory):
    folder = plain_course(tmp_path_factory.mktemp("meter") / "course")
    configure(folder, "c.Execute.timeout = 0.5")
    course = Course.load(folder)
    with (
        Server(server_settings(surroundings(course), course.limits(), Sandbox.LANDLOCK)) as server,
        contextlib.closing(Lane(server)) as lane,
    ):
        yield lane


def result_of(lane, body, reference=abs):
    with Session(lane, {}) as session, Lender({"helper": reference}, lane.limits) as lender:
        session.run_cell(f"import time\ndef helper(x): return 0\ndef answer():\n    {body}")
        (result,) = ConfinedSubject(session, lender).call("answer", [pack(())], Rules(), 1)
    return result.value


def test_a_grader_that_waits_for_a_core_costs_a_borrower_nothing(lane, monkeypatch):
    tick = Meter.tick

    def late_tick(*arguments):
        time.sleep(0.02)
        tick(*arguments)

    def late_reference(x):
        time.sleep(TICK)
        return abs(x)

    monkeypatch.setattr(Meter, "tick", late_tick)
    assert result_of(lane, "return sum(helper(-1) for _ in range(12))", late_reference) == 12


@pytest.mark.parametrize(
    "body", ["while True: helper(1)", "for _ in range(200): time.sleep(0.03); helper(1)"]
)
def test_computing_and_sleeping_between_loans_count(lane, body):
    with pytest.raises(Stopped) as stop:
        result_of(lane, body)
    assert stop.value.outcome is Outcome.OUT_OF_TIME
