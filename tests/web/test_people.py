"""The people in a room, as one browser has them. The other visitors are bare WebSockets, which cost far less."""

import io
import json
import math
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from tests.support import write_world
from tests.web.support import JOIN, Visit, eventually, publish, running

HALL = """NavigationInfo { type "WALK" } Viewpoint { position 0 1.6 0 } DEF A Transform { } DEF B Transform { }
Transform { translation 0 -0.5 0 children Shape { geometry Box { size 40 1 40 } } }
Transform { translation 0 2 -15 children Shape { geometry Box { size 40 4 1 } } }"""
# The visitor starts at the edge of a floor, and looks out over nothing.
LEDGE = """NavigationInfo { type "WALK" } Viewpoint { position 0 1.6 0 }
Transform { translation 0 -0.5 4.5 children Shape { geometry Box { size 1.8 1 10 } } }
Transform { translation 0 2 -15 children Shape { geometry Box { size 40 4 1 } } }"""
Z_UP = """NavigationInfo { type "WALK" } Viewpoint { position 0 0 1.6 orientation 1 0 0 1.5708 }
Transform { translation 0 0 -0.5 children Shape { geometry Box { size 40 40 1 } } }
Transform { translation 0 15 2 children Shape { geometry Box { size 40 1 4 } } }"""
ZONE = """PROTO Event [ exposedField SFString name "" exposedField SFInt32 int32FromServer 0 ] { Group { } }
PROTO Zone [ exposedField MFNode events [ ] ] { Group { } }
DEF SharedZone Zone { events DEF Done Event { name "done" } }
DEF Kept Event { name "P_999" } DEF Surplus Event { name "P_1000" }"""
START = [0, 1.6, 0]
AHEAD = [0, 1.6, -3]
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def write_avatar(top, name, colour):
    """A post that is five times as tall as it is wide."""
    glow = " ".join(str(part / 255) for part in colour)
    material = f"Material {{ diffuseColor 0 0 0 emissiveColor {glow} }}"
    shape = f"Shape {{ appearance Appearance {{ material {material} }} geometry Box {{ size 0.2 1 0.2 }} }}"
    write_world(top / "worlds" / "avatars" / f"{name}.wrl", shape)


def publish_again(top):
    publish(top / "worlds", top / "site", "--share", "A.scale", "--share", "B.scale")


@pytest.fixture
def top(tmp_path):
    for name, text in (("hall", HALL), ("ledge", LEDGE), ("z", Z_UP)):
        write_world(tmp_path / "worlds" / f"{name}.wrl", text)
    write_avatar(tmp_path, "red", RED)
    publish_again(tmp_path)
    return tmp_path


@pytest.fixture
def address(top):
    with running("serve", top / "site", "--port", 0) as address:
        yield address


class Others:
    """Visitors with no world, by their names. A visitor's secret key is what a tab would keep across a reload."""

    def __init__(self, page, address):
        self._page = page
        self._address = address
        page.goto(f"{address}vrmltool/rooms.json")
        page.evaluate("window.sockets = {}; window.heard = {}")

    def join(self, name, world="hall", position=AHEAD, **values):
        url = f"{self._address.replace('http', 'ws')}vrmltool/room?page={world}.wrl.html"
        join = JOIN | {"name": name, "position": position, "key": f"the secret key of {name}"} | values
        script = """([url, join]) => new Promise((resolve, reject) => {
          const socket = sockets[join.name] = new WebSocket(url);
          heard[join.name] = [];
          socket.onopen = () => socket.send(JSON.stringify(join));
          socket.onmessage = ({ data }) => resolve(heard[join.name].push(...JSON.parse(data)));
          socket.onclose = ({ reason }) => reject(new Error(reason));
        })"""
        self._page.evaluate(script, [url, join])

    def send(self, sender, **message):
        self._page.evaluate("([name, text]) => sockets[name].send(text)", [sender, json.dumps(message)])

    def leave(self, name):
        self._page.evaluate("name => sockets[name].close()", name)

    def heard(self, name, kind):
        return [message for message in self._page.evaluate("name => heard[name]", name) if message["type"] == kind]


@contextmanager
def others_at(browser, address):
    with browser.new_context() as context:
        yield Others(context.new_page(), address)


def size_of(colour, visit):
    """The width and the height of what the player draws in a colour, or None."""
    rows, columns = np.nonzero((visit.picture() == colour).all(axis=2))
    return (np.ptp(columns), np.ptp(rows)) if len(rows) else None


def names_listed(visit):
    return visit.page.locator("#people li bdi").all_text_contents()


def wait_until_joined(visit, name):
    visit.ready().page.wait_for_selector(f"#people li:has-text('{name}'):has-text('you')", state="attached")


def test_the_prompt_keeps_the_keyboard_and_escape_changes_nothing(browser, address):
    with others_at(browser, address) as others, Visit(browser, f"{address}hall.wrl.html").ready() as ann:
        page = ann.page
        others.join("ben", position=START)
        page.wait_for_selector("#join[open]")
        ann.ask("browser.nextFrame()")  # By now the frame has had each message that the page sent at the start.
        page.keyboard.type("wasd")
        assert page.input_value("[name=nickname]") == "wasd"

        # The picker has light pictures, which are large enough on a phone.
        page.set_viewport_size({"width": 390, "height": 700})
        for picture in page.locator("#avatars img").all():
            assert picture.bounding_box()["width"] > 150
            assert "icon" not in picture.evaluate("image => image.decode().then(() => image.src)")
            assert min(Image.open(io.BytesIO(picture.screenshot())).convert("RGB").getpixel((15, 15))) > 200
        page.keyboard.press("Enter")
        wait_until_joined(ann, "wasd")

        # Ben has the starting spot and looks along -Z. The newcomer stands in his view, and faces him.
        eventually(lambda: ann.position[2] < -1, "a place of her own")
        x, y, z = ann.position
        assert y == pytest.approx(1.6) and abs(x / z) < math.tan(math.pi / 8)
        eventually(lambda: [move for move in others.heard("ben", "move") if move["position"][2] < -1])
        heading = others.heard("ben", "move")[-1]["heading"]
        assert heading == pytest.approx(math.atan2(x, z), abs=0.01)
        others.send("ben", type="avatar", avatar="avatars/red.wrl")
        eventually(lambda: size_of(RED, ann), "Ben in her view")

        page.evaluate("window.isSamePage = true")
        for cancel in (lambda: page.keyboard.press("Escape"), lambda: page.click("#join-cancel")):
            if page.is_hidden("#change"):
                page.click("#people-button")
            page.click("#change")
            page.wait_for_selector("#join[open]")
            assert page.input_value("[name=nickname]") == "wasd"
            page.keyboard.type("unwanted")
            cancel()
            page.wait_for_function("() => document.activeElement.tagName === 'IFRAME'")
        assert page.evaluate("window.isSamePage")
        assert ann.errors == []


@pytest.mark.thorough
def test_a_mute_outlasts_a_reload_a_link_and_either_visitors_change_of_name(browser, address):
    with others_at(browser, address) as others, Visit(browser, f"{address}hall.wrl.html?name=ann") as ann:
        page = ann.page

        def check_that_only_cy_is_heard(muted_name):
            eventually(lambda: {muted_name, "cy"} <= set(names_listed(ann)))
            others.send(muted_name, type="say", text="unheard")
            eventually(lambda: others.heard("cy", "say"))
            others.send("cy", type="say", text="heard")
            page.wait_for_selector("#log p:has-text('cy heard')")
            assert "unheard" not in page.text_content("#log")
            assert page.get_attribute(f"[aria-label='Mute {muted_name}']", "aria-pressed") == "true"

        others.join("ben")
        others.join("cy")
        wait_until_joined(ann, "ann")
        page.click("#people-button")
        page.click("[aria-label='Mute ben']")

        # Ann's change of name loads her page again.
        page.click("#change")
        page.wait_for_selector("#join[open]")
        page.keyboard.type("anna")
        page.keyboard.press("Enter")
        wait_until_joined(ann, "anna")
        check_that_only_cy_is_heard("ben")

        # All go on to another world, and Ben takes another name on the way.
        others.leave("ben")
        others.leave("cy")
        others.join("benny", "ledge", key="the secret key of ben")
        others.join("cy", "ledge")
        wait_until_joined(ann.open(f"{address}ledge.wrl.html"), "anna")
        check_that_only_cy_is_heard("benny")

        others.join("ben", "ledge", key="the secret key of someone else")
        others.send("ben", type="say", text="a namesake")
        page.wait_for_selector("#log p:has-text('a namesake')")
        assert ann.errors == []


@pytest.mark.thorough
def test_an_open_page_follows_the_avatars_of_a_site_that_is_published_again(browser, top, address):
    url = f"{address}hall.wrl.html?name=ann&avatar=avatars/red.wrl"
    with others_at(browser, address) as others, Visit(browser, url) as ann:
        wait_until_joined(ann, "ann")
        (top / "worlds" / "avatars" / "red.wrl").unlink()
        write_avatar(top, "green", GREEN)
        write_avatar(top, "blue", BLUE)
        publish_again(top)

        # A new avatar is shown, and the changes after it arrive.
        others.join("ben", avatar="avatars/green.wrl")
        others.send("ben", type="field", name="A.scale", value=[2, 2, 2])
        eventually(lambda: ann.ask("node('A').scale.x") == 2)
        eventually(lambda: size_of(GREEN, ann), "the new avatar")

        # An avatar whose first fetch fails is fetched again.
        failed = []

        def fail(route):
            failed.append(route.request.url)
            route.abort()

        listed = json.loads((top / "site" / "vrmltool" / "rooms.json").read_text())["avatars"]
        ann.page.route(address + listed["avatars/blue.wrl"]["files"]["avatars/blue.wrl"], fail, times=1)
        others.send("ben", type="avatar", avatar="avatars/blue.wrl")
        eventually(lambda: size_of(BLUE, ann), "the avatar that failed once")
        assert failed

        # The picker has the avatars of today, and the plain figure stands in for the one that is gone.
        ann.page.click("#people-button")
        ann.page.click("#change")
        ann.page.wait_for_selector("#join[open]")
        choices = ann.page.eval_on_selector_all("#avatars input", "all => all.map((one) => [one.value, one.checked])")
        assert choices == [["", True], ["avatars/blue.wrl", False], ["avatars/green.wrl", False]]

        # She can come back, and a kept value of the wrong type does not cost her the one after it.
        others.send("ben", type="field", name="A.scale", value="abc")
        others.send("ben", type="field", name="B.scale", value=[3, 3, 3])
        eventually(lambda: ann.ask("node('B').scale.x") == 3)
        wait_until_joined(ann.open(url), "ann")
        eventually(lambda: ann.ask("node('B').scale.x") == 3)
        assert others.heard("ben", "join")[-1]["avatar"] == ""
        assert ann.errors == []


@pytest.mark.thorough
def test_a_newcomer_is_not_put_over_an_edge(browser, address):
    with others_at(browser, address) as others:
        others.join("ben", "ledge", START, avatar="avatars/red.wrl")
        with Visit(browser, f"{address}ledge.wrl.html?name=ann") as ann:
            wait_until_joined(ann, "ann")
            eventually(lambda: size_of(RED, ann), "Ben in her view")
            x, _, z = ann.position
            assert abs(x) < 0.9 and 1 < z < 9.5


@pytest.mark.thorough
def test_visitors_stand_upright_in_a_world_with_z_up(browser, address):
    with others_at(browser, address) as others:
        others.join("ben", "z", [0, 0, 1.6], avatar="avatars/red.wrl")
        with Visit(browser, f"{address}z.wrl.html?name=ann") as ann:
            wait_until_joined(ann, "ann")
            width, height = eventually(lambda: size_of(RED, ann), "Ben in her view")
            assert height > 3 * width
            x, y, z = ann.position
            assert y > 1 and z == pytest.approx(1.6, abs=0.01)
            # A heading of 0 looks along +Y here, and turns about +Z.
            eventually(lambda: [move for move in others.heard("ben", "move") if move["position"][1] > 1])
            assert others.heard("ben", "move")[-1]["heading"] == pytest.approx(math.atan2(x, -y), abs=0.01)


@pytest.mark.thorough
def test_a_world_keeps_no_more_events_than_the_room(browser, top, address):
    write_world(top / "worlds" / "zone.wrl", ZONE)
    publish_again(top)
    with others_at(browser, address) as others, Visit(browser, f"{address}zone.wrl.html?name=ann") as ann:
        wait_until_joined(ann, "ann")
        others.join("ben", "zone")
        for name in [*(f"P_{number}" for number in range(1_001)), "done"]:
            others.send("ben", type="event", name=name, kind="int32", value=7)
        eventually(lambda: ann.ask("node('Done').int32FromServer") == 7)

        # SharedEvents that are added later get the kept values, in the order in which they are listed.
        ann.ask("void (node('SharedZone').events = new X3D.MFNode(node('Surplus'), node('Kept')))")
        eventually(lambda: ann.ask("node('Kept').int32FromServer") == 7)
        assert ann.ask("node('Surplus').int32FromServer") == 0
        assert ann.errors == []
