"""The patches that only make X_ITE load sooner leave its results as they were."""

import pytest

from tests.chromium import web_server
from tests.support import write_world
from tests.web.support import Visit, publish

FACES = "coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 0 ] } normal Normal { vector [ 1 0 0, 0 1 0, 0 0 1 ] }"
WORLD = f"""
Shape {{ geometry DEF ByPoint IndexedFaceSet {{ {FACES} coordIndex [ 1 2 0 ] }} }}
Shape {{ geometry DEF ByIndex IndexedFaceSet {{ {FACES} coordIndex [ 1 2 0 ] normalIndex [ 2 2 0 ] }} }}
#/*
DEF Between WorldInfo {{ title "read" }}
# */#
"""


@pytest.fixture(scope="module")
def visit(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick")
    publish(write_world(folder / "archive" / "a.wrl", WORLD), folder / "site")
    with web_server(folder / "site") as server, Visit(browser, f"{server.url}/a.wrl.html", (64, 48)) as visit:
        yield visit.ready()


def test_interests_are_copied_only_during_a_notification_which_does_not_reach_the_newcomer(visit):
    heard, is_same_list = visit.ask("""
        const field = new X3D.MFFloat(), heard = [];
        const late = { hear() { heard.push("late"); } };
        const early = { hear(word) { heard.push(word); field.addInterest("hear", late); } };
        const before = field.getInterests();
        field.addInterest("hear", early, "early");
        const isSameList = field.getInterests() === before;
        field.processInterests();
        field.processInterests();
        field.removeInterest("hear", early);
        field.processInterests();
        [heard, isSameList]""")
    assert heard == ["early", "early", "late", "late"]
    assert is_same_list


def test_whitespace_and_comments_are_passed_and_their_lines_counted(visit):
    points = visit.ask(r"""
        const [shape] = browser.createVrmlFromString(
          "Shape { geometry PointSet { coord Coordinate { point [,1\t2 # 9 ]\r3,,\r\n#\n4#8\n5 6 ] } } } # end");
        Array.from(shape.geometry.coord.point, (point) => [...point])""")
    assert points == [[1, 2, 3], [4, 5, 6]]
    fault = visit.ask(r"""
        browser.createX3DFromString("#VRML V2.0 utf8\n\r\n# a remark\nGroup {\n ]").catch((error) => error.message)""")
    assert "at line 5:" in fault


def test_only_x3d_has_comments_of_several_lines(visit):
    assert visit.ask("node('Between').title") == "read"
    count = visit.ask(r"""
        browser.createX3DFromString("#X3D V3.3 utf8\nPROFILE Core\n#/*\nWorldInfo { }\n*/# WorldInfo { }")
          .then((scene) => scene.rootNodes.length)""")
    assert count == 1


@pytest.mark.parametrize(
    ("name", "normals"), [("ByPoint", [0, 1, 0, 0, 0, 1, 1, 0, 0]), ("ByIndex", [0, 0, 1, 0, 0, 1, 1, 0, 0])]
)
def test_each_corner_gets_its_normal(visit, name, normals):
    assert visit.ask(f"[...node('{name}').getValue().getNormals().getValue()]") == normals
