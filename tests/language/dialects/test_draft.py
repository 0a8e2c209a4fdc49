"""The draft's spellings, and the slips that are mended in VRML97."""

import pytest

from tests.language.dialects.support import Upgrade
from tests.support import VRML97, codes, load

DRAFT = "#VRML Draft #2 V2.0 utf8 Maker\n"
BOX = "Shape { geometry Box { } }"
TEXT = 'Shape { geometry Text { fontStyle FontStyle { justify "%s" } } }'
CLOCK = "DEF T TimeSensor { } DEF I ScalarInterpolator { } "
ROUTE = "ROUTE T.fraction_changed TO I.set_fraction"

SPELLINGS = [
    ("Transform { scaleFactor 1 2 3 }", "Transform { scale 1 2 3 }"),
    ("Shape { geometry Cube { depth 3 width .5 } }", "Shape { geometry Box { size .5 2 3 } }"),
    ("ClickSensor { } BoxProximitySensor { size 1 1 1 }", "TouchSensor { } ProximitySensor { size 1 1 1 }"),
    (
        'Script { behavior "a.class" scriptType "JAVA" directOutputs TRUE }',
        'Script { url "a.class" directOutput TRUE }',
    ),
    ("ScalarInterpolator { keys 0 values 1 }", "ScalarInterpolator { key 0 keyValue 1 }"),
    (
        "Shape { geometry PointSet { color Color { rgb 1 0 0 } } }",
        "Shape { geometry PointSet { color Color { color 1 0 0 } } }",
    ),
    (
        "DEF A Transform { } DEF B Transform { } ROUTE A.scaleFactor_changed TO B.set_scaleFactor",
        "DEF A Transform { } DEF B Transform { } ROUTE A.scale_changed TO B.set_scale",
    ),
    (
        "PROTO P [ field SFFloat a 1 ] { Script { field a IS a } }",
        "PROTO P [ field SFFloat a 1 ] { Script { field SFFloat a IS a } }",
    ),
]


@pytest.mark.parametrize("header", [DRAFT, "#VRML V2.0 ascii\n", VRML97])
@pytest.mark.parametrize(("old", "new"), SPELLINGS)
def test_each_spelling_under_each_header(header, old, new):
    upgrade = Upgrade(header + old)
    assert upgrade.text.startswith("#VRML V2.0 utf8")
    assert (upgrade.words.removeprefix("Maker "), upgrade.errors, upgrade.sink.diagnostics) == (new, [], [])


@pytest.mark.parametrize(("old", "new"), SPELLINGS)
def test_under_the_final_header_each_is_an_error_with_a_fix(old, new):
    text = VRML97 + old
    found = load(text).sink.diagnostics
    assert {diagnostic.code for diagnostic in found} == {"draft-spelling"}
    for edit in sorted((edit for diagnostic in found for edit in diagnostic.fix), reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    assert text.split() == (VRML97 + new).split()


def test_a_draft_file_is_named_as_one_once():
    assert codes(load(DRAFT + " ".join(old for old, _ in SPELLINGS))) == ["draft"]


@pytest.mark.parametrize(
    "text",
    [
        f"PROTO Cube [ field SFFloat width 1 field SFFloat keys 1 ] {{ {BOX} }} Cube {{ width 2 keys 3 }}",
        'Script { field SFString behavior "calm" field MFFloat keys [ ] }',
        f"PROTO P [ exposedField SFVec3f scaleFactor 1 1 1 ] {{ {BOX} }} DEF A P {{ }} DEF B P {{ }} "
        "ROUTE A.scaleFactor_changed TO B.set_scaleFactor",
    ],
)
def test_a_name_that_the_world_declares_is_never_renamed(text):
    assert Upgrade(VRML97 + text).words == text
    assert codes(load(text)) == []


def test_what_only_the_drafts_examples_do():
    upgrade = Upgrade(
        DRAFT + "PROTO P [ field MFColor c 1 0 0 ] { Material { diffuseColor IS c } }"
        " Group { children [ DEF D DiskSensor { } Cone { } ] }"
        ' Script { scriptType "javascript" behavior "function f() { }" }'
    )
    assert upgrade.errors == []
    assert upgrade.one("Shape")["geometry"].kind.name == "Cone"
    assert upgrade.one("CylinderSensor")["diskAngle"] > 1.57
    assert upgrade.one("Script")["url"] == ("javascript:function f() { }",)
    assert upgrade.says("DiskSensor")


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("Shape { geometry Spere { } }", "Shape { geometry Sphere { } }"),
        ("Shape { geometry Sphere { radus 2 } }", "Shape { geometry Sphere { radius 2 } }"),
        ("Shape { geometry Sphere { radius [ 2 ] } }", "Shape { geometry Sphere { radius 2 } }"),
        ("Shape { geometry [ Box { } ] }", BOX),
        ("Group { children NULL }", "Group { }"),
        ("DEF 1a Group { } DEF _1a Group { } USE 1a", "DEF _1a_2 Group { } DEF _1a Group { } USE _1a_2"),
        (f"Group {{ DEF A {BOX} children USE A }}", f"Group {{ children [ DEF A {BOX} USE A ] }}"),
        (f"Group {{ children DEF A {BOX} USE A }}", f"Group {{ children [ DEF A {BOX} USE A ] }}"),
        ("Shape { Box { } }", BOX),
        ("Script { field SFFloat a [ 2 ] field MFNode b NULL }", "Script { field SFFloat a 2 field MFNode b [ ] }"),
        (TEXT % "CENTER", TEXT % "MIDDLE"),
        (f"Group {{ children [ {CLOCK}{ROUTE} ] }}", f"Group {{ children [ {CLOCK}] {ROUTE} }}"),
        (f"{ROUTE} {CLOCK}", CLOCK + ROUTE),
        (CLOCK + "ROUTE T.fraction TO I.Set_Fraction", CLOCK + ROUTE),
        (f"PROTO P [ field SFfloat a 1 ] {{ {BOX} }}", f"PROTO P [ field SFFloat a 1 ] {{ {BOX} }}"),
    ],
)
def test_evident_slips_are_mended(slip, mended):
    upgrade = Upgrade(VRML97 + slip)
    assert (upgrade.words, upgrade.errors) == (mended, [])


def test_a_material_is_brought_into_range_with_a_comment():
    upgrade = Upgrade(VRML97 + "Shape { appearance Appearance { material Material { ambientIntensity 1.5 } } }")
    assert "# upgrade: ambientIntensity was 1.5 ambientIntensity 1 }" in upgrade.words


def test_a_sound_world_keeps_its_defaults_extensions_and_comments():
    text = f'EXTERNPROTO Fancy [ ] "urn:fancy" Fancy {{ }} # why\nTransform {{ scale 1.0 1 1 children {BOX} }}'
    upgrade = Upgrade(VRML97 + text)
    assert (upgrade.words, upgrade.sink.lost) == (" ".join(text.split()), False)
