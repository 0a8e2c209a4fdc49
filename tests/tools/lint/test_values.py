import pytest

from tests.tools.lint.worlds import BOX, codes, faces, found, marked, old, shape


def pixels(image):
    return f"Shape {{ appearance Appearance {{ texture PixelTexture {{ image {image} }} }} }}"


def font(fields):
    return shape(f"Text {{ fontStyle FontStyle {{ {fields} }} }}")


@pytest.mark.parametrize(
    ("text", "code", "mark"),
    [
        (shape("Sphere { radius 0 }"), "out-of-range", "0"),
        (shape("Box { size 1 -2 1 }"), "out-of-range", "-2"),
        ("Transform { scale 1 1 0 }", "out-of-range", "0"),
        ("SpotLight { cutOffAngle 1.58 }", "out-of-range", "1.58"),
        ("PointLight { intensity 1.001 }", "out-of-range", "1.001"),
        ("CylinderSensor { minAngle -6.3 }" + BOX, "out-of-range", "-6.3"),
        ("Switch { whichChoice -2 }", "out-of-range", "-2"),
        ("Group { bboxSize -1 -1 0 }", "out-of-range", "bboxSize"),
        ("Sound { minFront 11 }", "out-of-range", "minFront"),
        ("Sound { maxBack 0.5 }", "out-of-range", "maxBack"),
        ("Script { field SFColor tint 0 2 0 }", "out-of-range", "2"),
        (pixels("2 1 2 0xFFFF 0x10000"), "out-of-range", "0x10000"),
        (faces("coordIndex [ 0 1 2 -2 0 2 3 ]"), "out-of-range", "-2"),
        (old("Material { diffuseColor [ 0 0 0, 0 0 1.5 ] }"), "out-of-range", "1.5"),
        (old("Material { transparency 2 }"), "odd-value", "2"),
        (old("Scale { scaleFactor 1 0 1 }"), "odd-value", "scaleFactor"),
        (old("MatrixTransform { matrix 1 2 3 0 2 4 6 0 0 0 1 0 0 0 0 1 }"), "odd-value", "matrix"),
        (old("Switch { whichChild -2 Cube { } }"), "odd-value", "whichChild"),
        (old("LOD { range [ 1, 3, 2 ] Cube { } Cube { } Cube { } Cube { } }"), "odd-value", "range"),
        ('Fog { fogType "THICK" }', "bad-choice", '"THICK"'),
        (font('justify [ "END" "middle" ]'), "bad-choice", '"middle"'),
        (font('justify [ "END" "END" "END" ]'), "wrong-count", "justify"),
        (font('family [ "Arial" "sans" ]'), "odd-value", '"sans"'),
        ('NavigationInfo { type "walk" }', "odd-value", '"walk"'),
        ("Viewpoint { orientation 0 0 0 1 }", "zero-axis", "0"),
        ("DirectionalLight { direction 0 0 0 }", "zero-axis", "direction"),
        (shape("Extrusion { orientation [ 0 1 0 1, 2 0 0 1 ] }"), "axis-not-unit", "2"),
        (old("Rotation { rotation 1 0 0 -90 }"), "degrees", "-90"),
        (faces("coordIndex [ 0 1 2 ]", "0 0 0, 1,5 0 0, 1,5 1,5 0"), "decimal-comma", "1,5"),
        ("Background { skyColor [ 0,5 0,5 0,9 ] }", "decimal-comma", "0,5"),
        ("Background { skyColor [ 0 0 0, 1 1 1 ] }", "wrong-count", "skyColor"),
        ("Background { groundAngle 1 }", "wrong-count", "groundAngle"),
        ("Background { skyAngle [ 2 1.5 ] skyColor [ 0 0 0, 0 0 0, 0 0 0 ] }", "wrong-order", "1.5"),
        ("LOD { range [ 5 5.0 ] level [ Group { } Group { } Group { } ] }", "wrong-order", "5.0"),
    ],
)
def test_a_wrong_value_is_marked(text, code, mark):
    [diagnostic] = found(text)
    assert (diagnostic.code, marked(diagnostic)) == (code, mark)


@pytest.mark.parametrize(
    "text",
    [
        "SpotLight { cutOffAngle 1.5708 beamWidth 1.571 }",
        "Viewpoint { fieldOfView 3.1416 }",
        "Background { skyAngle 3.142 skyColor [ 0 0 0, 1 1 1 ] groundAngle 1.571 groundColor [ 0 0 0, 1 1 1 ] }",
        "CylinderSensor { minAngle -6.2832 maxAngle 6.284 }" + BOX,
        "PointLight { intensity 1.0000001 radius 0 }",
        "Group { bboxSize 0 0 0 } Group { bboxSize -1 -1 -1 }",
        "Transform { rotation 0 0 0 0 scaleOrientation 0.58 0.58 0.58 1 }",
        "Billboard { axisOfRotation 0 0 0 }",
        "Sound { direction 0 0 0 }",
        "Script { field SFRotation four 5 6 7 8 field SFVec3f bboxSize -5 0 0 }",
        'NavigationInfo { type [ "HELICOPTER_example.com" "FLY" ] }',
        "LOD { level [ Group { } Group { } ] }",
        font('style "" justify "" family "Arial"'),
        pixels("1 1 4 0xFFFFFFFF"),
        faces("coordIndex [0,1,2,-1]", "0,0,0, 1,0,0, 1,1,0"),
        faces("coordIndex [0 1 2]", "0 0 0,1 0 0,1 1 0"),
        old("Rotation { rotation 1 1 0 0.5 } Scale { scaleFactor -1 1 1 } Switch { whichChild -3 Cube { } }"),
        old("LOD { range [ 9, 3 ] Cube { } Cube { } Cube { } }"),
    ],
)
def test_no_false_alarm(text):
    assert found(text) == []


def test_a_value_is_marked_on_its_own_line_past_comments():
    [diagnostic] = found(shape("PointSet { color Color { color [\n0 0 0 # 7 7 7\n0 0 9\n] } }"))
    assert (diagnostic.location.line, marked(diagnostic)) == (4, "9")


def test_the_wrong_node_is_found_among_many():
    spheres = [shape(f"Sphere {{ radius {-1 if index == 700 else 1} }}") for index in range(1000)]
    assert [each.location.line for each in found("\n".join(spheres))] == [702]


def test_a_value_that_could_not_be_read_is_not_judged_again():
    assert codes(shape("Box { size 1 nan 1 }")) == ["bad-number"]


def test_a_fault_in_one_field_hides_none_in_another():
    assert codes(shape("Cone { weight 1 height -1 bottomRadius 0 }")) == ["unknown-field", *["out-of-range"] * 2]


def test_a_value_given_through_is_is_reported_where_it_was_written():
    ball = f"PROTO Ball [ field SFFloat size 1 ] {{ {shape('Sphere { radius IS size }')} }}"
    [diagnostic] = found(f"{ball}\nBall {{ }}\nBall {{ size -4 }}")
    assert (diagnostic.location.line, marked(diagnostic)) == (4, "-4")


@pytest.mark.parametrize("instances", ["", "Ball { } Ball { }"])
def test_a_fault_in_a_definition_is_reported_once(instances):
    assert codes(f"PROTO Ball [ ] {{ {shape('Sphere { radius -1 }')} }} {instances}") == ["out-of-range"]


def test_a_colour_that_is_both_declared_and_used_is_reported_once():
    lamp = "PROTO Lamp [ field SFColor tint 1 1 1 ] { PointLight { color IS tint } } Lamp { tint 255 0 0 }"
    [diagnostic] = found(lamp)
    assert "divide by 255" in diagnostic.hint


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        ("Layer3D { }", "blaxxun"),
        ("KbdSensor { }", "Cortona"),
        ("KambiNavigationInfo { }", "Castle"),
        ("StaticGroup { }", "X3D"),
        ("Group { metadata MetadataSet { } }", "X3D"),
        (old("Material { mirror 0.5 }"), "Castle"),
    ],
)
def test_an_extension_is_named_as_such(text, owner):
    [diagnostic] = found(text)
    assert diagnostic.code == "extension-node"
    assert owner in diagnostic.message
