"""Downloads and worksheets in the shapes that Moodle 3.11 and 4.1 give them."""

import csv
import io
import zipfile
from datetime import datetime

import pytest

from courses import PLAIN, grade, mark_by_hand, polygrade, totals, worth
from platform_samples import to_bytes, write_zip
from polygrade.platforms.worksheet import read_worksheet

ON_TIME, LATE = "Thursday, 1 October 2026, 10:44 AM", "Saturday, 3 October 2026, 10:44 AM"
SUBMITTED = "Submitted for grading"
# Each group's number is also that of a participant in another group.
TEAMS = {"Red": (73, [74, 77]), "Team_Ä": (74, [75, 78]), "Blue": (75, [73]), "Grey": (76, [80])}


def name_of(number):
    return f"Synthetic Student_{chr(number)}"


def worksheet(path, rows, teams=False, blind=False):
    """Each row is a participant's number, then any of status, group, grade, locked and time."""
    columns = [
        "Identifier",
        "Full name",
        "Email address",
        "Status",
        "Group",
        "Grade",
        "Maximum Grade",
    ]
    columns += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
    table = [columns] + [
        [f"Participant {n}", name_of(n), f"s{n}@example.invalid", row.get("status", SUBMITTED)]
        + [row.get("group", ""), row.get("grade", ""), "9.00", "No" if "locked" in row else "Yes"]
        + [row.get("time", ON_TIME), "-"]
        for n, row in rows.items()
    ]
    dropped = [1, 2] * blind + [4] * (not teams)
    path.write_bytes(
        to_bytes([[c for at, c in enumerate(r) if at not in dropped] for r in table], "utf-8-sig")
    )
    return path


def team_sheet(path, blind=False):
    rows = {n: {"group": team} for team, (_, members) in TEAMS.items() for n in members}
    return worksheet(path, rows, teams=True, blind=blind)


def filled(course, sheet):
    said = polygrade(course, "export", sheet).stdout
    text = (course / "export" / PLAIN / f"filled-{sheet.name}").read_text("utf-8-sig")
    rows = csv.DictReader(io.StringIO(text))
    return {int(row["Identifier"].split()[1]): row["Grade"] for row in rows}, said


def returned(course):
    """Each page by the participant that Moodle would give it to."""
    with zipfile.ZipFile(course / "export" / PLAIN / "feedback.zip") as archive:
        parts = {name: name.split("_", 4) for name in archive.namelist()}
        assert all(p[2:] == ["assignsubmission", "file", "/ps1.html"] for p in parts.values())
        return {int(p[1]): archive.read(name).decode() for name, p in parts.items()}


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize("form", ["4.1", "4.1 flat", "3.11"])
@pytest.mark.parametrize("with_roster", [False, True])
def test_a_teams_mark_goes_to_its_members_and_nobody_else(
    plain, tmp_path, form, blind, with_roster
):
    points, entries = {"Red": 2, "Team_Ä": 4, "Blue": 6}, {}
    for team, (number, members) in list(TEAMS.items())[:3]:
        notebook, shown = worth(plain, points[team]), team.replace("_", " ")
        if team == "Red":
            notebook["why"]["source"] = "Our words."
        stems = [f"{shown}_{number}_assignsubmission_file{'_' if 'flat' in form else '/'}"]
        if form == "3.11":
            who = {n: "Participant" if blind else name_of(n).replace("_", " ") for n in members}
            stems = [f"{shown}-{who[n]}_{n}_assignsubmission_file_/" for n in members]
        entries |= {f"{stem}ps1.ipynb": notebook.content() for stem in stems}
    download, sheet = write_zip(tmp_path / "d.zip", entries), team_sheet(tmp_path / "w.csv", blind)
    said = polygrade(plain, "grade", download, *["--roster", sheet] * with_roster).stdout
    if with_roster:
        assert "Graded 3 submissions" in said
        assert "Handed in nothing for ps1: 1\n" in said
    else:
        assert "No feedback zip" in polygrade(plain, "export").stdout
    mark_by_hand(plain, PLAIN, "74" if form == "3.11" else "73", "why", 3)

    grades = {74: "5", 77: "5", 75: "4", 78: "4", 73: "6"}
    assert filled(plain, sheet)[0] == grades | {80: ""}
    pages = returned(plain)
    assert {n: page.partition('"big">')[2][0] for n, page in pages.items()} == grades
    assert {n for n, page in pages.items() if "Our words." in page} == {74, 77}
    assert totals(plain) == {str(n): float(grade) for n, grade in grades.items()}
    assert "Group: Blue" in polygrade(plain, "show", "73").stdout
    assert "Graded 0 submissions" in polygrade(plain, "grade", download, "--roster", sheet).stdout


def test_a_team_that_the_worksheet_lacks_is_nobodys(plain, tmp_path):
    work = worth(plain, 6).content()
    names = ["Red_73", "Renamed since_75", "Default group"]
    download = write_zip(
        tmp_path / "d.zip", {f"{n}_assignsubmission_file/a.ipynb": work for n in names}
    )
    rows = {74: {"group": "Red"}, 75: {"group": "Blue"}, 76: {"group": "Default group"}}
    sheet = worksheet(tmp_path / "w.csv", rows, teams=True)
    grade(plain, download, "--roster", sheet)
    grades, said = filled(plain, sheet)
    assert grades == {74: "6", 75: "", 76: "6"}
    assert "Renamed since (group-75) has no row" in said
    with zipfile.ZipFile(plain / "export" / PLAIN / "feedback.zip") as archive:
        assert not [name for name in archive.namelist() if "_75_" in name]


@pytest.fixture
def graded(plain, tmp_path):
    """Participants 65 to 68 have handed in work worth 6."""
    work = worth(plain, 6).content()
    stems = (f"{name_of(n).replace('_', ' ')}_{n}_assignsubmission_file" for n in range(65, 69))
    polygrade(
        plain,
        "deadline",
        PLAIN,
        "2026-10-02 10:44",
        "--timezone",
        "Asia/Tokyo",
        "--percent-per-day",
        50,
    )
    return write_zip(
        tmp_path / "d.zip", {f"{stem}/ps1.ipynb": work for stem in stems}, datetime(2026, 10, 2)
    )


@pytest.mark.parametrize("with_roster", [False, True])
def test_the_worksheets_times_and_drafts_count(plain, tmp_path, graded, with_roster):
    rows = {
        65: {},
        66: {"status": f"{SUBMITTED} - 1 day late", "time": LATE},
        67: {"status": "Draft (not submitted)"},
        68: {"status": f"{SUBMITTED} - Extension granted until: {LATE}", "time": LATE},
    }
    sheet = worksheet(tmp_path / "w.csv", rows)
    said = polygrade(plain, "grade", graded, *["--roster", sheet] * with_roster).stdout
    assert ("Draft, not submitted (1)" if with_roster else "The deadline is not applied") in said
    grades, said = filled(plain, sheet)
    assert grades == {65: "6", 66: "3", 67: "6", 68: "6"}
    assert "(67): This is a draft" in said
    assert "(66): The worksheet's time is later than any in the download" in said
    assert set(returned(plain)) == set(rows)
    grade(plain, graded)
    assert totals(plain)["66"] == 3


def test_work_that_was_replaced_since_the_download_is_not_penalised(plain, tmp_path, graded):
    rows = {n: {} for n in range(65, 69)}
    grade(plain, graded, "--roster", worksheet(tmp_path / "w.csv", rows))
    grades, said = filled(plain, worksheet(tmp_path / "w.csv", rows | {66: {"time": LATE}}))
    assert (grades[65], grades[66], totals(plain)["66"]) == ("6", "", 6)
    assert "(66): The student has handed in again" in said
    assert (
        "Later work not graded (1)"
        in polygrade(plain, "grade", graded, "--roster", tmp_path / "w.csv").stdout
    )
    assert totals(plain)["66"] == 6


def test_a_second_upload_needs_a_fresh_worksheet_and_spares_changed_grades(plain, tmp_path, graded):
    grade(plain, graded)
    sheet = worksheet(tmp_path / "w.csv", {n: {} for n in range(65, 69)})
    assert "filled in before" not in filled(plain, sheet)[1]
    for student in range(65, 69):
        mark_by_hand(plain, PLAIN, str(student), "why", 1)
    assert "download a fresh worksheet" in filled(plain, sheet)[1]
    rows = {
        65: {"grade": "6.00"},
        66: {"grade": "0.00"},
        67: {"grade": "6.00", "locked": 1},
        68: {},
    }
    grades, said = filled(plain, worksheet(sheet, rows))
    assert grades == {65: "7", 66: "0.00", 67: "6.00", 68: "7"}
    assert all(words in said for words in ("(66) keeps '0.00'", "locked in Moodle"))
    assert "filled in before" not in said


@pytest.mark.parametrize(
    "written",
    [
        "Thursday, 31 December 2026, 10:44 PM",
        "Thursday, December 31, 2026, 10:44 PM",
        "Donnerstag, 31. Dezember 2026, 22:44",
        "jeudi 31 décembre 2026, 22:44",
        "quinta-feira, 31 de dezembro de 2026 às 22:44",
        "torstai 31. joulukuuta 2026, 22:44",
        "2026-12-31 22:44",
    ],
)
def test_a_translated_worksheet(tmp_path, written):
    rows = [
        [
            "ID",
            "Vollständiger Name",
            "Status",
            "Gruppe",
            "Bewertung",
            "Bestwertung",
            "Änderbar",
            "Geändert",
        ],
        [
            "Teilnehmer/in7",
            "Student A",
            "Entwurf (nicht abgegeben)",
            "Rot",
            "",
            "9,00",
            "Ja",
            written,
        ],
    ]
    (tmp_path / "w.csv").write_bytes(to_bytes(rows))
    (row,) = read_worksheet(tmp_path / "w.csv")
    assert (row.id, row.group, row.draft, row.handed_in) == (
        "7",
        "Rot",
        True,
        datetime(2026, 12, 31, 22, 44),
    )


def test_a_change_of_team_is_listed(plain, tmp_path):
    work = {
        f"{team}_assignsubmission_file/a.ipynb": worth(plain, n).content()
        for team, n in (("Red_1", 2), ("Blue_2", 4))
    }
    rows = {65: {"group": "Red"}, 66: {"group": "Blue"}}
    grade(
        plain,
        write_zip(tmp_path / "d.zip", work),
        "--roster",
        worksheet(tmp_path / "w.csv", rows, teams=True),
    )
    grades, said = filled(
        plain, worksheet(tmp_path / "w.csv", rows | {65: {"group": "Blue"}}, teams=True)
    )
    assert grades == {65: "4", 66: "4"}
    assert "65, group: now in Blue, not in Red" in said
    assert "now in Blue" in polygrade(plain, "show", "65").stdout


@pytest.mark.parametrize(
    "table",
    [
        "id,group\n65.0,P\n69.0,P",
        "Identifier,Team\nParticipant 65,P\nParticipant 69,P",
        "email;group\nS65@example.invalid;P\ns69@example.invalid;P",
        "name,group\nSynthetic Student A,P\nSynthetic Student E,P",
    ],
)
def test_pairs_that_moodle_does_not_know(plain, tmp_path, graded, table):
    (tmp_path / "g.csv").write_text(
        f"{table}\nnobody{table.splitlines()[0].count(';') * ';' or ','}Lost"
    )
    sheet = worksheet(tmp_path / "w.csv", {n: {} for n in range(65, 70)})
    said = polygrade(
        plain, "grade", graded, "--roster", sheet, "--groups", tmp_path / "g.csv"
    ).stdout
    assert "No work was found for these groups" in said and "g.csv: Lost." in said
    assert filled(plain, sheet)[0][69] == "6"
    assert 69 in returned(plain)
