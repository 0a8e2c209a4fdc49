"""A page says what its world lacks and why, whether `publish` or the browser found it."""

import gzip
import json
import re
import struct
import zlib
from pathlib import Path

import pytest
from PIL import Image

from tests.chromium import web_server
from tests.support import write_world
from tests.web.support import Visit, eventually, image, publish, textured
from vrmltool.common.diagnostics import Diagnostic, Location, Severity
from vrmltool.web.losses import MARK, MOST_LOSSES, losses_comment

SIZE = (160, 120)
HEADER = "#VRML V2.0 utf8\n"
BOX = "Shape { geometry Box { } }\n"
BROKEN = """
Inline { url "cut.wrl" } Inline { url "packed.wrl" } Inline { url "gone.wrl" } Inline { url "self.wrl" }
Teapot { }
EXTERNPROTO Lamp [ ] "lamps.wrl#Lamp" Lamp { }
Sound { source AudioClip { url "noise.mp3" } } Sound { source AudioClip { url "tune.mid" } }
Shape { appearance Appearance { texture MovieTexture { url "film.mpg" } } }
Shape { appearance Appearance { texture ImageTexture { url [ "absent.png" "good.png" ] } } }
DEF Faulty Script { url "javascript: function initialize() { throw new Error('<img src=x>'); }" }
DEF Asker Script { eventIn MFNode got eventIn SFTime go url "javascript: function go() {
  Browser.createVrmlFromURL(new MFString('lev' + 'el9.w' + 'rl'), Browser.getScript(), 'got'); }" }
""" + textured("garbled.png", "withdrawn.png", "half.png", "half.jpg", "half.gif", "whole.jpg", "whole.gif")
SLOW = "".join(
    f"""DEF Slow{number} Script {{ eventIn SFTime tick eventIn SFTime go url "javascript: var isOn = false;
      function go() {{ isOn = true; }} function tick() {{ if (isOn) print('slow'); }}" }}
    ROUTE Clock.time TO Slow{number}.tick
    """
    for number in range(4)
)
BUSY = f"""DEF Clock TimeSensor {{ loop TRUE }} {SLOW}
DEF Quick Script {{ eventIn SFTime go url "javascript: function go(time) {{ print('quick ' + time); }}" }}
Shape {{ appearance Appearance {{ texture ImageTexture {{ url [ "absent.png" "good.png" ] }} }} }}
Shape {{ appearance Appearance {{ texture ImageTexture {{ }} }} }} Inline {{ }} Background {{ }}
"""
# A Script's text is printed within the time of its call, so each of these calls seems to take 1.9 seconds.
SLOW_CLOCK = """
const now = performance.now.bind(performance), log = console.log;
window.slowCalls = 0;
performance.now = () => now() + 1900 * slowCalls;
console.log = (text) => { if (text === "slow") slowCalls += 1; else log(text); };
"""


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = tmp_path_factory.mktemp("notes")
    worlds = top / "worlds"
    write_world(worlds / "broken.wrl", BROKEN)
    write_world(worlds / "busy.wrl", BUSY)
    write_world(worlds / "self.wrl", 'Inline { url "self.wrl" }')
    write_world(worlds / "lamps.wrl", "PROTO Torch [ ] { Group { } }")
    (worlds / "cut.wrl").write_text(HEADER + BOX + "Transform { children [ Shape { geometry Sph")
    (worlds / "packed.wrl").write_bytes(gzip.compress((HEADER + BOX * 3).encode())[:-6])
    (worlds / "noise.mp3").write_bytes(b"ID3" + bytes(200))
    (worlds / "tune.mid").write_bytes(b"MThd\0\0\0\6")
    (worlds / "film.mpg").write_bytes(b"\0\0\1\xba" + bytes(200))
    image(worlds / "good.png")
    image(worlds / "withdrawn.png", colour="blue")
    for suffix in ("png", "jpg", "gif"):
        Image.radial_gradient("L").save(worlds / f"whole.{suffix}")
        whole = (worlds / f"whole.{suffix}").read_bytes()
        (worlds / f"half.{suffix}").write_bytes(whole[: len(whole) // 2])
    # PNG has no compression method 1. Pillow does not check that, so only the browser finds the fault.
    header = b"IHDR" + struct.pack(">IIBBBBB", 2, 2, 8, 2, 1, 0, 0)
    good = (worlds / "good.png").read_bytes()
    (worlds / "garbled.png").write_bytes(good[:12] + header + struct.pack(">I", zlib.crc32(header)) + good[33:])
    publish(worlds, top / "site")
    withdrawn = (worlds / "withdrawn.png").read_bytes()
    for file in (top / "site").rglob("*.png"):
        if file.read_bytes() == withdrawn:
            file.unlink()
    return top


@pytest.fixture(scope="module")
def server(top):
    with web_server(top / "site") as server:
        yield server


def notes_of(visit):
    return [" ".join(note.split()) for note in visit.page.locator("#notes li").all_text_contents()]


def wait_for_note(visit, pattern):
    eventually(lambda: any(re.search(pattern, note) for note in notes_of(visit)), f"the note {pattern}")


def test_each_thing_that_is_missing_is_listed_once_with_its_cause(browser, server):
    expected = [
        r"^tune.mid: the file is damaged MIDI|^tune.mid is left out: playing MIDI needs FluidSynth",
        r"outside the site: 1 gone.wrl$",
        r"^broken.wrl, line \d+: .*Teapot",
        r"^cut.wrl, line 3: ",
        r"^packed.wrl, line \d: the gzip stream is damaged",
        r"^self.wrl: The file inlines itself",
        r"^lamps.wrl: PROTO not found",
        r"^noise.mp3: this browser cannot decode the sound",
        r"^film.mpg: the file could not be converted|^film.mpg is left out: converting MPEG needs ffmpeg",
        r"^garbled.png: this browser cannot decode the image",
        r"^half.png: the image is cut off",
        r"^half.jpg: the image is cut off",
        r"^half.gif: the image is cut off",
        r"^withdrawn.png: it did not arrive.*404",
        r"^Script Faulty in broken.wrl, function initialize, line 1 of its program: .*<img src=x>",
        r"^level9.wrl: the site does not have this file",
    ]
    with Visit(browser, f"{server.url}/broken.wrl.html", SIZE).ready() as visit:
        visit.ask("node('Asker').go = 1")
        wait_for_note(visit, "level9")
        for pattern in expected:
            wait_for_note(visit, pattern)
        assert [note for note in notes_of(visit) if not re.search("|".join(expected), note)] == []
        assert visit.page.is_visible("#badge")
        assert visit.page.locator("#notes img").count() == 0
        assert visit.errors == []


def test_slow_scripts_are_stopped_one_by_one_and_the_page_says_so(browser, server):
    with Visit(browser, f"{server.url}/busy.wrl.html", SIZE).ready() as visit:
        assert notes_of(visit) == []
        assert not visit.page.is_visible("#badge")

        visit.ask(f"{SLOW_CLOCK} node('Slow0').go = 1")
        wait_for_note(visit, "^Script Slow0 .* 20 seconds behind the clock")
        assert visit.page.is_visible("#badge")
        # Each frame adds 1.9 seconds and allows at least 0.2, so 20 seconds are passed by the twelfth at the earliest.
        assert visit.ask("slowCalls") >= 12
        visit.ask("node('Quick').go = 1")
        eventually(lambda: visit.has_printed("quick 1"))

        visit.ask("for (const number of [1, 2, 3]) node('Slow' + number).go = 1")
        wait_for_note(visit, "^Scripts: 4 Scripts of this world had to be stopped, so no more are run")
        assert len(notes_of(visit)) == 5


def test_no_file_of_the_site_has_a_path_of_this_machine(top):
    for file in filter(Path.is_file, (top / "site").rglob("*")):
        data = file.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        assert str(top).encode() not in data, file


def test_the_comment_is_one_bounded_line_that_keeps_the_last_loss_and_has_no_folder(tmp_path):
    path = tmp_path / "a.wrl"
    message = f"{path} has\n\r\u2028" + "x" * 1000
    losses = [
        Diagnostic("syntax", Severity.ERROR, message, Location(str(path), line), lost=True) for line in range(100)
    ]
    [comment] = losses_comment(path, losses).strip().splitlines()
    *listed, rest = json.loads(comment.removeprefix(MARK))
    assert [entry["line"] for entry in listed] == [*range(MOST_LOSSES - 1), 99]
    assert listed[0]["message"].startswith("a.wrl has")
    assert len(listed[0]["message"]) == 300
    assert rest["message"] == "80 more faults are not listed"


@pytest.mark.thorough
def test_a_file_that_stalls_is_listed(browser, server):
    class Stalling(Visit):
        def _prepare(self):
            super()._prepare()
            self.context.route("**/*.png", lambda _route: None)

    with Stalling(browser, f"{server.url}/busy.wrl.html", SIZE).ready() as visit:
        wait_for_note(visit, "^good.png: it did not arrive. The site has stopped sending")
