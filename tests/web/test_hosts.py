"""A site on hosts with habits of their own, in a browser with a cache, and a site of the first release."""

import hashlib
import http.server
import json
import mimetypes
import re
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.chromium import web_server
from tests.support import write_world
from tests.web.support import Visit, eventually, get, image, listed, names_in, publish, running, stored, textured
from vrmltool.files.record import RECORD_NAME
from vrmltool.web import jobs, media, publishing
from vrmltool.web.stamps import without_stamp


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(jobs, "STILL_SIZE", (64, 48))


def world(name, text):
    return write_world(Path("archive", name), text)


def contents(site="site"):
    return {path.relative_to(site).as_posix(): path.read_bytes() for path in Path(site).rglob("*") if path.is_file()}


def write_edition(word, colour):
    """Only the files that a.wrl loads differ between editions."""
    world("a.wrl", 'Inline { url "part.wrl" } Script { url "say.js" }' + textured("wall.png", "floor.rgb"))
    world("part.wrl", f"Shape {{ geometry Box {{ }} }} Script {{ url \"javascript: print('{word} part')\" }}")
    Path("archive/say.js").write_text(f"print('{word} script')")
    image("archive/wall.png", colour=colour)
    image("archive/floor.rgb", "SGI", colour)


def test_only_the_pages_keep_their_names_when_their_content_changes():
    write_edition("old", "red")
    publish("archive", "site")
    before = contents()
    write_edition("new", "blue")
    publish("archive", "site")
    after = contents()
    changed = {name for name in before.keys() & after.keys() if before[name] != after[name]}
    assert changed == {"index.html", "vrmltool/index.html", "a.wrl.html", RECORD_NAME}
    renamed = {Path(without_stamp(name)).name for name in before.keys() - after.keys()}
    assert renamed >= {"part.wrl.gz", "say.js.gz", "wall.png", "floor.png", "a.jpg", "files.json.gz"}
    assert not [name for name in before.keys() - after.keys() if "/player." in name or "/code." in name]


def test_a_page_finds_its_files_all_the_while_that_a_site_is_published_again(monkeypatch):
    write_edition("old", "red")
    publish("archive", "site")
    stage = publishing._stage
    checks = []

    def checking_stage(*arguments):
        checks.append(all(Path("site", name).is_file() for name in listed("a.wrl.html")["files"].values()))
        return stage(*arguments)

    monkeypatch.setattr(publishing, "_stage", checking_stage)
    write_edition("new", "blue")
    publish("archive", "site")
    assert set(checks) == {True}


def test_what_a_page_loads_has_names_that_every_host_serves():
    urls = ["_art/_a.png", "b.php.png", "Caf\xe9 #1.PNG"]
    for url in urls:
        image(f"archive/{url}")
    world("_a.wrl", textured(*(url.replace("#", "%23") for url in urls)))
    publish("archive", "site")
    names = listed("_a.wrl.html")["files"].values()
    assert len(names) == 4
    for name in names:
        assert re.fullmatch(r"vrmltool/files/[a-z0-9-]+\.[0-9a-f]+\.(png|wrl\.gz)", name)
    assert Path("site/.nojekyll").is_file()


def test_each_file_that_a_page_or_its_style_sheet_names_is_there():
    world("wing/a.wrl", "")
    publish("archive", "site")
    for file in (*Path("site").rglob("*.html"), *Path("site").rglob("*.css")):
        pattern = r"url\(([\w.]+)\)" if file.suffix == ".css" else r' (?:href|src)="([^"]+)"'
        urls = re.findall(pattern, file.read_text())
        assert urls
        assert [url for url in urls if not (file.parent / url).is_file()] == []


def test_the_users_own_nojekyll_is_left_alone():
    world("a.wrl", "")
    Path("site").mkdir()
    Path("site/.nojekyll").write_text("\n")
    assert "no part of this site" not in publish("archive", "site").stderr
    assert Path("site/.nojekyll").read_text() == "\n"


def test_a_site_of_the_first_release_is_served_and_published_again():
    rooms = {"version": 1, "rooms": {"a.wrl.html": []}, "avatars": {}, "kinds": {}}
    old = {"a.wrl": b"old world", "vrmltool/rooms.json": json.dumps(rooms).encode()}
    for name in ("index.html", "a.wrl.html", "art/wall.png", "vrmltool/world.js", "vrmltool/player/x_ite.min.js"):
        old[name] = name.encode()
    for name, data in old.items():
        Path("site", name).parent.mkdir(parents=True, exist_ok=True)
        Path("site", name).write_bytes(data)
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in old.items()}
    record = {"version": 1, "sha256": checksums, "made_from": dict.fromkeys(old, "0" * 64)}
    Path("site", RECORD_NAME).write_text(json.dumps(record))

    with running("serve", "site", "--port", 0) as address:
        assert json.loads(get(address, "/vrmltool/rooms.json")[1])["served"]
        for name in old.keys() - {"vrmltool/rooms.json"}:
            assert get(address, f"/{name}") == (200, old[name])

    world("a.wrl", textured("art/wall.png"))
    image("archive/art/wall.png")
    publish("archive", "site")
    publish("archive", "fresh")
    assert contents("site") == contents("fresh")
    assert names_in(Path("site")) == {"index.html", "a.wrl.html"}


class _AwkwardFiles(http.server.BaseHTTPRequestHandler):
    """It drops `.html` as `npx serve` does, has all kept for a day, and declares the compression of worlds only."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.asked.append(self.path)
        self.path = self.path.partition("?")[0]
        shorter = self.path.removesuffix(".html").removesuffix("/index")
        candidates = [Path(self.path[1:]), Path(f"{self.path[1:]}.html"), Path(self.path[1:], "index.html")]
        file = next(filter(Path.is_file, candidates), None)
        if shorter != self.path:
            self.send_response(301)
            self.send_header("Location", shorter)
            self.end_headers()
        elif file:
            self.send_response(200)
            self.send_header("Content-Type", mimetypes.types_map.get(file.suffix, "application/gzip"))
            self.send_header("Cache-Control", "max-age=86400")
            if file.name.endswith(".wrl.gz"):
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(file.read_bytes())
        else:
            self.send_error(404)


@contextmanager
def awkward_host():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _AwkwardFiles) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        server.handle_error = lambda *_: None  # A page that closes leaves broken pipes.
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class CachingVisit(Visit):
    def _prepare(self):
        """Playwright turns the cache off if it is to block requests, and these worlds name no other host."""

    def shows(self, word):
        eventually(lambda: self.has_printed(f"{word} part") and self.has_printed(f"{word} script"), f"the {word} world")


def test_a_reload_shows_the_new_world_and_finds_the_player_in_the_cache(browser):
    write_edition("old", "red")
    publish("archive", "site")
    with awkward_host() as host, CachingVisit(browser, f"{host.url}/site/index.html") as visit:
        visit.page.wait_for_url("**/site/")
        visit.page.click("li a")
        visit.shows("old")
        write_edition("new", "blue")
        publish("archive", "site")
        host.asked.clear()
        visit.page.reload()
        visit.shows("new")
        assert f"/{stored('wall.png').as_posix()}" in host.asked
        assert "/site/vrmltool/rooms.json" in host.asked
        assert not [path for path in host.asked if "/player." in path or "/code." in path]

        visit.page.goto(Path("site/a.wrl.html").resolve().as_uri())
        assert visit.state == "failed"
        assert "needs a web server" in visit.page.inner_text("#failure")


@contextmanager
def plain_host():
    with web_server(Path("site").resolve()) as server:
        yield server.url


def our_host():
    return running("serve", "site", "--port", 0)


def bytes_sent_of_the_player(visit):
    """For each file of the player and of our code, how much came over the network."""
    files = visit.page.evaluate("performance.getEntriesByType('resource').map(file => [file.name, file.transferSize])")
    return {url: size for url, size in files if "/player." in url or "/code." in url}


@pytest.mark.parametrize("host", [plain_host, pytest.param(our_host, marks=pytest.mark.thorough)])
def test_a_second_world_finds_the_player_in_the_cache(browser, host):
    headers = 300  # Resource Timing counts this much for an answer without a body, such as "not modified".
    world("a.wrl", "Shape { geometry Box { } }")
    world("b.wrl", "Shape { geometry Cone { } }")
    publish("archive", "site")
    with host() as url, CachingVisit(browser, f"{url.rstrip('/')}/a.wrl.html", (64, 48)) as visit:
        first = bytes_sent_of_the_player(visit.ready())
        second = bytes_sent_of_the_player(visit.open(f"{url.rstrip('/')}/b.wrl.html").ready())
    [core] = [name for name in second if "x_ite" in name]
    assert first[core] > 100_000
    assert {name: size for name, size in second.items() if size > headers} == {}


@pytest.mark.thorough
def test_a_failed_conversion_does_not_outlast_a_later_success(browser, monkeypatch):
    def fail(*_):
        raise media.NotConverted("met a full disk")

    write_edition("old", "red")
    with monkeypatch.context() as patch:
        patch.setattr(media, "converted", fail)
        publish("archive", "site")
    with awkward_host() as host, CachingVisit(browser, f"{host.url}/site/a.wrl") as visit:
        visit.page.wait_for_selector("#notes li:has-text('full disk')", state="attached")
        publish("archive", "site")
        visit.page.reload()
        visit.ready()
        assert visit.page.locator("#notes li").all_text_contents() == []


@pytest.mark.thorough
def test_a_page_from_the_cache_makes_way_for_the_new_one_and_lost_code_is_reported(browser):
    write_edition("old", "red")
    world("b.wrl", "")
    publish("archive", "site")
    with awkward_host() as host, CachingVisit(browser, f"{host.url}/site/a.wrl") as visit:
        visit.shows("old")
        visit.page.goto(f"{host.url}/site/b.wrl")
        write_edition("new", "blue")
        publish("archive", "site")
        visit.page.goto(f"{host.url}/site/a.wrl", wait_until="commit")
        visit.shows("new")

        next(Path("site").rglob("dom.js")).unlink()
        with CachingVisit(browser, f"{host.url}/site/a.wrl") as newcomer:
            assert newcomer.state == "failed"
            assert "code could not be loaded" in newcomer.page.inner_text("#failure")
