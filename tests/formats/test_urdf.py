"""URDF export. The expected values are worked out by hand; the corpus check `export_urdf` uses other readers."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from pytest import approx
from scipy.spatial.transform import Rotation

import vrmltool
from tests.support import vrml, write_world

PROTOS = """
PROTO Joint [
  exposedField SFVec3f translation 0 0 0  exposedField SFRotation rotation 0 0 1 0  exposedField SFVec3f center 0 0 0
  exposedField SFVec3f scale 1 1 1  exposedField MFNode children []  field SFString name ""
  field SFString jointType ""  field SFVec3f jointAxis 0 0 1  field MFFloat llimit []  field MFFloat ulimit []
  field MFFloat lvlimit []  field MFFloat uvlimit []  field MFFloat climit []
  field SFFloat gearRatio 1  field SFFloat torqueConst 1
] { Transform {
  translation IS translation rotation IS rotation center IS center scale IS scale children IS children } }
PROTO Segment [
  field SFFloat mass 0  field SFVec3f centerOfMass 0 0 0  field MFFloat momentsOfInertia []
  exposedField MFNode children []
] { Group { children IS children } }
PROTO Surface [ exposedField MFNode visual []  exposedField MFNode collision [] ] { Group { children IS visual } }
PROTO Gyro [ field SFInt32 sensorId -1 ] { Group { } }
PROTO ExtraJoint [ field SFString link1Name ""  field SFString link2Name "" ] { Group { } }
"""
CUBE = "Shape { appearance Appearance { material Material { diffuseColor 1 0 0 } } geometry Box { } }"
BLUE_CUBE = CUBE.replace("1 0 0", "0 0 1 transparency 0.2")
ARM = f'DEF A Joint {{ jointType "rotate" children DEF Arm Segment {{ children {CUBE} }} }}'
QUARTER = math.pi / 2


class Export:
    def __init__(self, folder, text, *options, unit="m", protos=PROTOS):
        self.folder = folder
        source = write_world(folder / "robot.wrl", protos + text)
        self.ran = vrml("export", source, "-o", folder / "robot.urdf", *(["--unit", unit] if unit else []), *options)

    def find(self, path):
        return ElementTree.parse(self.folder / "robot.urdf").findall(path)

    def names(self, tag):
        return [element.get("name") for element in self.find(tag)]

    def numbers(self, path, *attributes):
        (element,) = self.find(path)
        return [float(word) for attribute in attributes for word in element.get(attribute).split()]

    def meshes(self, link, purpose="visual"):
        elements = self.find(f"link[@name='{link}']/{purpose}/geometry/mesh")
        return [trimesh.load_mesh(self.folder / element.get("filename")) for element in elements]


def test_a_link_is_in_metres_and_in_its_own_frame(tmp_path):
    boom = f"DEF Boom Segment {{ children Transform {{ translation 0 0 5 children {CUBE} }} }}"
    elbow = f'DEF Elbow Joint {{ jointType "rotate" jointAxis 0 2 0 translation 0 0 30 children {boom} }}'
    robot = Export(tmp_path, f'DEF Hip Joint {{ jointType "fixed" translation 7 0 0 children {elbow} }}', unit="cm")
    assert robot.ran.exit_code == 0 and not robot.ran.stderr
    assert robot.names("link") == ["world", "Hip_link", "Boom"]
    assert robot.find("joint[@name='Elbow']/parent")[0].get("link") == "Hip_link"
    assert robot.numbers("joint[@name='Elbow']/origin", "xyz", "rpy") == approx([0, 0, 0.3, 0, 0, 0])
    assert robot.numbers("joint[@name='Elbow']/axis", "xyz") == [0, 1, 0]
    for purpose in ("visual", "collision"):
        assert robot.meshes("Boom", purpose)[0].bounds.ravel() == approx([-0.01, -0.01, 0.04, 0.01, 0.01, 0.06])


@pytest.mark.parametrize(
    ("fields", "kind", "limits", "status"),
    [
        ('jointType "rotate"', "continuous", None, 0),
        ('jointType "rotate" uvlimit 3 lvlimit -2', "continuous", {"effort": 1e6, "velocity": 2}, 0),
        (
            'jointType "rotate" llimit -1 ulimit 2 uvlimit 3 climit 2 gearRatio 100 torqueConst 0.25',
            "revolute",
            {"lower": -1, "upper": 2, "effort": 50, "velocity": 3},
            0,
        ),
        (
            'jointType "slide" ulimit 20 uvlimit 5',
            "prismatic",
            {"lower": -1e6, "upper": 0.2, "effort": 1e6, "velocity": 0.05},
            0,
        ),
        ('jointType "free"', "floating", None, 0),
        ("", "fixed", None, 0),
        ('jointType "crawler"', "fixed", None, 1),
        ('jointType "screw"', "fixed", None, 1),
        ('jointType "rotate" jointAxis 0 0 0', "fixed", None, 1),
    ],
)
def test_types_and_limits(tmp_path, fields, kind, limits, status):
    robot = Export(tmp_path, f"Joint {{ {fields} children {CUBE} }}", unit="cm")
    assert (robot.find("joint")[0].get("type"), robot.ran.exit_code) == (kind, status)
    found = [{name: float(value) for name, value in limit.items()} for limit in robot.find("joint/limit")]
    assert found == ([limits] if limits else [])


def test_a_joint_with_no_type_is_reported(tmp_path):
    assert "no jointType is fixed" in Export(tmp_path, "Joint { llimit -1 ulimit 1 }").ran.stderr


def test_an_axis_may_be_a_letter_and_a_joint_without_types_is_a_hinge(tmp_path):
    protos = PROTOS.replace('field SFString jointType ""  field SFVec3f jointAxis 0 0 1', 'field SFString jointAxis ""')
    robot = Export(tmp_path, 'Joint { jointAxis "X" }', protos=protos)
    assert robot.numbers("joint[@type='continuous']/axis", "xyz") == [1, 0, 0]


@pytest.mark.parametrize("rotation", [(0, 1, 0, QUARTER), (0.6, 0, 0.8, 2), (-(3**-0.5), 3**-0.5, 3**-0.5, 2.0943951)])
def test_a_joints_rotation_becomes_roll_pitch_and_yaw(tmp_path, rotation):
    robot = Export(tmp_path, f"Joint {{ rotation {' '.join(map(str, rotation))} }}")
    written = Rotation.from_euler("xyz", robot.numbers("joint/origin", "rpy"))
    assert written.as_rotvec() == approx(np.multiply(rotation[:3], rotation[3]), abs=1e-6)


def test_a_joint_turns_about_its_center_and_its_scale_goes_into_what_it_holds(tmp_path):
    inner = 'Transform { translation 0 1 0 children DEF B Joint { jointType "slide" llimit 0 ulimit 1 } }'
    fields = f'jointType "rotate" translation 0 0 5 center 1 0 0 scale 2 2 2 rotation 0 0 1 {QUARTER}'
    robot = Export(tmp_path, f"DEF A Joint {{ {fields} children [ {CUBE} {inner} ] }}")
    assert robot.numbers("joint[@name='A']/origin", "xyz", "rpy") == approx([1, 0, 5, 0, 0, QUARTER])
    assert robot.meshes("A_link")[0].bounds.ravel() == approx([-4, -2, -2, 0, 2, 2], abs=1e-6)
    assert robot.numbers("joint[@name='B']/origin", "xyz") == approx([-2, 2, 0])
    assert robot.numbers("joint[@name='B']/limit", "upper") == approx([2])


def test_a_mirrored_joint_turns_the_other_way_and_keeps_its_faces_outward(tmp_path):
    robot = Export(tmp_path, f"Transform {{ scale -1 1 1 children {ARM} }}")
    assert robot.numbers("joint/origin", "rpy") == [0, 0, 0]
    assert robot.numbers("joint/axis", "xyz") == [0, 0, -1]
    assert robot.meshes("Arm")[0].volume == approx(8)


def test_up_y_stands_the_robot_upright(tmp_path):
    robot = Export(tmp_path, "Joint { translation 0 2 0 }", "--up", "y")
    assert robot.numbers("joint/origin", "xyz", "rpy") == approx([0, 0, 2, QUARTER, 0, 0])


def test_the_segments_of_a_link_are_summed(tmp_path):
    first = "Segment { mass 3 momentsOfInertia [ 1 0 0  0 1 0  0 0 1 ] }"
    second = "Segment { mass 1 centerOfMass 4 0 0 momentsOfInertia [ 2 0 0  0 3 0  0 0 4 ] }"
    turned = f"Transform {{ translation 4 0 0 rotation 0 0 1 {QUARTER} children {second} }}"
    robot = Export(tmp_path, f"Joint {{ translation 9 9 9 children [ {first} {turned} ] }}", unit="10m")
    assert robot.numbers("link/inertial/mass", "value") == [4]
    assert robot.numbers("link/inertial/origin", "xyz") == approx([10, 10, 0])
    # The second mass is at (4, 4, 0), so the offsets add 3 * 1 + 1 * 9 = 12 for each of X and Y.
    inertia = robot.numbers("link/inertial/inertia", "ixx", "iyy", "izz", "ixy", "ixz", "iyz")
    assert inertia == approx([100 * value for value in (16, 15, 29, -12, 0, 0)])


def test_each_colour_is_a_mesh_and_they_collide_as_one(tmp_path):
    robot = Export(tmp_path, f"DEF A Joint {{ children [ {CUBE} {BLUE_CUBE} {CUBE} ] }}")
    colours = [element.get("rgba") for element in robot.find("link/visual/material/color")]
    counts = [len(mesh.faces) for mesh in robot.meshes("A_link")]
    assert dict(zip(colours, counts, strict=True)) == {"1 0 0 1": 24, "0 0 1 0.8": 12}
    assert [len(mesh.faces) for mesh in robot.meshes("A_link", "collision")] == [36]


def test_many_colours_are_merged_and_no_triangle_is_lost(tmp_path):
    cubes = " ".join(CUBE.replace("1 0 0", f"{number / 100} 0 0") for number in range(100))
    robot = Export(tmp_path, f"DEF A Joint {{ children [ {cubes} ] }}")
    meshes = robot.meshes("A_link")
    assert 1 < len(meshes) <= 64 and sum(len(mesh.faces) for mesh in meshes) == 1200
    assert "64 plain colours" in robot.ran.stderr


def test_a_textured_face_has_the_colour_at_its_middle(tmp_path):
    texture = "appearance Appearance { material Material { } texture PixelTexture { image 2 1 3 0xff0000 0x00ff00 } }"
    square = "coord Coordinate { point [ 0 0 0  1 0 0  1 1 0  0 1 0 ] } coordIndex [ 0 1 3 -1  1 2 3 ]"
    robot = Export(tmp_path, f"DEF A Joint {{ children Shape {{ {texture} geometry IndexedFaceSet {{ {square} }} }} }}")
    colours = [element.get("rgba") for element in robot.find("link/visual/material/color")]
    middles = [mesh.vertices[:, 0].mean() for mesh in robot.meshes("A_link")]
    assert dict(zip(colours, middles, strict=True)) == approx({"1 0 0 1": 1 / 3, "0 1 0 1": 2 / 3})
    assert "textures are left out" in robot.ran.stderr


def test_a_flat_mesh_gets_a_back_and_one_without_area_is_dropped(tmp_path):
    face = "Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [ {} ] }} coordIndex [ 0 1 2 ] }} }}"
    flat, line = face.format("0 0 0  1 0 0  0 1 0"), face.format("0 0 0  1 0 0  2 0 0")
    robot = Export(tmp_path, f"DEF A Joint {{ children {flat} }} DEF B Joint {{ children {line} }}")
    (mesh,) = robot.meshes("A_link")
    assert mesh.bounds[:, 2] == approx([-1e-5, 0]) and mesh.face_normals[:, 2] == approx([1, -1])
    assert not robot.meshes("B_link")


def test_a_surface_has_its_own_collision_shapes(tmp_path):
    surface = f"Surface {{ visual {CUBE} collision Shape {{ geometry Box {{ size 1 1 1 }} }} }}"
    robot = Export(tmp_path, f"DEF A Joint {{ translation 1 2 3 children {surface} }}")
    assert robot.meshes("A_link")[0].volume == approx(8)
    assert robot.meshes("A_link", "collision")[0].bounds.ravel() == approx([-0.5] * 3 + [0.5] * 3)


def test_a_surface_inside_another_does_not_move_collision_shapes_to_the_wrong_link(tmp_path):
    first = f"DEF A Joint {{ children Surface {{ visual Surface {{ visual {CUBE} }} collision {CUBE} }} }}"
    second = "DEF B Joint { children Surface { collision Shape { geometry Box { size 1 1 1 } } } }"
    robot = Export(tmp_path, f"{first} {second}")
    assert [mesh.volume for mesh in robot.meshes("A_link", "collision")] == approx([8])
    assert [mesh.volume for mesh in robot.meshes("B_link", "collision")] == approx([1])


def test_a_texture_leaves_the_plain_colours_of_its_link_as_they_are(tmp_path):
    reds = [number / 10 for number in range(11)]
    cubes = " ".join(CUBE.replace("1 0 0", f"{red} 0 0") for red in reds)
    label = "Shape { appearance Appearance { texture PixelTexture { image 1 1 3 0x00ff00 } } geometry Box { } }"
    robot = Export(tmp_path, f"DEF A Joint {{ children [ {cubes} {label} ] }}")
    colours = [element.get("rgba").split() for element in robot.find("link/visual/material/color")]
    assert sorted(float(colour[0]) for colour in colours) == approx([0, *reds], abs=1 / 255)


@pytest.mark.parametrize("output", ["out/robot.urdf", "out/"])
def test_the_mesh_of_a_part_that_is_now_hidden_is_removed_but_the_users_files_stay(tmp_path, output):
    hands = " ".join(ARM.replace("DEF A ", "").replace("Arm", name) for name in ("Left", "Right"))
    source = write_world(tmp_path / "robot.wrl", PROTOS + ARM + hands)
    command = ["export", source, "--unit", "m", "--format", "urdf", "-o", f"{tmp_path}/{output}"]
    vrml(*command)
    folder = tmp_path / "out/robot_meshes"
    mesh = (folder / "Left_visual.stl").read_bytes()
    (folder / "copy.stl").write_bytes(mesh)
    (folder / "Left_visual.stl").write_bytes(mesh[:-1] + b"\1")
    assert vrml(*command, "--only", "Arm").exit_code == 0
    assert sorted(file.name for file in folder.iterdir()) == ["Arm_visual.stl", "Left_visual.stl", "copy.stl"]


def test_a_loop_is_a_loss_and_a_sensor_is_reported(tmp_path):
    robot = Export(tmp_path, ARM + ' Gyro { } ExtraJoint { link1Name "A" link2Name "B" }')
    assert robot.ran.exit_code == 1
    assert "closed loop" in robot.ran.stderr and "Gyro" in robot.ran.stderr
    assert robot.names("joint") == ["A"]


def test_names_are_made_safe_and_unique(tmp_path):
    odd = f'Joint {{ name "../<a b>" children {CUBE} }} DEF 腕 Joint {{ children DEF world Segment {{ }} }}'
    robot = Export(tmp_path, f"{ARM} USE A {odd}")
    assert robot.names("joint") == ["A", "A.2", "..__a_b_", "腕"]
    assert robot.names("link") == ["world", "Arm", "Arm.2", "..__a_b__link", "world.2"]
    files = sorted(file.name for file in (tmp_path / "robot_meshes").iterdir())
    assert files == ["Arm_2_visual.stl", "Arm_visual.stl", "____a_b__link_visual.stl"]


def test_hiding_a_joint_keeps_the_links_and_masses_below_it(tmp_path):
    surface = f"Surface {{ visual {CUBE} collision {CUBE} }}"
    inner = f"DEF B Joint {{ children Segment {{ mass 2 children {surface} }} }}"
    robot = Export(tmp_path, f"DEF A Joint {{ children {inner} }} {ARM.replace('DEF A ', '')}", "--hide", "A")
    assert robot.numbers("link[@name='B_link']/inertial/mass", "value") == [2]
    assert not robot.meshes("B_link") and not robot.meshes("B_link", "collision")


def test_hiding_a_part_keeps_its_link(tmp_path):
    robot = Export(tmp_path, ARM, "--hide", "Arm")
    assert robot.names("link") == ["world", "Arm"] and not robot.meshes("Arm")


@pytest.mark.parametrize(
    ("text", "options", "unit", "status", "message"),
    [
        (CUBE, [], "m", 1, "no robot"),
        ("Transform { scale 1e38 1 1 children " * 9 + ARM + "}" * 9, [], "m", 1, "this Joint past the range"),
        (ARM.replace("Box {", "Box { size 1e38 1 1"), [], "km", 1, "link reaches past the range"),
        (ARM, [], None, 2, "--unit m"),
        (ARM, ["--send", "A.rotation=0 0 1 1@0"], "m", 2, "from its rest"),
        (ARM, ["--split"], "m", 2, "--split does not apply"),
        (ARM, ["-o", "-", "--format", "urdf"], "m", 2, "a file's name"),
    ],
    ids=["no robot", "overflow", "mesh overflow", "no unit", "send", "split", "stdout"],
)
def test_refusals_write_nothing(tmp_path, text, options, unit, status, message):
    ran = Export(tmp_path, text, *options, unit=unit).ran
    assert (ran.exit_code, message in ran.stderr) == (status, True), ran.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["robot.wrl"]


def test_our_meshes_are_replaced_but_an_edited_one_only_by_force(tmp_path):
    Export(tmp_path, ARM)
    assert Export(tmp_path, ARM, unit="cm").meshes("Arm")[0].extents == approx([0.02] * 3)
    mesh = tmp_path / "robot_meshes/Arm_visual.stl"
    edited = mesh.read_bytes()[:-1] + b"\1"
    mesh.write_bytes(edited)
    assert Export(tmp_path, ARM).ran.exit_code == 2 and mesh.read_bytes() == edited
    assert Export(tmp_path, ARM, "--force").meshes("Arm")[0].extents == approx([2] * 3)


def test_a_folder_run_passes_over_other_worlds_and_names_meshes_by_their_ros_package(tmp_path):
    write_world(tmp_path / "in/arms/one.wrl", PROTOS + ARM)
    write_world(tmp_path / "in/cube.wrl", CUBE)
    (tmp_path / "package.xml").write_text("<package><name>lab</name></package>")
    ran = vrml("export", tmp_path / "in", "--unit", "m", "--format", "urdf", "-o", tmp_path / "urdf", "--jobs", 1)
    assert ran.exit_code == 0 and "1 of 2 worlds exported" in ran.stderr
    assert "package://lab/urdf/arms/one_meshes/Arm_visual.stl" in (tmp_path / "urdf/arms/one.urdf").read_text()
    assert (tmp_path / "urdf/arms/one_meshes/Arm_visual.stl").is_file()


def test_python_writes_the_same_file(tmp_path):
    Export(tmp_path, ARM)
    vrmltool.export(vrmltool.load(tmp_path / "robot.wrl"), tmp_path / "api/robot.urdf", unit="m")
    assert (tmp_path / "api/robot.urdf").read_bytes() == (tmp_path / "robot.urdf").read_bytes()


@pytest.mark.parametrize(("mass", "exit_code"), [(2, 1), (0, 0)])
def test_the_mass_of_a_segment_outside_every_joint_is_a_loss(tmp_path, mass, exit_code):
    robot = Export(tmp_path, f"Segment {{ mass {mass} children {CUBE} }} {ARM}")
    assert robot.ran.exit_code == exit_code
    assert ("outside every Joint" in robot.ran.stderr) == bool(mass)


@pytest.mark.parametrize("scale", ["0 0 0", "1 1 0"])
@pytest.mark.parametrize("kind", ["rotate", "slide"])
def test_a_joint_below_a_scale_of_zero_is_a_loss(tmp_path, scale, kind):
    robot = Export(tmp_path, f"Transform {{ scale {scale} children {ARM.replace('rotate', kind)} }}")
    assert robot.ran.exit_code == 1 and "below a scale of 0" in robot.ran.stderr
    assert [joint.get("type") for joint in robot.find("joint")] == ["fixed"]
