"""What `vrml publish` writes, and what it leaves behind."""

import gzip
import json
import struct
import subprocess
import unicodedata
import wave
from pathlib import Path
from urllib.parse import unquote

import pytest
from PIL import Image

from tests.support import VRML1, vrml, write_world
from tests.web.support import image, listed, names_in, publish, stored, stored_names, stored_text, textured, unpacked
from vrmltool.web.stamps import without_stamp


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("archive").mkdir()


def world(name, text):
    return write_world(Path("archive", name), text)


def times():
    return {path: path.stat().st_mtime_ns for path in Path("site").rglob("[!.]*") if path.is_file()}


def test_a_site_has_the_worlds_and_what_they_name_and_nothing_else():
    world(
        "a.wrl",
        f'{VRML1}Separator {{ Texture2 {{ filename "/Art/Wall.PNG" }} WWWInline {{ name "b.wrl" }} Cube {{ }} }}',
    )
    world(
        "b.wrl",
        'Anchor { url "about.pdf" } Script { url "logic.js" } Inline { url "notes.txt" }' + textured("key.pem"),
    )
    image("archive/art/wall.png")
    image("archive/holiday.png")
    for name in ("about.pdf", "logic.js", "other.js", "notes.txt", "key.pem"):
        Path("archive", name).write_text("// PRIVATE" if name != "logic.js" else "")
    said = publish("archive", "site").stderr
    assert names_in(Path("site")) == {"index.html", "a.wrl.html"}
    assert stored_names() == {"a.wrl", "b.wrl", "wall.png", "logic.js"}
    assert "5 files stay behind" in said
    assert not any(b"// PRIVATE" in unpacked(path) for path in times())
    assert stored_text("a.wrl").startswith("#VRML V2.0 utf8")
    assert '"art/wall.png"' in stored_text("a.wrl")
    assert stored("a.wrl", "originals").read_bytes() == Path("archive/a.wrl").read_bytes()


def test_a_folder_gives_away_nothing_outside_it_or_hidden():
    image("private/photo.png")
    image("archive/.drafts/photo.png")
    Path("archive/link.png").symlink_to("../private/photo.png")
    world(
        "a.wrl", textured("../private/photo.png", ".drafts/photo.png", "link.png", Path("private/photo.png").resolve())
    )
    publish("archive", "site")
    assert not list(Path("site").rglob("*.png"))
    publish("archive", "site", "--root", "private")
    assert Path("site", listed("a.wrl.html")["files"]["private/photo.png"]) == stored("photo.png")


def test_one_world_takes_along_what_it_leads_to():
    world("a.wrl", 'Anchor { url "next/b.wrl" }' + textured("../common/wall.png"))
    world("next/b.wrl", "")
    world("other.wrl", "")
    image("common/wall.png")
    publish("archive/a.wrl", "site")
    assert names_in(Path("site")) == {"index.html", "a.wrl.html", "next/b.wrl.html"}
    assert Path("site", listed("a.wrl.html")["files"]["common/wall.png"]).is_file()


def test_no_file_gets_a_name_under_which_a_browser_would_run_it():
    image("archive/picture.html", "GIF")
    world("part.svg", "")
    world("a.wrl", textured("picture.html") + 'Inline { url "part.svg" }')
    publish("archive", "site")
    assert listed("a.wrl.html")["files"].keys() == {"a.wrl", "picture.html", "part.svg"}
    assert stored_names() == {"a.wrl", "picture.gif", "part.wrl"}
    assert names_in(Path("site")) == {"index.html", "a.wrl.html"}


def test_included_files_come_and_go_with_the_option():
    world("a.wrl", 'Script { url "javascript: var a;" }')
    image("archive/labels/1.png")
    image("archive/old/labels/2.png")
    Path("archive/index.html").write_text("theirs")
    publish("archive", "site", "--include", "*.HTML", "--include", "labels/")
    assert not Path("site/old").exists()
    assert Path("site/index_html.html").read_text() == "theirs"
    assert "a.wrl.html" in Path("site/index.html").read_text()
    assert b"labels/1.png" in unpacked(Path("site", listed("a.wrl.html")["siteList"]))
    assert Path("site/labels/1.png").is_file()
    assert "removed" in publish("archive", "site").stderr
    assert stored_names() == {"a.wrl"}
    assert names_in(Path("site")) == {"index.html", "a.wrl.html"}
    assert not Path("site/labels").exists()


def test_an_included_page_finds_the_worlds_and_their_images():
    world("my hall/a.wrl", textured("wall.png", "floor.png", "odd.svg"))
    for name in ("wall.png", "floor.png", "odd.svg", "private.png"):
        image(f"archive/my hall/{name}")
    images = "".join(f'<IMG SRC="../my%20hall/{name}">' for name in ("wall.png", "odd.svg", "private.png"))
    rest = b"\r\nCaf\xe9 a.wrl <A HREF=#top>" + images.encode()
    Path("archive/docs").mkdir()
    Path("archive/docs/about.html").write_bytes(b"<A HREF='../my hall/a.wrl#Door'>" + rest)
    publish("archive", "site", "--include", "*.html")
    assert Path("site/docs/about.html").read_bytes() == b"<A HREF='../my%20hall/a.wrl.html#Door'>" + rest
    assert names_in(Path("site")) == {"index.html", "docs/about.html", "my hall/a.wrl.html", "my hall/wall.png"}


def test_an_included_file_with_the_name_of_a_page_is_kept_under_another():
    world("Room.wrl", 'Anchor { url "Room.wrl.html" }')
    Path("archive/Room.wrl.html").write_text("theirs")
    said = publish("archive", "site", "--include", "*.html").stderr
    name = listed("Room.wrl.html")["links"]["Room.wrl.html"]
    assert Path("site", name).read_text() == "theirs"
    assert f"Room.wrl.html is published as {name}" in said


def test_no_two_names_of_a_site_are_the_same_on_windows_or_macos():
    urls = ["a.png", "A.png", "Art/b.png", "art/b.png", "caf\xe9.png", "cafe\u0301.png", "INDEX.HTML/c.png"]
    urls.append("VRMLTOOL/icon.svg/d.png")
    for number, url in enumerate(urls):
        image(f"archive/{url}", colour=(number, 0, 0))
    if len(list(Path("archive").rglob("*.png"))) < len(urls):
        pytest.skip("this file system ignores case")
    world("w.wrl", textured(*urls))
    world("W.wrl", "")
    publish("archive", "site")
    names = [unicodedata.normalize("NFC", path.as_posix()).casefold() for path in Path("site").rglob("*")]
    assert len(set(names)) == len(names)
    pages = [path.name for path in Path("site").glob("*.html") if path.name != "index.html"]
    files = {listed(page)["world"]: listed(page)["files"] for page in pages}
    assert files.keys() == {"w.wrl", "W.wrl"}
    for number, url in enumerate(urls):
        with Image.open(Path("site", unquote(files["w.wrl"][url.encode().decode("latin-1")]))) as picture:
            assert picture.getpixel((0, 0)) == (number, 0, 0)


def test_what_browsers_cannot_play_is_converted():
    image("archive/a.rgb", "SGI", (10, 20, 30))
    image("archive/b.tif", "TIFF", (40, 50, 60))
    Path("archive/c.au").write_bytes(b".snd" + struct.pack(">5I", 24, 4000, 1, 8000, 1) + b"\xff" * 4000)
    movie = ["-f", "lavfi", "-i", "color=blue:size=32x32:duration=1", "-c:v", "mpeg1video", "archive/d.mpg"]
    subprocess.run(["ffmpeg", "-v", "error", *movie], check=True)
    world(
        "a.wrl",
        textured("a.rgb", "b.tif")
        + 'Sound { source AudioClip { url "c.au" } } Sound { source MovieTexture { url "d.mpg" } }',
    )
    assert publish("archive", "site").exit_code == 0
    played = {address: Path("site", name) for address, name in listed("a.wrl.html")["files"].items()}
    for name, colour in (("a.rgb", (10, 20, 30)), ("b.tif", (40, 50, 60))):
        with Image.open(played[name]) as converted:
            assert (converted.format, converted.getpixel((0, 0))) == ("PNG", colour)
    with wave.open(str(played["c.au"])) as sound:
        assert sound.getnframes() / sound.getframerate() == 0.5
    assert b"webm" in played["d.mpg"].read_bytes()[:64]


def test_what_will_not_work_is_in_the_summary_and_on_the_page(monkeypatch):
    Path("archive/tune.mid").write_bytes(b"MThd\0\0\0\6")
    Path("archive/c.au").write_bytes(b".snd")
    sounds = "".join(f'Sound {{ source AudioClip {{ url "{url}" }} }}' for url in ("tune.mid", "c.au"))
    world("a.wrl", sounds + 'Script { url "Door.class" }' + textured("gone.gif"))
    monkeypatch.setenv("PATH", "")
    said, page = publish("archive", "site").stderr, Path("site/a.wrl.html").read_text()
    for phrase in ("Scripts in Java do not run", "playing MIDI needs FluidSynth", "converting AU needs ffmpeg"):
        assert phrase in said
        assert phrase in page
    assert "gone.gif" in page


def test_a_second_run_makes_only_what_has_changed():
    image("archive/wall.png")
    world("a.wrl", 'Shape { geometry Box { } appearance Appearance { texture ImageTexture { url "wall.png" } } }')
    world("b.wrl", "Shape { geometry Box { } }")
    publish("archive", "site")
    before = times()
    assert "written" not in publish("archive", "site").stderr
    image("archive/wall.png", colour="blue")
    Path("site/b.wrl.html").unlink()
    publish("archive", "site")
    changed = {without_stamp(path.name) for path, time in times().items() if time != before.get(path)}
    assert changed == {"wall.png", "a.jpg", "a.json", "a.wrl.html", "b.wrl.html", "index.html"}


def test_someone_elses_file_is_neither_replaced_nor_removed():
    world("a.wrl", "")
    world("b.wrl", "")
    publish("archive", "site")
    Path("site/index.html").write_text("mine")
    Path("site/b.wrl.html").write_text("mine too")
    Path("archive/b.wrl").unlink()
    ran = vrml("publish", "archive", "-o", "site")
    assert (ran.exit_code, Path("site/index.html").read_text(), "b.wrl" in stored_names()) == (2, "mine", True)
    publish("archive", "site", "--force")
    assert names_in(Path("site")) == {"index.html", "a.wrl.html", "b.wrl.html"}


def test_a_record_cannot_have_a_file_outside_the_site_removed():
    world("a.wrl", "")
    publish("archive", "site")
    record = json.loads(Path("site/.vrmltool-record.json").read_text())
    Path("copy.wrl").write_bytes(Path("site/a.wrl.html").read_bytes())
    for name in ("../copy.wrl", str(Path("copy.wrl").resolve())):
        record["sha256"][name], record["made_from"][name] = record["sha256"]["a.wrl.html"], ""
    Path("site/.vrmltool-record.json").write_text(json.dumps(record))
    publish("archive", "site")
    assert Path("copy.wrl").exists()


@pytest.mark.parametrize("output", ["archive", "archive/site", "."])
def test_a_site_is_not_written_over_or_into_its_folder(output):
    world("a.wrl", f"{VRML1}Cube {{ }}")
    assert vrml("publish", "archive", "-o", output).exit_code == 2
    assert [path.name for path in Path().rglob("*")] == ["archive", "a.wrl"]


def test_a_gzipped_world_with_a_latin_1_name_is_published():
    Path("archive/caf\udce9.WRZ").write_bytes(gzip.compress(b"#VRML V1.0 ascii\r\nCube { }"))
    publish("archive", "site")
    assert stored_text("caf.wrl").startswith("#VRML V2.0")
    assert 'href="caf%E9.WRZ.html"' in Path("site/index.html").read_text()


@pytest.mark.parametrize(
    ("npm", "phrase"),
    [
        (None, "npm, which is not installed"),
        ("echo ENOTFOUND >&2", "check the network"),
        (": > x.tgz", "wrong checksum"),
    ],
)
def test_a_player_that_cannot_be_had_gets_a_clear_message(tmp_path, monkeypatch, npm, phrase):
    world("a.wrl", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    if npm:
        Path("npm").write_text(f"#!/bin/sh\n{npm}\n")
        Path("npm").chmod(0o755)
    ran = vrml("publish", "archive", "-o", "site")
    assert (ran.exit_code, phrase in ran.stderr, Path("site").exists()) == (2, True, False)
