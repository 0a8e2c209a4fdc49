import gzip
import json

import pytest

from tests.support import VRML1, vrml, write_world


def inventory(folder, *options):
    ran = vrml("info", folder, "--format", "json", *options)
    assert ran.exit_code == 0, ran.stderr
    return json.loads(ran.stdout)


def roles(folder):
    return {each["file"]: each["role"] for each in inventory(folder)["worlds"]}


def script(code):
    return f'Script {{ url "javascript: {code}" }}'


@pytest.fixture
def site(tmp_path):
    write_world(
        tmp_path / "town" / "hall.wrl",
        """WorldInfo { title " The\n hall " }
        EXTERNPROTO Lamp [ ] "/protos/LAMP.WRL" Lamp { }
        HUD { children Inline { url "chair.part" } }
        Anchor { url "../garden.wrl#Pond" }
        Anchor { url "http://Old.example:80/a.html" } Inline { url "http://old.example/b.wrl" }
        Shape { appearance Appearance { texture ImageTexture { url [ "gone.gif" "wall.gif" ] } } }
        Sound { source AudioClip { url "../sounds/bell.wav" } }
        Script { url "logic.js" } Script { url "Door.class" }""",
    )
    write_world(tmp_path / "protos" / "lamp.wrl", "PROTO Lamp [ ] { PointLight { } }")
    (tmp_path / "town" / "chair.part").write_bytes(gzip.compress(b"#VRML V2.0 utf8\nGroup { }"))
    (tmp_path / "garden.wrl").write_text(
        f'{VRML1}Separator {{ DEF Title Info {{ string "Garden" }}\nWWWInline {{ name "sounds\\\\bell.wav" }} }}'
    )
    (tmp_path / "town" / "logic.js").write_text("var picture = 'poster.jpg';")
    (tmp_path / "index.html").write_text('<![ <b>]><embed SRC="town/hall.wrl"><img src=logo.gif>')
    (tmp_path / "lost.wrl").write_text("<html>404</html>")
    for name in ("town/wall.gif", "town/poster.jpg", "logo.gif", "notes.txt", ".hidden"):
        (tmp_path / name).touch()
    return tmp_path


def test_a_site_is_listed_by_role(site):
    assert roles(site) == {
        "garden.wrl": "entry",
        "lost.wrl": "entry",
        "protos/lamp.wrl": "library",
        "town/chair.part": "inlined",
        "town/hall.wrl": "entry",
    }


def test_what_a_site_uses_lacks_and_leaves_over(site):
    found = inventory(site)
    assert [each["title"] for each in found["worlds"]] == ["Garden", None, None, None, "The hall"]
    assert [bool(each["error"]) for each in found["worlds"]] == [False, True, False, False, False]
    assert (found["dialects"], found["extensions"]) == ({"97": 3, "1.0": 1}, {"HUD": 1})
    assert found["languages"] == {"ECMAScript": 1, "Java": 1}
    assert found["hosts"] == {"old.example": 2}
    assert found["unused"] == ["notes.txt"]
    assert {each["file"]: [(by["file"], by["line"]) for by in each["named_by"]] for each in found["missing"]} == {
        "sounds/bell.wav": [("garden.wrl", 3), ("town/hall.wrl", 9)],
        "town/Door.class": [("town/hall.wrl", 10)],
    }


def test_the_text_ends_with_the_totals(site):
    text = vrml("info", site).stdout
    assert "  sounds/bell.wav  named by garden.wrl:3, town/hall.wrl:9\n" in text
    assert text.endswith("files       missing: 2, named by nothing: 1\n")


def test_a_world_that_a_script_names_is_an_entry_if_it_has_a_viewpoint(tmp_path):
    write_world(tmp_path / "a.wrl", script("var urls = ['room.wrl', 'vase.wrl'];"))
    write_world(tmp_path / "room.wrl", "Viewpoint { position 1 2 3 }")
    write_world(tmp_path / "vase.wrl", "Group { }")
    assert roles(tmp_path) == {"a.wrl": "entry", "room.wrl": "entry", "vase.wrl": "inlined"}


def test_worlds_that_inline_each_other_have_one_entry(tmp_path):
    write_world(tmp_path / "a.wrl", "Group { }")
    write_world(tmp_path / "b.wrl", 'Inline { url "c.wrl" } Inline { url "a.wrl" }')
    write_world(tmp_path / "c.wrl", 'Inline { url "b.wrl" }')
    assert roles(tmp_path) == {"a.wrl": "inlined", "b.wrl": "entry", "c.wrl": "inlined"}


def test_a_link_to_the_folder_itself_adds_no_worlds(tmp_path):
    (tmp_path / "again").symlink_to(".")
    write_world(tmp_path / "a.wrl", 'Inline { url "again/b.wrl" }')
    write_world(tmp_path / "b.wrl", 'Anchor { url "again/a.wrl" }')
    assert roles(tmp_path) == {"a.wrl": "entry", "b.wrl": "inlined"}


def test_a_title_stays_text(tmp_path):
    write_world(tmp_path / "a.wrl", 'WorldInfo { title "\x1b[2J" }')
    assert "\x1b" not in vrml("info", tmp_path).stdout + vrml("info", tmp_path / "a.wrl").stdout


def test_one_world_has_its_title_and_where_its_viewpoints_are(tmp_path):
    text = 'WorldInfo { } WorldInfo { title "Tower" } Transform { scale 2 2 2 children Viewpoint { position 1 2 3 } }'
    found = inventory(write_world(tmp_path / "a.wrl", text))
    assert (found["title"], found["viewpoints"][0]["position"]) == ("Tower", [2, 4, 6])


def test_a_url_in_a_library_may_be_relative_to_the_world_that_uses_it(tmp_path):
    write_world(tmp_path / "lib" / "bell.wrl", 'PROTO Bell [ ] { Sound { source AudioClip { url "ring.wav" } } }')
    write_world(tmp_path / "a.wrl", 'EXTERNPROTO Bell [ ] "lib/bell.wrl" Bell { }')
    (tmp_path / "ring.wav").touch()
    assert (inventory(tmp_path)["missing"], inventory(tmp_path)["unused"]) == ([], [])


def test_a_page_names_what_any_plug_in_or_a_refresh_would_load(tmp_path):
    write_world(tmp_path / "a.wrl", "Group {}")
    for name in ("first.gif", "second.gif", "third.gif"):
        (tmp_path / name).touch()
    page = '<IMG LOWSRC=first.gif><meta http-equiv=refresh content="1; url=second.gif"><!-- <img src=third.gif> -->'
    (tmp_path / "index.html").write_text(page)
    assert inventory(tmp_path)["unused"] == ["third.gif"]
