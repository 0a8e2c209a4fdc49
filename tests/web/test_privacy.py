"""Nothing goes online but what the worlds' URL fields, the folder and `--include` allow."""

import gzip
from pathlib import Path

import pytest
from PIL import Image

from tests.support import write_world
from tests.web.support import (
    get,
    get_played,
    image,
    listed,
    names_in,
    publish,
    running,
    setup_in,
    stored,
    stored_text,
    textured,
    unpacked,
)
from vrmltool.web.stamps import without_stamp

SCREEN = "Shape { geometry Box { } appearance Appearance { texture DEF T ImageTexture { } } }\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("public").mkdir()


def world(name, text):
    return write_world(Path(name), text)


def script(code):
    return f'Script {{ url "javascript: {code}" }}\n'


def pictures():
    return sorted({without_stamp(path.name) for path in Path("site").rglob("*.png")})


def everything():
    """The names and the bytes of all the site's files, hidden ones too."""
    files = (path for path in Path("site").rglob("*") if path.is_file() and "player." not in str(path))
    return b"\n".join(bytes(path) + unpacked(path) for path in files)


@pytest.mark.parametrize(
    "naming",
    [
        script("// Traced from '../private/scan.png'.\n"),
        script("var source = '../private/scan.png';"),
        script("var source = 'link.png';"),
        script("var source = 'linked/scan.png';"),
        script("Browser.loadURL(new MFString('../private/draft.wrl'), new MFString());"),
        'Script { field SFString source "../private/scan.png" }',
        'PROTO P [ field MFString a [] ] { Script { field MFString b IS a } } P { a "../private/scan.png" }',
        'EXTERNPROTO Note [ field SFString text ] "note.wrl" Note { text "../private/scan.png" }',
        'Script { url "logic.js" }',
    ],
)
@pytest.mark.parametrize("arguments", [["public/w.wrl"], ["public", "--root", "."]])
def test_a_script_takes_nothing_from_outside_the_folder(naming, arguments):
    image("private/scan.png")
    world("private/draft.wrl", textured("scan.png"))
    Path("public/link.png").symlink_to("../private/scan.png")
    Path("public/linked").symlink_to("../private")
    Path("public/logic.js").write_text("var source = '../private/scan.png';")
    world("public/note.wrl", 'PROTO Note [ field SFString text "" ] { WorldInfo { title IS text } }')
    world("public/w.wrl", naming)
    publish(arguments[0], "site", *arguments[1:])
    assert pictures() == []
    assert not list(Path("site").rglob("draft*"))


def test_the_summary_lists_what_is_taken_from_outside_and_what_only_scripts_name():
    for name in ("common/wall.png", "common/floor.png", "common/door.png", "public/sign.png"):
        image(name)
    world("public/w.wrl", textured("../common/wall.png") + script("var a = ['../common/door.png', 'sign.png'];"))
    said = publish("public/w.wrl", "site").stderr
    assert pictures() == ["sign.png", "wall.png"]
    assert f"1 file is published from outside the folder:\n  {Path('common/wall.png')}\n" in said
    assert "--include takes these paths:\n  ../common/door.png\n" in said

    publish("public/w.wrl", "site", "--include", "*.png")
    assert pictures() == ["sign.png", "wall.png"]
    publish("public/w.wrl", "site", "--include", "../common/door.png")
    assert pictures() == ["door.png", "sign.png", "wall.png"]
    assert "3 files are published from outside" in publish("public/w.wrl", "site", "--include", "../common/").stderr


def test_a_url_field_behind_an_externproto_is_no_script():
    image("common/wall.png")
    world("public/lib.wrl", "PROTO Wall [ exposedField MFString skin [] ] { ImageTexture { url IS skin } }")
    wall = 'Shape { appearance Appearance { texture Wall { skin "../common/wall.png" } } }'
    world("public/w.wrl", f'EXTERNPROTO Wall [ exposedField MFString skin ] "lib.wrl" {wall}')
    publish("public/w.wrl", "site")
    assert pictures() == ["wall.png"]


def test_a_still_shows_only_what_the_site_has():
    def is_red():
        with Image.open(stored("w.jpg", "previews")) as still:
            red, green, _ = still.getpixel((320, 240))
        return red > green + 100

    image("private/scan.png", colour="red")
    code = "function initialize() { url = new MFString('../private/sc' + 'an.p' + 'ng'); }"
    world(
        "public/w.wrl",
        f'{SCREEN}DEF S Script {{ eventOut MFString url_ url "javascript: {code.replace("url", "url_")}" }}\n'
        "ROUTE S.url_ TO T.url",
    )
    publish("public/w.wrl", "site")
    assert not is_red()
    publish("public/w.wrl", "site", "--include", "../private/")
    assert is_red()


def test_no_local_folder_is_named_in_the_site():
    mirror = Path("HomeOfAnn/MirrorCopy")
    image(mirror / "art/wall.png")
    image("HomeOfAnn/Shelf/floor.png")
    world(mirror / "next.wrl", textured("art/wall.png") + 'Anchor { url "http://ours.test/w.wrl" }')
    (mirror / "about.html").write_text("about")
    links = 'Anchor { url "http://old.test/vr/next.wrl#Door" } Anchor { url "http://old.test/vr/about.html" }'
    folder = Path("ClientAcme/JobSeven/public")
    world(folder / "w.wrl", textured("http://old.test/vr/art/wall.png", "shelf/floor.png") + links)
    (folder / "shelf").symlink_to(Path("HomeOfAnn/Shelf").resolve())
    maps = ["--url-map", f"http://old.test/vr/={mirror}", "--url-map", f"http://ours.test/={folder}"]
    publish(folder / "w.wrl", "site", *maps)

    site = everything()
    for private in (b"HomeOfAnn", b"MirrorCopy", b"Shelf", b"ClientAcme", b"JobSeven", Path.cwd().name.encode()):
        assert private not in site
    text, setup = stored_text("w.wrl"), listed("w.wrl.html")
    assert setup["world"] == "_/w.wrl"
    assert '"../hosts/old.test/vr/art/wall.png"' in text
    assert Path("site", setup["files"]["hosts/old.test/vr/art/wall.png"]).is_file()
    assert Path("site", setup["files"]["_/shelf/floor.png"]).is_file()
    assert '"../hosts/old.test/vr/next.wrl#Door"' in text
    assert listed(setup["links"]["hosts/old.test/vr/next.wrl"])["links"]["_/w.wrl"] == "w.wrl.html"
    assert '"http://old.test/vr/about.html"' in text


def test_a_site_beside_its_world_is_not_included_in_itself():
    world("public/w.wrl", "")
    for _ in range(2):
        publish("public/w.wrl", "public/site", "--include", "*.html")
    assert names_in(Path("public/site")) == {"index.html", "w.wrl.html"}


def test_view_keeps_back_what_publish_does():
    image("private/scan.png")
    image("common/wall.png")
    world("public/w.wrl", script("var source = '../private/scan.png';") + textured("../common/wall.png"))
    with running("view", "public/w.wrl", "--no-open") as address:
        assert get_played(address, "w.wrl.html", "common/wall.png") == Path("common/wall.png").read_bytes()
        page = get(address, "/w.wrl.html")[1]
        site_list = gzip.decompress(get(address, "/" + setup_in(page.decode())["siteList"])[1])
        assert b"wall." in site_list
        assert b"scan." not in page + site_list
