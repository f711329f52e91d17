import pytest

from platform_samples import PLATFORMS, sheet, students
from polygrade.model.errors import PolygradeError
from polygrade.platforms.records import Total
from polygrade.platforms.roster import Enrolled, absent, read_roster


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "roster.csv").write_bytes(text.encode())
        return read_roster(tmp_path / "roster.csv")

    return read


def handed_in(*people):
    return [Total(student, name, 1, 1) for student, name in people]


@pytest.mark.parametrize(
    "text",
    [
        "id,first_name,last_name,email,lms_user_id\ns1,Student,A,,\ns2,Student,B,,\n",
        "\ufeffStudent\r\n\r\nNAME;Student_ID\r\nStudent A; s1\r\n;\r\nStudent B;s2\r\n",
        "sep=\t\nUsername\tFull name\ns1\tStudent A\ns2\tStudent B\ns1\tStudent A",
        "id,name\ns1,Student A\n---,---\nid,name\ns2,Student B\n",
    ],
)
def test_lists_as_people_save_them(read, text):
    assert read(text) == [Enrolled(("s1",), "Student A"), Enrolled(("s2",), "Student B")]


def test_a_list_of_ids_alone(read):
    roster = read("ID\n0012\n13.0\n14\n")
    assert absent(roster, handed_in(("12", "a"), ("013", "b"))) == [Enrolled(("14",), "")]
    assert len(absent(roster, handed_in(("12", "a"), ("99", "b")))) == 2


def test_canvas_rows_that_are_no_students_are_left_out(read):
    text = (
        'Student,ID,Level 1 (2)\n,,Manual Posting\nPoints Possible,,8\nA,1,\n"Student, Test",2,\n'
    )
    assert read(text) == [Enrolled(("1",), "A")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("s1\ns2\n", "no column of student ids"), ("id\n", "no students"), ('id\n"s1\ns2', "line 2")],
)
def test_an_unusable_roster_gets_its_cause(read, text, cause):
    with pytest.raises(PolygradeError, match=f"roster.csv.*{cause}"):
        read(text)


@pytest.mark.parametrize("listed_by", PLATFORMS)
@pytest.mark.parametrize("platform", PLATFORMS)
def test_any_roster_serves_any_download(tmp_path, listed_by, platform):
    people = students(3)
    roster = read_roster(sheet(listed_by, people, tmp_path / "roster.csv"))
    assert absent(roster, handed_in(*[(p.id(platform), p.name) for p in people[1:]])) == roster[:1]


def test_namesakes_are_listed_until_all_have_handed_in():
    roster = [Enrolled(("a",), "Student A"), Enrolled(("b",), "Student A")]
    assert absent(roster, handed_in(("1", "Student A"), ("1", "Student A"))) == roster
    assert absent(roster, handed_in(("1", "Student A"), ("2", "Student A"))) == []
    assert absent(roster, handed_in(("b", "Student A"))) == roster[:1]


def test_a_stranger_does_not_stand_in_for_a_namesake():
    roster = [Enrolled(("1",), "A"), Enrolled(("2",), "B"), Enrolled(("3",), "C")]
    assert absent(roster, handed_in(("9", "A"), ("2", "B"), ("3", "C"))) == roster[:1]


def test_another_courses_roster_is_not_a_class_of_absentees():
    with pytest.raises(PolygradeError, match="none of the students"):
        absent([Enrolled(("1",), "A")], handed_in(("2", "B")))
