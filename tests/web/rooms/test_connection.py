"""Pages in a browser whose connection is slow, falls silent or is cut, and whose server is restarted."""

from contextlib import ExitStack

import pytest

from tests.support import write_world
from tests.web.rooms.relay import Relay
from tests.web.support import Visit, eventually, publish, running

pytestmark = pytest.mark.thorough


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    top = tmp_path_factory.mktemp("connection")
    write_world(top / "worlds" / "a.wrl", "Viewpoint { } DEF A Transform { children Shape { geometry Box { } } }")
    publish(top / "worlds", top / "site", "--share", "A.scale")
    return top / "site"


def enter(browser, relay, name):
    visit = Visit(browser, f"{relay.address}a.wrl.html?name={name}", size=(390, 300)).ready()
    eventually(lambda: names(visit))
    return visit


def names(visit):
    return visit.page.locator("#people li bdi").all_text_contents()


def own_name(visit):
    return visit.page.text_content("#people li:has-text('you') bdi")


def say(visit, text):
    visit.page.fill("#words", text)
    visit.page.keyboard.press("Enter")


def lines(visit):
    return visit.page.locator("#log p:not(.small)").all_text_contents()


def set_scale(visit, scale):
    visit.ask(f"node('A').scale = new X3D.SFVec3f({scale}, 1, 1)")


def scale_of(visit):
    return visit.ask("node('A').scale.x")


def test_a_silent_connection_is_noticed_and_each_line_arrives_once(browser, site):
    with ExitStack() as stack:
        server = stack.enter_context(running("serve", site, "--port", 0))
        ann = stack.enter_context(enter(browser, stack.enter_context(Relay(server)), "Ann"))
        relay = stack.enter_context(Relay(server))
        ben = stack.enter_context(enter(browser, relay, "Ben"))

        relay.delay = 1
        say(ben, "slow")
        assert lines(ben) == ["slow (not sent yet)"]
        eventually(lambda: lines(ben) == ["Ben slow"])
        relay.delay = 0

        # The first line arrives, but its answer does not. The second is lost on its way.
        relay.silence(only_from_server=True)
        say(ben, "heard")
        eventually(lambda: "Ben heard" in lines(ann))
        relay.silence()
        say(ben, "lost")
        set_scale(ben, 2)
        assert lines(ben) == ["Ben slow", "heard (not sent yet)", "lost (not sent yet)"]
        relay.refuse()
        ben.page.wait_for_selector("#connection:has-text('The connection is lost')")
        relay.mend()
        eventually(lambda: lines(ann) == lines(ben) == ["Ben slow", "Ben heard", "Ben lost"])
        eventually(lambda: scale_of(ann) == 2)

        # The server does not hear that the page has gone, so it still has the old Ben when the new one comes.
        relay.silence()
        ben.page.reload()
        ben.ready()
        assert eventually(lambda: names(ben)) == ["Ann", "Ben"]
        assert ann.errors == ben.errors == []


def test_after_a_restart_the_newest_value_wins_and_names_stay(browser, site):
    with ExitStack() as stack:
        with running("serve", site, "--port", 0) as server:
            relays = [stack.enter_context(Relay(server)) for _ in range(2)]
            first, second = (stack.enter_context(enter(browser, relay, "Ben")) for relay in relays)
            assert "The name Ben is taken, so you are Ben 2." in second.page.text_content("#log")
            set_scale(first, 2)
            eventually(lambda: scale_of(second) == 2)
            relays[1].cut()
            set_scale(first, 3)
            say(first, "It is 3.")
            eventually(lambda: lines(first) == ["Ben It is 3."])
            relays[0].cut()
            eventually(lambda: names(first) == names(second) == [])

        with running("serve", site, "--port", 0) as server:
            for relay, visit in ((relays[1], second), (relays[0], first)):
                relay.server = server
                relay.mend()
                say(visit, "I am back.")
                visit.page.wait_for_selector("#log p:not(.unsent):has(.name):has-text('I am back.')")
            eventually(lambda: scale_of(second) == 3)
            assert (scale_of(first), own_name(first), own_name(second)) == (3, "Ben", "Ben 2")
            assert first.errors == second.errors == []
