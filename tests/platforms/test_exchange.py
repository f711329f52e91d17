"""nbgrader's exchange, with its settings."""

import os

import pytest

from courses import PLAIN, configure, polygrade, read_csv, totals, worth


@pytest.fixture
def submit(plain, tmp_path):
    def submit(student, stamp, points, owner=None):
        notebook = worth(plain, points)
        notebook.files["timestamp.txt"] = stamp.encode()
        folder = notebook.save(tmp_path / "inbound" / f"{student}+{PLAIN}+{stamp}+aB3-x_9Zq0w1")
        if owner:
            os.chown(folder, owner, owner)

    polygrade(
        plain, "deadline", PLAIN, "2027-02-01 12:00", "--timezone", "UTC", "--percent-per-day", 50
    )
    return submit


def test_ids_with_a_plus_and_times_in_any_zone(plain, tmp_path, submit):
    configure(plain, "c.Exchange.timezone = 'America/Chicago'")
    submit("student+a", "2027-02-01 20:00:00.000000 JST", 6)
    submit("student+b", "2027-02-01 14:00:00.000000 +03", 6)
    submit("student", "2027-02-01 07:00:00.000000 CST", 6)
    submit("student", "2027-02-01 12:30:00.000000 UTC", 2)
    polygrade(plain, "grade", tmp_path / "inbound")
    assert totals(plain) == {"student+a": 6, "student+b": 6, "student": 3}
    assert read_csv(plain / "grades.csv")[1]["timestamp"] == "2027-02-01 11:00 UTC"


def test_the_last_attempt_before_the_deadline_can_be_preferred(plain, tmp_path, submit):
    configure(plain, "c.ExchangeCollect.before_duedate = True")
    for student, hour, points in (
        ("a", 10, 2),
        ("a", 11, 4),
        ("a", 13, 6),
        ("b", 13, 2),
        ("b", 14, 6),
    ):
        submit(student, f"2027-02-01 {hour}:00:00.000000 UTC", points)
    for _ in range(2):
        assert "before_duedate" in polygrade(plain, "grade", tmp_path / "inbound").stdout
        assert totals(plain) == {"a": 4, "b": 3}
    polygrade(plain, "extend", PLAIN, "a", "--days", 1)
    polygrade(plain, "grade", tmp_path / "inbound")
    assert totals(plain) == {"a": 6, "b": 3}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_folder_in_a_classmates_name_does_not_replace_their_work(plain, tmp_path, submit):
    submit("a", "2027-02-01 10:00:00.000000 UTC", 6, owner=50_001)
    submit("b", "2027-02-01 10:00:00.000000 UTC", 4, owner=50_002)
    submit("a", "2027-02-01 11:00:00.000000 UTC", 0, owner=50_002)
    assert "the account 50002 owns it" in polygrade(plain, "grade", tmp_path / "inbound").stdout
    assert totals(plain) == {"a": 6, "b": 4}
    configure(plain, "c.ExchangeCollect.check_owner = False")
    polygrade(plain, "grade", tmp_path / "inbound")
    assert totals(plain) == {"a": 0, "b": 4}
