"""`vrml view`, in a process of its own."""

import socket
import subprocess
import sys
from urllib.parse import urlsplit

import numpy as np
from PIL import Image

from tests.support import write_world
from tests.web.support import Visit, eventually, get, get_played, running, setup_in

WORLD = 'Viewpoint { } NavigationInfo { type "FLY" } Inline { url "parts/box.wrl" }'
BOX = "Shape { appearance Appearance { material Material { emissiveColor %s diffuseColor 0 0 0 } } geometry Box { } }"


def test_a_saved_edit_appears_and_a_broken_one_does_not(browser, tmp_path):
    part = write_world(tmp_path / "parts" / "box.wrl", BOX % "1 0 0")
    world = write_world(tmp_path / "a.wrl", WORLD)
    with running("view", world, "--no-open") as address, Visit(browser, address).ready() as visit:

        def colour():
            return tuple(visit.picture()[150, 185])

        assert colour() == (255, 0, 0)
        visit.page.keyboard.down("ArrowUp")
        eventually(lambda: visit.position[2] < 9.9)
        visit.page.keyboard.up("ArrowUp")
        colour()
        place = visit.position

        write_world(part, BOX % "0 0 1")
        eventually(lambda: colour() == (0, 0, 255))
        eventually(lambda: np.allclose(visit.position, place))

        write_world(part, BOX % "0 1 0 <b> {")
        panel = visit.page.wait_for_selector("#faults:not([hidden]):has(pre)").text_content()
        assert "box.wrl:2:" in panel
        assert "0 1 0 <b> {" in panel
        assert colour() == (0, 0, 255)

        write_world(part, BOX % "0 1 0")
        eventually(lambda: colour() == (0, 255, 0))
        eventually(lambda: visit.page.text_content("#faults-button") == "No faults")


def test_only_the_site_is_served_and_only_to_this_machine(tmp_path):
    write_world(tmp_path / "a.wrl", '#VRML V1.0 ascii\nSeparator { Texture2 { filename "a.tif" } Cube { } }')
    Image.new("RGB", (1, 1)).save(tmp_path / "a.tif")
    for name in ("notes.txt", "page.html", "b.png", ".env"):
        Image.new("RGB", (1, 1)).save(tmp_path / name, "PNG")
    with running("view", tmp_path, "--no-open") as address:
        assert address.startswith("http://127.0.0.1:")
        assert b"a.wrl.html" in get(address, "/")[1]
        assert get_played(address, "a.wrl.html", "a.wrl").startswith(b"#VRML V2.0")
        assert get_played(address, "a.wrl.html", "a.tif").startswith(b"\x89PNG")
        start = setup_in(get(address, "/a.wrl.html")[1].decode())["start"]
        assert get(address, f"/{start.replace('.json', '.jpg')}")[1].startswith(b"\xff\xd8")
        for path in ("/notes.txt", "/page.html", "/b.png", "/.env", "/vrmltool/../notes.txt", f"/{tmp_path}/notes.txt"):
            assert get(address, path)[0] == 404
        assert get(address, "/a.wrl.html", Host="rebound.example")[0] == 403
        assert get(address, "/a.wrl.html", Origin="http://other.example")[0] == 403
        assert get(address, "/vrmltool/live", Origin="null")[0] == 403
        assert get(address, "/a.wrl.html", Host=f"localhost:{urlsplit(address).port}")[0] == 200
        eventually(lambda: write_world(tmp_path / "new" / "c.wrl", "") and b"new/c.wrl.html" in get(address, "/")[1])


def test_a_port_in_use_gets_a_clear_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = ["--no-open", "--port", str(taken.getsockname()[1])]
        command = [sys.executable, "-m", "vrmltool", "view", write_world(tmp_path / "a.wrl", ""), *options]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ran.returncode, "is in use" in ran.stderr) == (2, True)
