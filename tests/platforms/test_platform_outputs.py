import csv
import io
import zipfile

import pytest

from polygrade.platforms.returns import Returned, feedback_zip
from polygrade.platforms.tables import write_table


def cells(table, **dialect):
    return list(csv.reader(io.StringIO(table.decode("utf-8-sig"), newline=""), **dialect))


def unzipped(source):
    with zipfile.ZipFile(source) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_table_reads_back():
    table = write_table([['É, "A"\nB', -1.5, None, 0]])
    assert cells(table) == [['É, "A"\nB', "-1.5", "", "0"]]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "\n=1", "＝1"])
def test_text_is_no_formula(text):
    assert cells(write_table([[text]])) == [["'" + text]]


def test_text_is_no_formula_where_semicolons_separate():
    assert cells(write_table([[1, "a;=1;"]]), delimiter=";")[0][1] == "'=1"


def test_canvas_gets_a_zip_back_for_a_zip(tmp_path):
    item = Returned("1", {"upload": "a_1_200_work.zip"}, {"level1.html": b"page"}, b"notebook")
    feedback_zip("canvas", [item], tmp_path / "back.zip")
    inner = io.BytesIO(unzipped(tmp_path / "back.zip")["a_1_200_work.zip"])
    assert unzipped(inner) == {"level1.html": b"page", "feedback.ipynb": b"notebook"}


@pytest.mark.parametrize("platform", ["folder", "canvas", "moodle", "blackboard", "brightspace"])
def test_work_without_an_origin_goes_into_safe_folders(tmp_path, platform):
    items = [Returned("../a", {}, {"../p.html": page}, b"") for page in (b"1", b"2")]
    feedback_zip(platform, items, tmp_path / "out/back.zip")
    assert unzipped(tmp_path / "out/back.zip") == {"a/p.html": b"1", "a/p (2).html": b"2"}
