"""X3D as the loader runs it and as `upgrade` writes it. Expected values are from ISO/IEC 19775-1 or from arithmetic."""

import json
import math

import numpy as np
import pytest
from PIL import Image

from tests.language.dialects.both import Both
from tests.support import load, vrml

BOX = "Shape { geometry Box { } }"
RED_PIXEL = "PixelTexture { image 1 1 3 0xFF0000 }"


def x3d(text, version="3.3"):
    return f"#X3D V{version} utf8\nPROFILE Full\n{text}\n"


def write(path, text, version="3.3"):
    path.write_text(x3d(text, version))
    return path


def upgraded(tmp_path, text, version="3.3"):
    """The upgrade's nodes by name, once both files have been found to have the same shapes."""
    both = Both(tmp_path, x3d(text, version))
    both.measures("triangles")
    assert both.upgrade.exit_code == 0, both.upgrade.stderr
    return load(both.upgraded).scene.names


def traced(path, name, time):
    result = vrml("trace", path, "--watch", name, "--time", time, "--format", "json")
    return json.loads(result.stdout)["values"][name]


def shown(path, time):
    """The corners of the triangles that are drawn at a time."""
    mesh = path.with_suffix(".stl")
    vrml("export", path, "-o", mesh, "--time", time, "--up", "y")
    return np.frombuffer(mesh.read_bytes()[84:], "(3,)<f4, (3, 3)<f4, <u2")["f1"]


def test_renamed_fields_follow_into_routes_and_is(tmp_path):
    both = Both(
        tmp_path,
        x3d(f"""
        PROTO Pick [ inputOutput MFNode items [ ] ] {{ Switch {{ whichChoice 0 children IS items }} }}
        Pick {{ items {BOX} }}
        DEF C Collision {{ enabled TRUE }}
        DEF Off Script {{ outputOnly SFBool off url "ecmascript: function initialize() {{ off = false; }}" }}
        ROUTE Off.off TO C.set_enabled"""),
    )
    assert both.measures("triangles") == [12]
    assert both.value("C.collide") is False


@pytest.mark.parametrize(
    ("version", "angles"), [("3.2", (math.pi / 2, math.pi / 4)), ("3.3", (math.pi / 4, math.pi / 2))]
)
def test_defaults_are_those_of_the_files_version(tmp_path, version, angles):
    names = upgraded(tmp_path, "DEF S SpotLight { } DEF N NavigationInfo { }", version)
    assert (names["S"]["beamWidth"], names["S"]["cutOffAngle"]) == pytest.approx(angles, abs=1e-5)
    assert names["N"]["type"] == ("EXAMINE", "ANY")


def test_a_field_that_x3d_made_input_output_takes_a_protos_value(tmp_path):
    text = """PROTO Pipe [ inputOutput SFBool closed TRUE ] { Shape { geometry Cylinder { top IS closed } } }
        Pipe { closed FALSE }"""
    both = Both(tmp_path, x3d(text, "4.0"))
    assert both.measures("area") == [pytest.approx(5 * math.pi, rel=0.01)]
    messages = vrml("info", both.original).stderr
    assert "keeps its first value" in messages and "error" not in messages


def test_an_upgrade_says_that_a_negative_scale_stays(tmp_path):
    both = Both(tmp_path, x3d(f"Transform {{ scale -1 1 1 children {BOX} }}"), left="negative scale")
    assert both.measures("triangles") == [12]


def test_a_hidden_node_is_hidden_wherever_it_is_used(tmp_path):
    both = Both(
        tmp_path, x3d(f"DEF G Group {{ visible FALSE children {BOX} }} Group {{ children USE G }} {BOX}", "4.0")
    )
    assert both.measures("triangles") == [12]


def test_a_route_hides_a_node(tmp_path):
    text = f"""DEF G Transform {{ children {BOX} }} {BOX}
        DEF Off Script {{ outputOnly SFBool off url "ecmascript: function initialize() {{ off = false; }}" }}
        ROUTE Off.off TO G.visible"""
    both = Both(tmp_path, x3d(text, "4.0"))
    for path in (both.original, both.upgraded):
        assert len(shown(path, time=1)) == 12


@pytest.mark.parametrize(
    ("geometry", "volume"),
    [
        ("Box { size 1 2 3", 6),
        ("Cone { height 3", math.pi),
        ("Cylinder { radius 2", 8 * math.pi),
        ("Sphere { radius 3", 36 * math.pi),
    ],
)
def test_a_primitive_that_is_not_solid_keeps_its_shape(tmp_path, geometry, volume):
    faces = upgraded(tmp_path, f"Shape {{ geometry DEF G {geometry} solid FALSE }} }}")["G"]
    points = faces["coord"]["point"]
    polygons = np.split(faces["coordIndex"], np.flatnonzero(faces["coordIndex"] < 0) + 1)[:-1]
    signed = sum(np.linalg.det(points[[p[0], p[i], p[i + 1]]]) for p in polygons for i in range(1, len(p) - 2)) / 6
    assert (faces["solid"], signed) == (False, pytest.approx(volume, rel=0.02))


def test_equal_primitives_that_are_not_solid_share_one_mesh(tmp_path):
    both = Both(tmp_path, x3d("Shape { geometry Box { solid FALSE } }" * 3))
    assert (both.measures("triangles"), both.text.count("coordIndex")) == ([36], 1)


def test_units_convert_what_the_file_gives(tmp_path):
    names = upgraded(
        tmp_path,
        f"""UNIT length cm 0.01 UNIT angle degree {math.pi / 180}
        PROTO Ball [ initializeOnly SFFloat r 100 ] {{ Shape {{ geometry Sphere {{ radius IS r }} }} }}
        DEF B Ball {{ r 50 }}
        DEF T Transform {{ translation 100 0 0 rotation 0 1 0 90 scale 2 2 2 }}
        DEF P PositionInterpolator {{ key 0 keyValue 300 0 0 }}
        Shape {{ geometry DEF Default Box {{ }} }}
        ROUTE P.value_changed TO T.translation""",
    )
    assert (names["B"]["r"], names["T"]["translation"], names["T"]["scale"]) == (0.5, (1, 0, 0), (2, 2, 2))
    assert names["T"]["rotation"] == pytest.approx((0, 1, 0, math.pi / 2))
    assert (names["P"]["keyValue"].tolist(), names["Default"]["size"]) == ([[3, 0, 0]], (2, 2, 2))


def test_field_types_that_vrml97_lacks(tmp_path):
    text = """PROTO P [ inputOutput SFVec3d at 0 0 0 inputOutput MFBool flags [ ] inputOutput SFVec4f plane 0 0 0 1 ]
        { Group { } } DEF I P { at 1 2 3 flags [ TRUE FALSE ] plane 1 2 3 4 }"""
    instance = upgraded(tmp_path, text)["I"]
    assert (instance["at"], list(instance["flags"]), list(instance["plane"])) == ((1, 2, 3), [1, 0], [1, 2, 3, 4])


def test_a_scripts_input_output_field_sends_on(tmp_path):
    text = """DEF S Script { inputOutput SFVec3f at 0 0 0
        url "ecmascript: function initialize() { at = new SFVec3f(1, 2, 3); }" }
        DEF T Transform { } ROUTE S.at TO T.translation"""
    both = Both(tmp_path, x3d(text))
    assert both.value("T.translation") == [1, 2, 3]
    assert both.upgrade.stderr == vrml("info", both.original).stderr == ""


@pytest.mark.parametrize(("time", "x"), [(1, 1), (3, 2), (7, 4), (20, 10)])
def test_a_timer_pauses_and_resumes(tmp_path, time, x):
    text = """DEF Clock TimeSensor { cycleInterval 10 } DEF T Transform { }
        DEF Start Script { outputOnly SFTime start outputOnly SFTime pause outputOnly SFTime resume
          inputOnly SFTime tick url "ecmascript: var first;
          function tick(now) {
            if (first == undefined) { start = first = now; pause = now + 2; }
            if (now > first + 2.5) resume = first + 5;
          }" }
        DEF Ticks TimeSensor { loop TRUE }
        DEF P PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 10 0 0 ] }
        ROUTE Ticks.time TO Start.tick ROUTE Start.start TO Clock.startTime
        ROUTE Start.pause TO Clock.pauseTime ROUTE Start.resume TO Clock.resumeTime
        ROUTE Clock.fraction_changed TO P.set_fraction ROUTE P.value_changed TO T.translation"""
    assert traced(write(tmp_path / "a.x3dv", text), "T.translation", time)[0] == pytest.approx(x, abs=0.01)


def test_materials_become_the_nearest_material(tmp_path):
    names = upgraded(
        tmp_path,
        f"""Shape {{ appearance DEF A Appearance {{
          material DEF P PhysicalMaterial {{ baseColor 1 0.5 0 baseTexture DEF Base {RED_PIXEL} }} }} }}
        Shape {{ appearance DEF Shared Appearance {{ material USE P }} }}
        Shape {{ appearance Appearance {{ material DEF U UnlitMaterial {{ emissiveColor 0 1 0 }} }} }}
        Shape {{ appearance DEF Picture Appearance {{ material UnlitMaterial {{ emissiveTexture USE Base }} }} }}""",
        "4.0",
    )
    assert names["P"]["diffuseColor"] == (1, 0.5, 0)
    assert (names["U"]["diffuseColor"], names["U"]["emissiveColor"]) == ((0, 0, 0), (0, 1, 0))
    assert names["A"]["texture"] is names["Shared"]["texture"] is names["Picture"]["texture"] is names["Base"]
    assert names["Picture"]["material"] is None


@pytest.mark.parametrize(("version", "red"), [("3.3", 255), ("4.0", 102)])
def test_a_texture_multiplies_the_colour_from_version_4(tmp_path, version, red):
    text = f"""Shape {{ geometry Box {{ size 9 9 1 }}
        appearance Appearance {{ material Material {{ diffuseColor 0.4 1 1 }} texture {RED_PIXEL} }} }}
        Viewpoint {{ }}"""
    path = write(tmp_path / "a.x3dv", text, version)
    vrml("render", path, "-o", tmp_path / "a.png", "--size", "16x16")
    assert Image.open(tmp_path / "a.png").getpixel((8, 8))[:3] == pytest.approx((red, 0, 0), abs=2)
    assert ("X3D 4 multiplies" in vrml("upgrade", path).stderr) == (version == "4.0")


def test_texture_properties_and_texture_background(tmp_path):
    (tmp_path / "sky.png").touch()
    names = upgraded(
        tmp_path,
        """Shape { appearance Appearance { texture DEF T PixelTexture {
          repeatT FALSE textureProperties TextureProperties { boundaryModeS "CLAMP_TO_EDGE" } } } }
        DEF B TextureBackground { topTexture ImageTexture { url "sky.png" } }""",
    )
    assert (names["T"]["repeatS"], names["T"]["repeatT"], names["B"]["topUrl"]) == (False, True, ("sky.png",))


def test_a_node_that_is_defined_in_a_dropped_field_moves_to_its_use(tmp_path):
    text = """Shape { appearance Appearance { backMaterial DEF M Material { diffuseColor 0 0 1 } } }
        Shape { appearance DEF A Appearance { material USE M } }"""
    assert upgraded(tmp_path, text, "4.0")["A"]["material"]["diffuseColor"] == (0, 0, 1)


def test_what_describes_a_world_stays_as_comments(tmp_path):
    text = """META "creator" "A. Author"\n# a remark\nWorldInfo { metadata MetadataString { value "kept" } }
        TouchSensor { description "Open the door" } Viewpoint { centerOfRotation 1 2 3 }"""
    both = Both(tmp_path, x3d(text))
    comments = "".join(line for line in both.text.splitlines() if line.strip().startswith("#"))
    assert all(words in comments for words in ("creator: A. Author", "a remark", "kept", "Open the door"))
    assert (both.upgrade.exit_code, both.upgrade.stderr) == (0, "")


def test_events_cross_an_inline_and_an_upgrade_says_that_they_are_lost(tmp_path):
    write(tmp_path / "part.x3dv", f"DEF Inner Transform {{ children {BOX} }} EXPORT Inner AS Mover")
    text = """DEF One Inline { url "part.x3dv" } DEF Two Inline { url "part.x3dv" } IMPORT One.Mover AS M
        DEF S Script { outputOnly SFVec3f at url "ecmascript: function initialize() { at = new SFVec3f(5, 0, 0); }" }
        DEF Echo Transform { } ROUTE S.at TO M.set_translation ROUTE M.translation_changed TO Echo.translation"""
    path = write(tmp_path / "a.x3dv", text)
    assert traced(path, "Echo.translation", 1) == [5, 0, 0]
    x = shown(path, time=1)[:, :, 0]
    assert (x.min(), x.max()) == (-1, 6)  # The second Inline of the file has not moved.
    result = vrml("upgrade", path)
    assert result.exit_code == 1 and "imported from another file" in result.stderr


def test_a_loss_is_reported_at_its_line_of_the_xml(tmp_path):
    path = tmp_path / "a.x3d"
    path.write_text('<X3D version="3.3" profile="Full"><Scene>\n<PlaneSensor\naxisRotation="1 0 0 1"/></Scene></X3D>')
    result = vrml("upgrade", path)
    assert result.exit_code == 1 and "a.x3d:3:1" in result.stderr


def test_a_global_directional_light_leaves_its_group(tmp_path):
    light = "DEF L DirectionalLight { global TRUE direction 0 0 -1 }"
    both = Both(tmp_path, x3d(f"Transform {{ rotation 0 1 0 {math.pi / 2} children Group {{ children {light} }} }}"))
    scene = load(both.upgraded).scene
    assert scene.names["L"] in scene.roots
    assert scene.names["L"]["direction"] == pytest.approx((-1, 0, 0))


def test_a_drag_sensor_tells_when_the_pointer_is_over_it(tmp_path):
    text = f"""DEF P PlaneSensor {{ }} DEF B {BOX} DEF L PointLight {{ on FALSE }} ROUTE P.isOver TO L.on"""
    both = Both(tmp_path, x3d(text))
    (route,) = load(both.upgraded).scene.routes
    assert (route.source.kind.name, route.source_field, route.target_field) == ("TouchSensor", "isOver", "on")


def test_a_global_light_stays_in_a_hidden_group(tmp_path):
    both = Both(tmp_path, x3d("Group { visible FALSE children DEF L DirectionalLight { global TRUE } }", "4.0"))
    scene = load(both.upgraded).scene
    assert scene.names["L"] not in scene.roots


@pytest.mark.parametrize(("intensity", "red", "is_dimmer"), [(2, 0.5, False), (8, 1, True)])
def test_an_intensity_above_1_goes_into_the_colour(tmp_path, intensity, red, is_dimmer):
    light = f"DEF L PointLight {{ color 0.25 0 0 intensity {intensity} ambientIntensity 1 }}"
    both = Both(tmp_path, x3d(light, "4.0"))
    light = load(both.upgraded).scene.names["L"]
    assert (light["intensity"], light["color"], light["ambientIntensity"] * red) == (1, (red, 0, 0), 0.25)
    assert ("dimmer" in both.upgrade.stderr) == is_dimmer


def test_a_use_of_an_imported_node_is_a_loss_and_leaves_a_valid_file(tmp_path):
    write(tmp_path / "part.x3dv", f"DEF B {BOX} EXPORT B")
    path = write(tmp_path / "a.x3dv", 'DEF I Inline { url "part.x3dv" } IMPORT I.B Group { children USE B }', "4.1")
    result = vrml("upgrade", path, "-o", tmp_path / "a.wrl")
    assert result.exit_code == 1 and "this USE is left out" in result.stderr
    assert vrml("validate", tmp_path / "a.wrl").exit_code == 0


def test_an_upgrade_declares_a_node_that_it_keeps_with_x3ds_types(tmp_path):
    text = """DEF S Script { outputOnly SFVec4f plane url "ecmascript: function initialize() { }" }
        DEF C ClipPlane { plane 0 1 0 1 } ROUTE S.plane TO C.plane"""
    vrml("upgrade", write(tmp_path / "a.x3dv", text), "-o", tmp_path / "a.wrl")
    assert "route-types" not in vrml("validate", tmp_path / "a.wrl").output


def test_a_script_pauses_a_timer_that_it_holds(tmp_path):
    text = """DEF Clock TimeSensor { cycleInterval 10 startTime 1e9 } DEF T Transform { }
        Script { directOutput TRUE initializeOnly SFNode clock USE Clock
          url "ecmascript: function initialize() { clock.pauseTime = 1e9 + 2; }" }
        DEF P PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 10 0 0 ] }
        ROUTE Clock.fraction_changed TO P.set_fraction ROUTE P.value_changed TO T.translation"""
    assert traced(write(tmp_path / "a.x3dv", text), "T.translation", 5)[0] == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("DEF L LOD { } DEF S Switch { } ROUTE L.level_changed TO S.whichChoice", "which level"),
        (
            'DEF G Group { } Script { initializeOnly SFNode g USE G url "ecmascript: g.visible = false;" }',
            "'visible'",
        ),
    ],
)
def test_an_upgrade_reports_behaviour_that_vrml97_lacks(tmp_path, text, words):
    result = vrml("upgrade", write(tmp_path / "a.x3dv", text, "4.0"), "-o", tmp_path / "a.wrl")
    assert result.exit_code == 1 and words in result.stderr
    assert "route-types" not in vrml("validate", tmp_path / "a.wrl").output
