"""polycheck's side of the room."""

import builtins
import json
import subprocess
import sys
import threading
from types import SimpleNamespace as Stub

import numpy as np
import pytest
from IPython.core.events import EventManager, available_events
from polling import eventually
from room_samples import SOLUTION, small_room

from polycheck import room as client
from polycheck import room_home, room_pace, room_seat, room_topic
from polygrade import TEMPLATE

NAME = "Synthetic Student A"


@pytest.fixture(autouse=True)
def own_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    monkeypatch.setattr(room_seat, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(client, "_latest", {})
    yield
    if client._seat:
        client._seat.close()
        client._seat = None


@pytest.fixture
def requests(monkeypatch):
    made, post = [], room_seat.post

    def noting(address, key, action, fields):
        made.append((action, fields))
        return post(address, key, action, fields)

    monkeypatch.setattr(room_seat, "post", noting)
    return made


def in_new_kernel(folder, code):
    folder.mkdir(parents=True, exist_ok=True)
    start = f"import sys; sys.path.insert(0, {str(TEMPLATE / 'exercises')!r}); import polycheck\n"
    command = [sys.executable, "-c", start + code]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def test_nothing_is_sent_before_joining_or_after_leaving(room, requests, capsys):
    client.report("mean", "wrong", "no_division")
    client.ask_for_help()
    client.solution("mean")
    client.leave()
    assert capsys.readouterr().out.count("not in a workshop") == 3
    assert requests == []
    client.join(room.address, NAME)
    eventually(lambda: room.board().texts("#stuck bdi") == [NAME])
    client.leave()
    client.report("mean", "passed", None)
    assert room.board().texts("bdi") == []
    (_, joining), *others = requests
    assert joining.keys() == {"name", "name_key", "folder_key", "former_key"}
    assert others == [("reports", {"reports": [("mean", "wrong", "no_division")]}), ("leave", {})]


def test_joining_again_repeats_nothing_that_the_room_holds(room):
    client.join(room.address, NAME)
    client.report("mean", "wrong", None)
    client._seat.flush(30)
    room.lead("helped", person=1)
    client.join(room.address, NAME)
    client._seat.flush(30)
    assert room.board().texts("#stuck bdi, #exercise-mean .not-yet") == ["1"]


def test_the_join_line_does_nothing_while_grading(room, requests, monkeypatch, tmp_path):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    client.join(room.address, NAME)
    client.report("mean", "passed", None)
    assert requests == []
    assert not (tmp_path / ".polycheck-id").exists()


def test_reporting_never_waits_for_the_room_and_keeps_the_order(room, monkeypatch):
    client.join(room.address, NAME)
    sending, answering, post = threading.Event(), threading.Event(), room_seat.post
    senders = set()

    def stalled(*request):
        senders.add(threading.current_thread())
        sending.set()
        answering.wait(30)
        return post(*request)

    monkeypatch.setattr(room_seat, "post", stalled)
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


def test_a_join_keeps_trying_and_brings_what_an_earlier_kernel_could_not_send(
    tmp_path, clock, monkeypatch, capsys
):
    with small_room(tmp_path / "room.sqlite", clock) as room:
        line = f"polycheck.join({room.address!r}, {NAME!r})\n"
    said = in_new_kernel(tmp_path, line + "polycheck.room.report('try_sum', 'passed', None)")
    assert "keeps trying" in said
    monkeypatch.chdir(tmp_path)
    client.report("mean", "passed", None)
    client.join(room.address, NAME)
    client.report("median", "wrong", None)
    with small_room(tmp_path / "room.sqlite", clock, room.port):
        expected = ["1", "", "1", "", "0", "1"]
        eventually(lambda: room.board().texts("#progress .number") == expected)
        client.report("median", "passed", None)
        eventually(lambda: room.board().texts("#progress .done") == ["1"] * 3)
    assert f"You have joined as {NAME}." in capsys.readouterr().out
    eventually(lambda: not list(tmp_path.glob(".polycheck-unsent-*")))


@pytest.mark.parametrize("content", ["", "[1]", '{"a": 1}', '[["mean", "brilliant", null]]'])
def test_a_damaged_file_of_unsent_reports_stops_nothing(room, content):
    room_home._unsent_file(room_home.identify(room.address, NAME)).write_text(content)
    client.join(room.address, NAME)
    client._seat.flush(30)
    client.report("mean", "passed", None)
    eventually(lambda: room.board().texts("#exercise-mean .done") == ["1"])


def test_a_waiting_join_that_the_room_refuses_says_so(tmp_path, clock, capsys):
    with small_room(tmp_path / "room.sqlite", clock) as room:
        pass
    client.join(f"{room.url}/mistyped", NAME)
    with small_room(tmp_path / "room.sqlite", clock, room.port):
        eventually(lambda: not client._seat.is_open)
    assert "No room has this join code" in capsys.readouterr().out


def test_on_one_account_the_same_name_or_the_same_folder_is_the_same_person(
    room, tmp_path, monkeypatch
):
    def joined(folder, name, then=""):
        return in_new_kernel(tmp_path / folder, f"polycheck.join({room.address!r}, {name!r}){then}")

    joined("a/level1_recognition", "Studnet", "; polycheck.room.report('mean', 'passed', None)")
    assert "called you Studnet until now" in joined("a/level2_application", "Student")
    assert "as Student." in joined("b", "Student")
    assert "as Neighbour." in joined("c", "Neighbour")
    monkeypatch.setenv("HOME", str(tmp_path / "b"))
    assert "as Student (2)." in joined("b", "Student")
    assert room.board().texts("#everyone :is(bdi, .number)") == [
        *("Neighbour", "0"),
        *("Student", "1"),
        *("Student (2)", "0"),
    ]


def test_correcting_a_name_keeps_the_progress_and_the_hand(room):
    client.join(room.address, "Your name")
    client.report("try_sum", "passed", None)
    client.ask_for_help()
    client.join(f" {room.address.removeprefix('http://').upper()}/ ", NAME)
    client.join(room.address, "")
    client.report("mean", "wrong", None)
    eventually(lambda: room.board().texts("bdi") == [NAME] * 3)
    assert room.board().texts("#person-1 .number") == ["1"]


def test_correcting_a_name_in_a_second_folder_unites_the_two_entries(room, tmp_path, monkeypatch):
    line = f"polycheck.join({room.address!r}, {NAME!r})\n"
    in_new_kernel(tmp_path / "a", line + "polycheck.room.report('mean', 'passed', None)")
    monkeypatch.chdir(tmp_path)
    client.join(room.address, "Your name")
    client.report("median", "passed", None)
    client.ask_for_help()
    client.join(room.address, NAME)
    board = room.board()
    assert board.texts("#hands bdi, #everyone :is(bdi, .number)") == [NAME, NAME, "2"]


def test_someone_removed_is_told_and_may_come_back(room, capsys):
    client.join(room.address, NAME)
    room.lead("remove", person=1)
    client.report("mean", "passed", None)
    eventually(lambda: not client._seat.is_open)
    assert "instructor removed you" in capsys.readouterr().out
    for action in (lambda: client.report("median", "passed", None)), client.ask_for_help:
        action()
        assert "instructor removed you" in capsys.readouterr().out
    assert room.board().texts("bdi") == []
    client.join(room.address, NAME)
    assert "had removed" in capsys.readouterr().out
    eventually(lambda: room.board().texts("#everyone .number") == ["2"])


def test_leaving_can_be_tried_again(tmp_path, clock, capsys):
    with small_room(tmp_path / "room.sqlite", clock) as room:
        client.join(room.address, NAME)
    client.report("mean", "passed", None)
    client.leave()
    assert "leave() again" in capsys.readouterr().out
    assert not list(tmp_path.glob(".polycheck-unsent-*"))
    with small_room(tmp_path / "room.sqlite", clock, room.port):
        assert room.board().texts("#everyone :is(bdi, .number)") == [NAME, "0"]
        client.leave()
        assert "has erased" in capsys.readouterr().out
        assert room.board().texts("bdi") == []


def test_joining_works_without_a_home_folder(room, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "missing"))
    client.join(room.address, NAME)
    client.join(room.address, NAME)
    assert room.board().texts("bdi") == [NAME]


def test_a_failed_join_says_why_and_lets_the_notebook_run_on(room, capsys):
    for address, name, cause in [
        (f"{room.url}/wrong", NAME, "join code"),
        (room.url, NAME, "join code"),
        (room.address, "", "Choose a name"),
        ("http://[", NAME, "No workshop answers"),
        (f"{room.url}/two words", NAME, "No workshop answers"),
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
    client.solution("G1")
    assert [data["text/markdown"] for data in shown] == [SOLUTION] * 2


@pytest.mark.parametrize("topic", ["G2", " g2 ", "median", "G2 median"])
def test_a_hand_takes_what_the_wall_shows(room, topic):
    client.join(room.address, NAME)
    client.ask_for_help(topic)
    assert room.board().texts("#hands small") == ["G2 median"]


def test_a_label_is_that_of_the_askers_own_level(room, monkeypatch):
    def asked():
        client.ask_for_help("G1")
        return room.board().texts("#hands small")

    client.join(room.address, NAME)
    room.lead("level", level="second")
    assert asked() == ["G1 mode"]
    client.report("try_sum", "passed", None)
    assert asked() == ["G1 mean"]
    monkeypatch.setattr(room_topic, "levels", lambda: {"second": {}})
    assert asked() == ["G1 mode"]


@pytest.mark.parametrize(
    "value",
    [
        *("B", "B2", "G99", "", "I am stuck", "The mean is 4, as in G1", "def mean(): ..."),
        *(42, 0.5, ["A", "C"], {"mean": 1}, np.eye(2), lambda: 1, ..., "x" * 100_000),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_other_value_raises_a_hand_and_stays_in_the_kernel(room, requests, capsys, value):
    client.join(room.address, NAME)
    client.ask_for_help(value)
    client.solution(value)
    assert "was not sent" in capsys.readouterr().out
    assert room.board().texts("#hands li div") == [NAME]
    hand = ("help", {"exercise": None, "by_hand": True})
    assert requests[1:] == [("exercises", {}), hand, ("exercises", {})]


@pytest.mark.parametrize("answer", ["B", "G1", "mean", [1.5, 2.5]])
def test_an_answer_stands_for_its_exercise_even_if_it_looks_like_a_label(room, requests, answer):
    client.join(room.address, NAME)
    exec("ask_for_help(median)", {"ask_for_help": client.ask_for_help, "median": answer})
    assert room.board().texts("#hands small") == ["G2 median"]
    assert json.dumps(answer) not in json.dumps(requests)


def test_a_cell_is_run_by_hand_after_a_pause_or_twice_in_a_row(monkeypatch, clock):
    events = EventManager(None, available_events)
    monkeypatch.setattr(builtins, "get_ipython", lambda: Stub(events=events), raising=False)
    monkeypatch.setattr(room_pace, "time", Stub(monotonic=clock))
    pace, verdicts = room_pace.Pace(), []
    pace.watch()
    for pause, cell in [(60, "join"), (0, "slow"), (0, "ask"), (0, "ask"), (0, "x"), (5, "ask")]:
        clock.now += pause
        events.trigger("pre_run_cell", Stub(raw_cell=cell))
        verdicts.append(pace.by_hand)
        clock.now += 30
        events.trigger("post_run_cell", Stub(info=Stub(raw_cell=cell)))
    assert verdicts == [True, False, False, True, False, True]


def test_importing_polycheck_loads_no_networking(tmp_path):
    assert in_new_kernel(tmp_path, "print('urllib.request' in sys.modules)") == "False\n"
