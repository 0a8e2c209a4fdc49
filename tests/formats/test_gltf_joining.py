"""A glTF file has one mesh for the faces of one part and material."""

import numpy as np
import pytest

from tests.formats.gltf_reader import Glb
from tests.support import load
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.export.exporter import exported


def face(x, material="diffuseColor 1 0 0", fields="", size=1):
    points = f"coord Coordinate {{ point [{x} 0 0, {x + size} 0 0, {x} {size} 0] }}"
    geometry = f"IndexedFaceSet {{ {points} coordIndex [0 1 2] {fields} }}"
    return f"Shape {{ appearance Appearance {{ material Material {{ {material} }} }} geometry {geometry} }}"


def glb(text, **run):
    return Glb(exported(load(text), "glb", RunOptions(**run)))


def draws(file, time=None):
    """The least x of each triangle, for each draw call."""
    return sorted(sorted(triangles[:, :, 0].min(axis=1).round(3).tolist()) for triangles in file.elements(time))


def test_faces_are_joined_by_part_and_material():
    faces = f"{face(0)} {face(1, 'diffuseColor 0 0 1')} Transform {{ children {face(2)} }} DEF Pin {face(3)}"
    file = glb(f"DEF Body Group {{ children [{faces}] }} DEF Lid Group {{ children [{face(4)} {face(5)}] }}")
    assert draws(file) == [[0, 2], [1], [3], [4, 5]]
    assert {node.get("name") for node in file["nodes"]} == {"Body", "Pin", "Lid", None}
    assert "mesh" in file.named("Lid")


def test_the_serial_names_of_kicad_make_no_parts():
    faces = " ".join(f"DEF TXFM_{x} Transform {{ children DEF SHAPE_{x} {face(x)} }}" for x in range(3))
    file = glb(faces)
    assert draws(file) == [[0, 1, 2]] and len(file["nodes"]) == 1


def test_a_mirrored_use_shares_the_joined_mesh():
    file = glb(f"DEF P Group {{ children [{face(1)} {face(2)}] }} Transform {{ scale -1 1 1 children USE P }}")
    assert draws(file) == [[-3, -2], [1, 2]] and len(file["meshes"]) == 1
    corners = file.attribute("POSITION")[file.array(file["meshes"][0]["primitives"][0]["indices"]).reshape(-1, 3)]
    assert np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).tolist() == [[0, 0, 1]] * 2


def test_a_shape_that_is_used_in_other_company_is_written_once():
    first = face(0).replace("geometry", "geometry DEF G")
    again = face(0).partition("geometry")[0] + "geometry USE G }"
    file = glb(f"DEF A Group {{ children [{first} {face(1)}] }} DEF B Group {{ children [{again} {face(2)}] }}")
    assert draws(file) == [[0], [0], [1], [2]] and len(file["meshes"]) == 3


def test_colours_stay_with_their_faces():
    file = glb(" ".join(face(x, fields=f"color Color {{ color {x} 1 0 }} colorPerVertex FALSE") for x in (0, 1)))
    assert draws(file) == [[0, 1]]
    assert file.attribute("COLOR_0")[:, 0].tolist() == [0, 0, 0, 1, 1, 1]


def test_what_moves_stays_apart():
    file = glb(
        f"""{face(0)} {face(1)} DEF TXFM_1 Transform {{ children [{face(2)} {face(3)}] }}
        DEF T TimeSensor {{ loop TRUE cycleInterval 4 }}
        DEF P PositionInterpolator {{ key [0 0.25 0.5] keyValue [0 0 0, 9 0 0, 0 0 0] }}
        ROUTE T.fraction_changed TO P.set_fraction ROUTE P.value_changed TO TXFM_1.translation""",
        times=(0, 1, 2),
    )
    assert draws(file, 1) == [[0, 1], [11, 12]]


def test_each_choice_of_a_switch_is_joined_on_its_own():
    choices = f"Group {{ children [{face(2)} {face(3)}] }} Group {{ children [{face(4)} {face(5)}] }}"
    file = glb(
        f"""{face(0)} {face(1)} DEF TXFM_1 Switch {{ whichChoice 0 choice [{choices}] }}
        DEF T TimeSensor {{ loop TRUE cycleInterval 4 }}
        DEF S Script {{ eventIn SFFloat fraction eventOut SFInt32 choice
          url "javascript: function fraction(value) {{ choice = value > 0.3 ? 1 : 0; }}" }}
        ROUTE T.fraction_changed TO S.fraction ROUTE S.choice TO TXFM_1.whichChoice""",
        times=(0, 1, 2, 3),
    )
    for time, shown, hidden in ((1, [2, 3], [4, 5]), (2, [4, 5], [2, 3])):
        found = draws(file, time)
        assert [0, 1] in found and shown in found and hidden not in found


def test_glass_stays_apart_for_sorting():
    assert draws(glb(face(0, "transparency 0.5") + face(1, "transparency 0.5"))) == [[0], [1]]


def test_small_faces_far_apart_keep_their_detail():
    file = glb(" ".join(face(x, size=2**-10) for x in (-90000, 0, 90000)))
    assert file.measures()[0] == pytest.approx(3 * 2**-21)
    assert len(draws(file)) > 1
