"""A page builds the shapes that `render` builds, where X_ITE alone would not."""

import numpy as np

from tests.chromium import web_server
from tests.web.controlled import ControlledVisit, rendered
from tests.web.support import publish

ARROWHEAD = "coord Coordinate { point [ -2 -2 0, 3 0 0, -2 2 0, 2 0 0 ] } coordIndex [ 0 1 2 3 ]"
GEOMETRIES = [
    f"IndexedFaceSet {{ {ARROWHEAD} }}",
    "Extrusion { solid FALSE spine [ 0 0 0, 0 0 0.1 ] crossSection [ -2 -2, 3 0, -2 2, 2 0, -2 -2 ] }",
    "Extrusion { spine [ -3 -2 0, 3 -2 0, -2 0 0, -2 3 0 ] scale 0.7 0.7 solid FALSE }",
    "Extrusion { spine [ 0 0 0, 1 1 0.000001, 2 2 0, 3 3 0.000001 ] scale 1 0.1 }",
    "Extrusion { spine [ -2 0 0, 0 2 1, 3 0 0, 0 -1 0, -2 0 0 ] scale 0.6 0.3 solid FALSE }",
    'Text { string [ "Mum", "is in" ] fontStyle FontStyle { size 2 justify [ "MIDDLE" "MIDDLE" ] } }',
    'Text { string "Hub" length 4 fontStyle FontStyle { size 3 family "Arial" style "bold" justify [ "END" "END" ] } }',
    'Text { string "Wide" maxExtent 4 fontStyle FontStyle { size 3 family "TYPEWRITER" leftToRight FALSE } }',
    'Text { string [ "AB", "C" ] fontStyle FontStyle { size 2 horizontal FALSE justify [ "MIDDLE" "END" ] } }',
]
# The left half of this texture is white. By length, the cross-section's first side takes all of that half and more.
HALF_WHITE = "appearance Appearance { texture PixelTexture { image 8 1 1 255 255 255 255 0 0 0 0 repeatS FALSE } }"
SHEET = "Extrusion { spine [ 0 -2 0, 0 2 0 ] crossSection [ -3 0, 2 0, 2.5 0, 3 0 ] solid FALSE }"
LIT = "appearance Appearance { material Material { } }"
SQUARE = "coord Coordinate { point [ -3 -3 0, 3 -3 0, 3 3 0, -3 3 0 ] } coordIndex [ 0 1 2 -1 0 2 3 ]"
FAULTY_LISTS = [
    "color Color { } normal Normal { }",
    "normal Normal { vector [ 0 0 0, 0 0 1, 0 0 0, 0 0 0 ] }",
    "normal Normal { vector [ 1 0 0 ] }",
    "color Color { color [ 0 0 0, 1 1 1 ] }",
    "color Color { color [ 0 0 0, 1 1 1 ] } colorIndex [ 1 ]",
]
BLACK_WALL = "Shape { appearance Appearance { material Material { diffuseColor 0 0 0 } } geometry Box { size 7 7 1 } }"
SHAPES = [
    *(f"Shape {{ {LIT} geometry IndexedFaceSet {{ {SQUARE} {fields} }} }}" for fields in FAULTY_LISTS),
    f"Transform {{ scale 2 2 0 children Shape {{ {LIT} geometry Box {{ }} }} }}",
    *(f"Shape {{ geometry {node} }}" for node in GEOMETRIES),
    f"Shape {{ {HALF_WHITE} geometry {SHEET} }}",
    f"Group {{ children [ Shape {{ geometry Box {{ size 2 2 1 }} }} {BLACK_WALL} ] }}",
    "LOD { level [ Shape { geometry Sphere { } } Shape { geometry Cone { } } ] }",
    "LOD { level [ Group { } Shape { geometry Sphere { } } Shape { geometry Cone { } } ] }",
]
WORLD = f"""#VRML V2.0 utf8
Viewpoint {{ }} NavigationInfo {{ type "EXAMINE" }}
DEF Shown Switch {{ whichChoice 0 choice [ {" ".join(SHAPES)} ] }}
"""


def test_the_shapes_cover_the_same_pixels(browser, tmp_path):
    world = tmp_path / "worlds" / "shapes.wrl"
    world.parent.mkdir()
    world.write_text(WORLD)
    publish(world, tmp_path / "site")
    with web_server(tmp_path / "site") as server, ControlledVisit(browser, f"{server.url}/shapes.wrl.html") as visit:
        visit.ready()
        for index, shape in enumerate(SHAPES):
            visit.ask(f"node('Shown').whichChoice = {index}")
            on_page = visit.advance(index + 1).picture()[..., 0] > 100
            offline = rendered(world, "--camera", "world", "--send", f"Shown.whichChoice={index}@0")[..., 0] > 100
            assert np.sum(on_page & offline) > 0.85 * np.sum(on_page | offline) > 100, shape
