import json

from tests.support import VRML1, vrml

WORLD = """Viewpoint { description "Front" } DEF Side Viewpoint { }
DEF Pair Transform { scale 2 1 1 children [ TouchSensor { enabled FALSE } DEF B Shape { geometry Box { } } ] }
DEF Link Anchor { url "next.wrl" children DEF X Transform { children USE B } }
Switch { choice Shape { geometry Sphere { } } }
Shape { geometry IndexedLineSet { coord Coordinate { point [ 0 0 0, 0 3 0, 1 0 0 ] } coordIndex [ 0 1 2 ] } }
DEF T TimeSensor { loop TRUE } DEF I PositionInterpolator { key 0 keyValue 0 0 5 }
ROUTE T.fraction_changed TO I.set_fraction  ROUTE I.value_changed TO X.translation
"""


def info(text, *options):
    ran = vrml("info", "-", *options, stdin=text if text.startswith("#") else "#VRML V2.0 utf8\n" + text)
    assert ran.exit_code == 0
    return ran.stdout


def test_what_is_drawn_at_load_in_world_coordinates():
    found = json.loads(info(WORLD, "--format", "json"))
    figures = [found[key] for key in ("version", "shapes", "triangles", "lines", "area", "box")]
    assert figures == ["97", 3, 24, 2, 40 + 24, [-2, -1, -1, 2, 3, 6]]
    assert [(sensor["name"], sensor["type"], sensor["line"]) for sensor in found["clickable"]] == [
        ("TouchSensor#1", "TouchSensor", 3),
        ("Link", "Anchor", 4),
    ]


def test_text_for_people():
    assert info(WORLD).splitlines()[-9:] == [
        "closed      yes",
        "volume      24",
        "parts       B        12 triangles  #ffffff  -2 -1 -1 to 2 1 1  closed",
        "            B        12 triangles  #ffffff  -1 -1 4 to 1 1 6   closed",
        "            Shape#3  0 triangles   #ffffff  0 0 0 to 1 3 0",
        "clickable   TouchSensor#1  TouchSensor  (disabled)",
        '            Link  Anchor  "next.wrl"',
        'viewpoints  1  Viewpoint#1  "Front"  at 0 0 10  (bound)',
        "            2  Side  at 0 0 10",
    ]


def test_vrml1_and_an_empty_world():
    found = json.loads(info(VRML1 + "Separator { Cube { width 4 } }", "--format", "json"))
    assert (found["version"], found["area"]) == ("1.0", 40)
    found = json.loads(info("", "--format", "json"))
    assert (found["triangles"], found["area"], found["box"]) == (0, 0, None)
