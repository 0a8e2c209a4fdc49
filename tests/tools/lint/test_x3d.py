"""`validate` holds an X3D file to X3D's rules, and reports in its text and its words."""

import json

import pytest

from tests.support import vrml

POINTS = "<Coordinate point='0 0 0, 1 0 0, 1 1 0, 0 1 0'/>"
BOX = "<Shape><Box/></Shape>"
DEGREES = "<unit category='angle' name='degree' conversionFactor='0.0174533'/>"


def xml(scene, version="3.3", head=""):
    """The scene starts on line 2."""
    return f"<X3D profile='Full' version='{version}'><head>{head}</head><Scene>\n{scene}\n</Scene></X3D>\n"


def shape(geometry):
    return f"<Shape>{geometry}</Shape>"


@pytest.fixture
def check(tmp_path):
    def diagnostics(text, name="a.x3d"):
        (tmp_path / name).write_text(text)
        ran = vrml("validate", tmp_path / name, "--format", "json")
        assert ran.exit_code in (0, 1), ran.stderr
        return json.loads(ran.stdout)["diagnostics"]

    return diagnostics


VALID = {
    "mirror": xml(f"<Transform scale='-1 1 0' visible='false'>{BOX}</Transform>"),
    "bright light": xml("<PointLight intensity='5' global='false'/>", "4.0"),
    "degrees": xml(f"<Viewpoint fieldOfView='45'/><Transform rotation='0 1 0 90'>{BOX}</Transform>", head=DEGREES),
    "choosers": xml(f"<Switch whichChoice='0'>{BOX}</Switch><LOD range='0'>{BOX}{BOX}</LOD>"),
    "metadata": xml("<MetadataBoolean name='a' value='true false'/><Group><MetadataDouble value='1e300'/></Group>"),
    "a layer of X3D 3": xml(f"<CADLayer visible='false true'>{BOX}{BOX}</CADLayer>"),
    "a layer of X3D 4": xml(f"<CADLayer visible='false'>{BOX}{BOX}</CADLayer>", "4.0"),
    "a list as a field of view": "#X3D V3.3 utf8\nPROFILE Full\nOrthoViewpoint { fieldOfView [ -1 -1 1 1 ] }",
    "particles": xml("<ParticleSystem><PointEmitter speed='2'/></ParticleSystem>"),
    "layers": xml(f"<LayerSet><Layer><TouchSensor/><StaticGroup>{BOX}</StaticGroup></Layer></LayerSet>"),
    "generated mapping": xml(
        shape(f"<IndexedFaceSet coordIndex='0 1 2'>{POINTS}<TextureCoordinateGenerator/></IndexedFaceSet>")
    ),
    "shader": xml(
        "<Shape><Appearance><ComposedShader language='GLSL'>"
        "<field name='tint' type='SFColorRGBA' accessType='inputOutput' value='1 0 0 1'/>"
        "</ComposedShader></Appearance><Box solid='false'/></Shape>"
    ),
    "script": xml(
        "<Script><field name='description' type='SFString' accessType='inputOutput' value='mine'/>"
        "<field name='go' type='SFVec3d' accessType='inputOnly'/><![CDATA[ecmascript: function go() { }]]></Script>"
    ),
}


@pytest.mark.parametrize("name", VALID)
def test_what_x3d_allows_is_no_fault(check, name):
    assert check(VALID[name]) == []


# Each scene has one fault, which is reported at the mark ^.
FAULTS = [
    ("bad-index", shape(f"<IndexedFaceSet coordIndex='0 1 ^4'>{POINTS}</IndexedFaceSet>")),
    ("bad-index", shape(f"<IndexedTriangleSet index='0 1 ^4'>{POINTS}</IndexedTriangleSet>")),
    ("odd-count", shape(f"<IndexedTriangleSet ^index='0 1 2 3'>{POINTS}</IndexedTriangleSet>")),
    ("wrong-count", shape("<LineSet vertexCount='2 2'><Coordinate ^point='0 0 0, 1 0 0, 1 1 0'/></LineSet>")),
    ("out-of-range", shape(f"<TriangleFanSet fanCount='^2'>{POINTS}</TriangleFanSet>")),
    ("out-of-range", "<PointLight intensity='^5'/>"),
    ("unknown-node", "<^Transfrom/>"),
    ("unknown-field", "<Transform ^translaton='1 2 3'/>"),
    ("misplaced-node", "<^Rectangle2D/>"),
    ("repeated-name", "<Group DEF='A'/><^Group DEF='A'/>"),
    ("undefined-name", "<Group DEF='A'/><ROUTE fromNode='^B' fromField='children' toNode='A' toField='children'/>"),
    ("undefined-name", "<EXPORT localDEF='^B'/>"),
    ("missing-file", "<Inline url='^\"gone.x3d\"'/>"),
    ("missing-function", "<Script><field name='^go' type='SFTime' accessType='inputOnly'/>ecmascript: 1</Script>"),
]


@pytest.mark.parametrize(("code", "scene"), FAULTS)
def test_a_fault_is_reported_at_its_place_in_the_xml(check, code, scene):
    [found] = check(xml(scene.replace("^", "")))
    assert (found["code"], found["line"], found["column"]) == (code, 2, scene.index("^") + 1)


def test_messages_have_x3ds_words_but_keep_the_authors(check):
    [found] = check("#X3D V3.3 utf8\nPROFILE Core\nDEF A Group { }\nROUTE A.eventOuts TO A.children", "a.x3dv")
    assert found["message"] == "'Group' has no outputOnly field 'eventOuts'"


def test_an_imported_node_can_be_routed_and_the_inlined_file_is_checked(check, tmp_path):
    (tmp_path / "b.x3d").write_text(xml("<TimeSensor DEF='T' loop='true' cycleInterval='-1'/><EXPORT localDEF='T'/>"))
    scene = "<Inline DEF='B' url='\"b.x3d\"'/><IMPORT inlineDEF='B' importedDEF='T' AS='Clock'/><PointLight DEF='L'/>"
    [found] = check(xml(scene + "<ROUTE fromNode='Clock' fromField='isActive' toNode='L' toField='on'/>"))
    assert (found["code"], found["file"][-5:]) == ("out-of-range", "b.x3d")


def test_an_xml_comment_ignores_a_fault_in_the_next_element_or_on_its_line(check):
    lines = (
        "  <!-- vrml: ignore[out-of-range] -->",
        "  <PointLight",
        "    intensity='5'/>",
        "  <PointLight intensity='6'/> <!-- vrml: ignore[out-of-range] -->",
        "  <PointLight intensity='7'/>",
    )
    assert [found["line"] for found in check(xml("\n".join(lines)))] == [6]


def test_a_baseline_knows_a_fault_that_has_moved_and_not_a_new_one(tmp_path):
    world, baseline = tmp_path / "a.x3d", tmp_path / "known.json"
    old = "<PointLight DEF='Old' intensity='5'/>"
    world.write_text(xml(old))
    vrml("validate", world, "--write-baseline", baseline)
    world.write_text(xml(f"<PointLight DEF='New' intensity='6'/>\n{old}"))
    ran = vrml("validate", world, "--baseline", baseline, "--format", "json")
    assert [found["line"] for found in json.loads(ran.stdout)["diagnostics"]] == [2]


def test_a_node_in_the_wrong_default_field_gets_the_hint_of_container_field(check):
    [found] = check(xml("<Shape><Appearance><Group/></Appearance></Shape>"))
    assert "containerField" in found["hint"]
