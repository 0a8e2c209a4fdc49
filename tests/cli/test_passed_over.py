"""A folder run names the files that may hold worlds and that it has not read."""

import gzip
import json

import pytest

from tests.support import VRML97, vrml, write_world
from vrmltool.files.passed_over import passed_over

BOX = "Shape { geometry Box {} }"
UNREAD = {
    "work.ZIP": b"PK",
    "work.x3db": b"\xe0\0\0\1",
    "work.wrl.txt": b"Shape {}",
    "saved.txt": ("\ufeff" + VRML97).encode("utf-16-le"),
    "packed": gzip.compress(VRML97.encode()),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_world(tmp_path / "in/a.wrl", BOX)
    for name, data in {**UNREAD, "notes.txt": b"About #VRML V2.0", "a.wrl.png": b"\x89PNG"}.items():
        (tmp_path / "in" / name).write_bytes(data)
    return tmp_path / "in"


@pytest.mark.parametrize(
    "call",
    [
        "validate in",
        "print --check in",
        "upgrade in -o out",
        "render in -o out/ --size 8x8",
        "export in -o out --format stl",
        "export in -o out --format x3d",
    ],
)
def test_every_folder_run_names_them(folder, call):
    output = vrml(*call.split(), "-j1").output
    assert "passed over 5 files that may hold worlds" in output
    assert all(name in output for name in UNREAD) and "notes.txt" not in output


def test_the_inventory_lists_them(folder):
    assert json.loads(vrml("info", "in", "--format", "json").stdout)["passed_over"] == sorted(UNREAD)
    assert "were passed over\n  packed\n" in vrml("info", "in").stdout


def test_they_are_named_when_there_is_nothing_else(folder):
    (folder / "a.wrl").unlink()
    ran = vrml("validate", "in")
    assert ran.exit_code == 2 and "work.ZIP" in ran.stderr


@pytest.mark.parametrize("call", ["validate in", "upgrade in -o out"])
def test_a_file_that_was_inlined_is_not_passed_over(folder, call):
    write_world(folder / "a.wrl", 'Inline { url "packed" }')
    assert "passed over 4 files" in vrml(*call.split(), "-j1").output


def test_a_link_that_leads_out_is_named(folder):
    (folder / "b.wrl").symlink_to(write_world(folder.parent / "private.wrl", BOX))
    assert folder / "b.wrl" in passed_over([folder])
