"""A world is untrusted, whatever the command."""

import json
import re
import socket
import sys

import pytest
from PIL import Image

from tests.support import VRML1, vrml, write_world

SECRET = "hunter2"
WAYS_OUT = ["../{name}", "..\\\\{name}", "%2e%2e/{name}", "{outside}/{name}", "file://{outside}/{name}", "link/{name}"]
HOSTILE = "\x1b[2J\x1b]0;x\x07\x9b\n::error::forged"


NAMING = """
Inline { url "<secret.wrl>" }
EXTERNPROTO P [ ] "<secret.wrl>" P { }
Shape { appearance Appearance { texture ImageTexture { url "<secret.png>" } } geometry Box { } }
Shape { appearance Appearance { texture MovieTexture { url "<secret.png>" } } geometry Cone { } }
Background { frontUrl "<secret.png>" }
Sound { source AudioClip { url "<secret.wav>" loop TRUE } }
Script { url "<secret.js>" }
DEF G Group { }
Script { field SFNode g USE G directOutput TRUE url "javascript: function initialize() {
  Browser.createVrmlFromURL(new MFString('<secret.wrl>'), g, 'addChildren'); }" }
"""


def world_naming(url):
    return re.sub("<(.*)>", lambda name: url(name[1]), NAMING)


def every_command(world, out):
    return [
        vrml("validate", world),
        vrml("print", "--tree", world),
        vrml("upgrade", world.parent, "-o", out / "copy", "--jobs", 1),
        vrml("info", world),
        vrml("trace", world, "--time", 1),
        vrml("render", world, "-o", out / "a.png", "--size", "32x32"),
        vrml("export", world, "-o", out / "a.glb"),
    ]


@pytest.fixture(scope="module")
def audit_log():
    """What this process opens and connects to while the list is the last in `listeners`. A hook cannot be removed."""
    listeners = []
    sys.addaudithook(lambda event, details: listeners and listeners[-1].append((event, details)))
    return listeners


@pytest.fixture
def events(audit_log):
    audit_log.append([])
    yield audit_log[-1]
    audit_log.clear()


@pytest.mark.parametrize("way", WAYS_OUT)
def test_no_url_leads_out_of_the_root(way, tmp_path, events):
    write_world(tmp_path / "secret.wrl", f"PROTO P [ ] {{ Group {{ }} }} DEF {SECRET} Viewpoint {{ }} {SECRET}")
    (tmp_path / "secret.js").write_text(f"function initialize() {{ print('{SECRET}'); }}")
    (tmp_path / "secret.wav").write_text(SECRET)
    Image.new("RGB", (1, 1)).save(tmp_path / "secret.png")
    world = write_world(tmp_path / "root" / "a.wrl", world_naming(lambda name: way.format(name=name, outside=tmp_path)))
    (world.parent / "link").symlink_to(tmp_path)

    events.clear()
    outputs = [ran.output for ran in every_command(world, tmp_path / "out")]
    touched = [str(details[:2]) for event, details in events if event in ("open", "subprocess.Popen")]
    assert any("a.wrl" in path for path in touched)
    assert [path for path in (*touched, *map(str, (tmp_path / "out").rglob("*"))) if "secret." in path] == []
    assert not any(SECRET in output for output in outputs)

    assert SECRET in vrml("info", world, "--root", tmp_path).output


def test_nothing_opens_a_socket(tmp_path, events):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        world = write_world(tmp_path / "root" / "a.wrl", world_naming(lambda name: f"http://127.0.0.1:{port}/{name}"))
        events.clear()
        every_command(world, tmp_path / "out")
        assert [event for event, _ in events if event.startswith("socket.")] == []
        server.setblocking(False)
        with pytest.raises(BlockingIOError):  # nor did a child process
            server.accept()


def test_a_worlds_text_and_its_file_name_stay_text(tmp_path):
    name = f"a{HOSTILE}.wrl"
    text = (
        f'DEF V\x9b Viewpoint {{ description "{HOSTILE}" }} Inline {{ url "{HOSTILE}" }} Odd\x9b {{ }} # \x1b[2J\n'
        f'Anchor {{ url "{HOSTILE}" description "{HOSTILE}" children Shape {{ geometry Box {{ }} }} }}\n'
        r"""Script { url "javascript: function initialize() { print('\x1b[2J\n::error::x'); throw '\x1b[2J'; }" }"""
    )
    world = write_world(tmp_path / "root" / name, text)
    runs = [
        *every_command(world, tmp_path / "out"),
        vrml("validate", world, "--format", "github"),
        vrml("print", "--check", world),
        vrml("trace", world, "--click", "320,240@0", "--time", 1),
        vrml("trace", world, "--click", "Nobody@0"),
        vrml("render", world, "--viewpoint", "Nobody"),
    ]
    for ran in runs:
        assert not {*"\x1b\x07\x9b"} & {*ran.output}, ran.output
        assert "\n::error::" not in ran.output
    assert json.loads(vrml("validate", world, "--format", "json").stdout)["diagnostics"][0]["file"].endswith(name)


def test_a_worlds_text_cannot_escape_from_the_comments_that_upgrade_writes(tmp_path):
    smuggled = "x\nDEF Smuggled Group { }\n"
    world = write_world(tmp_path / "a.wrl", VRML1 + f'Separator {{ Odd {{ fields [ SFString s ] s "{smuggled}" }} }}')
    upgraded = vrml("upgrade", world).stdout
    assert "Odd" in upgraded
    assert "Smuggled" not in vrml("print", "--tree", "-", stdin=upgraded).stdout
