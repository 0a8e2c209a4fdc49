"""`publish --only` and `--hide`. Every hidden thing here has SECRET or the number 777 in it."""

from pathlib import Path

import pytest
from PIL import Image

from tests.support import VRML1, write_world
from tests.web.support import (
    eventually,
    get,
    get_played,
    image,
    names_in,
    publish,
    running,
    stored,
    stored_names,
    stored_text,
    unpacked,
)
from vrmltool.common.diagnostics import CallError, Sink
from vrmltool.common.part_options import PartOptions
from vrmltool.files.options import ReadOptions
from vrmltool.model.loading import load_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.remove_parts import without_parts
from vrmltool.web.selection import Selection

BALL = "Shape { geometry Sphere { radius 777 } }"
BOX = "Shape { geometry Box { } }"
POINTS = "Coordinate { point [ 0 0 0, 1 0 0, 0 1 0, 0 0 777 ] }"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("archive").mkdir()


def world(name, text):
    return write_world(Path("archive", name), text)


def reduced(text, **parts):
    path = world("a.wrl", text)
    return without_parts([path], ReadOptions(), PartOptions(**parts))[path.resolve()]


def drawn(path, **parts):
    sink = Sink()
    with simulate(load_world(path, sink), RunOptions(parts=PartOptions(**parts))) as simulation:
        draws = [
            (draw.geometry.kind.name, draw.matrix.tolist(), draw.colours().tolist()) for draw in simulation.view().draws
        ]
    assert not [diagnostic.message for diagnostic in sink.diagnostics if diagnostic.severity == "error"]
    return draws


@pytest.mark.parametrize(
    ("text", "stays"),
    [
        (f"{BOX} # SECRET\nDEF SECRET Transform {{ translation 777 0 0 children {BALL} }}", "Box"),
        (f"#---------- SOLID: SECRET.0\n{BALL}\n#---------- SOLID: Cell.0\n{BOX}", "Box"),
        (f"DEF SECRET Transform {{ translation 777 0 0 children DEF B {BOX} }} Group {{ children USE B }}", "DEF B"),
        (f"DEF B {BOX} DEF SECRET Transform {{ translation 777 0 0 children USE B }}", "DEF B"),
        (
            "DEF SECRET Shape { appearance Appearance { material DEF M Material { diffuseColor 1 0 0 } }"
            " geometry Sphere { radius 777 } } Shape { appearance Appearance { material USE M } geometry Box { } }",
            "DEF M",
        ),
        (f'DEF SECRET Inline {{ url "777.wrl" }} {BOX}', "Box"),
        (f"Switch {{ whichChoice 1 choice [ DEF SECRET {BALL} {BOX} ] }}", "Switch"),
        (f"PROTO P [ ] {{ {BALL} }} PROTO Q [ ] {{ P {{ }} }} DEF SECRET Q {{ }} {BOX}", "Box"),
        (
            "PROTO P [ field SFFloat r 1 ] { Shape { geometry Sphere { radius IS r } } } DEF SECRET P { r 777 } P { }",
            "PROTO",
        ),
        (
            "PROTO P [ field SFFloat r 1 ] { Group { children [ DEF SECRET Shape { geometry Sphere { radius IS r } }"
            f" {BOX} ] }} }} P {{ r 777 }}",
            "PROTO",
        ),
        (
            "PROTO P [ field MFNode c [ ] field MFNode list [ ] ] { Group { children IS c } }"
            f" P {{ c [ DEF SECRET {BALL} {BOX} ] list [ USE SECRET ] }}",
            "PROTO",
        ),
        (
            f"DEF SECRET Transform {{ children {BALL} }} DEF T TimeSensor {{ }} {BOX}"
            " DEF I PositionInterpolator { key 0 keyValue 777 0 0 }"
            " ROUTE T.fraction_changed TO I.set_fraction ROUTE I.value_changed TO SECRET.translation",
            "TimeSensor",
        ),
        (
            f"DEF T TimeSensor {{ }} DEF U TimeSensor {{ }} {BOX}"
            f" DEF SECRET Group {{ children {BALL} ROUTE T.cycleTime TO U.startTime }}",
            "ROUTE T.cycleTime",
        ),
        (f"{VRML1}Separator {{ DEF SECRET Separator {{ Sphere {{ radius 777 }} }} Cube {{ }} }}", "Cube"),
    ],
)
def test_the_rest_is_drawn_as_with_the_option_and_nothing_of_the_part_is_left(text, stays):
    result = reduced(text, hide=("SECRET",))
    assert "SECRET" not in result
    assert "777" not in result
    assert stays in result
    Path("archive/b.wrl").write_text(result)
    assert drawn(Path("archive/b.wrl")) == drawn(Path("archive/a.wrl"), hide=("SECRET",)) != []


def test_the_lights_of_a_group_that_is_not_chosen_work_on():
    result = reduced(f"Group {{ children [ PointLight {{ }} {BALL} ] }} DEF Kept {BOX}", only=("Kept",))
    assert "PointLight" in result
    assert "777" not in result


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOX, "no part is named 'SECRET'"),
        (f"DEF SECRET {BALL} Script {{ field SFNode n USE SECRET }}", "this Script holds 'SECRET'"),
        (f'DEF SECRET {BALL} Script {{ url "javascript: Browser.createVrmlFromString(x)" }}', "makes nodes"),
        (f"DEF G Group {{ children [ PointLight {{ }} {BALL} ] }} DEF SECRET Group {{ children USE G }}", "another"),
        (
            f"DEF SECRET Shape {{ geometry IndexedFaceSet {{ coord DEF C {POINTS} coordIndex [ 0 1 3 ] }} }}"
            " Shape { geometry IndexedFaceSet { coord USE C coordIndex [ 0 1 2 ] } }",
            "the points of a hidden Shape",
        ),
    ],
)
def test_a_part_that_cannot_be_taken_out_exactly_is_refused(text, cause):
    with pytest.raises(CallError, match=cause):
        reduced(text, hide=("SECRET",))


def test_a_second_run_withdraws_the_part_from_every_file_of_the_site():
    skin = 'Shape { appearance Appearance { texture ImageTexture { url "skin.png" } } geometry Sphere { radius 777 } }'
    world("lib.wrl", f"PROTO Inner [ ] {{ {BALL} }} PROTO Outer [ ] {{ {BOX} }}")
    world("motor.wrl", f"Background {{ }} {skin}")
    world("plain.wrl", BOX)
    world(
        "old.wrl",
        f'{VRML1}Separator {{ Cube {{ }} Texture2 {{ filename "old.png" }}'
        " Coordinate3 { point [ 0 0 0, 1 0 0, 0 777 0 ] } DEF SECRET IndexedFaceSet { coordIndex [ 0, 1, 2 ] } }",
    )
    world(
        "a.wrl",
        'EXTERNPROTO Inner [ ] "lib.wrl#Inner" EXTERNPROTO Outer [ ] "lib.wrl#Outer" Outer { } Inline { url "old.wrl" }'
        ' DEF SECRET Group { children [ Inner { } Inline { url "motor.wrl" } ] }',
    )
    image("archive/skin.png")
    image("archive/old.png")
    publish("archive", "site")
    assert {"motor.wrl", "skin.png", "old.png"} < stored_names()

    publish("archive", "site", "--hide", "SECRET", "--include", "*.png")
    worlds = {"a.wrl", "lib.wrl", "old.wrl", "plain.wrl"}
    assert names_in(Path("site")) == {"index.html", "a.wrl.html", "plain.wrl.html"}
    assert stored_names() == worlds
    assert stored_names("originals") == {"plain.wrl"}
    for name in worlds:
        assert "777" not in stored_text(name)
        assert "SECRET" not in stored_text(name)
    for name in worlds:
        write_world(Path("unpacked", name), stored_text(name))
    assert drawn(Path("unpacked/a.wrl")) == drawn(Path("archive/a.wrl"), hide=("SECRET",))


def test_the_example_in_a_library_loses_its_hidden_parts_and_keeps_the_rest():
    library = world("lib.wrl", f"PROTO P [ ] {{ {BOX} }} DEF SECRET Group {{ children [ P {{ }} {BALL} ] }} Fog {{ }}")
    path = world("a.wrl", f'EXTERNPROTO P [ ] "lib.wrl#P" P {{ }} DEF SECRET {BALL}')
    texts = without_parts([path], ReadOptions(), PartOptions(hide=("SECRET",)), [path, library])
    assert " ".join(texts[library.resolve()].split()).endswith(f"PROTO P [ ] {{ {BOX} }} Fog {{ }}")


def inlining(expression):
    """A world whose Script gives an Inline its URL."""
    code = f"function initialize() {{ inline.url = new MFString({expression}); }}"
    script = f'Script {{ field SFNode inline USE I directOutput TRUE url "javascript: {code}" }}'
    return f"Viewpoint {{ position 0 0 4 }} DEF SECRET {BALL} DEF I Inline {{ }} {script}"


def test_neither_an_avatars_original_nor_a_still_shows_what_stays_behind():
    world("avatar.wrl", f"PROTO Avatar [ ] {{ Group {{ children DEF SECRET {BALL} }} }} Avatar {{ }}")
    path = world("a.wrl", inlining("'../private.wrl'") + ' Inline { url "avatar.wrl" }')
    write_world(Path("private.wrl"), "Shape { geometry Sphere { } }")
    publish(path, "site", "--hide", "SECRET")
    assert not [path for path in Path("site").rglob("*.wrl*") if b"radius 777" in unpacked(path)]
    with Image.open(stored("a.jpg", "previews")) as still:
        darkest, brightest = still.convert("L").getextrema()
    assert brightest - darkest < 10


@pytest.mark.parametrize(("expression", "include"), [("'b.' + 'wrl'", ()), ("", ("*.wrl",))])
def test_a_world_that_was_not_searched_for_the_part_is_not_published(expression, include):
    world("b.wrl", f"DEF SECRET {BALL}")
    path = world("a.wrl", inlining(expression))
    with pytest.raises(CallError, match=r"b\.wrl may have hidden parts"):
        Selection(path, ReadOptions(), include, processes=1, parts=PartOptions(hide=("SECRET",)))


def test_the_live_view_serves_no_hidden_part_after_an_edit():
    path = world("a.wrl", f"DEF SECRET {BALL} {BOX}").resolve()
    with running("view", path, "--no-open", "--hide", "SECRET") as address:
        assert b"777" not in get_played(address, "a.wrl.html", "a.wrl")
        assert b"originals" not in get(address, "/a.wrl.html")[1]
        text = f"Shape {{ geometry Cone {{ }} }} DEF SECRET {BALL}"
        eventually(lambda: world("a.wrl", text) and b"Cone" in get_played(address, "a.wrl.html", "a.wrl"))
        assert b"777" not in get_played(address, "a.wrl.html", "a.wrl")
