"""Old pages and style sheets, read and written again."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.web.own_pages.support import destination_of, hostile_pages, rewritten
from vrmltool.common.diagnostics import WorldError
from vrmltool.web.own_pages.pages import read_page, read_style_sheet
from vrmltool.web.own_pages.references import Destination, Kind, Role


def found(page, selector):
    return [node.attributes for node in LexborHTMLParser(rewritten(page)).css(selector)]


def style_sheet(css):
    return read_style_sheet(css.encode()).rewritten(destination_of).decode()


def test_a_page_lists_its_title_and_each_reference_once():
    page = read_page(b"""<TITLE> My\n house </TITLE><LINK REL=StyleSheet HREF=a.css><BGSOUND SRC=a.mid>
        <BODY BACKGROUND=sky.gif><A HREF="b.html?x=1&amp;y#top">b</A><A HREF=#here>c</A><IMG SRC=sky.gif>
        <EMBED SRC=a.wrl#Door><IFRAME SRC=c.html></IFRAME><!-- <IMG SRC=old.gif> -->""")
    assert page.title == "My house"
    assert [(reference.url, reference.role) for reference in page.references] == [
        ("a.css", Role.STYLE_SHEET),
        ("a.mid", Role.SOUND),
        ("sky.gif", Role.IMAGE),
        ("b.html?x=1&y#top", Role.LINK),
        ("a.wrl#Door", Role.EMBED),
        ("c.html", Role.FRAME),
    ]


@pytest.mark.parametrize(
    ("base", "url", "expected"),
    [
        ("http://old.example/a/index.html", "../b.gif", "http://old.example/b.gif"),
        ("../up/", "b.gif", "../up/b.gif"),
        ("../up/", "/b.gif", "/b.gif"),
        ("http://[", "b.gif", "b.gif"),
    ],
)
def test_base_applies(base, url, expected):
    (reference,) = read_page(f'<base href="{base}"><img src="{url}">'.encode()).references
    assert (reference.url, reference.written) == (expected, url)


@pytest.mark.parametrize(
    ("head", "text", "encoding"),
    [
        ("", "Zurück", "cp1252"),
        ("", "The café on the corner sells what it calls “tea” for £5.", "cp1252"),
        ("", "café", "utf-8"),
        ("", "café", "utf-16"),
        ("", "私の家へようこそ。ゆっくり見ていってください", "cp932"),
        ("", "私の家へようこそ。ゆっくり見ていってください", "euc-jp"),
        ("", "私の家へようこそ。ゆっくり見ていってください", "iso-2022-jp"),
        ("", "Добро пожаловать", "cp1251"),
        ("<meta charset=x-sjis>", "家①", "cp932"),
        ("<meta charset=iso-8859-1>", "“quoted”", "cp1252"),
        ("<meta charset=iso-8859-1>", "café", "utf-8-sig"),
        ("<meta name=http-equiv content='text/html; charset=cp1250'>", "kůň", "cp1250"),
        ("<meta charset=utf-16>", "café", "utf-8"),
        (f"<!--{' ' * 2000}--><META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=iso-8859-2'>", "kůň", "latin2"),
    ],
)
def test_old_encodings_become_utf_8(head, text, encoding):
    page = read_page(f"{head}<p>{text}</p>".encode(encoding))
    assert f"<p>{text}</p>".encode() in page.rewritten(destination_of)


@pytest.mark.parametrize(
    "doctype", ["", "<!DOCTYPE html>", '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 3.2//EN">', "<!doctype html public>"]
)
def test_the_doctype_stays_as_it_was(doctype):
    assert rewritten(f"<!-- <!doctype no> -->\n{doctype}<p>a").startswith(f"{doctype}<html>")


@pytest.mark.parametrize(
    "markup",
    [
        "<EMBED SRC=a.wrl#Door WIDTH=300 HEIGHT=80%>",
        "<OBJECT WIDTH=300 HEIGHT=80%><PARAM NAME=SRC VALUE=a.wrl#Door><EMBED SRC=a.wrl></OBJECT>",
        "<OBJECT CLASSID=clsid:1><EMBED SRC=a.wrl#Door WIDTH=300 HEIGHT=80%></OBJECT>",
        "<object data=a.wrl#Door width=300 height=80%>Get a plug-in</object>",
        """<X3DCanvas url='"missing.wrl" "a.wrl#Door"' width=300 height=80%></X3DCanvas>""",
        "<noscript><iframe src=a.wrl#Door width=300 height=80%></iframe></noscript>",
    ],
)
def test_a_world_gets_one_player_of_the_size_that_it_had(markup):
    (frame,) = found(markup, "iframe")
    assert (frame["src"], frame["width"], frame["height"]) == ("a.wrl.html#Door", "300", "80%")
    assert (frame["loading"], frame["title"]) == ("lazy", "a.wrl")
    assert "plug-in" not in rewritten(markup)


def test_a_frameset_stays_and_says_what_it_lacks():
    frames = "<FRAME NAME=view SRC=a.wrl><FRAME SRC=C:/Users/ann/missing.html>"
    world, missing = found(f"<FRAMESET COLS=30%,*>{frames}</FRAMESET>", "frameset[cols] frame")
    assert (world["name"], world["src"]) == ("view", "a.wrl.html")
    assert "not%20have%20missing.html" in missing["src"]
    assert "ann" not in missing["src"]


@pytest.mark.parametrize(
    ("markup", "selector", "expected"),
    [
        ("<BGSOUND SRC=a.mid LOOP=INFINITE>", "body audio", {"autoplay", "loop"}),
        ("<EMBED SRC=a.mid HIDDEN=TRUE LOOP=FALSE>", "audio", {"autoplay"}),
        ("<EMBED SRC=a.mid AUTOSTART=FALSE>", "audio", {"controls"}),
        ("<EMBED SRC=a.mov>", "video", {"autoplay", "controls"}),
    ],
)
def test_sounds_and_movies_get_the_browsers_player(markup, selector, expected):
    (player,) = found(markup, selector)
    assert player.keys() & {"autoplay", "controls", "loop"} == expected


@pytest.mark.parametrize(
    ("markup", "href", "target"),
    [
        ("<a href=a.wrl#Door target=view>a</a>", "a.wrl.html#Door", "view"),
        ("""<a href="javascript:window.open('b.html','notes')">a</a>""", "b.html", "notes"),
        ("""<script>function go(u){top.location=u}</script><a href=# onclick="go('b.html')">a</a>""", "b.html", "_top"),
        ("""<input type=button value=Go onclick="location='b.html'">""", "b.html", "_self"),
        ("""<img src=a.gif onclick="window.open('b.html')">""", "b.html", "_blank"),
        ("""<span onclick="location='b.html'">a</span>""", "b.html", "_self"),
        ("<form action=b.html target=view><input type=submit value=Go></form>", "b.html", "view"),
        ("<a href=http://other.example/ target=view>a</a>", "http://other.example/", "_top"),
        ("<meta http-equiv=refresh content='0;url=http://other.example/'>", "http://other.example/", "_top"),
    ],
)
def test_what_led_somewhere_is_a_link(markup, href, target):
    (link,) = found(markup, "a")
    assert (link["href"], link["target"]) == (href, target)
    assert link.get("rel") == ("noreferrer" if "other" in href else None)


def test_a_page_says_what_no_longer_works():
    markup = "<a href=javascript:score(1)>a</a><applet code=Keno.class></applet><form method=post></form><script>"
    page = read_page(markup.encode())
    assert page.script_links == ("javascript:score(1)",)
    assert page.left_out == ("the applet Keno.class", "forms", "scripts")
    assert "needed the old page's script" in found(markup, "a")[0]["title"]


def test_a_page_that_kept_search_engines_away_still_does():
    (meta,) = found("<META NAME=ROBOTS CONTENT=NOINDEX>", "[name=robots]")
    assert meta["content"] == "NOINDEX"


def test_a_refresh_within_the_site_stays():
    (meta,) = found("<META HTTP-EQUIV=Refresh CONTENT='5; URL=a.wrl'>", "[http-equiv=refresh]")
    assert meta["content"] == "5; url=a.wrl.html"


def test_preformatted_text_keeps_its_tags_as_text_and_its_first_blank_line():
    tree = LexborHTMLParser(rewritten("<pre>\n\na</pre><xmp><b>&amp;</xmp>"))
    assert [node.text() for node in tree.css("pre")] == ["\na", "<b>&amp;"]


def test_a_style_sheet_keeps_what_is_in_the_site():
    css = "@import 'b.css' print; /* secret */ @media print { a:hover { background: navy URL(missing.gif) } }"
    css += "p > b { background: url( 'a.gif' ) !important; width: calc(1px + (2px*3)) }"
    assert style_sheet(css).splitlines()[1:] == [
        '@import url("b.css") print;',
        "@media  print {a:hover {background:navy none;}",
        "}",
        'p > b {background:url("a.gif") !important;width:calc(1px + (2px*3));}',
    ]


@pytest.mark.parametrize("page", hostile_pages("http://other.example"))
def test_nothing_hostile_is_left_for_the_policy_to_stop(page):
    text = rewritten(page)
    tree = LexborHTMLParser(text, scripting=True)
    assert "secret" not in text
    assert not tree.css("script, object, embed, applet, svg, math, noscript, template, [http-equiv=refresh]")
    assert tree.css_first("head > :nth-child(2)").attributes["http-equiv"] == "Content-Security-Policy"
    for node in tree.css("*"):
        for name, value in node.attributes.items():
            assert not name.startswith("on")
            assert name not in ("srcdoc", "action", "formaction", "ping", "srcset")
            is_a_link = (node.tag, name) == ("a", "href") or value.startswith("data:text/html;charset=utf-8,%3Ca%20")
            assert is_a_link or "other.example" not in value
            assert "script:" not in value
    for style in tree.css("style"):
        assert "url(" not in style.text()
        assert "image-set(" not in style.text().replace("image-set(none", "").replace("- webkit-image-set(", "")
        assert "@import" not in style.text()


def test_a_caller_cannot_pass_another_host_off_as_the_site():
    page = read_page(b"<img src=a.gif><a href=b.html>b</a>")
    assert b"other" not in page.rewritten(lambda _: Destination(Kind.IMAGE, "//other.example/a.gif"))
    assert b"other" not in page.rewritten(lambda _: Destination(Kind.OTHER_HOST, "ms-other:run"))


def test_deep_nesting_needs_no_recursion():
    assert rewritten("<font>" * 5000 + "<style>a{b:" + "(" * 5000 + "</style>x").count("<font>") == 5000


@pytest.mark.parametrize(
    "markup",
    [
        "<br>" * 100_001,
        "<div>" * 10_001,
        "<p>" + "".join(f"<font size={size}>" for size in range(2000)) + "<p>x" * 2000,
        "</br>" * 100_001,
        "<div></span>" * 10_001,
        "<p>" + "".join(f"<font size={size}></b>" for size in range(2000)) + "<p>x" * 2000,
    ],
    ids=["tags", "nested", "reopened", "end tags", "nested among end tags", "reopened among end tags"],
)
def test_a_page_whose_tree_would_be_huge_is_refused(markup):
    with pytest.raises(WorldError, match="tags"):
        read_page(markup.encode())
