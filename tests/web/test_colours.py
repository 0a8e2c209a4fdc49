"""A page's colours, held to the lighting model (4.14) and to `render`. Each world shows many cases side by side."""

import math

import numpy as np
import pytest
from PIL import ExifTags, Image, PngImagePlugin

from tests.chromium import web_server
from tests.support import write_world
from tests.web.controlled import SIZE, ControlledVisit, rendered
from tests.web.support import publish
from vrmltool.web.media import format_of

COLUMNS, ROWS = 8, 6  # The cells are one unit wide, and fill the picture.
DISTANCE = 100  # From this far, every cell is seen almost head-on.
POINTS = "coord Coordinate { point [ -.5 -.5 0, .5 -.5 0, .5 .5 0, -.5 .5 0 ] }"
RED_COLOR = "color Color { color 1 0 0 } colorPerVertex FALSE"
GREEN = "diffuseColor 0 .6 0"
HALF_CLEAR = f"{GREEN} transparency .5"
GREY = (0.4, 0.4, 0.4)  # The grey images hold this, which is 102 or 0x66.
TINTED = (0, 0.24, 0)
SKY = np.array((0, 0, 1))


def square(material=None, texture="NULL", fields=""):
    material = "NULL" if material is None else f"Material {{ {material} }}"
    geometry = f"IndexedFaceSet {{ {POINTS} coordIndex [ 0 1 2 3 ] {fields} }}"
    return f"Shape {{ appearance Appearance {{ material {material} texture {texture} }} geometry {geometry} }}"


def pixels(image):
    return f"PixelTexture {{ image {image} }}"


def picture(name):
    return f'ImageTexture {{ url "{name}" }}'


def movie(name, fields=""):
    return f'MovieTexture {{ url [ "gone.mpg" "{name}" ] {fields} }}'


def over_sky(colour, alpha):
    return np.multiply(colour, alpha) + SKY * (1 - alpha)


def stroke(geometry):
    """A line or a point through the middle of its cell, with a texture that must have no effect."""
    look = f"material Material {{ emissiveColor 1 .6 0 }} texture {pixels('1 1 3 0x00FF00')}"
    return f"Shape {{ appearance Appearance {{ {look} }} geometry {geometry} }}"


LINE = "IndexedLineSet { coord Coordinate { point [ -.4 0 0, .4 0 0 ] } coordIndex [ 0 1 ] }"
FILLS_FACES = """Script { directOutput TRUE field SFNode faces USE Faces
    url "javascript: function initialize() { faces.coordIndex = new MFInt32(0, 1, 2, 3); }" }"""
# The near, red square comes first, and the far, green one is in the same shape.
TWO_LAYERS = f"""Shape {{ appearance Appearance {{ texture {pixels("4 1 4 0xFF0000FF 0x00FF00FF 0 0")} }}
    geometry IndexedFaceSet {{ coordIndex [ 0 1 2 -1 3 4 5 ] texCoordIndex [ 0 0 0 -1 1 1 1 ]
        texCoord TextureCoordinate {{ point [ .125 .5, .375 .5 ] }}
        coord Coordinate {{ point [ -.4 -.4 1, .4 -.4 1, 0 .4 1, -.4 -.4 0, .4 -.4 0, 0 .4 0 ] }} }} }}"""
# The red pane is in front of the green one at the middle of the cell, although its own middle is behind.
CROSSING = f"""Transform {{ translation .2 0 -.1 rotation 0 1 0 .8
    children {square("diffuseColor 0 0 0 emissiveColor 1 0 0 transparency .5")} }} {square(HALF_CLEAR)}"""

# Each case has its nodes, and the colour that tables 4.5 and 4.6 and the equation give under the headlight.
CASES = {
    "no texture": (square(GREEN), (0, 0.6, 0)),
    "unlit": (square(), (1, 1, 1)),
    "unlit Color": (square(fields=RED_COLOR), (1, 0, 0)),
    "one component": (square(GREEN, pixels("1 1 1 0x66")), TINTED),
    "two components": (square(HALF_CLEAR, pixels("1 1 2 0x66CC")), over_sky(TINTED, 0.8)),
    "three components": (square(HALF_CLEAR, pixels("1 1 3 0x666666")), over_sky(GREY, 0.5)),
    "four components": (square(HALF_CLEAR, pixels("1 1 4 0x666666FF")), GREY),
    "empty image": (square(GREEN, pixels("0 0 0")), (0, 0.6, 0)),
    "intensity under Color": (square(GREEN, pixels("1 1 1 0x66"), RED_COLOR), (0.4, 0, 0)),
    "RGB under Color": (square(GREEN, picture("RGB.png"), RED_COLOR), GREY),
    "unlit RGB under Color": (square(None, picture("RGB.png"), RED_COLOR), GREY),
    "unlit intensity under Color": (square(None, picture("L.png"), RED_COLOR), (0.4, 0, 0)),
    "grey PNG": (square(GREEN, picture("L.png")), TINTED),
    "grey PNG with alpha": (square(HALF_CLEAR, picture("LA.png")), TINTED),
    "RGB PNG": (square(GREEN, picture("RGB.png")), GREY),
    "RGBA PNG": (square(HALF_CLEAR, picture("RGBA.png")), GREY),
    "PNG with a grey palette": (square(GREEN, picture("grey-palette.png")), TINTED),
    "PNG with colours in its palette": (square(GREEN, picture("palette.png")), GREY),
    "PNG with gamma": (square(GREEN, picture("gamma.png")), GREY),
    "GIF with a grey palette": (square(GREEN, picture("grey-palette.gif")), TINTED),
    "GIF with colours in its palette": (square(GREEN, picture("palette.gif")), GREY),
    "grey JPEG": (square(GREEN, picture("L.jpg")), TINTED),
    "RGB JPEG": (square(GREEN, picture("RGB.jpg")), GREY),
    "grey BMP": (square(GREEN, picture("L.bmp")), TINTED),
    "RGB BMP": (square(GREEN, picture("RGB.bmp")), GREY),
    "missing image": (square(GREEN, picture("gone.png")), (0, 0.6, 0)),
    "filtered texels": (square(None, pixels("2 1 1 0 0xCC")), GREY),
    "no fringe at a hole": (square(None, pixels("2 1 4 0xFF0000FF 0x00FF0000")), over_sky((1, 0, 0), 0.5)),
    "opaque texels have depth": (TWO_LAYERS, (1, 0, 0)),
    "glow beside a texture": (square("emissiveColor .5 0 0", picture("RGB.png")), (0.9, 0.4, 0.4)),
    "highlight on a texture": (square("specularColor .5 0 0 shininess 0", picture("RGB.png")), (0.9, 0.4, 0.4)),
    "ambient light alone": (
        "DirectionalLight { intensity 0 ambientIntensity 1 }" + square("diffuseColor .4 0 0 ambientIntensity .5"),
        (0.6, 0, 0),
    ),
    "twelve lights": ("DirectionalLight { intensity .25 }" * 12 + square("diffuseColor .2 0 0"), (0.8, 0, 0)),
    "point light": (
        "PointLight { location 0 0 .4 radius .45 attenuation 2 0 0 }" + square("diffuseColor .4 0 0"),
        (0.6, 0, 0),
    ),
    "JPEG as a movie": (square(GREEN, movie("RGB.jpg")), GREY),
    "grey PNG as a movie": (square(GREEN, movie("L.png")), TINTED),
    "GIF at rest": (square(GREEN, movie("A.GIF")), (1, 0, 0)),
    "GIF in its long second frame": (square(GREEN, movie("A.GIF", "loop TRUE")), (1, 1, 0)),
    "GIF at rest, backwards": (square(GREEN, movie("A.GIF", "speed -1")), (0, 1, 1)),
    "GIF with a hole": (square(GREEN, movie("hole.gif")), SKY),
    "field that an EXTERNPROTO mistypes": ("Tile { }", (0.2, 0.4, 0.6)),
    "spot light": (
        "SpotLight { location .2 0 .2 radius .35 beamWidth 0 cutOffAngle 1.5707963 }" + square("diffuseColor .4 0 0"),
        (0.4 + 0.4 * math.cos(math.pi / 4) / 2, 0, 0),
    ),
    "faces that a Script makes": (
        square(GREEN).replace("IndexedFaceSet", "DEF Faces IndexedFaceSet").replace("0 1 2 3", "") + FILLS_FACES,
        (0, 0.6, 0),
    ),
    "crossing panes": (CROSSING, np.multiply((1, 0, 0), 0.5) + over_sky((0, 0.6, 0), 0.5) * 0.5),
    "line": (stroke(LINE), (1, 0.6, 0)),
    "point": (stroke("PointSet { coord Coordinate { point 0 0 0 } }"), (1, 0.6, 0)),
}


def save_images(folder):
    grey = Image.new("L", (8, 8), 102)
    for name in ("L.png", "LA.png", "RGB.png", "RGBA.png", "L.jpg", "RGB.jpg", "L.bmp", "RGB.bmp"):
        grey.convert(name.partition(".")[0]).save(folder / name)
    for stem, unused_colour in (("grey-palette", [9, 9, 9]), ("palette", [255, 0, 0])):
        indexed = Image.new("P", (8, 8))
        indexed.putpalette([102, 102, 102, *unused_colour])
        indexed.save(folder / f"{stem}.png")
        indexed.save(folder / f"{stem}.gif", optimize=False)
    indexed.save(folder / "hole.gif", optimize=False, transparency=0)

    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", (100_000).to_bytes(4, "big"))
    grey.convert("RGB").save(folder / "gamma.png", pnginfo=linear)

    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (8, 8), "white").save(folder / "turned.jpg", exif=exif)

    first, *others = (Image.new("RGB", (8, 8), colour) for colour in ("red", "yellow", "cyan"))
    first.save(folder / "A.GIF", save_all=True, append_images=others, duration=[20, 600_000, 20])


def grid_world():
    field_of_view = 2 * math.atan(ROWS / 2 / DISTANCE)
    text = f"Viewpoint {{ position 0 0 {DISTANCE} fieldOfView {field_of_view} }} Background {{ skyColor 0 0 1 }}\n"
    text += 'EXTERNPROTO Tile [ field SFVec2f colour ] "tile.wrl"\n'
    for index, (nodes, _) in enumerate(CASES.values()):
        row, column = divmod(index, COLUMNS)
        x, y = column - (COLUMNS - 1) / 2, (ROWS - 1) / 2 - row
        text += f"Transform {{ translation {x} {y} 0 children [ {nodes} ] }}\n"
    return text


def middle_of_cell(shot, index):
    row, column = divmod(index, COLUMNS)
    side = SIZE[0] // COLUMNS
    x, y = column * side + side // 2, row * side + side // 2
    return shot[y - 1 : y + 1, x - 1 : x + 1].mean(axis=(0, 1))


def wrong_cases(shot):
    wrong = {}
    for index, (name, (_, colour)) in enumerate(CASES.items()):
        seen = middle_of_cell(shot, index)
        if np.abs(seen - np.multiply(colour, 255)).max() > 4:
            wrong[name] = seen.tolist()
    return wrong


def cube(x, appearance):
    corners = "point [ 0 0 0, 1 0 0, 1 1 0, 0 1 0, 0 0 1, 1 0 1, 1 1 1, 0 1 1 ]"
    faces = "3 2 1 0 -1 4 5 6 7 -1 0 1 5 4 -1 2 3 7 6 -1 1 2 6 5 -1 3 0 4 7"
    geometry = f"IndexedFaceSet {{ coord Coordinate {{ {corners} }} coordIndex [ {faces} ] }}"
    return f"Transform {{ translation {x} 0 0 children Shape {{ appearance {appearance} geometry {geometry} }} }}"


PART_MATERIALS = (
    "diffuseColor 1 1 1",
    "diffuseColor 0 0 0",
    "diffuseColor .5 0 0 emissiveColor 0 .4 0 specularColor 1 1 1",
)
WORLDS = {
    "grid.wrl": grid_world(),
    "tile.wrl": f"PROTO Tile [ field SFColor colour .2 .4 .6 ] {{ {square('diffuseColor IS colour')} }}",
    "sky.wrl": """Viewpoint { fieldOfView 1.5707963 } Fog { color 0 1 0 visibilityRange 20 }
        Background { skyColor [ 1 0 0, 1 1 1, 0 0 0 ] skyAngle 1.5707963
            groundColor [ 0 0 0, 0 0 1 ] groundAngle 1.2 leftUrl "L.png" rightUrl "hole.gif" }"""
    + square(),
    "part.wrl": cube(-1.2, "NULL")
    + "".join(
        cube(1.2 * x, f"Appearance {{ material Material {{ {fields} }} }}") for x, fields in enumerate(PART_MATERIALS)
    ),
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colours")
    for name, text in WORLDS.items():
        write_world(folder / name, text)
    save_images(folder)
    return folder


@pytest.fixture(scope="module")
def site(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    publish(archive, folder)
    with web_server(folder) as server:
        yield server.url


def share_that_differs(page, reference):
    return (np.abs(page - reference).max(axis=2) > 6).mean()


def test_each_case_of_the_lighting_model_has_its_colour(browser, archive, site):
    assert wrong_cases(rendered(archive / "grid.wrl", "--time", 0.2)) == {}
    with ControlledVisit(browser, f"{site}/grid.wrl.html", step=0.2).ready() as visit:
        assert wrong_cases(visit.advance(0.2).picture()) == {}
        assert visit.errors == []


def test_a_photograph_that_a_browser_would_turn_gets_a_copy(archive):
    assert format_of(archive / "turned.jpg").played_as == ".png"
    assert format_of(archive / "RGB.jpg").played_as == ""


@pytest.mark.thorough
def test_the_sky_the_ground_the_panorama_and_the_fog_are_those_of_render(browser, archive, site):
    with ControlledVisit(browser, f"{site}/sky.wrl.html").ready() as visit:
        page = visit.picture()
    middle = SIZE[0] // 2
    assert np.allclose(page[0, middle], (255, 128, 128), atol=3)  # This is half way from the zenith to the horizon.
    assert np.allclose(page[-1, middle], (0, 0, 255 * math.pi / 4 / 1.2), atol=3)
    assert np.allclose(page[SIZE[1] // 2, middle], (128, 255, 128), atol=3)  # The square is half way into the fog.
    assert np.allclose(page[SIZE[1] // 2, 0], np.multiply(GREY, 255), atol=3)  # The fog does not reach the panorama.
    assert np.allclose(page[SIZE[1] // 2, -1], (255, 255, 255), atol=3)  # The sky shows through the hole.
    assert share_that_differs(page, rendered(archive / "sky.wrl")) < 0.02  # The edges are smoothed differently.


@pytest.mark.thorough
def test_a_part_has_the_studio_look(browser, archive, site):
    with ControlledVisit(browser, f"{site}/part.wrl.html").ready() as visit:
        page = visit.picture()
    assert share_that_differs(page, rendered(archive / "part.wrl")) < 0.03
