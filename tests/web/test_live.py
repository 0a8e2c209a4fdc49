"""What `vrml view` tells its pages while files are saved, replaced and deleted, and what the pages then show."""

import asyncio
import os
import shutil
import socket
from contextlib import asynccontextmanager
from functools import wraps

import numpy as np
import pytest
from aiohttp.test_utils import TestClient, TestServer

from tests.support import write_world
from tests.web.support import Visit, eventually, in_a_thread, running, setup_in
from vrmltool.files.options import ReadOptions
from vrmltool.web.live import planning
from vrmltool.web.player import find_player
from vrmltool.web.viewing import Viewing

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def box(colour=RED, size=2):
    emissive = " ".join(str(part // 255) for part in colour)
    material = f"Material {{ emissiveColor {emissive} diffuseColor 0 0 0 }}"
    return f"Shape {{ appearance Appearance {{ material {material} }} geometry Box {{ size {size} {size} {size} }} }}"


def in_a_loop(test):
    @wraps(test)
    def run(**fixtures):
        in_a_thread(test(**fixtures))

    return run


class OpenPage:
    """A page's connection to a server that runs in this process."""

    def __init__(self, client, name, connection):
        self.client, self.name, self.connection = client, name, connection

    async def next(self, key):
        """The value in the next message that has this key."""
        while key not in (message := await self.connection.receive_json()):
            pass
        return message[key]

    async def text(self, name=None):
        return await (await self.client.get(f"/{name or self.name}")).text()

    async def until_played(self, file, words):
        """Wait for a version in which the player gets a file with these words."""
        while True:
            await self.next("version")
            name = setup_in(await self.text())["files"].get(file)
            if name and words in await self.text(name):
                return


@asynccontextmanager
async def opened(path, name):
    viewing = Viewing(path, ReadOptions(), find_player(None, print))
    async with TestClient(TestServer(viewing.application())) as client:
        page = OpenPage(client, name, await client.ws_connect("/vrmltool/live", params={"page": name}))
        await page.next("version")
        yield page


@pytest.mark.parametrize("named", ["a.wrl", "."])
@in_a_loop
async def test_saves_count_in_a_folder_that_is_new_or_replaced(tmp_path, named):
    write_world(tmp_path / "a.wrl", 'Inline { url "parts/small/b.wrl" }')
    parts = tmp_path / "parts"
    async with opened(tmp_path / named, "a.wrl.html") as page:

        async def save(title):
            write_world(parts / "small" / "b.wrl", f'WorldInfo {{ title "{title}" }}')
            await page.until_played("parts/small/b.wrl", title)

        await save("created")
        await save("saved1")

        # The new file has the size and the time of the old one, as after unpacking an archive.
        new = write_world(tmp_path / "new" / "small" / "b.wrl", 'WorldInfo { title "copied" }')
        old = (parts / "small" / "b.wrl").stat()
        os.utime(new, ns=(old.st_atime_ns, old.st_mtime_ns))
        parts.rename(tmp_path / "old")
        (tmp_path / "new").rename(parts)
        await page.until_played("parts/small/b.wrl", "copied")
        await save("saved2")

        shutil.rmtree(parts)
        await page.next("version")
        await save("rebuilt")
        await save("saved3")


@pytest.mark.parametrize(("named", "has_other"), [("site/a.wrl", False), ("site", False), ("site", True)])
@in_a_loop
async def test_a_deleted_world_is_named_and_comes_back(tmp_path, named, has_other):
    world = write_world(tmp_path / "site" / "a.wrl", box())
    if has_other:
        write_world(tmp_path / "site" / "other.wrl", box())
    async with opened(tmp_path / named, "a.wrl.html") as page:
        if has_other:
            world.unlink()
        else:
            shutil.rmtree(world.parent)
        assert "has been deleted or moved" in await page.next("trouble")
        assert "data-live" in await page.text()  # A reload gets a page that waits.
        write_world(world, 'WorldInfo { title "back" }')
        await page.until_played("a.wrl", "back")


@in_a_loop
async def test_an_open_page_outlasts_being_inlined_and_the_gallery_follows(tmp_path):
    write_world(tmp_path / "a.wrl", box())
    async with opened(tmp_path, "a.wrl.html") as page:
        connection = await page.client.ws_connect("/vrmltool/live", params={"page": ""})
        gallery = OpenPage(page.client, "index.html", connection)
        await gallery.next("version")
        write_world(tmp_path / "hall.wrl", 'Inline { url "a.wrl" }')
        await gallery.next("version")
        assert "hall.wrl.html" in await gallery.text()
        assert "a.wrl.html" not in await gallery.text()
        write_world(tmp_path / "a.wrl", 'WorldInfo { title "inlined" }')
        await page.until_played("a.wrl", "inlined")


@in_a_loop
async def test_a_warning_goes_when_the_target_of_a_link_appears(tmp_path):
    world = write_world(tmp_path / "a.wrl", f'Anchor {{ url "notes/b.txt" children {box()} }}')
    async with opened(world, "a.wrl.html") as page:
        [warning] = await page.next("diagnostics")
        assert "notes/b.txt" in warning["message"]
        (tmp_path / "notes").mkdir()
        (tmp_path / "notes" / "b.txt").write_text("")
        while await page.next("diagnostics"):
            pass


@in_a_loop
async def test_a_long_line_is_cut_around_the_marked_word(tmp_path):
    padding = 'WorldInfo { title "😀" } ' * 30
    world = write_world(tmp_path / "a.wrl", f"{padding} Transform {{ translatoin 1 2 3 }} {padding}")
    async with opened(world, "a.wrl.html") as page:
        before, marked, after = (await page.next("diagnostics"))[0]["source"]
    assert (before[0], marked, after[-1]) == ("…", "translatoin", "…")
    assert len(before + after) < 100


@in_a_loop
async def test_an_unexpected_failure_is_reported_and_the_next_save_counts(tmp_path, monkeypatch):
    def fail(*_, **__):
        raise KeyError("lost")

    world = write_world(tmp_path / "a.wrl", box(RED))
    async with opened(world, "a.wrl.html") as page:
        with monkeypatch.context() as patch:
            patch.setattr(planning, "Selection", fail)
            write_world(world, box(BLUE, size=10))
            assert "KeyError: 'lost'" in await page.next("trouble")
        write_world(world, 'WorldInfo { title "mended" }')
        await page.until_played("a.wrl", "mended")


def colour_of(visit):
    return tuple(visit.picture()[150, 200])


def save(visit, path, text):
    """Save a file, and wait until the frame of its version has taken the place of the last."""
    last = visit.page.frames[1]
    write_world(path, text)
    eventually(lambda: visit.page.wait_for_timeout(1) or last.is_detached())
    visit.ready()


def field_of_view(visit):
    return visit.ask("browser.getActiveLayer().getViewpoint().getUserFieldOfView()")


def move(visit, key="ArrowUp"):
    before = visit.position
    visit.page.keyboard.down(key)
    eventually(lambda: np.linalg.norm(visit.position - before) > 0.02 * np.linalg.norm(before))
    visit.page.keyboard.up(key)
    visit.ask("browser.nextFrame().then(() => browser.nextFrame()).then(() => 0)")
    return visit.position


@pytest.mark.thorough
def test_the_next_good_save_shows_whatever_the_last_one_broke(browser, tmp_path):
    world = write_world(tmp_path / "a.wrl", box(RED))
    with running("view", world, "--no-open") as address, Visit(browser, address).ready() as visit:
        write_world(world, f"DEF Loop Group {{ children [ {box(GREEN)} USE Loop ] }}")
        visit.page.wait_for_selector("#faults-button.error")
        visit.page.wait_for_selector("#reason:has-text('contain themselves')", timeout=40_000)
        write_world(world, box(BLUE))
        eventually(lambda: colour_of(visit) == BLUE)

        visit.page.wait_for_timeout(1000)
        visit.ask("setTimeout(() => { for (;;); }, 100); 0")
        write_world(world, box(GREEN))
        eventually(lambda: colour_of(visit) == GREEN)

        thrower = 'DEF Lift Script { url "javascript: function initialize() { nowhere(); }" }'
        save(visit, world, box(RED) + thrower)
        panel = visit.page.wait_for_selector("#faults li:has-text('Script Lift')", state="attached").text_content()
        assert "nowhere" in panel
        save(visit, world, box(BLUE))
        eventually(lambda: visit.page.text_content("#faults-button") == "No faults")


@pytest.mark.thorough
def test_the_camera_suits_each_version(browser, tmp_path):
    world = write_world(tmp_path / "a.wrl", box(RED, 200))
    with running("view", world, "--no-open") as address, Visit(browser, address).ready() as visit:
        # A part keeps its look at any scale, and its camera while the scale stays.
        place = move(visit, "ArrowLeft")
        save(visit, world, box(GREEN, 220))
        assert np.allclose(visit.position, place, rtol=1e-3)
        save(visit, world, f"Transform {{ translation 5 0 0 children {box(BLUE, 0.22)} }}")
        assert colour_of(visit) == BLUE
        assert np.allclose(visit.position, place / 1000 + [5, 0, 0], atol=1e-3)
        pivot = visit.ask("[...browser.getActiveLayer().getViewpoint().getUserCenterOfRotation()]")
        assert np.allclose(pivot, [5, 0, 0], atol=1e-3)

        def with_viewpoints(z):
            second = f'Viewpoint {{ description "Tele" position 0 0 {z} fieldOfView 0.3 }}'
            return f'NavigationInfo {{ type "FLY" }} Viewpoint {{ description "Wide" }} {second} {box()}'

        # A Viewpoint without a name stays bound, and takes the visitor along until they move.
        save(visit, world, with_viewpoints(20))
        visit.page.select_option("#viewpoints", label="Tele")
        eventually(lambda: np.allclose(visit.position, [0, 0, 20]))
        save(visit, world, with_viewpoints(30))
        assert np.allclose(visit.position, [0, 0, 30])
        assert field_of_view(visit) == pytest.approx(0.3)
        visit.click(5, 5)
        place = move(visit)
        save(visit, world, with_viewpoints(40))
        assert np.allclose(visit.position, place, atol=1e-3)
        assert field_of_view(visit) == pytest.approx(0.3)
        visit.page.select_option("#viewpoints", label="Tele")
        eventually(lambda: np.allclose(visit.position, [0, 0, 40]))


@pytest.mark.thorough
def test_pages_follow_the_folder_and_say_when_the_server_stops(browser, tmp_path):
    world = write_world(tmp_path / "a.wrl", box(RED))
    with socket.create_server(("127.0.0.1", 0)) as free:
        command = ["view", tmp_path, "--no-open", "--port", free.getsockname()[1]]
    with Visit(browser, "about:blank") as visit:
        page = visit.page
        with running(*command) as address:
            visit.open(address)
            write_world(tmp_path / "b.wrl", box(GREEN))
            page.wait_for_selector("li:has-text('b.wrl')")
            world.unlink()
            page.wait_for_selector("li:has-text('a.wrl')", state="detached")
            assert page.text_content("#count") == "1 world"

            visit.open(f"{address}a.wrl.html")
            assert "a.wrl has been deleted" in page.text_content("#reason")
            write_world(world, box(BLUE))
            page.wait_for_selector("body[data-state=ready]", state="attached")
            assert colour_of(visit) == BLUE
        page.wait_for_selector("#faults-button:has-text('Not live')")
        assert "has stopped" in page.inner_text("#stale")
        write_world(world, box(GREEN))
        with running(*command):
            eventually(lambda: colour_of(visit) == GREEN)
            page.wait_for_selector("#faults-button:has-text('No faults')")


@in_a_loop
async def test_saves_of_a_sites_own_pages_count(tmp_path):
    write_world(tmp_path / "a.wrl", box())
    async with opened(tmp_path, "a.wrl.html") as page:

        async def until_served(name, words):
            while words not in await page.text(name):
                await asyncio.sleep(0.05)

        (tmp_path / "default.htm").write_text("<link rel=stylesheet href=a.css><embed src=a.wrl>First")
        await until_served("index.html", "First")
        (tmp_path / "default.htm").write_text("<link rel=stylesheet href=a.css><embed src=a.wrl>Second")
        await until_served("index.html", "Second")
        for colour in ("red", "blue"):
            (tmp_path / "a.css").write_text(f"p {{ color: {colour} }}")
            await until_served("a.css", colour)
        assert "../a.wrl.html" in await page.text("vrmltool/")
