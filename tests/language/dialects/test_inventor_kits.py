"""Open Inventor's Files, kits, manipulators and extension nodes. The order of a kit's parts is Coin3D's."""

import gzip

import pytest

from tests.language.dialects.test_inventor_files import BLUE, RED, inventor, positions, saved, upgrade
from tests.support import vrml

TRIANGLE = "Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0 ] } FaceSet { }"
PARTS = {
    "part.iv": inventor(TRIANGLE),
    "part.wrl": "#VRML V2.0 utf8\nShape { geometry IndexedFaceSet { coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 0 ] } "
    "coordIndex [ 0 1 2 ] } }",
}


def exported_points(world):
    result = vrml("export", world, "-o", world.with_suffix(".obj"))
    assert result.exit_code == 0, result.stderr
    lines = world.with_suffix(".obj").read_text().splitlines()
    return {tuple(map(float, line.split()[1:4])) for line in lines if line.startswith("v ")}


@pytest.mark.parametrize("name", PARTS)
def test_a_file_is_drawn_in_its_place(tmp_path, name):
    (tmp_path / name).write_text(PARTS[name])
    world = saved(tmp_path, inventor(f"Translation {{ translation 0 0 5 }} File {{ name {name} }}"))
    assert exported_points(world) == {(0, 0, 5), (1, 0, 5), (0, 1, 5)}


@pytest.mark.parametrize("name", ["world.iv", "../part.iv", "missing.iv"])
def test_a_file_in_a_circle_or_outside_the_root_or_missing_is_a_loss(tmp_path, name):
    (tmp_path / "part.iv").write_text(PARTS["part.iv"])
    (tmp_path / "site").mkdir()
    world = saved(tmp_path / "site", inventor(f'Cube {{ }} File {{ name "{name}" }}'))
    result = vrml("export", world, "-o", tmp_path / "out.obj", "--root", tmp_path / "site")
    assert result.exit_code == 1
    assert "world.iv:3:" in result.stderr


@pytest.mark.parametrize(
    ("part", "text", "exit_code", "said"),
    [
        ("Group { Scale { } }", "Group { File { name part.iv } } Cube { }", 1, "a Scale in a File no longer acts"),
        ("BaseColor { }", "File { name part.iv } Cube { }", 1, "a BaseColor in a File no longer acts"),
        ("BaseColor { }", "File { name part.iv } Material { } Cube { }", 0, "a BaseColor in a File no longer acts"),
        ("FaceSet { }", "Coordinate3 { } File { name part.iv }", 1, "no longer inherit the current coordinates"),
        ("Cube { }", "BaseColor { } File { name part.iv }", 1, "no longer inherit the current Material"),
        ("Separator { Material { } } Cube { }", "BaseColor { } File { name part.iv }", 1, "the current Material"),
        ("Separator { Material { } Cube { } }", "BaseColor { } File { name part.iv }", 0, "the current Material"),
        ("Cube { }", "DrawStyle { style LINES } File { name part.iv }", 1, "the current DrawStyle"),
        ("DrawStyle { } Cube { }", "DrawStyle { style LINES } File { name part.iv }", 0, None),
        ("Scale { }", "Separator { File { name part.iv } } Cube { }", 0, None),
        ("Separator { Scale { } }", "File { name part.iv } Cube { }", 0, None),
    ],
)
def test_state_that_crossed_the_edge_of_a_file_is_reported(tmp_path, part, text, exit_code, said):
    (tmp_path / "part.iv").write_text(f"#Inventor V2.1 ascii\n{part}")
    result = vrml("upgrade", saved(tmp_path, inventor(text)))
    assert result.exit_code == exit_code
    assert said in result.stderr if said else "no longer" not in result.stderr


def test_the_upgrade_of_a_folder_makes_a_file_follow(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/part.iv").write_text(PARTS["part.iv"])
    saved(tmp_path / "in", inventor('File { name "part.iv" }'))
    assert vrml("upgrade", tmp_path / "in", "-o", tmp_path / "out").exit_code == 0
    assert '"part.wrl"' in (tmp_path / "out/world.wrl").read_text()


def test_the_inventory_counts_a_file_as_a_part_and_not_as_an_extension(tmp_path):
    (tmp_path / "part.iv").write_text(PARTS["part.iv"])
    saved(tmp_path, inventor('File { name "part.iv" }'))
    printed = vrml("info", tmp_path).stdout
    assert "inlined parts: 1" in printed
    assert "File" not in printed


@pytest.mark.parametrize(
    ("kind", "said"),
    [("Translate1Dragger", "of Open Inventor that is not read"), ("VRMLShape", "of Coin3D, not of Open Inventor")],
)
def test_a_node_that_is_not_read_is_a_loss_with_its_owner(tmp_path, kind, said):
    result = vrml("upgrade", saved(tmp_path, inventor(f"{kind} {{ }}")))
    assert result.exit_code == 1
    assert f"{kind} is a node {said}" in result.stderr


def test_the_parts_of_a_kit_act_in_the_order_of_its_catalogue():
    text = """ShapeKit {
        renderCaching OFF
        shape Sphere { }
        localTransform Transform { translation 1 0 0 }
        transform Transform { scaleFactor 2 2 2 }
        appearance AppearanceKit { material Material { diffuseColor 1 0 0 } }
        childList NodeKitListPart { containerNode Separator { ShapeKit { } } }
    } Cone { }"""
    child, own, after = upgrade(f"BaseColor {{ rgb 0 0 1 }} {text}").drawn
    assert (child.geometry.kind.name, child.position, child.material["diffuseColor"]) == ("Box", (0, 0, 0), RED)
    assert (own.geometry.kind.name, own.position, own.material["diffuseColor"]) == ("Sphere", (2, 0, 0), RED)
    assert (after.position, after.material["diffuseColor"]) == ((0, 0, 0), BLUE)


def test_a_scene_kit_has_its_camera_and_its_light():
    made = upgrade("""SceneKit {
        cameraList NodeKitListPart { containerNode Switch { whichChild 0 CameraKit { } } }
        lightList NodeKitListPart { containerNode Group { LightKit { } } }
        childList NodeKitListPart { containerNode Group { WrapperKit { contents Separator { Cube { } } } } }
    }""")
    assert len(made.all("Viewpoint")) == len(made.drawn[0].lights) == 1


def test_a_reset_inside_a_shared_kit_sees_each_matrix():
    kit = "DEF K Separator { WrapperKit { contents Separator { ResetTransform { } Cube { } } } }"
    assert positions(f"{kit} Translation {{ translation 1 0 0 }} USE K") == [(0, 0, 0)] * 2


def test_a_manipulator_is_its_transform_or_its_light():
    made = upgrade("PointLightManip { intensity 0.5 } TrackballManip { translation 1 2 3 } Cube { }")
    assert made.drawn[0].position == (1, 2, 3)
    assert made.one("PointLight")["intensity"] == 0.5
    assert made.says("without its handles")


def test_an_extension_node_is_drawn_as_its_alternate():
    made = upgrade("Gear { fields [ SFFloat teeth, SFNode alternateRep ] teeth 9 alternateRep Cone { } }")
    assert [shape.geometry.kind.name for shape in made.drawn] == ["Cone"]


@pytest.mark.parametrize(("count", "exit_code"), [(0, 0), (1, 1)])
def test_a_surround_scale_is_a_loss_if_it_has_a_container(tmp_path, count, exit_code):
    world = saved(tmp_path, inventor(f"SurroundScale {{ numNodesUpToContainer {count} }} Cube {{ }}"))
    assert vrml("upgrade", world, "-o", tmp_path / "out.wrl").exit_code == exit_code


@pytest.mark.parametrize("packed", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_binary_file_is_refused_with_the_way_to_convert_it(tmp_path, packed):
    (tmp_path / "part.iv").write_bytes(packed(b"#Inventor V2.1 binary  \n\0\0\0\x04Cube\0\0\0\0\0\0\0\0"))
    result = vrml("info", tmp_path / "part.iv")
    assert result.exit_code
    assert "ivcat -o" in result.stderr
