"""Which of a folder's own pages a site has, under what names, and where their links lead."""

import gzip
import posixpath
from pathlib import Path
from urllib.parse import unquote

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support import write_world
from tests.web.support import image, listed, names_in, publish, stored, stored_names, textured, unpacked
from vrmltool.files.options import ReadOptions
from vrmltool.web.page_selection.links import Cause
from vrmltool.web.player import find_player
from vrmltool.web.selection import Selection
from vrmltool.web.site import Site


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("archive").mkdir()


def world(name, text=""):
    return write_world(Path("archive", name), text)


def write(files):
    for name, text in files.items():
        Path("archive", name).parent.mkdir(parents=True, exist_ok=True)
        Path("archive", name).write_text(text)


def plan(path="archive", include=(), **reading):
    return Site(Selection(Path(path), ReadOptions(**reading), include, processes=1), find_player(None))


def planned_names(site):
    return {name for name in site.jobs if not name.startswith(("vrmltool/", "."))}


def text_of(site, name):
    [content] = site.jobs[name].make(None)
    return (content.read_bytes() if isinstance(content, Path) else content).decode()


def targets(site, name, selector="a", attribute="href"):
    """The names in the site to which a page's elements lead, with their fragments."""
    urls = [node.attributes.get(attribute) for node in LexborHTMLParser(text_of(site, name)).css(selector)]
    urls = [unquote(url) for url in urls if url and not url.startswith("#")]
    return [posixpath.normpath(posixpath.join(posixpath.dirname(name), url)) for url in urls]


def dead_links(site, file):
    return {link.url: link.cause for link in site.own_pages[Path("archive", file).resolve()].dead_links}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_pages_around_a_world_are_published_and_a_second_run_follows_a_change():
    world("room.wrl", 'Anchor { url "kettle.html" }')
    image("archive/kettle.png")
    front = "<title>Tea room</title><embed src=room.wrl><iframe src=blank.html></iframe>"
    write({"index.html": front, "blank.html": "", "kettle.html": "<img src=kettle.png><!-- UNSEEN -->"})
    write({"draft.html": "UNSEEN <a href=room.wrl>Room</a>", "index.html.bak": front + "UNSEEN"})
    said = publish("archive", "site").stderr
    assert names_in(Path("site")) == {"index.html", "blank.html", "kettle.html", "room.wrl.html"}
    assert "3 of the folder's own pages are published, without their scripts" in said
    assert "The front page is index.html, and the gallery is vrmltool/index.html." in said
    assert not any(b"UNSEEN" in unpacked(Path("site", name)) for name in contents("site"))
    assert 'src="room.wrl.html"' in Path("site/index.html").read_text()
    assert 'href="../room.wrl.html"' in Path("site/vrmltool/index.html").read_text()
    assert "<title>Tea room</title>" in Path("site/room.wrl.html").read_text()
    assert listed("room.wrl.html")["links"]["kettle.html"] == "kettle.html"
    assert "written" not in publish("archive", "site").stderr

    image("archive/kettle.png", colour="blue")
    Path("archive/index.html").unlink()
    publish("archive", "site")
    publish("archive", "fresh")
    assert contents("site") == contents("fresh")
    assert stored("kettle.png").name in Path("site/kettle.html").read_text()
    assert names_in(Path("site")) == {"index.html", "kettle.html", "room.wrl.html"}


def test_a_frameset_shows_the_world_of_its_frame():
    world("game.wrl")
    frames = "<frameset><frame src=view.htm><frame src=score.htm></frameset>"
    write({"frames.htm": frames, "view.htm": "<embed src=game.wrl>", "score.htm": "", "ad.htm": "<a href=frames.htm>"})
    site = plan()
    assert planned_names(site) == {"index.html", "game.wrl.html", "frames.htm", "view.htm", "score.htm"}
    assert targets(site, "vrmltool/index.html") == ["game.wrl.html", "frames.htm"]


def test_a_page_does_not_bring_back_what_an_earlier_run_wrote():
    world("a.wrl", 'Anchor { url "about.html" }')
    write({"about.html": "<a href=site/>"})
    publish("archive/a.wrl", "archive/site")
    assert "written" not in publish("archive/a.wrl", "archive/site").stderr


def test_a_mapped_folder_gives_only_the_pages_that_a_world_names():
    world("a.wrl", 'Anchor { url "http://old.example/note.html" }')
    write({"../copy/note.html": "<a href=diary.html>", "../copy/diary.html": ""})
    site = plan(url_map={"http://old.example/": Path("copy")})
    assert [page.name for page in site.own_pages.values()] == ["vrmltool/outside/hosts/old.example/note.html"]
    assert dead_links(site, "../copy/note.html") == {"diary.html": Cause.NEEDS_INCLUDE}


@pytest.mark.parametrize("name", ["index.htm", "Default.htm", "INDEX.HTML", "old.example/ann/index.html"])
def test_a_front_page_of_any_name_opens_at_the_root(name):
    folder = posixpath.dirname(name)
    world(posixpath.join(folder, "a.wrl"))
    write({name: "<a href=list.htm>", posixpath.join(folder, "list.htm"): "<a href=a.wrl></a><a href=./>"})
    site = plan()
    assert targets(site, "index.html") == [posixpath.join(folder, "list.htm")]
    own_name = "index.html" if name == "INDEX.HTML" else name
    assert targets(site, posixpath.join(folder, "list.htm")) == [posixpath.join(folder, "a.wrl.html"), own_name]


@pytest.mark.parametrize("stray", ["old.example/icons/back.gif", "old.example/cgi-bin/count", "count.example/c.gif"])
def test_a_stray_file_of_a_crawl_does_not_cost_the_site_its_front_page(stray):
    world("old.example/ann/a.wrl")
    write({"old.example/ann/index.html": "<a href=a.wrl></a>", stray: ""})
    assert plan().front_page == Path("archive/old.example/ann/index.html").resolve()


def test_a_front_page_that_leads_to_no_world_leaves_the_root_to_the_gallery():
    world("a.wrl")
    write({"index.html": "UNSEEN <a href=b.html>", "b.html": ""})
    site = plan()
    assert (site.front_page, planned_names(site)) == (None, {"index.html", "a.wrl.html"})
    assert targets(site, "index.html") == ["a.wrl.html"]


def test_links_lead_where_the_old_server_took_them():
    world("hall/index.wrl", 'DEF 1st Viewpoint { } Anchor { url "../docs/" } Anchor { url "../" }')
    urls = ["docs", "DOCS\\Default.HTM#end", "/docs/", "http://old.example/docs/", "hall/#1st", "?page=2"]
    write({"index.html": "".join(f'<a href="{url}"></a>' for url in urls), "docs/default.htm": ""})
    site = plan(url_map={"http://old.example/": Path("archive")})
    docs = "docs/default.htm"
    assert targets(site, "index.html") == [docs, f"{docs}#end", docs, docs, "hall/index.wrl.html#_1st", "index.html"]
    [manifest] = [page.manifest for page in site.pages.values()]
    assert [manifest.links[manifest.aliases[folder]] for folder in ("docs", "")] == [docs, "index.html"]


def test_a_page_of_a_server_gets_a_name_that_a_host_sends_as_html():
    world("a.wrl")
    pages = dict.fromkeys(["a.shtml", "show.cgi@id=2", "b.php", "c.php.html", "about"], "<html>Hello")
    others = {"source.php": "<html><?php $a->password = 'UNSEEN' ?>", "run.cgi": "#!/bin/sh", "notes.txt": "<p>"}
    write({**pages, **others, "index.html": "".join(f'<a href="{url}"></a>' for url in ["a.wrl", *pages, *others])})
    site = plan()
    expected = ["a.wrl.html", "a_shtml.html", "show.cgi@id=2.html", "b_php.html", "c_php.html", "about.html"]
    assert targets(site, "index.html") == expected
    assert planned_names(site) == {"index.html", *expected}
    assert dead_links(site, "index.html") == dict.fromkeys(others, Cause.NEEDS_INCLUDE)


def test_a_page_brings_its_style_sheets_and_raster_images():
    world("a.wrl")
    image("archive/art/wall.gif", "GIF")
    image("archive/scan.tif", "TIFF")
    image("archive/photo.html", "WEBP")
    images = "<img src=scan.tif><img src=photo.html><img src=logo.svg><img src=gone.gif><img src=//old.example/a.gif>"
    write({"a.html": f"<link rel=stylesheet href=css/a.css><embed src=a.wrl>{images}<a href='javascript:go()'>"})
    write({"css/a.css": "@import 'b.css';", "css/b.css": "@import 'a.css'; p { background: url(../art/wall.gif) }"})
    write({"logo.svg": "<svg/>", "css/unused.css": ""})
    site = plan()
    assert planned_names(site) == {"index.html", "a.wrl.html", "a.html", "css/a.css", "css/b.css"}
    assert f"../{site.names[Path('archive/art/wall.gif').resolve()]}" in text_of(site, "css/b.css")
    shown = targets(site, "a.html", "img", "src")
    assert [Path(name).suffix for name in shown if name in site.jobs] == [".png", ".webp"]
    [page] = site.own_pages.values()
    assert {path.name for path in page.sources} == {"a.html", "a.css", "b.css", "wall.gif", "scan.tif", "photo.html"}
    assert page.worlds == [Path("archive/a.wrl").resolve()]
    assert dead_links(site, "a.html") == {
        "logo.svg": Cause.NEEDS_INCLUDE,
        "gone.gif": Cause.MISSING,
        "//old.example/a.gif": Cause.OTHER_HOST,
        "javascript:go()": Cause.NEEDED_SCRIPT,
    }
    assert "logo.svg" in targets(plan(include=["*.svg"]), "a.html", "img", "src")


def test_a_world_that_a_page_shows_has_a_page_although_it_is_inlined():
    world("a.wrl", 'Inline { url "parts/b.wrl" } Anchor { url "show.php" }')
    world("parts/b.wrl")
    world("model.cgi@id=1")
    write({"show.php": '<base href="parts/"><embed src=b.wrl><embed src=../model.cgi@id=1>'})
    assert targets(plan(), "show_php.html", "iframe", "src") == ["parts/b.wrl.html", "model.cgi@id=1.html"]


def test_a_page_cannot_widen_what_is_published():
    world("in/a.wrl", 'Anchor { url "about.html" } Anchor { url "../outer.html" }')
    for name in ("in/b.wrl", "in/other.wrl", "outer.wrl"):
        world(name)
    for name in ("outer.png", "in/.hidden.png"):
        image(f"archive/{name}")
    Path("archive/in/link.png").symlink_to("../outer.png")
    urls = ["b.wrl", "../outer.wrl", "../outer.html", "../outer.png", "link.png", ".hidden.png"]
    write({"in/about.html": "".join(f'<a href="{url}"></a>' for url in urls), "outer.html": ""})
    write({"in/index.html": "<embed src=a.wrl>"})
    site = plan("archive/in/a.wrl")
    assert {path.name for path in site.names} == {"a.wrl", "about.html", "b.wrl"}
    assert targets(site, "about.html") == ["b.wrl.html"]


def test_what_is_left_out_or_hidden_does_not_come_back_through_a_page():
    world("a.wrl", f'DEF Secret Anchor {{ url "secret.html" children {textured("chip.png")} }} Shape {{ }}')
    world("draft.wrl", textured("draft.png"))
    for name in ("chip.png", "draft.png"):
        image(f"archive/{name}")
    write({"vrml.toml": '[worlds."draft.wrl"]\npublish = false', "secret.html": "", "b.html": "<embed src=draft.wrl>"})
    write({"a.html": "<embed src=a.wrl><embed src=draft.wrl><img src=chip.png>"})
    publish("archive", "site", "--hide", "Secret")
    assert names_in(Path("site")) == {"index.html", "a.html", "a.wrl.html"}
    assert stored_names() == {"a.wrl"}


def test_an_included_page_stays_as_it_is():
    world("a.wrl")
    write({"index.html": "<script>go()</script><a href=a.wrl></a><a href=B.PHP></a>"})
    Path("archive/b.php").write_text("<p>Hello")
    Path("archive/c.html").write_bytes(gzip.compress(b"<embed src=a.wrl>"))
    site = plan(include=["index.html"])
    assert text_of(site, "index.html") == "<script>go()</script><a href=a.wrl.html></a><a href=b_php.html></a>"
    assert targets(site, "c.html", "iframe", "src") == ["a.wrl.html"]


def test_a_page_that_cannot_be_read_is_a_loss_only_if_the_site_leads_to_it():
    world("a.wrl")
    write({"log.html": "<br>" * 100_001})
    assert publish("archive", "site").exit_code == 0
    world("a.wrl", 'Anchor { url "log.html" }')
    ran = publish("archive", "site")
    assert ran.exit_code == 1
    assert "log.html" in ran.stderr
    assert "more than 100,000 tags" in ran.stderr


def test_worlds_that_take_one_title_from_their_pages_are_told_apart():
    for name in ("oak/index.wrl", "elm/index.wrl", "pond.wrl"):
        world(name)
    world("sky.wrl", 'WorldInfo { title "Sky" }')
    write({"trees.html": "<title>Trees</title><embed src=oak/index.wrl><embed src=elm/index.wrl>"})
    write({"pond.html": "<title>Pond</title><embed src=pond.wrl><embed src=sky.wrl>"})
    assert {page.title for page in plan().pages.values()} == {"Trees: oak", "Trees: elm", "Pond", "Sky"}


def test_a_page_that_shows_a_world_and_cannot_be_read_is_a_loss():
    world("a.wrl")
    write({"tour.html": "<embed src=a.wrl>" + "<div>" * 10_001})
    [refusal] = plan().selection.own_pages.refused
    assert "such as DIV open" in refusal.message


@pytest.mark.parametrize("others", [[], ["b.wrl"]])
def test_a_world_that_wget_saved_for_a_folder_needs_no_link(others):
    for name in ("harbour/index.html", "harbour/draft.html", *others):
        world(name)
    site = plan()
    assert {page.title for page in site.pages.values()} == {"harbour", *others}
    assert not site.own_pages


@pytest.mark.parametrize(
    "code",
    [
        "<?php $db->open('UNSEEN') ?>",
        "<? $db->open('UNSEEN') ?>",
        '<% Open "UNSEEN" %>',
        "<SCRIPT language=VBScript RUNAT=Server>UNSEEN</SCRIPT>",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_page_with_a_servers_code_stays_behind_whatever_its_name(code, encoding):
    world("a.wrl")
    write({"index.html": "<a href=a.wrl></a><a href=b.htm></a>"})
    Path("archive/b.htm").write_text(f"<p>Hello\n{code}", encoding)
    site = plan()
    assert planned_names(site) == {"index.html", "a.wrl.html"}
    [refusal] = site.selection.own_pages.refused
    assert "line 2 has a server's code" in refusal.message and refusal.lost
    assert "UNSEEN" not in repr(refusal)


def test_what_only_resembles_a_servers_code_is_published():
    world("a.wrl")
    write({"index.html": '<?xml version="1.0"?><?import namespace=v ?><a href=a.wrl><%-) <?> runat=server</a>'})
    assert targets(plan(), "index.html") == ["a.wrl.html"]


def test_the_users_encoding_is_for_the_pages_that_name_none():
    world("a.wrl")
    Path("archive/index.html").write_text("<a href=a.wrl>kůň</a><a href=b.html></a>", "cp1250")
    Path("archive/b.html").write_text("<meta charset=koi8-r>дом", "koi8-r")
    site = plan(encoding="cp1250")
    assert "kůň" in text_of(site, "index.html")
    assert "дом" in text_of(site, "b.html")
