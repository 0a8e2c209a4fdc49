"""URLs in a mirror that wget has made, and paths on an author's machine."""

import os
from pathlib import Path

import pytest

from vrmltool.files.urls import Resolver, UrlStatus

ROOM = "mirror/old.example/w/room.wrl"


def lead(url, *files, base=ROOM, root="mirror"):
    """The file that the URL leads to among these, or else why it leads to none."""
    for file in map(Path, (base, *files)):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    target = Resolver([Path(root)], site=Path(root)).resolve(url, Path(base))
    return target.path.relative_to(Path.cwd()).as_posix() if target.path else target.status


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("url", "file"),
    [
        ("http://old.example/tex/a.png", "old.example/tex/a.png"),
        ("HTTPS://WWW.Old.Example:443/TEX/a.png#x", "old.example/tex/a.png"),
        ("ftp://other.example/%7Eann/a.png", "www.other.example/~ann/a.png"),
        ("//other.example/a.png", "Other.Example/a.png"),
        ("http://other.example:8080/a.png", "other.example:8080/a.png"),
        ("http://other.example:8080/a.png", "other.example+8080/a.png"),
        ("http://old.example/../../tex/a.png", "old.example/tex/a.png"),
        ("http://old.example", "old.example/index.html"),
        ("http://old.example/d", "old.example/d/index.html"),
        ("/tex/a.png", "old.example/tex/a.png"),
        ("/", "old.example/index.html"),
        ("/show.cgi?to=a/../b", "old.example/show.cgi?to=a%2F..%2Fb"),
        ("../d/?x=1", "old.example/d/index.html@x=1"),
        ("show.cgi?t=1:2", "old.example/w/show.cgi@t=1%3A2"),
        ("page.asp", "old.example/w/page.asp.html"),
        ("page.asp?x=a%20b", "old.example/w/page.asp?x=a b.html"),
    ],
)
def test_a_mirror_stands_for_its_hosts(url, file):
    if os.name == "nt" and {"?", ":"} & set(file):
        pytest.skip("Windows has no such name")
    assert lead(url, f"mirror/{file}") == f"mirror/{file}"


def test_the_answer_to_the_query_and_the_host_as_it_is_named_come_first():
    files = [f"mirror/{host}/s.cgi{query}" for host in ("a.org", "www.a.org") for query in ("", "@id=1", "@id=2")]
    assert lead("http://www.a.org/s.cgi?id=2", *files) == "mirror/www.a.org/s.cgi@id=2"
    assert lead("http://a.org/s.cgi?id=1", *files) == "mirror/a.org/s.cgi@id=1"


@pytest.mark.parametrize(
    "url", ["http://old.example/gone.png", "http://old.example:81/a.png", "http://new.example/a.png"]
)
def test_what_the_mirror_lacks_stays_remote(url):
    assert lead(url, "mirror/old.example/a.png", "mirror/old.example/w/a.png") is UrlStatus.REMOTE


def test_the_root_may_be_the_folder_of_the_host_and_is_never_left():
    files = ["mirror/old.example/a.png", "mirror/other.example/a.png"]
    root = "mirror/old.example"
    assert lead("http://old.example/a.png", *files, root=root) == files[0]
    assert lead("http://other.example/a.png", *files, root=root) is UrlStatus.REMOTE
    assert lead("http://old.example/%2e%2e/other.example/a.png", *files, root=root) is UrlStatus.REMOTE
    assert lead("http://old.example/a.png", *files, root=f"{root}/w") is UrlStatus.REMOTE


@pytest.mark.parametrize(
    "url",
    [
        "C:\\My Worlds\\MAPS\\a.png",
        "file:///C|/My%20Worlds/maps/a.png",
        "file://C:/maps/a.png",
        "file://localhost/home/me/maps/a.png",
        "/home/me/maps/a.png",
        "\\\\server\\share\\maps\\a.png",
        "Macintosh HD:Worlds:maps:a.png",
    ],
)
def test_the_longest_ending_of_an_authors_path_is_taken(url):
    assert lead(url, "top/w/maps/a.png", "top/w/a.png", base="top/w/w.wrl", root="top") == "top/w/maps/a.png"


@pytest.mark.parametrize(
    "url",
    [
        "C:/me/above.png",
        "C:/../above.png",
        "C:/me/deep.png",
        "/other/index.wrl",
        "/other/w.wrl",
        "urn:inet:a.png",
        "http://host.example/a.png",
        "gone/a.png",
    ],
)
def test_nothing_is_searched_for(url):
    files = ["top/above.png", "top/w/maps/deep.png", "top/w/a.png", "top/w/index.wrl"]
    assert isinstance(lead(url, *files, base="top/w/w.wrl", root="top"), UrlStatus)
