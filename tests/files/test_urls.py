import ntpath
import os

import pytest

from vrmltool.files.folders import relative_path, worlds_under
from vrmltool.files.roots import default_root
from vrmltool.files.urls import Resolver, UrlStatus


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    (root / "Maps").mkdir(parents=True)
    (root / "Maps" / "Old Wood.GIF").touch()
    (tmp_path / "secret.txt").touch()
    return root


def resolve(root, url, url_map=None):
    return Resolver([root], url_map).resolve(url, root / "world.wrl")


@pytest.mark.parametrize(
    ("url", "wrong_case"),
    [
        ("Maps/Old Wood.GIF", False),
        ("Maps\\Old%20Wood.GIF", False),
        ("./Maps/../Maps/Old Wood.GIF?v=2#part", False),
        ("file:Maps/Old Wood.GIF", False),
        ("maps/old wood.gif", True),
    ],
)
def test_urls_as_authors_wrote_them_find_the_file(root, url, wrong_case):
    target = resolve(root, url)
    assert (target.path, target.wrong_case) == (root / "Maps" / "Old Wood.GIF", wrong_case)


@pytest.mark.parametrize(
    "url",
    ["../secret.txt", "..\\secret.txt", "%2e%2e/secret.txt", "{}/secret.txt", "file://{}/secret.txt", "../absent.txt"],
)
def test_no_spelling_leads_out_of_the_root(root, url):
    target = resolve(root, url.format(root.parent))
    assert (target.status, target.path) == (UrlStatus.OUTSIDE, None)


@pytest.mark.parametrize("url", ["link.txt", "LINK.TXT", "up/secret.txt", "UP/secret.txt"])
def test_no_link_leads_out_of_the_root(root, url):
    (root / "link.txt").symlink_to(root.parent / "secret.txt")
    (root / "up").symlink_to(root.parent)
    assert resolve(root, url).path is None


def test_pipes_folders_loops_and_odd_names_are_not_opened(root):
    os.mkfifo(root / "pipe")
    (root / "loop").symlink_to(root / "loop")
    assert [resolve(root, url).status for url in ("pipe", "Maps")] == [UrlStatus.NOT_A_FILE] * 2
    assert [resolve(root, url).path for url in ("loop", "a\0b", "x" * 5000, "")] == [None] * 4


def test_a_site_is_read_only_from_its_mirror(root, tmp_path):
    url, mirror = "http://example.org/a/Old Wood.GIF", {"http://example.org/a": root / "Maps"}
    assert resolve(root, url).status is UrlStatus.REMOTE
    assert resolve(root, url, mirror).path == root / "Maps" / "Old Wood.GIF"
    assert resolve(root, "http://example.org/a/../../secret.txt", mirror).status is UrlStatus.OUTSIDE


def test_the_root_is_the_work_tree_else_the_current_folder_but_never_home(root, tmp_path, monkeypatch):
    world = root / "Maps" / "world.wrl"
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(root)
    assert default_root(world) == root
    monkeypatch.chdir(tmp_path)  # which holds the home folder
    assert default_root(world) == root / "Maps"
    (root / ".git").mkdir()
    assert default_root(world) == root
    monkeypatch.setenv("HOME", str(root))
    assert default_root(world) == root / "Maps"


def test_a_folder_gives_its_worlds_in_order_without_hidden_ones_or_links_out(root):
    for name in ("b.WRL", "a.wrl.gz", "Maps/c.vrml", "d.wrz", ".e.wrl", "notes.txt"):
        (root / name).touch()
    (root / "out.wrl").symlink_to(root.parent / "secret.txt")
    assert [str(each.relative_to(root)) for each in worlds_under(root)] == ["Maps/c.vrml", "a.wrl.gz", "b.WRL", "d.wrz"]


def test_the_wrong_case_is_noticed_where_the_file_system_ignores_it(tmp_path, monkeypatch):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "brick.png").touch()
    stat = os.stat

    def stat_ignoring_case(path, **options):
        return stat(
            str(tmp_path) + str(path).removeprefix(str(tmp_path)).lower() if str(tmp_path) in str(path) else path,
            **options,
        )

    monkeypatch.setattr(os, "stat", stat_ignoring_case)
    right, wrong = (
        Resolver([tmp_path]).resolve(url, tmp_path / "a.wrl") for url in ("maps/brick.png", "Maps/Brick.png")
    )
    assert (right.wrong_case, wrong.wrong_case, wrong.proper_url) == (False, True, "maps/brick.png")


@pytest.mark.parametrize(("url", "proper"), [("caf\xe9.gif", "caf%E9.gif"), ("caf%E9.gif", "caf%E9.gif")])
def test_a_name_in_latin_1_is_found(tmp_path, url, proper):
    (tmp_path / os.fsdecode(b"caf\xe9.gif")).touch()
    assert Resolver([tmp_path]).resolve(url, tmp_path / "a.wrl").proper_url == proper


def test_a_url_longer_than_any_path_leads_nowhere(tmp_path):
    assert Resolver([tmp_path]).resolve("a/" * 200_000, tmp_path / "a.wrl").status is UrlStatus.MISSING


def test_a_url_from_the_top_is_looked_for_in_the_site_and_cannot_leave_it(tmp_path):
    for name in ("site/images/a.gif", "secret.gif"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    resolver, base = Resolver([tmp_path / "site"], site=tmp_path / "site"), tmp_path / "site" / "rooms" / "a.wrl"
    found = resolver.resolve("/Images/a.gif#x", base)
    assert (found.path, found.fragment) == (tmp_path / "site" / "images" / "a.gif", "x")
    assert resolver.resolve("/../secret.gif", base).path is None


def test_a_file_on_another_drive_keeps_its_whole_path(monkeypatch):
    monkeypatch.setattr(os.path, "relpath", ntpath.relpath)
    assert str(relative_path(r"D:\worlds\a.js", r"D:\work")) == r"..\worlds\a.js"
    assert str(relative_path(r"D:\worlds\a.js", r"C:\work")) == r"D:\worlds\a.js"
