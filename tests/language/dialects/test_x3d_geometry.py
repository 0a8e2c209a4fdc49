"""X3D's NURBS and flat shapes, measured against arithmetic."""

import json
import math

from pytest import approx

from tests.support import vrml


def measured(tmp_path, scene):
    (tmp_path / "a.x3d").write_text(f"<X3D profile='Full' version='3.3'><Scene>{scene}</Scene></X3D>")
    ran = vrml("info", tmp_path / "a.x3d", "--format", "json")
    assert (ran.exit_code, ran.stderr) == (0, "")
    return json.loads(ran.stdout)


def curve(fields, points, container="geometry"):
    control = f"<Coordinate containerField='controlPoint' point='{points}'/>"
    return f"<NurbsCurve containerField='{container}' {fields}>{control}</NurbsCurve>"


def test_control_points_are_multiplied_by_their_weights_already(tmp_path):
    """The middle point is 2 0 0 with the weight cos 45°, which gives a quarter of the circle through 1 1 0."""
    arc = curve("knot='0 0 0 1 1 1' weight='1 0.707107 1'", "1 -1 0, 1.414214 0 0, 1 1 0")
    assert measured(tmp_path, f"<Shape>{arc}</Shape>")["box"][3] == approx(math.sqrt(2), abs=1e-4)


def test_a_swept_surface_is_an_open_tube(tmp_path):
    square = "<ContourPolyline2D containerField='crossSectionCurve' controlPoint='1 1, 1 -1, -1 -1, -1 1, 1 1'/>"
    line = curve("order='2'", "0 0 0, 0 5 0", "trajectoryCurve")
    found = measured(tmp_path, f"<Shape><NurbsSweptSurface>{square}{line}</NurbsSweptSurface></Shape>")
    assert (found["area"], found["box"]) == (approx(4 * 2 * 5), approx([-1, 0, -1, 1, 5, 1]))


def test_a_nurbs_set_draws_nothing_and_a_cad_layer_its_children(tmp_path):
    points = "<Coordinate containerField='controlPoint' point='0 0 0, 1 0 0, 0 1 0, 1 1 0'/>"
    patch = f"<NurbsPatchSurface DEF='P' uOrder='2' vOrder='2' uDimension='2' vDimension='2'>{points}"
    scene = f"<NurbsSet>{patch}</NurbsPatchSurface></NurbsSet>"
    scene += "<CADLayer><Shape><NurbsPatchSurface USE='P'/></Shape></CADLayer>"
    assert measured(tmp_path, scene)["area"] == approx(1)


def test_a_flat_shape_in_a_proto_keeps_the_is_of_solid(tmp_path):
    proto = "PROTO Card [ initializeOnly SFBool both TRUE ] { Shape { geometry Rectangle2D { solid IS both } } }"
    (tmp_path / "a.x3dv").write_text(f"#X3D V3.3 utf8\nPROFILE Immersive\n{proto}\nCard {{ both FALSE }}")
    ran = vrml("upgrade", tmp_path / "a.x3dv")
    assert ran.exit_code == 0 and "solid IS both" in ran.stdout
