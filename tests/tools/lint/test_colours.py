"""Colours that cannot show, and colours that are counted for another binding."""

import pytest

from tests.tools.lint.worlds import codes, faces, found, shape

DARK = "NavigationInfo { headlight FALSE }\n"
RED = "material Material { diffuseColor 1 0 0 }"
LINE = "IndexedLineSet { coord Coordinate { point [ 0 0 0, 1 0 0 ] } coordIndex [ 0 1 ] %s }"
TEXTURE = "PixelTexture { image 1 1 1 9 }"


def looking(appearance, geometry="Box { }"):
    return f"Shape {{ appearance Appearance {{ {appearance} }} geometry {geometry} }}\n"


@pytest.mark.parametrize(
    "text",
    [
        DARK + looking(RED) * 3,
        DARK + "PointLight { on FALSE }" + looking(RED),
        DARK + "Group { children DirectionalLight { } }" + looking(RED),
        DARK + f"PROTO P [ ] {{ {looking(RED)} }} P {{ }}",
        looking(RED, LINE % ""),
        looking(RED, "PointSet { coord Coordinate { point 0 0 0 } }"),
        looking(f"texture {TEXTURE}", LINE % ""),
    ],
)
def test_a_colour_that_cannot_show_is_one_warning(text):
    assert codes(text) == ["unseen-colour"]


@pytest.mark.parametrize(
    "text",
    [
        DARK + looking(""),
        DARK + looking("material Material { emissiveColor 1 0 0 }"),
        DARK + "NavigationInfo { }" + looking(RED),
        DARK + "Group { children SpotLight { } }" + looking(RED),
        DARK + f"Group {{ children [ {looking(RED)} DirectionalLight {{ }} ] }}",
        DARK + "PROTO Sun [ ] { DirectionalLight { } } Sun { }" + looking(RED),
        DARK + "DEF L PointLight { on FALSE } DEF T TouchSensor { } ROUTE T.isOver TO L.on " + looking(RED),
        DARK + 'Inline { url "data:,#VRML V2.0 utf8%0APointLight { }" }' + looking(RED),
        DARK + 'Script { url "javascript: ;" }' + looking(RED),
        looking("material Material { diffuseColor 1 0 0 emissiveColor 1 0 0 }", LINE % ""),
        looking("material Material { }", LINE % ""),
        looking("material Material { diffuseColor 0 0 0 }", LINE % ""),
        looking(RED, LINE % "color Color { color [ 1 0 0, 0 1 0 ] }"),
        looking(f"texture DEF T {TEXTURE}") + looking("texture USE T", LINE % ""),
    ],
)
def test_one_that_may_show_is_let_pass(text):
    assert codes(text) == []


# Two pyramids on a triangle: 5 points, 6 faces and 18 corners.
POINTS = "1 0 0, 0 1 0, -1 -1 0, 0 0 1, 0 0 -1"
SOLID = "coordIndex [ 0 1 3 -1 1 2 3 -1 2 0 3 -1 1 0 4 -1 2 1 4 -1 0 2 4 -1 ]"


def colours(count):
    return f"color Color {{ color [ {'1 0 0, ' * count}] }}"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (faces(f"{SOLID} {colours(6)}", POINTS), "one colour for each face, but colorPerVertex is TRUE"),
        (faces(f"{SOLID} {colours(6)}", POINTS, "IndexedLineSet"), "one colour for each line"),
        (faces(f"{SOLID} normal Normal {{ vector [ {'0 0 1, ' * 6}] }}", POINTS), "one normal for each face"),
        (faces(f"{SOLID} {colours(18)}", POINTS), "one colour for each corner"),
        (faces(f"coordIndex [ 0 1 2 3 ] colorPerVertex FALSE {colours(4)}"), "one colour for each point"),
        (
            shape(
                f"ElevationGrid {{ xDimension 2 zDimension 2 height [ 0 0 0 0 ] colorPerVertex FALSE {colours(4)} }}"
            ),
            "one colour for each point",
        ),
    ],
)
def test_a_count_that_fits_another_binding(text, said):
    (warning,) = found(text)
    assert warning.code == "wrong-binding" and said in warning.message


@pytest.mark.parametrize(
    "text",
    [
        faces(f"{SOLID} {colours(5)}", POINTS),
        faces(f"{SOLID} {colours(7)}", POINTS),
        faces(f"{SOLID} {colours(6)} colorPerVertex FALSE", POINTS),
        faces(f"{SOLID} {colours(6)}", POINTS + ", 9 9 9"),
        faces(f"{SOLID} {colours(6)} {SOLID.replace('coord', 'color')}", POINTS),
        faces(f"{SOLID} {colours(6).replace('Color', 'DEF C Color')}", POINTS) + faces(f"{SOLID} color USE C", POINTS),
    ],
)
def test_spare_colours_alone_are_let_pass(text):
    assert codes(text) == []
