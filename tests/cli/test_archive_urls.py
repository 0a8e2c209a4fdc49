"""Mirrors, worlds with other names and authors' paths, through the commands."""

import gzip
import json
from pathlib import Path

import pytest

from tests.support import vrml, write_world

OLD_CONE = b"#VRML V1.0 ascii\nCone { height oops }\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("stored", [OLD_CONE, gzip.compress(OLD_CONE, mtime=0), b"\xef\xbb\xbf" + OLD_CONE])
@pytest.mark.parametrize("linked_by", ["world", "page"])
def test_a_linked_file_with_a_vrml_header_is_a_world(stored, linked_by):
    url = "http://old.example/show.cgi?id=2"
    write_world(Path("m/old.example/a.wrl"), f'Anchor {{ url "{url}" }}' if linked_by == "world" else "")
    Path("m/old.example/a.html").write_text(f'<embed src="{url}">' if linked_by == "page" else "")
    for name in ("show.cgi@id=2", "a.bak"):
        Path("m/old.example", name).write_bytes(stored)

    summary = json.loads(vrml("info", "m", "--format", "json").stdout)
    assert [world["file"] for world in summary["worlds"]] == ["old.example/a.wrl", "old.example/show.cgi@id=2"]
    assert summary["passed_over"] == ["old.example/a.bak"]
    report = vrml("validate", "m").stdout
    assert "show.cgi@id=2:2:" in report
    assert "a.bak:" not in report
    vrml("upgrade", "m", "-o", "new")
    upgraded = Path("new/old.example/show.cgi@id=2").read_bytes()
    assert (gzip.decompress(upgraded) if stored.startswith(b"\x1f") else upgraded).startswith(b"#VRML V2.0 utf8")
    assert Path("new/old.example/a.bak").read_bytes() == stored


def test_a_folder_may_have_only_worlds_with_other_names():
    write_world(Path("m/show.cgi"), "Shape { geometry Box { } }")
    Path("m/index.html").write_text('<embed src="show.cgi">')
    for command in (["info"], ["validate"], ["upgrade", "-o", "new"], ["export", "-o", "meshes/", "--format", "stl"]):
        ran = vrml(*command, "m")
        assert (ran.exit_code, "passed over" in ran.stdout + ran.stderr) == (0, False)
    assert Path("meshes/show.stl").is_file()


def test_authors_paths_give_one_warning_and_only_an_upgrade_rewrites_them():
    write_world(Path("parts/chip.wrl"), "Shape { geometry Box { } }")
    board = write_world(Path("board.wrl"), 'Inline { url "C:/me/parts/chip.wrl" }\n' * 3)
    text = board.read_text()

    info = vrml("info", board, "--format", "json")
    assert (info.exit_code, json.loads(info.stdout)["triangles"]) == (0, 3 * 12)
    assert info.stderr.count("warning[unportable-url]") == 1
    report = vrml("validate", "--fix", board).stdout
    assert "warning[missing-file]" in report
    assert "is taken to mean 'parts/chip.wrl'" in report
    assert board.read_text() == text
    upgrade = vrml("upgrade", board)
    assert upgrade.stdout.count('"parts/chip.wrl"') == 3
    assert upgrade.stderr.count("warning[unportable-url]") == 1


def test_a_stored_baseline_and_ignore_comments_still_cover_authors_paths():
    write_world(Path("maps/p.wrl"), "PROTO P [] { Group { } } Shape { geometry Box { } }")
    lines = [
        'EXTERNPROTO P [] "C:/me/maps/p.wrl" P { }',
        'Inline { url "/home/me/maps/p.wrl" }',
        'Inline { url "HD:me:maps:p.wrl" }',
        'Inline { url "C:/me/maps/p.wrl" } # vrml: ignore[missing-file]',
        'Inline { url ["C:/me/maps/p.wrl" "maps/p.wrl"] }',
        'Anchor { url "file:///home/me/maps/p.wrl" children Shape { geometry Box { } } }',
    ]
    write_world(Path("a.wrl"), "\n".join(lines))
    listed = {
        "missing-file": {"PROTO P": 1, 'Inline.url > "/home/me/maps/p.wrl"': 1},
        "remote-url": {'Inline.url > "HD:me:maps:p.wrl"': 1},
    }
    Path("known.json").write_text(json.dumps({"format": "vrmltool-baseline", "version": 1, "files": {"a.wrl": listed}}))
    ran = vrml("validate", "a.wrl", "--strict", "--baseline", "known.json")
    assert ran.exit_code == 0, ran.output
    assert "3 in the baseline" in ran.output


def test_an_upgrade_keeps_the_strings_that_a_script_may_join():
    for name in ("index.html", "w/b.png", "w/show.cgi"):
        Path("old.example/w").mkdir(parents=True, exist_ok=True)
        Path("old.example", name).touch()
    strings = ['"http://old.example/"', '"/"', '"/b.png"', '"http://old.example/w/show.cgi?id="']
    world = write_world(Path("old.example/w/a.wrl"), f"Script {{ field MFString parts [ {' '.join(strings)} ] }}")
    upgraded = vrml("upgrade", world).stdout
    assert [string for string in strings if string not in upgraded] == []
