"""A dying child may delete its own files while we do, and that must not fail a run."""

import shutil

from polygrade.sandbox.launch import remove_folder


def test_a_file_that_vanishes_meanwhile_with_nothing_on_the_path(tmp_path, monkeypatch):
    def vanished(_):
        raise FileNotFoundError("db")

    (tmp_path / "scratch" / "db").mkdir(parents=True)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        patch.setattr(shutil, "rmtree", vanished)
        remove_folder(tmp_path / "scratch")
    assert not (tmp_path / "scratch").exists()
