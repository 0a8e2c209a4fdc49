"""The report that `publish --report` writes."""

import gzip
import hashlib
import io
import json
import shutil
from pathlib import Path

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.archives import write_zip
from tests.support import vrml, write_world
from tests.web.support import image, publish, textured

BOX = "Shape { geometry Box {} }\n"
# VRML97 has no camera without perspective.
APPROXIMATE = b"#VRML V1.0 ascii\nSeparator {\nOrthographicCamera { }\nCube { } }\n"

pytestmark = pytest.mark.usefixtures("quickly_in_an_empty_folder")


def world(name, text=BOX):
    write_world(Path("archive", name), text)


def run(report="report.json", *options, source="archive", site="site"):
    return publish(source, site, "--player", "player", "--report", report, *options)


def rows(**options):
    run(**options)
    return {row["page"]: row for row in json.loads(Path("report.json").read_text())["pages"]}


def faulty_archive():
    image("archive/wall.tif", "TIFF")
    Path("archive/old.wrl").write_bytes(gzip.compress(APPROXIMATE))
    Path("archive/plan.pdf").write_text("%PDF")
    world("cut.wrl", BOX + "Gadget { }")
    world("secret.wrl")
    Path("archive/vrml.toml").write_text('[worlds."secret.wrl"]\npublish = false')
    links = ("gone.wrl", "plan.pdf", "secret.wrl", "javascript:score(1)", "http://old.invalid/", "#Door", "fine.wrl")
    links += ("javascript:window.open('note.htm')",)
    anchors = "".join(f'Anchor {{ url "{url}" }}\n' for url in links)
    rest = 'Inline { url "old.wrl" } Inline { url "cut.wrl" } Script { url "Door.class" }\n'
    world("hall.wrl", anchors + textured("wall.tif", "floor.gif") + rest + 'Anchor { url ["no.wrl" "fine.wrl"] }')
    world("fine.wrl")


def test_a_row_says_what_its_page_lacks_and_why():
    faulty_archive()
    found = rows()
    assert list(found) == ["fine.wrl.html", "hall.wrl.html"]
    assert not any(found["fine.wrl.html"][key] for key in ("missing", "approximated", "dead_links"))

    hall = found["hall.wrl.html"]
    assert {"message": "floor.gif leads to no file", "file": "hall.wrl", "line": 11} in hall["missing"]
    assert any(entry["file"] == "cut.wrl" and "Gadget" in entry["message"] for entry in hall["missing"])
    assert any("Java" in entry["message"] for entry in hall["missing"])
    approximated = {entry["file"]: entry for entry in hall["approximated"]}
    assert approximated["old.wrl"]["line"] == 3
    assert approximated["wall.tif"]["message"] == "converted from TIFF to PNG, for browsers"
    assert {link["url"]: link["cause"] for link in hall["dead_links"]} == {
        "gone.wrl": "missing",
        "plan.pdf": "needs-include",
        "secret.wrl": "left-out",
        "javascript:score(1)": "needs-script",
        "note.htm": "missing",
    }
    assert hall["outside_links"] == ["http://old.invalid/"]
    assert {source["file"]: source["sha256"] for source in hall["sources"]} == {
        name: hashlib.sha256(Path("archive", name).read_bytes()).hexdigest()
        for name in ("hall.wrl", "wall.tif", "old.wrl", "cut.wrl")
    }


@pytest.mark.parametrize("name", ["report.json", "report.html"])
def test_the_report_is_the_same_from_a_second_run_and_from_another_place(name, tmp_path):
    faulty_archive()
    run(name)
    first = Path(name).read_text()
    assert " written" not in run(name).stderr
    assert Path(name).read_text() == first
    shutil.copytree("archive", "elsewhere/archive")
    run(name, source=tmp_path / "elsewhere/archive", site="other")
    assert Path(name).read_text() == first
    assert tmp_path.name not in first


def test_each_of_the_sites_own_pages_has_a_row():
    faulty_archive()
    image("archive/logo.png")
    links = ("gone.html", "plan.pdf", "secret.wrl", "javascript:score(1)", "http://old.invalid/")
    page = '<title>Welcome</title><script>x()</script><embed src="hall.wrl"><img src="logo.png">'
    page += '<img src="http://old.invalid/count.gif">' + "".join(f'<a href="{url}">a</a>' for url in links)
    Path("archive/index.html").write_text(page)
    row = rows()["index.html"]
    assert (row["kind"], row["title"]) == ("html", "Welcome")
    assert [source["file"] for source in row["sources"]] == ["index.html", "logo.png", "hall.wrl"]
    assert sorted(link["cause"] for link in row["dead_links"]) == [
        "left-out",
        "missing",
        "needs-include",
        "needs-script",
    ]
    assert row["outside_links"] == ["http://old.invalid/"]
    said = " ".join(entry["message"] for entry in row["missing"])
    assert all(words in said for words in ("scripts", "count.gif", "hall.wrl.html"))


def test_the_links_of_a_page_are_not_those_of_the_world_whose_script_opens_it():
    image("archive/logo.png")
    Path("archive/talk.ra").write_bytes(b".ra\xfd" + bytes(100))
    Path("archive/note.html").write_text('<img src="logo.png"><embed src="talk.ra">')
    Path("archive/raw.html").write_text("<p>")
    world("a.wrl", """Script { url "javascript: function go() { Browser.loadURL(['note.html'], []) }" }""" + BOX)
    run("report.json", "--include", "raw.html")
    opener, note, raw = json.loads(Path("report.json").read_text())["pages"]
    assert opener["dead_links"] == []
    assert [entry["file"] for entry in note["missing"]] == ["talk.ra"]
    assert (raw["page"], raw["kind"]) == ("raw.html", "included")


def test_a_world_that_cannot_be_shown_has_a_row():
    Path("archive/text.wrl").write_text("Not found")
    world("deep.wrl", BOX * 3)
    for _ in range(2):
        run("report.json", "--limit", "shapes=2")
        deep, text = json.loads(Path("report.json").read_text())["pages"]
        for row in (deep, text):
            assert row["missing"][0]["message"].startswith("The world cannot be shown")
            assert len(row["sources"]) == 1


def test_a_warc_gives_the_url_and_the_date():
    data = b"#VRML V2.0 utf8\n" + BOX.encode()
    with Path("crawl.warc").open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        http = StatusAndHeaders("200 OK", [], protocol="HTTP/1.0")
        date = {"WARC-Date": "1998-12-02T23:04:10Z"}
        url = "http://old.invalid/a.wrl"
        record = writer.create_warc_record(url, "response", io.BytesIO(data), warc_headers_dict=date, http_headers=http)
        writer.write_record(record)
    [row] = rows(source="crawl.warc").values()
    sha256 = hashlib.sha256(data).hexdigest()
    assert row["sources"] == [{"file": "a.wrl", "sha256": sha256, "url": url, "captured": date["WARC-Date"]}]


def test_the_report_lists_the_entries_that_an_archive_has_lost(tmp_path):
    data = "#VRML V2.0 utf8\n" + BOX
    archive = write_zip(tmp_path / "old.zip", {"a.wrl": data, "../b.wrl": data})
    for name in ("report.json", "report.html"):
        assert run(name, source=archive).exit_code == 1
        assert "old.zip/../b.wrl" in Path(name).read_text()
        assert tmp_path.name not in Path(name).read_text()
    [lost] = json.loads(Path("report.json").read_text())["unread"]
    assert "leads out of the archive" in lost["message"]


def test_the_text_of_a_world_stays_text():
    world("a.wrl", 'WorldInfo { title "<xmp>\x1b" } Anchor { url "<xmp>.wrl" }' + textured("<xmp>.gif"))
    run("report.html")
    html = Path("report.html").read_text()
    assert html.count("&lt;xmp&gt;") == 3
    assert "<xmp" not in html
    assert "\x1b" not in html


@pytest.mark.parametrize(
    ("source", "report", "said"),
    [
        ("archive", "site/in/report.html", "lies in the site"),
        ("archive", "archive/report.html", "lies in the folder that is published"),
        ("archive", "report.txt", "has to end in .html or .json"),
        ("archive", "mine.json", "is no report of vrmltool's"),
        ("archive/a.wrl", "archive/note.html", "is an input"),
    ],
)
def test_a_wrong_place_is_refused_before_anything_is_written(source, report, said):
    world("a.wrl", 'Anchor { url "note.html" }')
    for name in ("mine.json", "archive/note.html"):
        Path(name).write_text("mine")
    ran = vrml("publish", source, "-o", "site", "--player", "player", "--report", report)
    assert (ran.exit_code, Path("site").exists()) == (2, False)
    assert said in ran.stderr
    assert Path("mine.json").read_text() == Path("archive/note.html").read_text() == "mine"


def test_a_row_names_the_encoding_that_was_guessed():
    world("a.wrl")
    for encoding in ("cp1251", "utf-8", "utf-16"):
        Path(f"archive/{encoding}.html").write_text("<embed src=a.wrl>Добро пожаловать", encoding)
    remarks = {page: row["approximated"] for page, row in rows().items() if row["approximated"]}
    assert list(remarks) == ["cp1251.html"]
    assert "read as cp1251" in remarks["cp1251.html"][0]["message"]
