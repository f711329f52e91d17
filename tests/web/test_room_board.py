"""What the board and the projector make of the reports."""

from room_samples import fetch, small_room

from polygrade.web.workshop.store import TODAY_SECONDS


def join_all(room, names):
    for name in names:
        assert room.join(name).status == 200


def test_progress_counts_each_persons_latest_outcome(room):
    join_all(room, "ABCDE")
    for who, outcomes in {
        "A": ["wrong", "passed", "passed"],
        "B": ["passed", "raised"],
        "C": ["wrong", "wrong"],
        "D": ["answered", "not_attempted"],
        "E": ["not_attempted"],
    }.items():
        for outcome in outcomes:
            room.report(who, "mean", outcome)
    board = room.board()
    assert board.texts("#exercise-mean .number") == ["2", "2"]
    assert board.texts("#exercise-median .number") == ["0", ""]
    assert board.texts("#everyone li span") == ["1", "0", "0", "1", "0"]


def test_mistakes_count_people_and_not_reruns(room):
    join_all(room, "ABC")
    for _ in range(5):
        room.report("A", "mean", "wrong", "no_division")
    for who in "BC":
        room.report(who, "mean", "wrong", "off_by_one")
    room.report("C", "mean", "passed")
    board = room.board()
    assert board.texts("#mistakes strong") == ["Off by one", "No division"]
    assert board.texts("#mistakes .count") == ["2", "1"]
    assert board.texts("#mistakes small") == ["G1 mean · 1 still on it"] * 2
    assert board.texts("#mistakes p code") == ["sum"]
    room.report("B", "mean", "wrong")
    assert room.board().texts("#now li") == ["1 No division G1 mean"]


def test_the_longest_stuck_comes_first_and_only_new_success_frees(room, clock):
    join_all(room, "ABC")
    room.report("B", "try_sum", "passed")
    for who in "BCA":
        room.report(who, "mean", "wrong")
        clock.now += 65
    room.report("B", "try_sum", "passed")
    room.report("B", "mean", "raised")
    room.report("B", "median", "not_attempted")
    room.report("C", "median", "passed")
    board = room.board()
    assert board.texts("#stuck bdi") == ["B", "A"]
    assert board.texts("#stuck .wait") == ["3:15", "1:05"]


def test_hands_keep_their_place_until_helped_or_passed(room, clock):
    join_all(room, "ABC")
    room.report("C", "mean", "wrong", "off_by_one")
    for who, exercise in [("C", None), ("A", "median"), ("B", None), ("C", None)]:
        clock.now += 1
        room.send(who, "help", {"exercise": exercise})
    assert room.board().texts("#hands li div") == ["C G1 mean · Off by one", "A G2 median", "B"]
    room.report("A", "try_sum", "passed")
    room.report("C", "mean", "passed")
    assert room.board().texts("#hands bdi") == ["A", "B"]
    room.lead("helped", person=1)
    assert room.board().texts("#hands bdi") == ["B"]


def test_yesterday_leaves_only_its_progress(room, clock):
    room.join("A")
    room.report("A", "try_sum", "passed")
    room.report("A", "mean", "wrong", "no_division")
    room.send("A", "help", {})
    clock.now += TODAY_SECONDS + 1
    board = room.board()
    assert board.texts("#stuck bdi, #hands bdi, #mistakes strong") == []
    assert board.texts("#exercise-try_sum .done") == ["1"]
    room.report("A", "mean", "wrong")
    room.send("A", "help", {})
    assert room.board().texts(".wait") == ["0:00", "0:00"]


def test_the_board_follows_the_room_unless_a_level_is_chosen(room):
    join_all(room, "ABC")
    room.report("A", "mean", "wrong")
    assert room.board().texts("#progress h2") == ["First level"]
    room.report("B", "mode", "passed")
    room.report("C", "mode", "wrong")
    assert room.board().texts("#progress h2") == ["Second level"]
    for choice, title in [("first", "First level"), (None, "Second level")]:
        room.lead("level", level=choice)
        assert room.board().texts("#progress h2") == [title]
        assert fetch(room.link("projector")).texts("#progress h2") == [title]
    assert room.lead("level", level="third").status == 404


def test_last_seen_is_the_last_request_of_any_kind(room, clock):
    join_all(room, "ABCD")
    clock.now += 2 * 24 * 3600
    room.join("B")
    clock.now += 3 * 3600
    room.send("C", "help", {})
    clock.now += 7 * 60
    room.report("D", "mean", "wrong")
    board = room.board()
    assert board.texts("#everyone .seen") == ["2 days ago", "3 h ago", "7 min ago", "just now"]
    assert board.texts(".queue .seen") == ["seen 7 min ago"]


def test_a_request_that_run_all_repeats_raises_no_lowered_hand(room):
    join_all(room, "AB")
    swept = {"exercise": "mean", "by_hand": False}
    for who in "ABA":
        room.send(who, "help", swept)
    assert room.board().texts("#hands bdi") == ["A", "B"]
    room.lead("helped", person=1)
    room.report("B", "mean", "passed")
    for who in "AB":
        room.send(who, "help", swept)
    assert room.board().texts("#hands bdi") == []
    room.send("A", "help", swept | {"by_hand": True})
    assert room.board().texts("#hands bdi") == ["A"]


def test_the_projector_shows_no_name_and_no_token(room):
    room.join("A", "Synthetic Student A")
    room.report("A", "mean", "wrong", "no_division")
    room.send("A", "help", {})
    projector = fetch(room.link("projector"))
    assert projector.texts("#mistakes strong") == ["No division"]
    assert projector.texts("h1") == [room.address]
    assert "Synthetic" not in projector.text
    assert room.token not in projector.text


def test_removing_someone_erases_their_reports(room):
    room.join("A")
    room.report("A", "mean", "wrong", "no_division")
    room.lead("remove", person=1)
    board = room.board()
    assert board.texts("bdi, #mistakes strong") == []
    assert board.texts("#exercise-mean .number") == ["0", ""]
    assert room.report("A", "mean", "passed").status == 403


def test_a_restart_shows_the_same_board(tmp_path, clock):
    with small_room(tmp_path / "room.sqlite", clock) as room:
        join_all(room, "AB")
        room.report("A", "mean", "wrong", "no_division")
        room.send("B", "help", {"exercise": "median"})
        room.lead("reveal", exercise="mean", shown=True)
        room.lead("level", level="first")
        before = room.board()
    with small_room(tmp_path / "room.sqlite", clock, room.port):
        assert room.board().text == before.text
    assert before.texts("#hands bdi, #stuck bdi, #hide-mean") == ["Hide", "B", "A"]
