"""A timestamp.txt, as nbgrader writes it or as a person types it."""

from datetime import datetime

import pytest

from polygrade.gradebook.times import parse_stamp, read_timestamp


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-01 17:30:05.000000 UTC",
        "2027-02-01 17:30:05",
        "\ufeff2027-02-01 18:30:05 +0100\r\n",
        "2027-02-01 09:30:05.000000 America/Los_Angeles",
        "2027-02-01T18:30:05+01:00",
        "2027-02-01 05:30:05 PM",
        "1 Feb 2027 17:30:05",
        "Feb 1, 2027 5:30:05 pm",
    ],
)
def test_spellings_of_one_moment(tmp_path, text):
    (tmp_path / "timestamp.txt").write_text(text, encoding="utf-8")
    assert read_timestamp(tmp_path) == datetime(2027, 2, 1, 17, 30, 5)


@pytest.mark.parametrize("text", ["01/02/2027 17:30", "17:30", "2027-02-01", "last night"])
def test_no_guessing(tmp_path, text):
    (tmp_path / "timestamp.txt").write_text(text)
    with pytest.raises(ValueError, match="ambiguous|not a date"):
        read_timestamp(tmp_path)


@pytest.mark.parametrize(
    ("text", "zones", "hour"),
    [
        ("2027-02-01 20:00:00.000000 JST", [], 11),
        ("2027-07-01 12:00:00.000000 EDT", [], 16),
        ("2027-07-01 12:00:00.000000 PDT", [], 19),
        ("2027-02-01 12:00:00.000000 CET", [], 11),
        ("2027-02-01 12:00:00.000000 -03", [], 15),
        ("2027-02-01 12:00:00.000000 CST", ["UTC", "America/Chicago"], 18),
        ("2027-02-01 12:00:00.000000 CST", ["Asia/Shanghai"], 4),
        ("2027-11-07 01:30:00.000000 EST", ["America/New_York"], 6),
        ("2027-11-07 01:30:00.000000 EDT", ["America/New_York"], 5),
    ],
)
def test_the_zones_that_nbgrader_submit_writes(text, zones, hour):
    assert parse_stamp(text, zones).hour == hour


@pytest.mark.parametrize("name", ["CST", "IST", "XYZ"])
def test_an_abbreviation_with_no_one_meaning_is_not_taken_for_utc(name):
    with pytest.raises(ValueError, match=f"{name} .*c.Exchange.timezone"):
        parse_stamp(f"2027-02-01 12:00:00.000000 {name}", ["UTC"])
