"""polycheck's side of the room."""

import builtins
import socket
import subprocess
import sys
import threading

import pytest
from room_samples import SOLUTION, eventually, small_room

from polycheck import room as client
from polygrade import TEMPLATE

NAME = "Synthetic Student A"


@pytest.fixture(autouse=True)
def own_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    monkeypatch.setattr(client, "RETRY_SECONDS", 0.02)
    yield
    if client._seat:
        client._seat.close()
        client._seat = None


@pytest.fixture
def requests(monkeypatch):
    made, ask = [], client.Seat.ask

    def noting(seat, action, **fields):
        made.append((action, fields))
        return ask(seat, action, **fields)

    monkeypatch.setattr(client.Seat, "ask", noting)
    return made


def in_new_kernel(folder, code):
    folder.mkdir(parents=True, exist_ok=True)
    start = f"import sys; sys.path.insert(0, {str(TEMPLATE / 'exercises')!r}); import polycheck\n"
    command = [sys.executable, "-c", start + code]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def test_only_what_happens_between_joining_and_leaving_is_sent(room, requests, capsys):
    client.report("median", "wrong", None)
    client.ask_for_help()
    client.solution("mean")
    client.leave()
    assert capsys.readouterr().out.count("not in a workshop") == 3
    client.join(room.address, NAME)
    client.report("mean", "wrong", "no_division")
    eventually(lambda: room.board().texts("#stuck bdi") == [NAME])
    client.leave()
    client.report("mean", "passed", None)
    assert room.board().texts("bdi") == []
    assert requests == [
        ("join", {"name": NAME}),
        ("reports", {"reports": [("mean", "wrong", "no_division")]}),
        ("leave", {}),
    ]


def test_the_join_line_does_nothing_while_grading(room, requests, monkeypatch, tmp_path):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    client.join(room.address, NAME)
    client.report("mean", "passed", None)
    assert requests == []
    assert not (tmp_path / ".polycheck-id").exists()


def test_reporting_never_waits_for_the_room_and_keeps_the_order(room, monkeypatch):
    client.join(room.address, NAME)
    sending, answering, ask = threading.Event(), threading.Event(), client.Seat.ask
    senders = set()

    def stalled(seat, action, **fields):
        senders.add(threading.current_thread())
        sending.set()
        answering.wait(30)
        return ask(seat, action, **fields)

    monkeypatch.setattr(client.Seat, "ask", stalled)
    client.report("mean", "passed", None)
    assert sending.wait(30)
    for outcome in ["wrong", "passed"] * 1000:
        client.report("mean", outcome, None)
    assert len(client._seat._outbox) == 2
    answering.set()
    client._seat.flush(30)
    assert room.board().texts("#exercise-mean .number") == ["1", ""]
    assert threading.current_thread() not in senders


def test_reports_made_while_the_room_is_away_arrive_later(tmp_path, clock, requests, capsys):
    with small_room(tmp_path / "room.sqlite", clock) as room:
        client.join(room.address, NAME)
    client.report("mean", "wrong", "no_division")
    client.report("mean", "passed", None)
    eventually(lambda: len(requests) > 2)
    client.ask_for_help()
    assert "Could not raise your hand" in capsys.readouterr().out
    with small_room(tmp_path / "room.sqlite", clock, room.port):
        eventually(lambda: room.board().texts("#exercise-mean .done") == ["1"])
        assert room.board().texts("#mistakes strong") == ["No division"]


def test_one_person_continues_in_a_new_kernel_or_level_and_a_namesake_does_not(
    room, tmp_path, monkeypatch
):
    line = f"polycheck.join({room.address!r}, 'Student')\n"
    in_new_kernel(
        tmp_path / "a/level1_recognition", line + "polycheck.room.report('mean', 'passed', None)"
    )
    assert "as Student." in in_new_kernel(tmp_path / "a/level2_application", line)
    assert "as Student (2)." in in_new_kernel(tmp_path / "b/level1_recognition", line)
    monkeypatch.setenv("HOME", str(tmp_path / "b"))
    assert "as Student (3)." in in_new_kernel(tmp_path / "a/level1_recognition", line)
    assert room.board().texts("#everyone li span") == ["1", "0", "0"]


def test_correcting_a_name_leaves_no_ghost(room):
    client.join(room.address, "Your name")
    client.join(f" {room.address.removeprefix('http://').upper()}/ ", NAME)
    client.join(room.address, NAME)
    client.report("mean", "wrong", None)
    eventually(lambda: room.board().texts("bdi") == [NAME, NAME])


def test_joining_works_without_a_home_folder(room, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "missing"))
    client.join(room.address, NAME)
    client.join(room.address, NAME)
    assert room.board().texts("bdi") == [NAME]


def test_a_failed_join_says_why_and_lets_the_notebook_run_on(room, capsys):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address, name, cause in [
            (f"127.0.0.1:{deaf.getsockname()[1]}/{room.code}", NAME, "does not answer"),
            (f"{room.url}/wrong", NAME, "join code"),
            (room.url, NAME, "join code"),
            (room.address, "", "Choose a name"),
            ("http://[", NAME, "No workshop answers"),
        ]:
            client.join(address, name)
            assert cause in capsys.readouterr().out
    assert client._seat is None


def test_help_and_solutions_from_a_notebook(room, capsys, monkeypatch):
    def mean():
        """A participant may pass the function for its name."""

    shown = []
    monkeypatch.setattr(builtins, "display", lambda data, raw: shown.append(data), raising=False)
    client.join(room.address, NAME)
    client.ask_for_help(mean)
    assert "number 1 in the queue" in capsys.readouterr().out
    assert room.board().texts("#hands small") == ["G1 mean"]
    for name, cause in [
        ("mean", "not revealed"),
        ("try_sum", "in your notebook"),
        ("x", "no exercise"),
    ]:
        client.solution(name)
        assert cause in capsys.readouterr().out
    room.lead("reveal", exercise="mean", shown=True)
    client.solution("mean")
    assert [data["text/markdown"] for data in shown] == [SOLUTION]


def test_importing_polycheck_loads_no_networking(tmp_path):
    assert in_new_kernel(tmp_path, "print('urllib.request' in sys.modules)") == "False\n"
