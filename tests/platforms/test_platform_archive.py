import random
import stat
import struct
import zipfile

import pytest

from platform_samples import PLATFORMS, Upload, entries, students, write_zip
from polygrade.model import limits
from polygrade.model.errors import Unreadable
from polygrade.platforms.downloads import read_download
from polygrade.system.archive import unpack
from polygrade.system.files import regular_files

INDEX_FIELDS = {"flags": (8, "<H"), "method": (10, "<H"), "packed": (20, "<I"), "size": (24, "<I")}


def contents(folder):
    return {name: path.read_bytes() for name, path in regular_files(folder).items()}


def forge(path, name, **fields):
    """Change what the zip's index says about one entry."""
    data = bytearray(path.read_bytes())
    start = data.rindex(name.encode()) - 46
    for field, value in fields.items():
        offset, form = INDEX_FIELDS[field]
        struct.pack_into(form, data, start + offset, value)
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("../../out.txt", "out.txt"),
        ("/out.txt", "out.txt"),
        ("..\\..\\out.txt", "out.txt"),
        ("a/../b/out.txt", "a/b/out.txt"),
        ("..", "unnamed"),
        ("a\nb.txt", "a_b.txt"),
    ],
)
def test_paths_stay_inside(tmp_path, name, place):
    archive = write_zip(tmp_path / "d.zip", {name: b"x"})
    (skip,) = unpack(archive, tmp_path / "p/q/in")
    assert skip.reason.endswith(f"read as {place}")
    assert set(contents(tmp_path)) == {"d.zip", f"p/q/in/{place}"}


def test_links_are_neither_made_nor_followed(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "in").mkdir()
    (tmp_path / "in/old").symlink_to(tmp_path / "outside")
    link = zipfile.ZipInfo("new")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {link: b"../outside", "new/a": b"a", "old/b": b"b"}
    skipped = unpack(write_zip(tmp_path / "d.zip", files), tmp_path / "in")
    assert "link" in skipped[0].reason
    assert contents(tmp_path / "in") == {"new": b"", "new (2)/a": b"a", "old (2)/b": b"b"}
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_duplicates_are_all_kept(tmp_path):
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        for name, content in [("a.py", "1"), ("a (2).py", "2"), ("a.py", "3")]:
            archive.writestr(name, content)
    assert len(unpack(tmp_path / "d.zip", tmp_path / "in")) == 1
    assert contents(tmp_path / "in") == {"a.py": b"1", "a (2).py": b"2", "a (3).py": b"3"}


@pytest.mark.parametrize("flags", [0, 0x800])
def test_non_ascii_names_with_and_without_the_utf8_flag(tmp_path, flags):
    name = "学生/é.ipynb"
    path = write_zip(tmp_path / "d.zip", {name: b"x"})
    forge(path, name, flags=flags)
    data = bytearray(path.read_bytes())
    struct.pack_into("<H", data, 6, flags)
    path.write_bytes(data)
    assert unpack(path, tmp_path / "in") == []
    assert contents(tmp_path / "in") == {name: b"x"}


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"flags": 1}, "password"),
        ({"method": zipfile.ZIP_BZIP2}, "unusual method"),
        ({"size": limits.SUBMISSION_BYTES + 1}, "larger than"),
        ({"size": 10}, "damaged"),
        ({"packed": 3}, "damaged"),
    ],
)
def test_a_bad_entry_stops_nobody_and_its_student_is_seen(tmp_path, platform, fields, cause):
    files = entries(platform, [Upload(one, {"a.ipynb": b"x" * 9999}) for one in students(2)])
    bad = next(name for name in files if name.endswith(".ipynb"))
    forge(write_zip(tmp_path / "d.zip", files), bad, **fields)
    (skip,) = unpack(tmp_path / "d.zip", tmp_path / "in")
    assert skip.file == bad and cause in skip.reason
    attempts = read_download(tmp_path / "in").hand_ins
    assert [one.files["a.ipynb"].stat().st_size for one in attempts] == [0, 9999]


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("name", ["é" * 400 + ".ipynb", ("d" * 200 + "/") * 40 + "a.ipynb"])
def test_an_overlong_name_keeps_its_student_and_type(tmp_path, platform, name):
    (one,) = students(1)
    files = entries(platform, [Upload(one, {name: b"x"})])
    if platform in ("canvas", "blackboard"):
        files = {name.replace("/", "_"): content for name, content in files.items()}
    assert len(unpack(write_zip(tmp_path / "d.zip", files), tmp_path / "in")) == 1
    (hand_in,) = read_download(tmp_path / "in").hand_ins
    ((file, path),) = hand_in.files.items()
    assert (hand_in.attempt.student, file[-6:], path.read_bytes()) == (
        one.id(platform),
        ".ipynb",
        b"x",
    )


@pytest.mark.parametrize(
    ("files", "most", "cause"),
    [
        ({str(n): b"" for n in range(11)}, {"most_entries": 10}, "more than 10 files"),
        ({f"{n:0200}": b"" for n in range(5000)}, {"most_entries": 999}, "more than 999 files"),
        ({"a/" * 20 + "b": b""}, {"most_entries": 10}, "more than 10 files or folders"),
        ({"a": b"x" * 600, "b": b"x" * 600}, {"most_bytes": 1000}, "unpacks to more than"),
        ({"a/" * 51 + "b": b""}, {}, "more than 50 deep"),
    ],
)
def test_past_a_limit_nothing_is_written(tmp_path, files, most, cause):
    with pytest.raises(Unreadable, match=f"d.zip .*{cause}"):
        unpack(write_zip(tmp_path / "d.zip", files), tmp_path / "in", **most)
    assert not (tmp_path / "in").exists()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"size": 400 * limits.MB}, "times its size"), ({"packed": 999}, "overlap")],
)
def test_bombs_are_refused(tmp_path, fields, cause):
    names = ["first", "second", "third"]
    path = write_zip(tmp_path / "d.zip", dict.fromkeys(names, b"x"))
    for name in names:
        forge(path, name, **fields)
    with pytest.raises(Unreadable, match=cause):
        unpack(path, tmp_path / "in")


def test_what_is_no_zip_is_named(tmp_path):
    with pytest.raises(Unreadable, match="d.zip cannot be opened"):
        unpack(tmp_path / "d.zip", tmp_path / "in")
    path = write_zip(tmp_path / "d.zip", {"a": b"x"})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(Unreadable, match="d.zip .* cut short"):
        unpack(path, tmp_path / "in")


def test_random_damage_is_refused_or_survived_but_never_changes_content(tmp_path):
    files = {"a/é.ipynb": b"one" * 50, "b/c.py": b"two" * 50}
    whole = write_zip(tmp_path / "d.zip", files).read_bytes()
    chance, refused = random.Random(0), 0
    for trial in range(400):
        data = bytearray(whole)
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        (tmp_path / "d.zip").write_bytes(data)
        try:
            unpack(tmp_path / "d.zip", tmp_path / str(trial))
        except Unreadable:
            refused += 1
        assert set(contents(tmp_path / str(trial)).values()) <= {b"", *files.values()}
    assert 0 < refused < 400
