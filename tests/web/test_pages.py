"""Published pages in Chromium, from a plain web server and under a path of its own."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.chromium import web_server
from tests.support import SAMPLES, vrml, write_world
from tests.web.support import Visit, eventually, image, publish

MARKUP = "<img src=x onerror=alert(1)></script></title>"


def quad(x, texture):
    square = "coord Coordinate { point [ -1 -1 0, 1 -1 0, 1 1 0, -1 1 0 ] } coordIndex [ 0 1 2 3 ]"
    look = f"Appearance {{ material Material {{ diffuseColor 1 1 0 }} texture {texture} }}"
    shape = f"Shape {{ appearance {look} geometry IndexedFaceSet {{ {square} }} }}"
    return f"Transform {{ translation {x} 0 0 children {shape} }}\n"


WORLDS = {
    "hall.wrl": f"""WorldInfo {{ title "{MARKUP}" info "By {MARKUP}" }}
        NavigationInfo {{ type "FLY" }}
        DEF Near Viewpoint {{ position 0 0 8 description "{MARKUP}" }}
        DEF Out Viewpoint {{ position 20 0 8 description "The way out" }}
        Anchor {{ url [ "gone.wrl" "WING\\\\Attic.wrl#Roof" ] children Shape {{ geometry Box {{ }} }} }}
        Transform {{ translation 20 0 0
            children Anchor {{ url "http://old.example/a.wrl" children Shape {{ geometry Box {{ }} }} }} }}""",
    "wing/attic.wrl": 'Viewpoint { } DEF Roof Viewpoint { position 0 7 9 } NavigationInfo { type "FLY" }',
    "far.wrl": "Transform { translation 5e5 0 0 children Shape { geometry Box { size 1e3 1e3 1e3 } } }",
    "lib/sign.wrl": f"PROTO Sign [ field MFString url [ ] ] {{ {quad(-2, 'ImageTexture { url IS url }')} }}",
    "media.wrl": 'Viewpoint { } EXTERNPROTO Sign [ field MFString url ] "lib/sign.wrl" Sign { url "blue.rgb" }'
    + quad(0, 'MovieTexture { url "green.mpg" }')
    + quad(2, 'ImageTexture { url "grey.png" }')
    + quad(4, 'MovieTexture { url "red.gif" }')
    + "Transform { translation -3 -3 0 children Shape { "
    + 'geometry Text { string "HHHH" fontStyle FontStyle { size 2 } } } }'
    + "PROTO Odd [ field SFInt32 n 1 ] { Transform { scale IS n } } Odd { } ROUTE Nobody.a TO Nothing.b",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    top = tmp_path_factory.mktemp("pages")
    archive = top / "archive"
    for name, text in WORLDS.items():
        write_world(archive / name, text)
    for name in ("door.wrl", "room.wrl"):
        shutil.copy(SAMPLES / name, archive)
    (archive / "lost.wrl").write_text("<html>Not found</html>")
    Image.new("RGB", (2, 2), "blue").save(archive / "blue.rgb", "SGI")
    Image.new("L", (2, 2), 128).save(archive / "grey.png")
    Image.new("RGB", (2, 2), "red").save(archive / "red.gif")
    movie = ["-f", "lavfi", "-i", "color=lime:size=32x32:duration=1", "-c:v", "mpeg1video", archive / "green.mpg"]
    subprocess.run(["ffmpeg", "-v", "error", *movie], check=True)
    publish(archive, top / "www" / "some" / "path")
    with web_server(top / "www") as server:
        yield f"{server.url}/some/path"


def test_the_door_opens_on_a_click(browser, site):
    with Visit(browser, f"{site}/door.wrl.html").ready() as visit:
        assert visit.ask("node('Door').rotation.angle") == 0
        visit.click()
        eventually(lambda: abs(visit.ask("node('Door').rotation.angle")) > 0.5)
        assert visit.errors == visit.blocked == []


def test_the_vrml_1_room_can_be_walked(browser, site):
    with Visit(browser, f"{site}/room.wrl.html").ready() as visit:
        assert visit.page.title() == "The study"
        visit.page.select_option("#modes", "WALK")
        eventually(lambda: "walk" in visit.page.text_content("#hint"))
        start = visit.position
        visit.page.focus("iframe")
        visit.page.keyboard.down("ArrowUp")
        eventually(lambda: np.hypot(*(visit.position - start)[::2]) > 1)
        visit.page.keyboard.up("ArrowUp")
        assert 1 < visit.position[1] < 4  # The visitor has not fallen through the floor, or beside it.


def test_links_lead_from_page_to_page_and_back(browser, site):
    with Visit(browser, f"{site}/hall.wrl.html").ready() as visit:
        page = visit.page
        assert page.title() == page.text_content("h1") == page.text_content("#viewpoints option:checked") == MARKUP
        assert page.locator("img[src=x]").count() == 0
        page.select_option("#viewpoints", label="The way out")
        eventually(lambda: np.allclose(visit.position, (20, 0, 8)))
        visit.click()
        assert "old.example, which may be gone" in page.wait_for_selector("#notice:not([hidden])").text_content()
        assert page.url == f"{site}/hall.wrl.html#Out"
        page.go_back()
        eventually(lambda: np.allclose(visit.position, (0, 0, 8)))
        page.keyboard.press("Enter")
        page.wait_for_url(f"{site}/wing/attic.wrl.html#Roof")
        assert np.allclose(visit.ready().position, (0, 7, 9))
        page.go_back()
        assert (visit.state, page.url, visit.blocked) == ("ready", f"{site}/hall.wrl.html", [])


def test_a_world_with_no_viewpoint_opens_framed(browser, site):
    with Visit(browser, f"{site}/far.wrl.html").ready() as visit:
        picture = visit.picture()
        rows, columns = np.nonzero(np.abs(picture - picture[0, 0]).max(axis=2) > 8)
        assert 0 < rows.min() < 75 < 225 < rows.max() < 299
        assert abs(columns.mean() - 200) < 20


def test_textures_movies_and_text_show_as_the_standard_says(browser, site):
    with Visit(browser, f"{site}/media.wrl.html").ready() as visit:
        # A unit is 300 / (2 * 10 * tan(pi / 8)) pixels. Only the grey texture is tinted by the yellow Material.
        expected = [(0, 0, 255), (0, 255, 0), (128, 128, 0), (255, 0, 0)]
        columns = [round(200 + 36.2 * x) for x in (-2, 0, 2, 4)]
        eventually(lambda: np.abs(visit.picture()[150, columns] - expected).max() < 25)
        eventually(lambda: visit.picture()[215:260].max() == 255, "the text")


def test_the_index_is_searched_and_a_failure_is_explained(browser, site):
    with Visit(browser, f"{site}/index.html") as visit:
        page = visit.page
        assert page.locator("li:visible").count() == 7
        eventually(lambda: page.evaluate("document.images[0].naturalWidth") == 640)
        page.fill("#search", "GARDEN the")
        assert page.locator("li:visible strong").all_text_contents() == ["The garden door"]
        page.fill("#search", "lost")
        page.click("li:visible a")
        page.wait_for_url("**/lost.wrl.html")
        assert (visit.state, "VRML" in page.text_content("#reason")) == ("failed", True)
        visit.context.route("**/door.*.wrl.gz", lambda route: route.fulfill(status=404))
        page.goto(f"{site}/door.wrl.html")
        assert (visit.state, page.is_visible("#still"), page.is_visible("#reason")) == ("failed", True, True)


def test_a_loop_through_a_script_is_broken(browser, tmp_path):
    loop = """DEF S Script { eventIn SFInt32 heard eventOut SFInt32 said
          url "javascript: function heard(number) { said = number + 1; }" }
        DEF W Switch { } ROUTE S.said TO W.whichChoice ROUTE W.whichChoice TO S.heard
        PROTO Counter [ exposedField SFBool on FALSE eventOut SFInt32 calls ] {
          Script { exposedField SFBool on IS on eventOut SFInt32 calls IS calls field SFInt32 count 0
            url "javascript: function set_on() { calls = ++count; }" } }
        DEF C Counter { }"""
    publish(write_world(tmp_path / "a.wrl", loop), tmp_path / "site")
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:
        for start in (100, 200):
            visit.ask(f"node('W').whichChoice = {start}")
            eventually(lambda start=start: start < visit.ask("node('W').whichChoice") < start + 50)
        # The upgrade of a Script's exposedField is a loop too, and that one has to end at its first turn.
        visit.ask("node('C').on = true")
        assert eventually(lambda: visit.ask("node('C').calls")) == 1


def test_a_world_that_inlines_itself_is_shown_once(browser, tmp_path):
    box = "Shape { geometry Box { } }"
    write_world(tmp_path / "b.wrl", f'{box} PROTO P [ ] {{ Inline {{ url "a.wrl" }} }} P {{ }}')
    world = write_world(
        tmp_path / "a.wrl", f'{box} Inline {{ url "" }} Inline {{ url "b.wrl" }} Inline {{ url "b.wrl" }}'
    )
    assert vrml("publish", world, "-o", tmp_path / "site").exit_code < 2
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:
        assert visit.ask("browser.getActiveLayer().getNumOpaqueShapes()") == 3


def test_files_from_outside_the_folder_are_found_by_the_player(browser, tmp_path):
    for path, colour in (("copy/art/a.png", "blue"), ("common/b.png", "lime"), ("top/worlds/c.png", "red")):
        image(tmp_path / path, colour=colour)
    write_world(tmp_path / "copy/part.wrl", quad(-2, 'ImageTexture { url "art/a.png" }'))
    outside = quad(0, 'ImageTexture { url "../../common/b.png" }')
    by_way_of_its_own_name = quad(2, 'ImageTexture { url "../worlds/c.png" }')
    text = f'Viewpoint {{ }} Inline {{ url "http://old.test/part.wrl" }} {outside} {by_way_of_its_own_name}'
    world = write_world(tmp_path / "top/worlds/a.wrl", text)
    publish(world, tmp_path / "site", "--root", tmp_path, "--url-map", f"http://old.test/={tmp_path / 'copy'}")
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:
        columns = [round(200 + 36.2 * x) for x in (-2, 0, 2)]
        eventually(lambda: np.abs(visit.picture()[150, columns] - [(0, 0, 255), (0, 255, 0), (255, 0, 0)]).max() < 25)


def test_faults_that_an_upgrade_leaves_do_not_stop_the_page(browser, tmp_path):
    text = """PROTO P [ eventOut SFMatrix m ] { Group { } } P { }
        Shape { appearance Appearance { material DEF M Material { name MPG transparency 0.25 } } geometry Box { } }
        DEF T TimeSensor { enabled IS on cycleInterval 3 }"""
    assert vrml("publish", write_world(tmp_path / "a.wrl", text), "-o", tmp_path / "site").exit_code < 2
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:
        assert visit.ask("[node('M').transparency, node('T').cycleInterval]") == [0.25, 3]
