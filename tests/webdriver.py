"""Debian's Firefox and WebKit, behind the part of Playwright's interface that the main page tests use.

Playwright drives only its own builds of these browsers. So Selenium drives WebKit, and Mozilla's Marionette client
drives Firefox, for which Debian has no geckodriver. Both need a display, which `make browsers` gives them with Xvfb.
"""

import base64
import io
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from PIL import Image

SCALE = 1.5  # Neither browser has windows as narrow as the tests' viewport, so they are this much larger.
KEYS = {"ArrowUp": "\ue013", "Enter": "\ue006"}  # These codes are from the WebDriver standard.
FIREFOX_PREFERENCES = {
    "webgl.force-enabled": True,  # Firefox distrusts a software renderer.
    "network.dns.disabled": True,  # Only an address in figures leads anywhere, and the tests have only loopback's.
    # Automation turns these off, but a visitor's Firefox has them, and the test of confinement has to see them.
    "network.http.speculative-parallel-limit": 20,
    "network.preconnect": True,
}
TAKE_EVENTS = """
if (!window.eventsForTest) {
  const events = (window.eventsForTest = []);
  window.console.log = window.console.warn = (...values) => events.push(["console", values.join(" ")]);
  window.addEventListener("error", ({ message }) => events.push(["pageerror", message]));
}
return window.eventsForTest.splice(0);
"""


def _program(name):
    program = shutil.which(name)
    assert program, f"these tests need {name}: `make browsers` installs it"
    assert os.environ.get("DISPLAY"), "these tests need a display: `make browsers` runs them under Xvfb"
    return program


@contextmanager
def _sound_server():
    """Firefox plays nothing without a sound device, so it gets a server of its own that discards the sound."""
    with tempfile.TemporaryDirectory() as folder:  # A socket's path has to be short.
        socket = Path(folder, "sound")
        modules = ["module-null-sink", f"module-native-protocol-unix auth-anonymous=1 socket={socket}"]
        command = [_program("pulseaudio"), "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
        environment = {"PATH": os.environ["PATH"], "HOME": folder, "XDG_RUNTIME_DIR": folder}
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
            try:
                while not socket.exists():
                    assert server.poll() is None, "pulseaudio did not start"
                    time.sleep(0.05)
                with patch.dict(os.environ, PULSE_SERVER=f"unix:{socket}"):
                    yield
            finally:
                server.terminate()


@contextmanager
def firefox(folder):
    from marionette_driver.marionette import Marionette  # Only `make browsers` installs the two clients.

    log = folder / "firefox.log"
    with _sound_server():
        client = Marionette(
            bin=_program("firefox-esr"), port=0, prefs=FIREFOX_PREFERENCES, gecko_log=str(log), workspace=str(folder)
        )
        try:
            client.start_session()
            yield Browser(_Firefox(client))
        finally:
            client.cleanup()


@contextmanager
def webkit(folder):
    from selenium import webdriver

    log = folder / "webkit.log"
    options = webdriver.WebKitGTKOptions()
    # Under this locale WebKit gives a language that `Intl` refuses, and the player has to start all the same.
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    service = webdriver.WebKitGTKService(_program("WebKitWebDriver"), log_output=str(log), env=environment)
    with webdriver.WebKitGTK(options=options, service=service) as client:
        yield Browser(_WebKit(client))


class _Firefox:
    """WebDriver's commands, as Marionette names them."""

    def __init__(self, client):
        self.client = client
        self.navigate, self.back, self.enter_frame = client.navigate, client.go_back, client.switch_to_frame
        self.resize, self.perform = client.set_window_rect, client.actions.perform

    def run(self, script, *arguments):
        return self.client.execute_script(script, arguments, sandbox=None)

    def screenshot(self):
        return self.client.screenshot(full=False)

    def count_windows(self):
        return len(self.client.window_handles)


class _WebKit:
    """WebDriver's commands, as Selenium names them."""

    def __init__(self, client):
        self.client = client
        self.navigate, self.back, self.enter_frame = client.get, client.back, client.switch_to.frame
        self.resize, self.run = client.set_window_rect, client.execute_script
        self.screenshot = client.get_screenshot_as_base64

    def perform(self, actions):
        self.client.execute("actions", {"actions": actions})

    def count_windows(self):
        return len(self.client.window_handles)


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def new_context(self, viewport):
        return Tab(self.driver, viewport)


class Tab:
    """The browser's one tab, which stands for both a context and a page of Playwright's."""

    def __init__(self, driver, viewport):
        self._driver = driver
        self._seconds = 30
        self._listeners = {}
        self.frames = [self, SimpleNamespace(evaluate=self._evaluate_in_frame)]
        self.mouse = SimpleNamespace(move=self._move, click=self._click)
        self.keyboard = SimpleNamespace(
            down=lambda key: self._use_key(key, "keyDown"),
            up=lambda key: self._use_key(key, "keyUp"),
            press=lambda key: self._use_key(key, "keyDown", "keyUp"),
        )
        self.set_viewport_size(viewport)

    def set_viewport_size(self, viewport):
        self.viewport_size = viewport
        width, height = round(viewport["width"] * SCALE), round(viewport["height"] * SCALE)
        toolbars = self._driver.run("return outerHeight - innerHeight")
        self._driver.resize(width=width, height=height + toolbars)
        self._wait(lambda: self._driver.run("return [innerWidth, innerHeight]") == [width, height], "the window's size")

    # The context.

    def new_page(self):
        return self

    @property
    def pages(self):
        return [self] * self._driver.count_windows()

    def set_default_timeout(self, milliseconds):
        self._seconds = milliseconds / 1000

    def route(self, *_):
        """WebDriver intercepts nothing, so no request is reported as blocked. Open only the tests' own worlds."""

    def close(self):
        self._driver.navigate("about:blank")

    def on(self, event, listener):
        """WebDriver has no console. These events come only from the frame, and only once a test has looked into it."""
        self._listeners[event] = listener

    def _deliver_events(self):
        for event, text in self._driver.run(TAKE_EVENTS):
            self._listeners[event](SimpleNamespace(text=text) if event == "console" else text)

    # Navigation and waiting.

    def goto(self, url):
        self._driver.navigate(url)

    def go_back(self):
        self._driver.back()

    @property
    def url(self):
        return self._driver.run("return location.href")

    def _wait(self, condition, what):
        deadline = time.monotonic() + self._seconds
        while not condition():
            assert time.monotonic() < deadline, f"{what} never came about"
            time.sleep(0.1)

    def wait_for_url(self, url):
        self._wait(lambda: self.url == url, url)

    def wait_for_timeout(self, milliseconds):
        time.sleep(milliseconds / 1000)
        self._evaluate_in_frame("0")

    def wait_for_selector(self, selector, state="attached"):
        self._wait(self.locator(selector).count, selector)
        return SimpleNamespace(
            text_content=lambda: self.text_content(selector),
            get_attribute=lambda name: self._on_element(selector, "return element.getAttribute(value)", name),
        )

    # The document.

    def evaluate(self, expression):
        return self._driver.run("return window.eval(arguments[0])", expression)

    def _evaluate_in_frame(self, expression):
        self._driver.enter_frame(0)
        try:
            self._deliver_events()
            return self.evaluate(expression)
        finally:
            self._driver.enter_frame(None)

    def _on_element(self, selector, script, value=None):
        prelude = "const element = document.querySelector(arguments[0]), value = arguments[1];"
        return self._driver.run(prelude + script, selector, value)

    def title(self):
        return self._driver.run("return document.title")

    def locator(self, selector):
        script = "return document.querySelectorAll(arguments[0]).length"
        return SimpleNamespace(
            count=lambda: self._driver.run(script, selector), bounding_box=lambda: self._box(selector)
        )

    def _box(self, selector):
        box = self._on_element(selector, "return element.getBoundingClientRect().toJSON()")
        return {name: box[name] / SCALE for name in ("x", "y", "width", "height")}

    def text_content(self, selector):
        return self._on_element(selector, "return element.textContent")

    def focus(self, selector):
        self._on_element(selector, "element.focus()")

    def select_option(self, selector, value=None, label=None):
        """A real key is pressed first, because a page adds to the history only what its visitor does."""
        self._use_key("x", "keyDown", "keyUp")
        script = """const chosen = [...element.options].find((option) => [option.value, option.label].includes(value));
            element.value = chosen.value;
            element.dispatchEvent(new Event("change"));"""
        self._on_element(selector, script, value or label)

    def screenshot(self, clip, style):
        add_style = "element.append(Object.assign(document.createElement('style'), { id: 'shot', textContent: value }))"
        self._on_element("head", add_style, style)
        shot = Image.open(io.BytesIO(base64.b64decode(self._driver.screenshot())))
        self._on_element("#shot", "element.remove()")
        edges = clip["x"], clip["y"], clip["x"] + clip["width"], clip["y"] + clip["height"]
        part = shot.crop([round(edge * SCALE) for edge in edges])
        scaled = io.BytesIO()
        part.resize((round(clip["width"]), round(clip["height"])), Image.Resampling.NEAREST).save(scaled, "PNG")
        return scaled.getvalue()

    # The mouse and the keyboard.

    def _use_mouse(self, *actions):
        self._driver.perform([{"type": "pointer", "id": "mouse", "actions": actions}])

    def _move(self, x, y):
        self._use_mouse({"type": "pointerMove", "x": round(x * SCALE), "y": round(y * SCALE)})

    def _click(self, x, y):
        self._move(x, y)
        self._use_mouse({"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def _use_key(self, key, *kinds):
        actions = [{"type": kind, "value": KEYS.get(key, key)} for kind in kinds]
        self._driver.perform([{"type": "key", "id": "keyboard", "actions": actions}])
