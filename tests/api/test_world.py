import gzip
import math
import subprocess
import sys

import numpy as np
import pytest
import trimesh

import vrmltool
from tests.support import SAMPLES, VRML1, VRML97, write_world
from vrmltool.nodes import (
    Anchor,
    Appearance,
    Box,
    Coordinate,
    Group,
    IndexedFaceSet,
    Inline,
    Material,
    PositionInterpolator,
    Script,
    Shape,
    Sphere,
    TimeSensor,
    Transform,
)

SMALL = {"size": (32, 32), "camera": "world"}


def centre(image):
    return image.getpixel((16, 16))


def glowing(colour):
    return Appearance(material=Material(diffuseColor=(0, 0, 0), emissiveColor=colour))


def test_a_world_built_from_nothing_is_valid_vrml97():
    ball = Shape(geometry=Sphere(radius=0.1))
    mover = Transform("Mover", children=[ball, ball])
    clock, path = TimeSensor(loop=True), PositionInterpolator(key=[0, 1], keyValue=[(0, 0, 0), (0, 2, 0)])
    world = vrmltool.World([mover, clock, path])
    world.route(clock, "fraction_changed", path, "set_fraction")
    world.route(path, "value_changed", "Mover", "translation")
    text = vrmltool.dumps(world)
    assert "DEF Shape Shape { geometry Sphere { radius 0.1 } }\n    USE Shape" in text
    assert "ROUTE PositionInterpolator.value_changed TO Mover.set_translation" in text
    assert vrmltool.validate(world) == []
    with vrmltool.simulate(vrmltool.loads(text)) as simulation:
        simulation.advance(0.25)
        assert simulation.value("Mover.translation") == pytest.approx((0, 0.5, 0))


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda: Sphere(radius=-1), ValueError),
        (lambda: Sphere(radius=math.nan), ValueError),
        (lambda: Sphere(radius="1"), TypeError),
        (lambda: Sphere(raduis=1), TypeError),
        (lambda: Box(size=(1, 2)), TypeError),
        (lambda: Material(diffuseColor=(255, 0, 0)), ValueError),
        (lambda: IndexedFaceSet(coordIndex=[0.5]), TypeError),
        (lambda: Coordinate(point=[(0, 0)] * 3), TypeError),
        (lambda: Transform(children=[Box()]), TypeError),
        (lambda: TimeSensor(isActive=True), AttributeError),
        (lambda: setattr(Sphere(), "size", 1), AttributeError),
        (lambda: vrmltool.World([Box()]), TypeError),
        (lambda: vrmltool.World().route(TimeSensor(), "time", Transform(), "scale"), ValueError),
    ],
)
def test_fields_are_checked(change, error):
    with pytest.raises(error):
        change()


def test_lists_and_arrays_change_in_place_without_touching_other_nodes():
    first, second = Transform(), Transform()
    first.children.append(Shape())
    world = vrmltool.loads(VRML97 + "Shape { geometry PointSet { coord DEF P Coordinate { point [ 1.50 2 3 ] } } }")
    assert "1.50 2 3" in world.dumps()
    world["P"].point[0, 1] = 7
    assert (len(first.children), second.children, "1.5 7 3" in world.dumps()) == (1, [], True)


def test_saving_keeps_comments_protos_and_what_is_not_understood():
    body = "PROTO P [ field SFFloat r 1 ] { Shape { geometry Sphere { radius IS r } } }\n"
    text = vrmltool.loads(VRML97 + body + "# mine\nDEF A P { r 2 }\nTransform { glow 1 }").dumps()
    assert all(part in text for part in ("radius IS r", "# mine\nDEF A P { r 2 }", "glow 1"))


def test_a_field_of_an_instance_reaches_its_body_and_its_proto_travels_with_it():
    planet = vrmltool.load(SAMPLES / "orrery.wrl")["Mars"]
    planet.radius = 0.5
    assert [sphere.radius for sphere in planet.standard.find(Sphere)] == [0.5]
    assert vrmltool.validate(vrmltool.World([planet])) == []


def test_save_packs_by_name_and_spares_the_input(tmp_path):
    path = write_world(tmp_path / "old.wrl", VRML1 + "Cube { }")
    world = vrmltool.load(path)
    world.save(tmp_path / "new.wrz")
    assert b"geometry Box" in gzip.decompress((tmp_path / "new.wrz").read_bytes())
    with pytest.raises(vrmltool.CallError):
        world.save(path)
    world.save(path, overwrite=True)
    assert (world.version, vrmltool.load(path).version) == ("1.0", "97")


def test_a_loss_is_never_silent():
    with pytest.warns(vrmltool.LossWarning, match="ends inside"):
        vrmltool.loads(VRML97 + "Group { children [ Shape {")


def test_a_route_to_a_node_that_was_never_added_is_refused():
    mover = Transform()
    world = vrmltool.World([mover])
    world.route(Transform(), "scale", mover, "scale")
    with pytest.raises(ValueError, match="not in the world"):
        world.dumps()


def test_render_leaves_the_world_as_it_was():
    world = vrmltool.load(SAMPLES / "door.wrl")
    before = world.dumps()
    shut = vrmltool.render(world, 2, size=(64, 48))
    opened = vrmltool.render(world, 2, size=(64, 48), inputs=[vrmltool.Click(0, "Handle")])
    assert shut.tobytes() != opened.tobytes()
    assert (world.dumps(), vrmltool.render(world, 2, size=(64, 48)).tobytes()) == (before, shut.tobytes())


def test_changes_between_steps_are_seen(tmp_path):
    square = Coordinate(point=[(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    shape = Shape(appearance=glowing((1, 0, 0)), geometry=IndexedFaceSet(coord=square, coordIndex=[0, 1, 2, 3]))
    world, points = vrmltool.World([shape]), square.point
    with vrmltool.simulate(world, **SMALL) as simulation:
        assert centre(simulation.render()) == (255, 0, 0)
        shape.set_color((0, 1, 0), "emissive")
        assert centre(simulation.render()) == (0, 255, 0)
        points[:, 0] += 3
        simulation.step(1)
        assert centre(simulation.render()) == (0, 0, 0)
        clock = TimeSensor(cycleInterval=4, loop=True)
        world.add(Shape(appearance=glowing((0, 0, 1)), geometry=Box()), clock)
        simulation.step(1)
        assert (centre(simulation.render()), clock.fraction_changed) == ((0, 0, 255), 0.5)


def test_a_step_walks_the_scene_only_after_its_structure_has_changed(monkeypatch):
    world = vrmltool.loads(VRML97 + "DEF C TimeSensor { loop TRUE enabled FALSE } DEF P ProximitySensor { } Group { }")
    clock, sensor, group = world.roots
    walks, walk = [], world._synchronised
    with vrmltool.simulate(world) as simulation:
        simulation.step()
        monkeypatch.setattr(world, "_synchronised", lambda: walks.append(1) or walk())
        clock.enabled, sensor.size = True, (50, 50, 50)
        simulation.advance(0.25)
        assert (clock.fraction_changed, sensor.isActive, len(walks)) == (0.25, True, 0)
        late = TimeSensor(loop=True, cycleInterval=2)
        group.children.append(late)
        simulation.advance(0.5)
        simulation.advance(1)
        assert (late.fraction_changed, len(walks)) == (0.5, 1)


def test_an_array_read_during_a_run_is_watched_from_then_on():
    corners = Coordinate(point=np.eye(3))
    world = vrmltool.World([Shape(geometry=IndexedFaceSet(coord=corners))])
    world.find(IndexedFaceSet)[0].coordIndex = [0, 1, 2]
    with vrmltool.simulate(world) as simulation:
        simulation.step()
        points = corners.point
        for reach in (2, 4):
            simulation.step()
            points *= 2
            assert simulation.parts()[0].vertices.max() == reach
        points[0, 0] = math.nan
        with pytest.raises(ValueError, match="finite"):
            simulation.step()


def test_an_inline_added_from_python_is_found_beside_the_world(tmp_path):
    vrmltool.World([Shape(appearance=glowing((0, 1, 1)), geometry=Box())]).save(tmp_path / "part.wrl")
    world = vrmltool.load(write_world(tmp_path / "main.wrl", ""))
    world.add(Inline(url="part.wrl"))
    assert centre(vrmltool.render(world, **SMALL)) == (0, 255, 255)


@pytest.mark.parametrize("clicks", [1, 7])
def test_turning_around_a_line_keeps_the_apex(clicks):
    cone = Transform()
    for _ in range(clicks):
        cone.rotate_around_line((1, 0, 0, 0.1), (0, 1, 0))
    angle = 0.1 * clicks
    assert cone.rotation == pytest.approx((1, 0, 0, angle))
    assert cone.translation == pytest.approx((0, 1 - math.cos(angle), -math.sin(angle)))  # t = u - Pu


def test_relative_and_absolute_moves():
    node = Transform(translation=(1, 0, 0), rotation=(0, 1, 0, 1))
    node.translate((0, 2, 0))
    node.rotate((0, 0, 1, 90), relative=False, degrees=True)
    assert (node.translation, node.rotation) == ((1, 2, 0), (0, 0, 1, math.pi / 2))
    node.translate(np.array([5, 5, 5]), relative=False)
    assert node.translation == (5, 5, 5)


def test_recolouring_a_part_spares_those_that_share_its_material():
    text = "Separator { Material { diffuseColor 0 0 1 shininess 0.9 } DEF A Cube { } DEF B Sphere { } }"
    world = vrmltool.loads(VRML1 + text)
    first, second = world.find(Shape)
    first.set_color((1, 0, 0))
    first.set_texture("wood.png")
    assert (first.get_color(), first.get_shininess(), first.get_texture()) == ((1, 0, 0), 0.9, ("wood.png",))
    assert (second.get_color(), second.get_texture()) == ((0, 0, 1), ())


def test_a_material_of_one_shape_keeps_its_name_and_so_its_routes():
    world = vrmltool.loads(VRML97 + "Shape { appearance Appearance { material DEF M Material { } } }")
    world.roots[0].set_transparency(0.5)
    assert world["M"].transparency == 0.5


def test_the_stubs_are_those_of_the_schema():
    root = SAMPLES.parent
    made = subprocess.run([sys.executable, "-m", "scripts.node_stubs"], cwd=root, capture_output=True, text=True)
    assert made.stdout == (root / "vrmltool" / "nodes.pyi").read_text(), "run `make generated`"


JOINT = """PROTO Joint [
  exposedField SFString name "" exposedField SFVec3f origin 0 0 0 exposedField SFString kind ""
  exposedField MFFloat values [] exposedField SFString file "" field SFInt32 inner 1 field SFInt32 find 2
] { Transform { translation IS origin } }
DEF J Joint { name "knee" origin 1 2 3 kind "hinge" values [ 1 2 ] file "a.stl" }"""


def test_a_field_of_any_name_is_read_set_and_saved():
    world = vrmltool.loads(VRML97 + JOINT)
    joint = world["J"]
    assert (joint.name, joint.origin, joint.kind, list(joint.values), joint.file) == (
        "knee",
        (1, 2, 3),
        "hinge",
        [1, 2],
        "a.stl",
    )
    joint.name, joint.origin, joint.kind, joint["values"], joint.inner, joint.find = "hip", (4, 5, 6), "ball", [7], 8, 9
    joint.def_name = "K"
    world.add(type(joint)("L", name="toe"))
    saved = vrmltool.loads(world.dumps())
    assert [saved["K"][name] for name in ("name", "kind", "inner", "find")] == ["hip", "ball", 8, 9]
    assert (saved["K"].standard.translation, list(saved["K"].values), saved["L"].name) == ((4, 5, 6), [7], "toe")


@pytest.mark.parametrize("name", ["kind", "values", "file", "inner", "standard", "radiu"])
def test_an_assignment_to_what_is_no_field_fails(name):
    with pytest.raises(AttributeError):
        setattr(Sphere(), name, 1)
    with pytest.raises(KeyError):
        Sphere()[name] = 1


def test_a_script_with_its_own_fields_is_a_script():
    assert len(vrmltool.loads(VRML97 + "Script { field SFBool on TRUE }").find(Script)) == 1


def test_a_list_of_children_is_the_nodes_own_until_it_is_replaced():
    first, second, third = Group("A"), Group("B"), Group("C")
    group = Group(children=first)
    children = group.children
    children.append(second)
    children.insert(0, third)
    children.remove(first)
    assert [child.name for child in vrmltool.loads(vrmltool.World(group).dumps()).roots[0].children] == ["C", "B"]
    group.children = []
    children.append(first)
    assert (children, group.children) == ([third, second, first], [])


def test_saving_keeps_two_protos_of_one_name_apart():
    parts = [
        vrmltool.loads(f"{VRML97}PROTO P [] {{ Shape {{ geometry {geometry} {{}} }} }} PROTO Q [] {{ P {{}} }} Q {{}}")
        for geometry in ("Box", "Cone")
    ]
    parts[0].add(parts[1], type(parts[0].roots[0])())
    saved = vrmltool.loads(parts[0].dumps())
    assert [type(node.standard.geometry).__name__ for node in saved] == ["Box", "Cone", "Box"]
    assert vrmltool.validate(saved) == []


def test_saving_keeps_a_proto_apart_from_the_standard_type_that_it_hides():
    world = vrmltool.loads(VRML97 + "PROTO Group [] { Shape {} } Group {}")
    world.add(Group())
    assert [type(node.standard).__name__ for node in vrmltool.loads(world.dumps())] == ["Shape", "Group"]


def test_an_anchor_keeps_its_viewpoint_among_others_of_that_name():
    text = VRML97 + 'DEF V Viewpoint { position 0 0 1 } DEF V Viewpoint { position 0 0 %d } Anchor { url "#V" }'
    world = vrmltool.loads(text % 2)
    world.add(vrmltool.loads(text % 3))
    saved = vrmltool.loads(world.dumps())
    assert [saved[anchor.url[0][1:]].position[2] for anchor in saved.find(Anchor)] == [2, 3]


def test_save_spares_its_source_and_what_it_inlines_from_any_folder(tmp_path, monkeypatch):
    write_world(tmp_path / "in" / "a.wrl", 'Inline { url "b.wrl" }')
    write_world(tmp_path / "in" / "b.wrl", "Group { }")
    monkeypatch.chdir(tmp_path)
    world = vrmltool.load("in/a.wrl")
    monkeypatch.chdir("in")
    for name in ("a.wrl", "b.wrl"):
        with pytest.raises(vrmltool.CallError, match="is an input"):
            world.save(name)
    world.save("../out/a.wrl")
    assert '"../in/b.wrl"' in (tmp_path / "out" / "a.wrl").read_text()
    assert '"b.wrl"' in world.dumps()


def test_the_time_defaults_to_that_of_the_last_input(tmp_path):
    world = vrmltool.World(Transform("Arm", children=Shape(geometry=Box())))
    vrmltool.export(world, tmp_path / "a.stl", inputs=[vrmltool.Send(2, "Arm.translation", (5, 0, 0))])
    assert trimesh.load(tmp_path / "a.stl").bounds[:, 0].tolist() == [4, 6]
