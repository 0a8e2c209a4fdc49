import json

import numpy as np
import pytest

import vrmltool
from tests.formats.gltf_reader import Glb
from tests.support import VRML1, load, vrml, with_header, write_world
from vrmltool.common.part_options import PartOptions, millimetres
from vrmltool.runtime.simulation import RunOptions, Simulation


def cube(x, name=""):
    """A unit cube whose middle is at x, so that a box tells which cubes are in it."""
    shape = (name and f"DEF {name} ") + "Shape { geometry Box { size 1 1 1 } }"
    return f"Transform {{ translation {x} 0 0 children {shape} }}"


CART = f"""PROTO Axle [ field MFNode on [] ] {{ DEF Rod Group {{ children IS on }} }}
DEF Front Axle {{ on [ {cube(1, "Wheel1")} {cube(2, "Wheel2")} ] }}
DEF Body Group {{ children [ {cube(4)} {cube(8, "Seat")} DEF Clock TimeSensor {{ }} ] }}
Transform {{ translation 16 0 0 children Shape {{
  appearance Appearance {{ material DEF Gold Material {{ }} }} geometry Box {{ size 1 1 1 }} }} }}
"""
SOLID = "#---------- SOLID: {}\n\tShape {{ geometry Box {{ size {} 1 1 }} }}\n"
DETECTOR = SOLID.format("World.0", 100) + SOLID.format("/a/b#Cell[x]:1", 4) + SOLID.format("/a/b#Cell[x]:2", 2)


def measured(text, *options):
    """The number of shapes, and how far they reach along X."""
    ran = vrml("info", "-", "--format", "json", *options, stdin=with_header(text))
    found = json.loads(ran.stdout)
    return found["shapes"], found["box"][0], found["box"][3]


@pytest.mark.parametrize(
    ("options", "count", "first", "last"),
    [
        ("--only Front", 2, 1, 2),
        ("--only Rod", 2, 1, 2),
        ("--only Front/Rod", 2, 1, 2),
        ("--only Wheel?", 2, 1, 2),
        ("--only Wheel2 --only Seat", 2, 2, 8),
        ("--only Body --hide Seat", 1, 4, 4),
        ("--only Seat --only Wheel1 --hide Body", 1, 1, 1),
        ("--hide Wheel* --hide Gold", 2, 4, 8),
        ("--only Shape#3", 1, 4, 4),
    ],
)
def test_only_and_hide(options, count, first, last):
    assert measured(CART, *options.split()) == (count, first - 0.5, last + 0.5)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_geant4s_comments_name_its_solids_with_or_without_the_copy_number(line_end):
    text = (DETECTOR + "#---------- POLYLINE\nShape { geometry Box { size 1 1 1 } }").replace("\n", line_end)
    assert measured(text, "--hide", "World") == measured(text, "--hide", "World.0") == (3, -2, 2)
    assert measured(text, "--only", "/a/b#Cell[x]") == (2, -2, 2)
    assert measured(text, "--only", "*:2") == (1, -1, 1)


def test_geant4s_comments_in_vrml1():
    solids = (f"#---------- SOLID: {name}\nSeparator {{ Cube {{ width {size} }} }}\n" for name, size in ("A8", "B2"))
    assert measured(VRML1 + "Separator {\n" + "".join(solids) + "}", "--hide", "A") == (1, -1, 1)


def test_a_wrong_name_is_an_error_unless_a_folder_is_drawn(tmp_path):
    path = write_world(tmp_path / "in" / "cart.wrl", CART)
    ran = vrml("info", path, "--hide", "Seet")
    assert ran.exit_code == 2
    assert "did you mean 'Seat'?" in ran.stderr
    assert "'Clock' is a TimeSensor" in vrml("info", path, "--only", "Clock").stderr
    assert vrml("render", path.parent, "--hide", "Seet", "--size", "8x8", "-o", f"{tmp_path}/out/").exit_code == 0


def test_framing_follows():
    def picture(text, **options):
        return np.asarray(vrmltool.render(vrmltool.loads(with_header(text)), size=(40, 30), **options))

    assert np.array_equal(picture(CART, only="Seat"), picture(cube(8)))
    assert not np.array_equal(picture(CART), picture(cube(8)))


def test_a_hidden_group_keeps_its_lights_in_gltf(tmp_path):
    path = write_world(
        tmp_path / "a.wrl", f"DEF Lamp Group {{ children [ PointLight {{ }} {cube(1)} ] }} {cube(2, 'B')}"
    )
    assert vrml("export", path, "--hide", "Lamp", "-o", tmp_path / "a.glb").exit_code == 0
    nodes = Glb((tmp_path / "a.glb").read_bytes()).json["nodes"]
    assert [node["name"] for node in nodes if "mesh" in node] == ["B"]
    assert sum("extensions" in node for node in nodes) == 1


def test_lengths():
    assert [*map(millimetres, ("2.54mm", "0.1in", "100 mil", "m", "1e3µm", ".5CM"))] == [2.54, 2.54, 2.54, 1000, 1, 5]
    for wrong in ("2.54", "0mm", "-1mm", "1e999m", "3 furlongs", "", 2.54):
        with pytest.raises(ValueError, match=r"such as 2\.54mm"):
            millimetres(wrong)


def test_each_world_takes_unit_and_axis_from_its_nearest_settings_unless_the_call_states_them(tmp_path):
    def stated(world, **call):
        with Simulation(load(write_world(tmp_path / world, "")), RunOptions(parts=PartOptions(**call))) as simulation:
            return simulation.options.parts.unit, simulation.options.parts.up

    (tmp_path / "robot").mkdir()
    (tmp_path / "vrml.toml").write_text('unit = "0.1in"\nup = "z"')
    (tmp_path / "robot" / "vrml.toml").write_text('unit = "m"')
    assert [stated("pins/a.wrl"), stated("robot/a.wrl")] == [(2.54, "z"), (1000, None)]
    assert stated("pins/a.wrl", up="y") == (2.54, "y")
    (tmp_path / "vrml.toml").write_text("unit = 2.54")
    assert "unit has to be a length, such as 2.54mm" in vrml("info", tmp_path / "pins" / "a.wrl").stderr
