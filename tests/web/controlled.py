"""A page on a clock that the test moves, without the page's controls, to be held against `render` and `trace`.

with ControlledVisit(browser, url) as visit:
    visit.ready().advance(1.5)
    assert likeness(visit.picture(), rendered("door.wrl", "--time", 1.5))
"""

import base64
import io
from pathlib import Path

import numpy as np
from PIL import Image

from tests.chromium import is_for_another_host
from tests.support import vrml
from tests.web.support import SECONDS, Visit
from vrmltool.runtime.simulation.options import EPOCH, STEP

SIZE = (240, 180)
CLOCK = Path(__file__).with_name("clock.js").read_text()
HIDE_CONTROLS = """if (window === top) {
  const sheet = new CSSStyleSheet();
  sheet.insertRule(".world > :not(main), #cover { display: none !important }");
  sheet.insertRule("#stage { position: fixed !important; inset: 0 !important }");
  document.adoptedStyleSheets = [sheet];
}"""


class ControlledVisit(Visit):
    """The world loads at time 0, with the timestamps that it has offline, and stays there until `advance`.

    Movies and sounds keep to the real clock. Another page can be opened in the same tab with `open`, which is quicker.
    """

    def __init__(self, browser, url, size=SIZE, seconds=SECONDS, step=STEP):
        self.step = step
        super().__init__(browser, url, size, seconds)

    def _prepare(self):
        self.context.add_init_script(f"{{ {CLOCK}; controlTheClock({EPOCH}); }}")
        self.context.add_init_script(HIDE_CONTROLS)
        # To intercept requests would turn the cache off. The browser can reach no other host in any case.
        self.page.on("request", self._note_request)

    def _note_request(self, request):
        if is_for_another_host(request.url):
            self.blocked.append(request.url)

    def open(self, url):
        self.printed, self.errors, self.blocked = [], [], []
        self.page.goto(url)
        return self

    def advance(self, time):
        """Run to a time in seconds since load. The files that the world asks for on the way arrive in no time."""
        self.page.frames[1].evaluate("([time, step]) => clock.advance(time, step)", [time, self.step])
        return self

    def picture(self):
        canvas = self.page.frames[1].evaluate("clock.picture()")
        pixels = np.frombuffer(base64.b64decode(canvas["pixels"]), np.uint8)
        return pixels.reshape(canvas["height"], canvas["width"], 4)[::-1, :, :3].astype(int)


def rendered(world, *options, size=SIZE):
    """The picture that `vrml render` makes with these options."""
    ran = vrml("render", world, "--size", f"{size[0]}x{size[1]}", "--format", "png", "-o", "-", *options)
    assert ran.exit_code in (0, 1), ran.stderr
    return np.asarray(Image.open(io.BytesIO(ran.stdout_bytes)).convert("RGB"), int)
