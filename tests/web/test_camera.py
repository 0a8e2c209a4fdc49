"""A page opens with the camera of `render`, and lets the visitor move in the way that suits the world."""

import math
from pathlib import Path

import numpy as np
import pytest

from tests.chromium import web_server
from tests.support import write_world
from tests.web.controlled import ControlledVisit
from tests.web.support import Visit, eventually, publish
from vrmltool.common.diagnostics import Sink
from vrmltool.files.options import ReadOptions
from vrmltool.model.loading import load_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.web.start import start_of

BOX = "Shape { geometry Box { } }"
FROM_X_WITH_Z_UP = "orientation 0.57735 0.57735 0.57735 2.0944"
REAL = f'Background {{ skyColor 0 0 1 }} DEF Door Viewpoint {{ position 0 1.6 5 description "Door" }} {BOX}'
GO = "function initialize() { Browser.loadURL(new MFString('real.wrl'), new MFString()); }"


def ground(width):
    """Its top is at height 0."""
    return f"Transform {{ translation 0 -1 0 children Shape {{ geometry Box {{ size {width} 2 {width} }} }} }}"


def posts(*heights):
    """They stand on the ground, in a row."""
    text = ""
    for number, height in enumerate(heights):
        box = f"Shape {{ geometry Box {{ size 10 {height} 10 }} }}"
        text += f"Transform {{ translation {50 + 20 * number} {height / 2} -100 children {box} }}"
    return text


def start_for(folder, text):
    with simulate(load_world(write_world(folder / "a.wrl", text), Sink(), ReadOptions()), RunOptions()) as simulation:
        return start_of(simulation, simulation.view())


@pytest.mark.parametrize(
    ("nodes", "up"),
    [
        ("Viewpoint { }", [0, 1, 0]),
        (f"Viewpoint {{ position 9 0 0 {FROM_X_WITH_Z_UP} }}", [0, 0, 1]),
        ("Viewpoint { position 0 -9 0 orientation 1 0 0 1.57 }", [0, 0, 1]),
        ("Viewpoint { position 0 9 0 orientation 1 0 0 -1.57 }", [0, 1, 0]),
        ('NavigationInfo { type "WALK" } Viewpoint { position 0 -7 4 orientation 1 0 0 1 }', [0, 1, 0]),
    ],
)
def test_the_viewpoints_tell_which_way_is_up(tmp_path, nodes, up):
    assert start_for(tmp_path, nodes + BOX)["up"] == up


@pytest.mark.parametrize(
    ("nodes", "scale"),
    [
        ("Viewpoint { position 0 64 600 }", 40),
        ("NavigationInfo { speed 1 avatarSize [ 0.25 1.6 0.75 ] } Viewpoint { position 0 64 600 }", 40),
        ("NavigationInfo { speed 5 } Viewpoint { position 0 64 600 }", None),
        ("NavigationInfo { avatarSize [ 1 3 1 ] } Viewpoint { position 0 64 600 }", None),
        ("Viewpoint { position 0 64 600 } Viewpoint { position 0 1.7 0 }", None),
        ("Viewpoint { position 0 64 200 orientation 1 0 0 -0.6 }", None),
        ("Transform { scale 40 40 40 children Viewpoint { position 0 1.6 9 } }", None),
    ],
)
def test_the_avatar_is_scaled_only_where_the_world_is_plainly_not_in_metres(tmp_path, nodes, scale):
    start = start_for(tmp_path, nodes + ground(1300) + posts(80, 30, 30))
    assert start.get("avatarScale") == start.get("speed") == pytest.approx(scale)


@pytest.mark.parametrize("houses", [(), (10, 12, 20), (10, 12, 20, 90), (*[40] * 12, 90)])
def test_a_level_view_from_above_a_town_makes_no_giant(tmp_path, houses):
    dome = "Shape { geometry Sphere { radius 1000 } }"
    start = start_for(tmp_path, "Viewpoint { position 0 64 600 }" + ground(1300) + dome + posts(*houses))
    assert not start["framed"]
    assert "avatarScale" not in start


@pytest.mark.parametrize(
    ("text", "camera", "opens"),
    [
        ('Inline { url "real.wrl" }', "auto", True),
        ('Inline { url "middle.wrl" }', "auto", True),
        ('Inline { url "real.wrl" } Inline { url "sound.wrl" }', "auto", True),
        ('Inline { url "real.wrl" }', "world", False),
        (f'Inline {{ url "real.wrl" }} {BOX}', "auto", False),
        ('Inline { url "real.wrl" } Inline { url "real.wrl" }', "auto", False),
        ('Inline { url "real.wrl" } Inline { url "boxes.wrl" }', "auto", False),
    ],
)
def test_only_a_wrapper_opens_as_the_world_that_it_inlines(tmp_path, text, camera, opens):
    others = {"real": REAL, "middle": 'Inline { url "real.wrl" }', "sound": "Sound { }", "boxes": BOX * 2}
    for name, other in others.items():
        write_world(tmp_path / f"{name}.wrl", other)
    world = load_world(write_world(tmp_path / "a.wrl", text), Sink(), ReadOptions())
    with simulate(world, RunOptions(camera=camera)) as simulation:
        assert np.allclose(simulation.camera().position, (0, 1.6, 5)) == opens
        assert (simulation.bound.background is not None) == opens


def test_a_world_that_only_redirects_has_a_page_and_no_tile(tmp_path):
    write_world(tmp_path / "in/real.wrl", BOX)
    write_world(tmp_path / "in/door.wrl", f'Script {{ url "javascript: {GO}" }}')
    write_world(tmp_path / "in/gate.wrl", 'Script { url "go.js" }')
    write_world(tmp_path / "in/lobby.wrl", f'Script {{ url "go.js" }} {BOX}')
    Path(tmp_path / "in/go.js").write_text(GO)
    publish(tmp_path / "in", tmp_path / "site")
    index = (tmp_path / "site/index.html").read_text()
    pages = sorted(path.name for path in (tmp_path / "site").glob("*.wrl.html"))
    assert len(pages) == 4
    assert [page for page in pages if page in index] == ["lobby.wrl.html", "real.wrl.html"]


def camera_axes(visit):
    """The camera's right and top."""
    matrix = visit.ask("[...browser.getActiveLayer().getViewpoint().getCameraSpaceMatrix()]")
    return np.array(matrix[0:3]), np.array(matrix[4:7])


def hold(visit, key, until):
    visit.page.focus("iframe")
    visit.page.keyboard.down(key)
    eventually(until)
    visit.page.keyboard.up(key)


def test_a_wrapped_yard_in_inches_with_z_up_is_walked_upright(browser, tmp_path):
    floor = "Transform { translation 0 0 -1 children Shape { geometry Box { size 1500 1500 2 } } }"
    door = "Transform { translation 0 0 40 children Shape { geometry Box { size 2 36 80 } } }"
    yard = f"Background {{ skyColor 0 0 1 }} Viewpoint {{ position 600 0 60 {FROM_X_WITH_Z_UP} }} {floor} {door}"
    write_world(tmp_path / "yard.wrl", yard)
    publish(write_world(tmp_path / "a.wrl", 'Inline { url "yard.wrl" }'), tmp_path / "site")
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:
        assert np.allclose(visit.position, (600, 0, 60), atol=0.5)
        picture = visit.picture()
        assert picture[[0, 0, -1, -1], [0, -1, 0, -1]].tolist() == [[0, 0, 255]] * 2 + [[255, 255, 255]] * 2
        hold(visit, "ArrowUp", lambda: visit.position[0] < 560)
        hold(visit, "ArrowLeft", lambda: camera_axes(visit)[0][1] < 0.95)
        assert visit.position[2] == pytest.approx(60, abs=1)
        assert np.allclose(camera_axes(visit)[1], (0, 0, 1), atol=0.01)
        assert visit.errors == []


@pytest.mark.thorough
def test_a_page_opens_at_a_viewpoint_whose_jump_is_false(browser, tmp_path):
    views = "Viewpoint { position 1 2 30 jump FALSE } DEF Near Viewpoint { position 0 1 5 jump FALSE }"
    write_world(tmp_path / "real.wrl", f'NavigationInfo {{ type "FLY" }} {views} {BOX}')
    publish(write_world(tmp_path / "a.wrl", 'Inline { url "real.wrl" }'), tmp_path / "site")
    with web_server(tmp_path / "site") as server:
        for fragment, position in (("", (1, 2, 30)), ("#Near", (0, 1, 5))):
            with ControlledVisit(browser, f"{server.url}/a.wrl.html{fragment}") as visit:
                assert visit.ready().advance(0.2).position == pytest.approx(position, abs=0.01)


def test_a_walker_falls_only_after_a_step(browser, tmp_path):
    above = 'NavigationInfo { type "WALK" } DEF Above Viewpoint { position 0 5 9 description "Above" }'
    publish(write_world(tmp_path / "a.wrl", above + ground(100)), tmp_path / "site")
    with web_server(tmp_path / "site") as server, ControlledVisit(browser, f"{server.url}/a.wrl.html") as visit:
        assert visit.ready().advance(2).position[1] == pytest.approx(5)
        visit.page.focus("iframe")
        visit.page.keyboard.press("ArrowUp", delay=50)
        assert visit.advance(4).position[1] == pytest.approx(1.6, abs=0.05)
        visit.page.keyboard.press("Home")
        assert visit.advance(8).position[1] == pytest.approx(5)


@pytest.mark.thorough
def test_sensors_do_not_see_the_framing_camera_until_the_visitor_moves(browser, tmp_path):
    sensors = "DEF Wide ProximitySensor { size 900 900 900 } DEF Near ProximitySensor { center 0 0 10 size 1 1 1 }"
    publish(write_world(tmp_path / "a.wrl", sensors + "Shape { geometry Sphere { radius 50 } }"), tmp_path / "site")
    with web_server(tmp_path / "site") as server, ControlledVisit(browser, f"{server.url}/a.wrl.html") as visit:
        assert visit.ready().advance(1).position[2] > 50
        assert visit.ask("[...node('Wide').position_changed]") == pytest.approx([0, 0, 10])
        assert visit.ask("node('Near').isActive")
        visit.page.focus("iframe")
        visit.page.keyboard.press("ArrowLeft", delay=50)
        assert visit.advance(2).ask("[...node('Wide').position_changed]") == pytest.approx(visit.position, abs=1e-3)
        assert not visit.ask("node('Near').isActive")


@pytest.mark.thorough
def test_a_framed_model_fits_any_stage_and_stays_upright_when_dragged(browser, tmp_path):
    (tmp_path / "vrml.toml").write_text('up = "z"\n')
    publish(write_world(tmp_path / "a.wrl", "Shape { geometry Box { size 9 1 2 } }"), tmp_path / "site")
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:

        def fits():
            picture = visit.picture()
            is_model = np.abs(picture - picture[0, 0]).max(axis=2) > 8
            return not is_model[:, [0, -1]].any() and is_model.any(axis=0).mean() > 0.8

        assert fits()
        visit.page.set_viewport_size({"width": 320, "height": 640})
        eventually(fits)
        stage = visit.stage
        for row in (".bar", "#hint"):
            box = visit.page.locator(row).bounding_box()
            assert box["y"] + box["height"] <= stage["y"] or box["y"] >= stage["y"] + stage["height"]

        visit.page.mouse.move(100, 300)
        visit.page.mouse.down()
        visit.page.mouse.move(200, 300, steps=4)
        eventually(lambda: camera_axes(visit)[0][0] < math.cos(0.5))
        assert np.allclose(camera_axes(visit)[1], (0, 0, 1), atol=0.01)


@pytest.mark.thorough
def test_the_sky_follows_a_stated_vertical_and_a_hidden_node_holds_no_wrapper_up(browser, tmp_path):
    (tmp_path / "vrml.toml").write_text('up = "z"\n')
    sky = "Background { skyColor [ 0 0 1, 0 0 1, 1 0 0, 1 0 0 ] skyAngle [ 1.5 1.6 3.14 ] }"
    viewpoint = f"Viewpoint {{ position 20 0 0 {FROM_X_WITH_Z_UP} }} DEF Leaning Viewpoint {{ orientation 0 0 1 0.2 }}"
    write_world(tmp_path / "real.wrl", f"{sky} {viewpoint} Switch {{ choice Fog {{ }} }} {BOX}")
    publish(write_world(tmp_path / "a.wrl", 'Inline { url "real.wrl" }'), tmp_path / "site")
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:
        corners = visit.picture()[[0, 0, -1, -1], [0, -1, 0, -1]]
        assert corners.tolist() == [[0, 0, 255]] * 2 + [[255, 0, 0]] * 2
        visit.page.evaluate("location.hash = 'Leaning'")
        eventually(lambda: np.allclose(camera_axes(visit)[0], (math.cos(0.2), math.sin(0.2), 0), atol=1e-3))
