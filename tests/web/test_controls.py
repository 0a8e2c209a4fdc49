"""A visitor's second steps on a page: viewpoints, keys, taps, the help, sound and notices."""

import math
import wave
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from tests.chromium import only_loopback, web_server
from tests.support import write_world
from tests.web.support import SECONDS, Visit, eventually, publish

FLOOR = "Transform { translation 0 -0.5 0 children Shape { geometry Box { size 90 1 90 } } }"
BUTTON = """Transform { translation 0 1.6 0 children [ DEF Touch TouchSensor { } Shape { geometry Box { } } ] }
    DEF Count Script { eventIn SFTime touched eventOut SFInt32 taps
      url "javascript: function touched() { taps = taps + 1; }" }
    DEF Taps Switch { whichChoice 0 } ROUTE Touch.touchTime TO Count.touched ROUTE Count.taps TO Taps.whichChoice"""
WORLDS = {
    "yard.wrl": f"""DEF Odd NavigationInfo {{ type "HOVER" }}
        DEF Strict NavigationInfo {{ type [ "HOVER" "fly" ] }}
        DEF Gate Viewpoint {{ position 0 1.6 8 description "The gate" }}
        DEF Well Viewpoint {{ position 20 1.6 8 description "The well" }}
        DEF Cart Viewpoint {{ position -20 1.6 8 description "The cart" jump FALSE }}
        {FLOOR} {BUTTON}""",
    "part.wrl": "Transform { translation 500 0 0 children Shape { geometry Box { } } }",
    "hum.wrl": f"""Viewpoint {{ position 0 1.6 8 }} {FLOOR}
        Sound {{ minFront 99 minBack 99 maxFront 99 maxBack 99 source AudioClip {{ url "hum.wav" loop TRUE }} }}""",
}
GATE, WELL, CART = (0, 1.6, 8), (20, 1.6, 8), (-20, 1.6, 8)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    top = tmp_path_factory.mktemp("controls")
    for name, text in WORLDS.items():
        write_world(top / "archive" / name, text)
    with wave.open(str(top / "archive/hum.wav"), "wb") as hum:
        hum.setparams((1, 2, 8000, 0, "NONE", ""))
        hum.writeframes((np.sin(np.arange(8000) * math.tau / 20) * 9000).astype("<i2").tobytes())
    publish(top / "archive", top / "site")
    with web_server(top / "site") as server:
        yield server.url


def arrives(visit, position):
    eventually(lambda: np.allclose(visit.position, position, atol=1e-3), f"the arrival at {position}")


def shown_viewpoint(visit):
    return visit.page.text_content("#viewpoints option:checked")


def pitch(visit):
    backwards = visit.ask("[...browser.getActiveLayer().getViewpoint().getCameraSpaceMatrix().zAxis]")
    return math.degrees(math.asin(-backwards[1]))


def test_viewpoints_keys_and_notices(browser, site):
    address = f"{site}/yard.wrl.html"
    with Visit(browser, f"{address}#Nowhere").ready() as visit:
        page, keyboard = visit.page, visit.page.keyboard

        # A wrong name is reported, and Escape closes the notice while the frame has the keyboard.
        assert "no viewpoint called “Nowhere”" in page.wait_for_selector("#notice").text_content()
        eventually(lambda: visit.ask("document.hasFocus()"))
        keyboard.press("Escape")
        page.wait_for_selector("#notice", state="hidden")

        # An unknown type leaves every way of moving open, and the ground decides for walking.
        eventually(lambda: page.input_value("#modes") == "WALK")
        assert page.locator("#modes option").all_text_contents() == ["Walk", "Fly", "Examine"]
        eventually(lambda: "Click" in page.text_content("#hint"))

        # The keys for viewpoints change the address, and reach one that does not jump.
        keyboard.press("PageDown")
        arrives(visit, WELL)
        assert page.url == f"{address}#Well"
        keyboard.press("End")
        arrives(visit, CART)
        page.go_back()
        arrives(visit, WELL)

        # The briefest press moves the visitor. The list then lets go of its entry, which can so be chosen again.
        keyboard.press("ArrowUp")
        eventually(lambda: visit.position[2] < 7.9)
        eventually(lambda: shown_viewpoint(visit) == "Viewpoints")
        page.select_option("#viewpoints", "Well")
        arrives(visit, WELL)
        eventually(lambda: shown_viewpoint(visit) == "The well")

        keyboard.press("r")
        eventually(lambda: pitch(visit) > 3)
        keyboard.down("Shift")
        keyboard.down("KeyF")
        eventually(lambda: math.isclose(pitch(visit), -85, abs_tol=0.01))
        keyboard.up("KeyF")
        keyboard.up("Shift")
        assert math.isclose(pitch(visit), -85, abs_tol=0.01)

        page.click("#start")
        arrives(visit, GATE)
        assert (page.url, round(pitch(visit))) == (address, 0)

        # Beside a known type, an unknown one adds nothing.
        visit.ask("node('Strict').set_bind = true")
        eventually(lambda: page.locator("#modes option").all_text_contents() == ["Fly"])
        assert visit.errors == []


TAP = """const canvas = document.querySelector("canvas");
    const finger = new Touch({ identifier: 1, target: canvas, pageX: innerWidth / 2, pageY: innerHeight / 2 });
    canvas.dispatchEvent(new TouchEvent("touchstart", { bubbles: true, touches: [finger] }));
    canvas.dispatchEvent(new TouchEvent("touchend", { bubbles: true, changedTouches: [finger] }));"""


@pytest.mark.thorough
def test_a_phone_has_its_own_help_and_loses_no_tap(browser, site):
    phone = SimpleNamespace(new_context=partial(browser.new_context, has_touch=True, is_mobile=True))
    with Visit(phone, f"{site}/yard.wrl.html", (390, 300)).ready() as visit:
        page = visit.page
        for count in (1, 2):
            visit.ask(TAP)  # No frame can come between these two events.
            eventually(lambda count=count: visit.ask("node('Taps').whichChoice") == count)
        eventually(lambda: "tap" in page.text_content("#hint"))

        stage = visit.stage
        for control in page.locator(".bar > :visible, #hint").all():
            box = control.bounding_box()
            assert box["y"] + box["height"] <= stage["y"] or box["y"] >= stage["y"] + stage["height"]
            assert box["x"] + box["width"] <= stage["width"]

        page.tap("#about-button")
        help_text = page.inner_text("#about")
        assert ("Tap" in help_text, "pan" in help_text, "key" in help_text.lower()) == (True, True, False)


@pytest.mark.thorough
def test_a_model_that_was_panned_and_spun_comes_back_and_rests(browser, site):
    with Visit(browser, f"{site}/part.wrl.html").ready() as visit:
        page, framed = visit.page, visit.position
        centre = "[...browser.getActiveLayer().getViewpoint().getUserCenterOfRotation()]"
        assert "Alt-drag pans" in page.text_content("#hint")
        assert "Click" not in page.text_content("#hint")

        page.focus("#about-button")  # The frame does not hear of the Alt key.
        page.keyboard.down("Alt")
        page.mouse.move(100, 250)
        page.mouse.down()
        page.mouse.move(300, 250, steps=3)
        eventually(lambda: not np.allclose(visit.ask(centre), (500, 0, 0), atol=0.5))
        page.mouse.up()
        page.keyboard.up("Alt")
        visit.ask("browser.getViewer().addSpinning(new X3D.Rotation4(0, 1, 0, 0.1))")
        eventually(lambda: shown_viewpoint(visit) == "Viewpoints")

        page.click("#start")
        eventually(lambda: shown_viewpoint(visit) == "Overview")
        page.wait_for_timeout(500)
        assert np.allclose(visit.position, framed, atol=1e-3)
        assert np.allclose(visit.ask(centre), (500, 0, 0))


LOUDNESS = """async () => {
    const context = document.getElementById("player").browser.getAudioContext();
    const meter = new AnalyserNode(context);
    context.destination.connect(meter);
    await new Promise((resolve) => setTimeout(resolve, 300));
    const samples = new Float32Array(meter.fftSize);
    meter.getFloatTimeDomainData(samples);
    return Math.max(...samples);
}"""


@pytest.mark.thorough
def test_sound_says_that_it_waits_and_stays_muted(browser, site):
    with closing(browser.new_context(viewport={"width": 400, "height": 400})) as context:
        context.set_default_timeout(SECONDS * 1000)
        only_loopback(context)
        page = context.new_page()
        # Whatever Playwright asks of a page counts as a click, so the page reports its hint by itself.
        page.add_init_script("setInterval(() => console.log(document.getElementById('hint')?.textContent), 100)")
        with page.expect_console_message(lambda message: "Click the world to hear its sound" in message.text):
            page.goto(f"{site}/hum.wrl.html")

        def loudness():
            return page.frames[1].evaluate(LOUDNESS)

        page.get_by_label("Play sound").click()
        eventually(lambda: loudness() > 0.05)
        page.get_by_label("Mute", exact=True).click()
        eventually(lambda: loudness() == 0)
        assert "sound" not in page.text_content("#hint")

        page.reload()
        page.wait_for_selector("[data-state=ready] #sound[data-sound=muted]")
        assert loudness() == 0
        page.get_by_label("Unmute").click()
        eventually(lambda: loudness() > 0.05)
