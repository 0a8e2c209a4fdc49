"""`vrml serve`, in a process of its own: with browsers, and with clients that misbehave."""

import shutil
import socket
from contextlib import ExitStack

import aiohttp
import numpy as np
import pytest

from tests.chromium import web_server
from tests.support import SAMPLES, vrml, write_world
from tests.web.rooms.clients import heard, with_clients
from tests.web.support import Visit, eventually, get, publish, running

AVATAR = """PROTO Avatar [ eventIn SFVec3f set_position exposedField SFRotation rotation 0 1 0 0
    exposedField SFTime gesture2 0 ] {
  Transform { set_translation IS set_position rotation IS rotation children [ PointLight { } TouchSensor { }
    Shape { appearance Appearance { material DEF M Material { diffuseColor 0 0 0 emissiveColor 0 1 0 } }
      geometry Box { } } ] }
  DEF T TimeSensor { startTime IS gesture2 }
  DEF C ColorInterpolator { key 0 keyValue 0 0 1 }
  ROUTE T.fraction_changed TO C.set_fraction ROUTE C.value_changed TO M.emissiveColor
} Avatar { }"""
PLAIN = """Viewpoint { } DEF Near Viewpoint { position 0 0 5 } NavigationInfo { type "FLY" }
DEF A Transform { } DEF B Transform { } ROUTE A.scale TO B.scale ROUTE B.scale TO A.scale
Group { children [ DEF Knob TouchSensor { } Shape { geometry Box { size 9 9 0.1 } } ] }
DEF S Script { eventIn SFTime pressed field SFInt32 count 0
  url "javascript: function pressed() { count++; Browser.set_myAvatarGesture = 2; }" }
ROUTE Knob.touchTime TO S.pressed"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    top = tmp_path_factory.mktemp("serve")
    write_world(top / "worlds" / "plain.wrl", PLAIN)
    write_world(top / "worlds" / "robot.wrl", AVATAR)
    shutil.copy(SAMPLES / "meeting.wrl", top / "worlds")
    (top / "worlds" / "vrml.toml").write_text('share = ["B.scale", "Other.on"]')
    publish(top / "worlds", top / "site", "--share", "A.scale", "--share", "Knob.touchTime")
    return top / "site"


@pytest.fixture
def address(site):
    with running("serve", site, "--port", 0) as address:
        yield address


def differ(first, second):
    return (np.abs(first - second).max(axis=2) > 30).mean()


def middle_colour(visit):
    picture = visit.picture()
    return tuple(picture[picture.shape[0] // 2, picture.shape[1] // 2])


def test_visitors_see_each_other_chat_and_share_the_light(browser, address):
    page = f"{address}meeting.wrl.html"
    with ExitStack() as visits:
        ben = visits.enter_context(Visit(browser, f"{page}?name=ben")).ready()
        empty = ben.picture()
        ann = visits.enter_context(Visit(browser, f"{page}#AtTheSwitch")).ready()
        ann.page.fill("[name=nickname]", "<i>ann")
        ann.page.keyboard.press("Enter")
        eventually(lambda: differ(ben.picture(), empty) > 0.005, "ann's avatar")

        ann.page.fill("#words", "<b>hello</b>")
        ann.page.keyboard.press("Enter")
        for visit in (ann, ben):
            visit.page.wait_for_selector("#log p:has-text('<i>ann <b>hello</b>')")
        assert ben.page.locator("#people li bdi").all_text_contents() == ["ben", "<i>ann"]

        ann.page.focus("iframe")
        ann.page.keyboard.press("Enter")
        eventually(lambda: ben.ask("node('Lamp').on") and ann.ask("node('Lamp').on"))
        assert ben.picture().mean() > 2 * empty.mean()

        ben.page.click("#people-button")
        ben.page.click("#people li button")
        ann.page.fill("#words", "unheard")
        ann.page.keyboard.press("Enter")
        ann.page.wait_for_selector("#log p:has-text('unheard')")
        ann.context.close()

        late = visits.enter_context(Visit(browser, f"{page}?name=cy#Outside")).ready()
        eventually(lambda: late.ask("node('Lamp').on"))
        ben.page.wait_for_selector("#log p:has-text('cy has come')")
        assert "unheard" not in ben.page.text_content("#log")
        assert ben.errors == late.errors == []


def test_shared_fields_and_a_chosen_avatar_outlast_the_server(browser, site):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    page = f"http://127.0.0.1:{port}/plain.wrl.html"
    with ExitStack() as visits:
        with running("serve", site, "--port", port):
            ann = visits.enter_context(Visit(browser, f"{page}?name=ann&avatar=robot.wrl#Near")).ready()
            ben = visits.enter_context(Visit(browser, f"{page}?name=ben")).ready()
            eventually(lambda: middle_colour(ben) == (0, 255, 0), "the robot")
            ben.click()  # The click goes through the robot.
            eventually(lambda: ann.ask("node('S').count") == 1)
            eventually(lambda: middle_colour(ben) == (0, 0, 255), "the gesture")
            ann.ask("node('A').scale = new X3D.SFVec3f(2, 2, 2)")
            eventually(lambda: ben.ask("node('B').scale.x") == 2)
        ben.page.wait_for_selector("#connection:not(:empty)")
        ann.ask("node('A').scale = new X3D.SFVec3f(3, 3, 3)")
        ben.context.close()
        with running("serve", site, "--port", port):
            late = visits.enter_context(Visit(browser, f"{page}?name=cy")).ready()
            eventually(lambda: late.ask("node('B').scale.x") == 3)
            assert ann.ask("[node('A').scale.x, node('S').count]") == [3, 1]
            assert ann.page.text_content("#people-button") == "2 here"


def test_on_a_plain_server_the_switch_works_for_one(browser, site):
    with web_server(site) as server, Visit(browser, f"{server.url}/meeting.wrl.html#AtTheSwitch").ready() as visit:
        visit.click()
        eventually(lambda: visit.ask("node('Lamp').on"))
        assert not visit.page.is_visible("#talk")


def test_nobody_can_speak_as_another_or_into_another_room(address):
    async def scenario(join):
        ann, elsewhere = await join(), await join("meeting.wrl.html")
        number = (await heard(ann, "welcome"))["visitor"]
        other = await join(name="A\u202enn ")
        assert (await heard(other, "welcome"))["name"] == "Ann 2"
        await other.send_json({"type": "say", "text": "it is\n\x1bme", "visitor": number, "name": "ann"})
        assert await heard(ann, "say") == {"type": "say", "visitor": number + 1, "text": "it is me"}
        await elsewhere.send_json({"type": "say", "text": "own"})
        assert (await heard(elsewhere, "say"))["text"] == "own"
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await join(headers={"Origin": "http://other.example"})
        with pytest.raises(aiohttp.WSServerHandshakeError, match="404"):
            await join("nowhere.wrl.html")

    with_clients(address, scenario)


def test_only_the_visible_files_of_the_site_are_served(site, address):
    (site / "out.txt").unlink(missing_ok=True)
    (site / "out.txt").symlink_to(site.parent / "worlds" / "vrml.toml")
    assert get(address, "/")[1] == (site / "index.html").read_bytes()
    for path in ("/.vrmltool-record.json", "/../worlds/vrml.toml", "/%2e%2e/worlds/vrml.toml", "/out.txt", "/a%00"):
        assert get(address, path)[0] == 404
    assert get(address, f"/{site.parent}/worlds/vrml.toml")[0] == 404
    assert get(address, "/", Host="rebound.example")[0] == 403


def test_wrong_calls_are_explained(site, tmp_path):
    assert "make one with `vrml publish`" in vrml("serve", tmp_path).stderr
    for name, phrase in (
        ("Nobody.on", "no entry world has"),
        ("A.scael", "did you mean"),
        ("A.children", "holds nodes"),
    ):
        ran = vrml("publish", site.parent / "worlds", "-o", tmp_path / "site", "--share", name)
        assert (ran.exit_code, phrase in ran.stderr) == (2, True)
