import io
import math

import numpy as np
import pytest
import trimesh

import vrmltool
from tests.support import with_header, write_world
from tests.tools.export.solids import BY_FACE, faces, placed
from vrmltool.nodes import Group

SLIDER = """PROTO Mount [ field MFNode on [] ] { DEF Slide Transform { children IS on }
  DEF T TimeSensor { cycleInterval 4 loop TRUE } DEF I PositionInterpolator { key [0 1] keyValue [0 0 0, 0 8 0] }
  ROUTE T.fraction_changed TO I.set_fraction ROUTE I.value_changed TO Slide.translation }
Transform { scale -2 1 1 children Mount { on Inline { url "dice.wrl" } } }"""
LINE = "Shape { geometry IndexedLineSet { coord Coordinate { point [0 0 0, 9 0 0] } coordIndex [0 1] } }"


def loads(text):
    return vrmltool.loads(with_header(text))


def test_parts_through_protos_and_inlines_at_a_time(tmp_path):
    write_world(tmp_path / "dice.wrl", f"DEF Dice {faces(more=BY_FACE)}")
    (part,) = vrmltool.parts(write_world(tmp_path / "a.wrl", SLIDER), time=1, unit="1cm")
    assert (part.name, part.box.round(9).tolist()) == ("Dice", [[-20, 20, 0], [0, 30, 10]])
    assert part.matrix @ (1, 0, 0, 1) == pytest.approx((-20, 20, 0, 1))
    mesh = trimesh.Trimesh(part.vertices, part.faces, process=False)
    assert mesh.volume == pytest.approx(2000 / 6)
    assert part.normals[part.faces[:, 0]] == pytest.approx(mesh.face_normals, abs=1e-6)
    assert part.colours[part.faces[:, 2]].tolist() == [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 0, 1]]


def test_one_part_may_have_faces_and_lines():
    (part,) = vrmltool.parts(loads(f"DEF Both {placed('', faces(), LINE)}"))
    assert (part.faces.shape, part.points.shape) == ((4, 3), (0,))
    assert part.vertices[part.lines].tolist() == [[[0, 0, 0], [9, 0, 0]]]


def test_matrices_follow_assignments_and_time(tmp_path):
    write_world(tmp_path / "dice.wrl", f"DEF Dice {faces()}")
    world = vrmltool.load(write_world(tmp_path / "a.wrl", SLIDER))
    world.roots[0].rotation = (0, 0, 1, math.pi / 2)
    assert world.matrix("Dice") @ (1, 0, 0, 1) == pytest.approx((0, -2, 0, 1))
    with vrmltool.simulate(world) as simulation:
        simulation.advance(2)
        assert simulation.matrix(world.roots[0].children[0])[:3, 3] == pytest.approx((-4, 0, 0))
    with pytest.raises(vrmltool.CallError, match="has no matrix"):
        world.matrix(Group())


def test_a_trimesh_scene():
    red = "Shape { appearance Appearance { texture PixelTexture { image 1 1 3 0xff0000 } } geometry Box { } }"
    with pytest.warns(vrmltool.LossWarning, match="lines"):
        scene = vrmltool.to_trimesh(
            loads(f"DEF Dice {faces(more=BY_FACE)} DEF Crate {placed('scale -1 1 1', red)} {LINE}")
        )
    dice, crate = scene.geometry["Dice"], scene.geometry["Crate"]
    assert (dice.is_watertight, len(np.unique(dice.visual.face_colors, axis=0))) == (True, 4)
    assert (crate.volume, crate.visual.to_color().vertex_colors[0].tolist()) == (pytest.approx(8), [255, 0, 0, 255])
    assert vrmltool.to_trimesh(loads("")).is_empty


def test_export_to_open_files(tmp_path):
    world, nameless, text = loads(faces()), io.BytesIO(), io.StringIO()
    vrmltool.export(world, nameless)
    vrmltool.export(world, text, format="obj")
    with (tmp_path / "a.ply").open("wb") as named:
        vrmltool.export(world, named)
    assert (nameless.getvalue()[:4], text.getvalue().count("\nf ")) == (b"glTF", 4)
    assert trimesh.load_mesh(tmp_path / "a.ply").volume == pytest.approx(1 / 6)
    with pytest.raises(TypeError, match="binary"):
        vrmltool.export(world, text, format="stl")
