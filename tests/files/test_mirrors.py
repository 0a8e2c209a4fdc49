"""The expected names are those that GNU Wget 1.21.3 gave, with each value of --restrict-file-names."""

import pytest

from vrmltool.files.mirrors import UNIX, WINDOWS, path_in_mirror, saved_path


@pytest.mark.parametrize(
    ("url", "on_unix", "on_windows"),
    [
        ("/a/show.cgi?id=2", "a/show.cgi?id=2", "a/show.cgi@id=2"),
        ("/q?u=/x/y%2Fz&b=c%20d+e:f*?g", "q?u=%2Fx%2Fy%2Fz&b=c d+e:f*?g", "q@u=%2Fx%2Fy%2Fz&b=c d+e%3Af%2A%3Fg"),
        ("/d/", "d/index.html", "d/index.html"),
        ("/d/?x=1", "d/index.html?x=1", "d/index.html@x=1"),
        ("/%7Eme/a%20b.wrl", "~me/a b.wrl", "~me/a b.wrl"),
        ("/a%2Fb", "a%2Fb", "a%2Fb"),
        ("/c%01d%7f", "c%01d%7F", "c%01d%7F"),
        ("/a:b|c%22<>%5C", 'a:b|c"<>\\', "a%3Ab%7Cc%22%3C%3E%5C"),
        ("/e?", "e?", "e@"),
        ("/p//q/../r", "p/r", "p/r"),
        ("/p/%2e%2e/%2e%2e/s", "p/%2E%2E/%2E%2E/s", "p/%2E%2E/%2E%2E/s"),
        ("/100%25", "100%", "100%"),
    ],
)
def test_names_are_those_of_wget(url, on_unix, on_windows):
    assert saved_path(url, UNIX) == on_unix
    assert saved_path(url, WINDOWS) == on_windows


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("HTTP://Old.Example", "old.example/index.html"),
        ("https://ann:secret@old.example:443/a.wrl#Hall", "old.example/a.wrl"),
        ("ftp://old.example:8080/a.wrl", "old.example+8080/a.wrl"),
        ("http://old.example/../../a.wrl", "old.example/a.wrl"),
    ],
)
def test_a_url_has_one_place_in_a_mirror(url, path):
    assert str(path_in_mirror(url)) == path


@pytest.mark.parametrize(
    "url", ["a.wrl", "/a.wrl", "file://host/a", "http://../a", "http://a:b/", "http://[/", "urn:a"]
)
def test_other_urls_have_no_place(url):
    assert path_in_mirror(url) is None
