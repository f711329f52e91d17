import csv
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from platform_samples import PLATFORMS, Student, grades, sheet, sheet_rows, students, to_bytes
from polygrade.model.errors import PolygradeError
from polygrade.platforms.records import Total
from polygrade.platforms.sheets import fill_sheet

A, B, C = PEOPLE = students(3)


def mark(platform, person, score, out_of=8):
    return Total(person.id(platform), person.name, score, out_of)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sheet.csv"


@pytest.fixture
def fill(path):
    def fill(content, marks, column=None):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return fill_sheet(path, marks, "level1", column)

    return fill


SAVED_AS = {
    "plain": to_bytes,
    "marked": lambda rows: to_bytes(rows, "utf-8-sig", quoting=csv.QUOTE_ALL),
    "semicolons": lambda rows: to_bytes(rows, delimiter=";", lineterminator="\n"),
    "utf-16": lambda rows: to_bytes(rows, "utf-16", delimiter="\t"),
    "utf-16 big end": lambda rows: b"\xfe\xff" + to_bytes(rows, "utf-16-be", delimiter="\t"),
    "windows": lambda rows: to_bytes([["Café"], *rows], "cp1252"),
    "old mac": lambda rows: to_bytes(rows, lineterminator="\r").rstrip(),
    "titled": lambda rows: to_bytes([["Week 3", ""], [], rows[0], ["", ""], *rows[1:], []]),
    "capitals": lambda rows: to_bytes([[cell.upper() for cell in row] for row in rows]),
    "reordered": lambda rows: to_bytes([row[::-1] for row in rows]),
}


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_only_grade_cells_change(fill, platform, save):
    before = sheet_rows(platform, PEOPLE, maximum=20, cells={2: "3.00", 3: "1.50"})
    after = sheet_rows(platform, PEOPLE, maximum=20, cells={1: "17.5", 2: "0", 3: "1.50"})
    filled = fill(
        save(before), [replace(mark(platform, B, 0), exported=(0.15,)), mark(platform, A, 7)]
    )
    assert (filled.content, filled.filled, filled.notes) == (save(after), 2, [])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text('a",;\t\r\n |é'), min_size=3, max_size=3), st.sampled_from(",;\t"))
def test_any_text_beside_the_grade_survives(tmp_path_factory, texts, separator):
    def content(cells):
        rows = sheet_rows("moodle", PEOPLE, cells=cells)
        for row, text in zip(rows[1:], texts, strict=True):
            row[3] = row[-1] = text
        return to_bytes(rows, delimiter=separator)

    path = tmp_path_factory.getbasetemp() / "any-text.csv"
    path.write_bytes(content({}))
    filled = fill_sheet(path, [mark("moodle", one, 1) for one in PEOPLE], "level1")
    assert filled.content == content(dict.fromkeys((1, 2, 3), "12.5"))


def test_a_row_cut_before_the_grade_is_extended(fill):
    start = "Student,ID,Section,Level 1 (2)\nPoints Possible,,,8\nA,41001"
    assert fill(start + "\n", [mark("canvas", A, 7)]).content.decode() == start + ",,7\n"


@pytest.mark.parametrize("platform", PLATFORMS)
def test_waiting_excused_and_unknown_students_are_reported_not_written(path, platform):
    stranger = Student(9, "Synthetic", "Stranger")
    sheet(platform, PEOPLE, path, cells={2: "EX", 3: "4"})
    scores = {A: None, B: 8, C: None, stranger: 5}
    filled = fill_sheet(path, [mark(platform, *each) for each in scores.items()], "level1")
    assert (filled.content, filled.filled) == (path.read_bytes(), 0)
    for person, word in {A: "stays empty", B: "'EX'", C: "holds 4", stranger: "no row"}.items():
        assert any(person.name in note and word in note for note in filled.notes)


def test_needs_grading_is_replaced(path):
    sheet("blackboard", [A], path, cells={1: "Needs Grading(2.00)"})
    filled = fill_sheet(path, [mark("blackboard", A, 1, out_of=3)], "level1")
    assert grades("blackboard", filled.content) == {1: "33.33"}


GERMAN = (
    "ID,Vollständiger Name,Matrikelnummer,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Geändert\n"
    'Teilnehmer/in520001,Student A,7,Abgegeben,,{},"{}",Ja,-\n'
)


@pytest.mark.parametrize(
    ("maximum", "cell"),
    [("20,00", '"17,5"'), ("20.00", "17.5"), ("1.000,00", "875"), ("1,000.00", "875")],
)
def test_translated_moodle_and_its_decimals(fill, maximum, cell):
    filled = fill(GERMAN.format("", maximum), [mark("moodle", A, 7)])
    assert (filled.column, filled.content.decode()) == ("Bewertung", GERMAN.format(cell, maximum))


def test_moodle_gets_no_grade_that_it_would_skip(path):
    filled = fill_sheet(sheet("moodle", [A], path), [mark("moodle", A, 9)], "level1")
    assert grades("moodle", filled.content) == {1: "100"}
    assert "9 of 8" in filled.notes[0]


@pytest.mark.parametrize("maximum", ["1,000", "0.00", "", "ten"])
def test_a_doubtful_maximum_is_refused(fill, maximum):
    content = f'Identifier,Grade,Maximum Grade\nParticipant 520001,,"{maximum}"\n'
    with pytest.raises(PolygradeError, match=f"line 2 .* is '{maximum}'"):
        fill(content, [mark("moodle", A, 7)])


def test_a_row_of_averages_is_not_the_maximum(fill):
    filled = fill("Student,ID,Level 1 (2)\nA,41001,\nMean,,50\n", [mark("canvas", A, 7)])
    assert b"A,41001,7\n" in filled.content and "not scaled" in filled.notes[0]


def test_translated_blackboard_is_filled_with_a_warning(fill):
    start = "Apellido,Nombre,Usuario,Level 1 [Puntos totales: 16 Puntuación] |2\nA,S,student-01,"
    filled = fill(start, [mark("blackboard", A, 7)])
    assert filled.content.decode() == start + "14" and "holds points" in filled.notes[0]


def canvas_with(*titles):
    headings = ",".join(f"{title} ({number})" for number, title in enumerate(titles))
    return f"Student,ID,{headings}\nA,41001\n"


@pytest.mark.parametrize(
    ("titles", "asked", "chosen"),
    [
        (["Level 10", "Level 1.5", "Workbook level 1: lines"], None, "Workbook level 1: lines (2)"),
        (["Level 1 quiz", "LEVEL-1"], None, "LEVEL-1 (1)"),
        (["Level 1", "Homework"], "homework", "Homework (1)"),
        (["Level 1", "Level 1"], "Level 1 (1)", "Level 1 (1)"),
    ],
)
def test_the_column_is_found(fill, titles, asked, chosen):
    assert fill(canvas_with(*titles), [mark("canvas", A, 7)], asked).column == chosen


@pytest.mark.parametrize("titles", [["Level 2"], ["Level 1 quiz", "Level 1 lab"]])
def test_the_column_is_never_guessed(fill, titles):
    with pytest.raises(PolygradeError, match=f"--column: '{titles[0]} "):
        fill(canvas_with(*titles), [mark("canvas", A, 7)])


@pytest.mark.parametrize(
    ("enrolled", "handed_in", "clash"), [(3, 1, "lines 2 and 4"), (2, 2, "(63003) with 2 of 8")]
)
def test_brightspace_namesakes_are_named_and_the_rest_filled(path, enrolled, handed_in, clash):
    twin = Student(3, A.given, A.family)
    sheet("brightspace", [A, B, twin][:enrolled], path)
    marks = [mark("brightspace", one, 2) for one in [B, A, twin][: handed_in + 1]]
    filled = fill_sheet(path, marks, "level1")
    assert {n: cell for n, cell in grades("brightspace", filled.content).items() if cell} == {
        2: "25"
    }
    assert A.name in filled.notes[0] and clash in filled.notes[0]


def test_a_brightspace_id_equal_by_chance_is_not_believed(fill):
    form = "OrgDefinedId,Name,Level 1 Points Grade\n#63001,Other,\n#5,{},{}\n".format
    filled = fill(form('"Student Á, Synthetic"', ""), [mark("brightspace", A, 7)])
    assert filled.content.decode() == form('"Student Á, Synthetic"', 7)


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard"])
def test_a_namesake_with_another_id_gets_no_mark(path, platform):
    marks = [mark(platform, Student(9, A.given, A.family), 8), mark(platform, B, 2)]
    filled = fill_sheet(sheet(platform, [A, B], path), marks, "level1")
    assert grades(platform, filled.content) == {1: "", 2: "25"}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_folders_named_by_login_are_matched(path, platform):
    filled = fill_sheet(sheet(platform, [A, B], path), [Total("Student-02", "", 2, 8)], "level1")
    assert grades(platform, filled.content) == {1: "", 2: "25"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        (b"\xff\xfea", "cut short"),
        (b"a,b\n1,2\n", "not a grade sheet"),
        (b'Student,ID,Level 1 (2)\n"A,41001,\nB,41002,\n', "line 2: a quotation mark"),
        (b"Student,ID,Level 1 (2)\nB,41002,\n", "none of the graded students"),
        (b"Username,Level 1 Points Grade\n#b,\n", "Last Name and First Name"),
        (b"Username,Name,Level 1 Points Grade\n#b,Andr\xe9,\n", "CSV UTF-8"),
        (b"Username,End-of-Line Indicator\n#b,#\n", "no column for points"),
        (b"Username,Level 1 [Total Pts: 8 Letter] |2\n41001,\n", "not points"),
        (b"Identifier,Grade,Scale\nParticipant 41001,,Pass\n", "not points"),
    ],
)
def test_an_unusable_sheet_gets_its_cause(fill, content, cause):
    with pytest.raises(PolygradeError, match=cause):
        fill(content, [mark("canvas", A, 7)])
