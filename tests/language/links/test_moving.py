"""Links lead to the same things after an upgrade has renamed nodes or written the world elsewhere."""

import re

import pytest

from tests.support import VRML1, vrml, write_world

SCRIPT = """Script { url "javascript: function f() { Browser.loadURL(new MFString('%s'), p); }" }"""


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ('Inline { url "%s" }', "b.wrl", "../../in/b.wrl"),
        ('Inline { url "%s" }', "absent.wrl", "../../in/absent.wrl"),
        ('Inline { url "%s" }', "../out/deep/c.wrl", "c.wrl"),
        ('Anchor { url "%s" }', "a.wrl#V", "new.wrl#V"),
        *(('Anchor { url "%s" }', url, url) for url in ("#V", "http://example.com/a", "/top.wrl", "mailto:a")),
        ('EXTERNPROTO P [] "%s"', "./b.wrl#P", "../../in/b.wrl#P"),
        ('PROTO P [ field MFString u "%s" ] { Inline { url IS u } }', "absent.wrl", "../../in/absent.wrl"),
        ('PROTO P [ field MFString u [] ] { Inline { url IS u } } P { u "%s" }', "b.wrl", "../../in/b.wrl"),
        ('PROTO P [ field MFString s [] ] { Text { string IS s } } Shape { geometry P { s "%s" } }', "b.wrl", "b.wrl"),
        ('Script { field SFString next "%s" }', "b.wrl", "../../in/b.wrl"),
        ('Script { field SFString label "%s" }', "Hello", "Hello"),
        (SCRIPT, "b.wrl#V", "../../in/b.wrl#V"),
        (VRML1 + "WWWInline { name %s }", "b.wrl", "../../in/b.wrl"),
    ],
)
def test_relative_urls_follow_a_world_to_another_folder(tmp_path, text, before, after):
    write_world(tmp_path / "in" / "b.wrl", "")
    write_world(tmp_path / "in" / "a.wrl", text % before)
    vrml("upgrade", "in/a.wrl", "-o", "out/deep/new.wrl")
    assert re.search(f"""["']{re.escape(after)}["']""", (tmp_path / "out" / "deep" / "new.wrl").read_text())


def test_a_url_that_works_in_the_new_folder_stays(tmp_path):
    for folder in ("in", "out"):
        write_world(tmp_path / folder / "b.wrl", "")
    vrml("upgrade", write_world(tmp_path / "in" / "a.wrl", 'Inline { url "b.wrl" }'), "-o", "out/a.wrl")
    assert '"b.wrl"' in (tmp_path / "out" / "a.wrl").read_text()


def test_a_name_that_a_script_builds_is_warned_of(tmp_path):
    write_world(tmp_path / "a.wrl", SCRIPT % "room' + n + '.wrl")
    assert "[url-not-moved]" in vrml("upgrade", "a.wrl", "-o", "out/a.wrl").stderr


@pytest.mark.parametrize(
    "target",
    ["DEF Room_1 Group { } DEF Room.1 Viewpoint { }", VRML1 + "DEF Room_1 Cube { } DEF Room.1 PerspectiveCamera { }"],
)
def test_fragments_follow_renamed_viewpoints_and_protos_across_a_folder(tmp_path, target):
    own = 'WWWAnchor { name "#Room.1" Cube { } }' if VRML1 in target else 'Anchor { url "#Room.1" }'
    write_world(tmp_path / "in" / "b.wrl", f"{target} {own}")
    write_world(tmp_path / "in" / "lib.wrl", "PROTO 3Chair [] { Group { } }")
    write_world(tmp_path / "in" / "a.wrl", f'EXTERNPROTO C [] "lib.wrl#3Chair" C {{ }} {SCRIPT % "b.wrl#Room.1"}')
    vrml("upgrade", "in", "-o", "out")
    first, second = ((tmp_path / "out" / name).read_text() for name in ("a.wrl", "b.wrl"))
    name = re.search(r"DEF (\S+) Viewpoint", second)[1]
    assert (f'"#{name}"' in second, f"'b.wrl#{name}'" in first, '"lib.wrl#_3Chair"' in first) == (True, True, True)
    assert vrml("info", "out/a.wrl").exit_code == 0


def test_links_that_leave_an_upgraded_folder_still_work(tmp_path):
    write_world(tmp_path / "common" / "b.wrl", "")
    write_world(tmp_path / "site" / "c.wrl", "")
    write_world(tmp_path / "site" / "a.wrl", 'Inline { url "../common/b.wrl" } Inline { url "../site/c.wrl" }')
    vrml("upgrade", "site", "-o", "out/new")
    assert re.findall('"(.*)"', (tmp_path / "out" / "new" / "a.wrl").read_text()) == ["../../common/b.wrl", "c.wrl"]


@pytest.mark.parametrize("url", ["/parts/b.wrl", "../Parts/B.WRL", "..\\\\parts\\\\b.wrl"])
def test_a_url_that_only_a_tolerant_reader_follows_becomes_a_plain_relative_one(tmp_path, url):
    write_world(tmp_path / "site" / "parts" / "b.wrl", "")
    write_world(tmp_path / "site" / "rooms" / "a.wrl", f'Inline {{ url "{url}" }}')
    assert "missing-file" not in vrml("validate", "site").stdout
    vrml("upgrade", "site", "-o", "out")
    assert '"../parts/b.wrl"' in (tmp_path / "out" / "rooms" / "a.wrl").read_text()
