"""Photograph the published samples in Chromium, for the README."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image

from tests.chromium import chromium, web_server
from tests.support import SAMPLES
from tests.web.support import Visit, publish

# These do not show well as they are: Java does not run on a page, and the detector lies inside an opaque box.
LEFT_OUT = ("java", "mistakes.wrl", "detector.wrl")

with tempfile.TemporaryDirectory() as scratch:
    worlds = shutil.copytree(SAMPLES, Path(scratch, "samples"), ignore=shutil.ignore_patterns(*LEFT_OUT))
    publish(worlds, site := Path(scratch, "site"))
    picture = Image.new("RGB", (1310, 700), "white")
    with web_server(site) as server, chromium() as browser:
        for page, size, left in (("index.html", (900, 700), 0), ("door.wrl.html", (390, 700), 920)):
            with Visit(browser, f"{server.url}/{page}", size).ready() as visit:
                visit.page.set_viewport_size({"width": size[0], "height": size[1]})
                visit.page.wait_for_load_state("networkidle")
                picture.paste(Image.open(io.BytesIO(visit.page.screenshot())), (left, 0))
    picture.resize((917, 490), Image.Resampling.LANCZOS).save("docs/pictures/site.jpg", quality=88)
