"""A data: URL stands for a file in every url field."""

import base64
import gzip
import io
import wave

import pytest
from PIL import Image

from tests.runtime.scripting.support import run
from tests.support import VRML1, VRML97, codes, load, vrml, write_world


def data_url(data, media_type=""):
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def green(form):
    Image.new("RGB", (2, 2), "lime").save(stream := io.BytesIO(), form)
    return stream.getvalue()


PNG = data_url(green("PNG"), "image/png")
BOX = "Shape { appearance Appearance { texture %s } geometry Box { } }"
SHOWING_GREEN = {
    "ImageTexture": BOX % f'ImageTexture {{ url "{PNG}" }}',
    "wrapped lines and no padding": BOX % f'ImageTexture {{ url " DATA:{PNG[5:40]}\n  {PNG[40:].rstrip("=")}" }}',
    "percent escapes": BOX % 'ImageTexture { url "data:,P6%201%201%20255%20%00%FF%00" }',
    "after a damaged one": BOX % f'ImageTexture {{ url [ "data:;base64,A" "{PNG}" ] }}',
    "MovieTexture": BOX % f'MovieTexture {{ url "{data_url(green("GIF"))}" }}',
    "Background": f'Background {{ frontUrl "{PNG}" }} Viewpoint {{ }}',
    "Texture2": f'{VRML1}Separator {{ Texture2 {{ filename "{PNG}" }} Cube {{ }} }}',
}


@pytest.mark.parametrize("name", SHOWING_GREEN)
def test_an_image(tmp_path, name):
    ran = vrml(
        "render", write_world(tmp_path / "a.wrl", SHOWING_GREEN[name]), "--size", "20x20", "-o", tmp_path / "a.png"
    )
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.getpixel((10, 10))[:3] == pytest.approx((0, 255, 0), abs=3), ran.stderr


def test_a_sound():
    with wave.open(stream := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(2000))
    ran = run(f'Sound {{ source DEF Clip AudioClip {{ url "{data_url(stream.getvalue())}" }} }}')
    assert (ran["Clip.duration_changed"], ran.codes) == (0.25, [])


@pytest.mark.parametrize(
    "url",
    [
        f"data:model/vrml,{VRML97}DEF Part Group {{ }} # the end",
        data_url(gzip.compress(f"{VRML97}DEF Part Group {{ }}".encode(), mtime=0)),
        data_url(f"{VRML1}DEF Part Cube {{ }}".encode()),
    ],
)
def test_an_inline(url):
    world = load(f'Inline {{ url "{url}" }}')
    assert (list(world.scene.roots[0].inner.names), codes(world)) == (["Part"], [])


def test_urls_within_one_are_relative_to_the_file_that_holds_it(tmp_path):
    write_world(tmp_path / "part.wrl", "DEF Part Group { }")
    url = data_url(f'{VRML97}Inline {{ url "part.wrl" }} Inline {{ url "main.wrl" }}'.encode())
    world = load(write_world(tmp_path / "main.wrl", f'Inline {{ url "{url}" }}'))
    part, _ = world.scene.roots[0].inner.roots
    assert (part.inner.roots[0].name, codes(world)) == ("Part", ["recursion"])


@pytest.mark.parametrize(("fragment", "kind"), [("", "Group"), ("#B", "Transform")])
def test_an_externproto(fragment, kind):
    library = f"{VRML97}PROTO A [ ] {{ Group {{ }} }} PROTO B [ ] {{ Transform {{ }} }}"
    for url in (f"data:model/vrml,{library}", data_url(library.encode())):
        world = load(f'EXTERNPROTO E [ ] "{url}{fragment}" E {{ }}')
        assert world.scene.roots[0].standard.kind.name == kind


@pytest.mark.parametrize(
    "url", ["data:text/javascript,print('%23' + '#1')", data_url(b"print('##1')", "application/x-javascript")]
)
def test_a_script(url):
    assert run(f'Script {{ url "{url}" }}').printed == ["##1"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('Inline { url "data:;base64,A" }', "unusable-file"),
        ('Inline { url "data:,hello" }', "unusable-file"),
        ('Sound { source AudioClip { url "data:;base64,A" } }', "unusable-file"),
        (BOX % 'MovieTexture { url "data:;base64,A" }', "unusable-file"),
        ('Script { url "data:application/java-vm;base64,yv66vg==" }', "script-not-run"),
    ],
)
def test_one_that_holds_something_else_is_reported(text, code):
    assert run(text).codes == [code]
