import gzip

import pytest

from tests.archives import DATE, files_of, record, response, write_warc
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits
from vrmltool.common.unpacked import capture_of
from vrmltool.files.archives import as_folder
from vrmltool.files.urls import Resolver

SITE = "http://old.example/w/"
LATER = "2001-01-01T00:00:00Z"


def unpacked(path, **limits):
    sink = Sink()
    with as_folder(path, Limits(**limits), sink) as folder:
        return files_of(folder), [fault.message for fault in sink.diagnostics if fault.lost]


@pytest.fixture(params=["s.warc", "s.warc.gz"])
def warc(request, tmp_path):
    return lambda *records: write_warc(tmp_path / request.param, records)


def test_payloads_are_the_files_of_the_server(warc):
    packed = gzip.compress(b"text")
    chunks = b"5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (packed[:5], len(packed) - 5, packed[5:])
    path = warc(
        record("request", SITE + "a", b"GET /w/a HTTP/1.0\r\n\r\n"),
        response(f"<{SITE}a>", chunks, Transfer_Encoding="Chunked", Content_Encoding="gzip"),
        response(SITE + "b.wrl.gz", packed, Content_Encoding="x-gzip"),
        record("resource", SITE + "c%20d", b"plain"),
        response(SITE + "gone", "sorry", "404 Not Found"),
        response(SITE + "show.cgi?id=2", "two"),
        response(SITE + "sub/", "front"),
        response("http://old.example/robots.txt", "rules"),
        record("resource", "metadata://gnu.org/software/wget/warc/wget.log", b"log"),
    )
    files = {"a": b"text", "b.wrl.gz": packed, "c d": b"plain", "show.cgi@id=2": b"two", "sub/index.html": b"front"}
    assert unpacked(path) == (files, [])


def test_several_hosts_make_a_mirror_that_no_url_leaves(warc):
    path = warc(response("http://a.example:8080/../../x", "1"), response("https://B.example/%2e%2e/y%2Fz", "2"))
    assert unpacked(path) == ({"a.example+8080/x": b"1", "b.example/%2E%2E/y%2Fz": b"2"}, [])


def test_the_latest_whole_capture_counts(warc):
    path = warc(
        response(SITE + "a", "new", date=LATER),
        response(SITE + "a", "old"),
        response(SITE + "a", "sorry", "404 Not Found", date="2009-01-01T00:00:00Z"),
        response(SITE + "a", "c", date="2010-01-01T00:00:00Z", Content_Length=3),
        response(SITE + "a", "", "301 Moved", date="2011-01-01T00:00:00Z", Location="/parked"),
    )
    assert unpacked(path) == ({"a": b"new"}, [])
    with as_folder(path, Limits(), Sink()) as folder:
        assert capture_of(folder / "a") == (SITE + "a", LATER)


def test_a_revisit_repeats_the_payload_that_has_its_digest(warc):
    path = warc(
        response(SITE + "b", kind="revisit", warc={"WARC-Payload-Digest": "sha1:A"}),
        response(SITE + "a", "same", warc={"WARC-Payload-Digest": "sha1:A"}),
        response(SITE + "c", kind="revisit", warc={"WARC-Payload-Digest": "sha1:C"}),
    )
    files, [loss] = unpacked(path)
    assert files == {"a": b"same", "b": b"same"}
    assert "another archive" in loss


def test_an_unmodified_file_is_a_loss_if_its_first_capture_is_in_another_archive(warc):
    revisits = [response(SITE + name, "", "304 Not Modified", LATER, "revisit") for name in "ab"]
    files, [loss] = unpacked(warc(response(SITE + "a", "first"), *revisits))
    assert files == {"a": b"first"}
    assert "another archive" in loss


def test_a_capture_of_the_wayback_machine_has_its_original_url_and_date(warc):
    path = warc(response(f"https://web.archive.org/web/19981202230410id_/{SITE}a.wrl", "a", date=LATER))
    with as_folder(path, Limits(), Sink()) as folder:
        assert capture_of(folder / "a.wrl") == (SITE + "a.wrl", DATE)


def test_urls_lead_to_the_files_that_answered_them(warc):
    path = warc(
        response(SITE + "old.wrl", "", "301 Moved", Location="older.wrl"),
        response(SITE + "older.wrl", "", "302 Found", Location="/w/new/a.wrl"),
        response(SITE + "loop", "", "302 Found", Location="round"),
        response(SITE + "round", "", "302 Found", Location="loop"),
        response(SITE + "new/a.wrl", "a"),
        response(SITE + "new", "both a file and a folder"),
        response(SITE, "front"),
        response(SITE + "index.htm", "front"),
        response(SITE + "notes", "notes", Content_Type="text/html; charset=iso-8859-1"),
        response(SITE + "hall/", "hall", Content_Type="x-world/x-vrml"),
    )
    expected = {
        "old.wrl": "new/a.wrl",
        SITE + "old.wrl": "new/a.wrl",
        "/w/new/a.wrl": "new/a.wrl",
        "new": "new.2",
        SITE: "index.htm",
        "notes": "notes.html",
        "hall/": "hall/index.wrl",
    }
    with as_folder(path, Limits(), Sink()) as folder:
        resolver = Resolver([folder])
        assert files_of(folder).keys() == set(expected.values())
        for url, name in expected.items():
            assert resolver.resolve(url, folder / "index.htm").path == folder / name
        assert resolver.resolve("loop", folder / "index.htm").path is None


def test_a_warc_that_is_packed_whole_is_read(tmp_path):
    path = tmp_path / "s.warc.gz"
    path.write_bytes(gzip.compress(response(SITE + "a", "a") + response(SITE + "b", "b")))
    assert unpacked(path) == ({"a": b"a", "b": b"b"}, [])


def test_a_warc_that_is_cut_anywhere_says_so_or_has_lost_no_byte(warc):
    first = response(SITE + "a", "a")
    start = warc(first).stat().st_size
    path = warc(first, response(SITE + "b", "the second file"))
    data = path.read_bytes()
    for end in range(start + 1, len(data)):
        path.write_bytes(data[:end])
        files, losses = unpacked(path)
        assert files["a"] == b"a"
        assert losses or files.get("b") == b"the second file", data[start:end]


@pytest.mark.parametrize("headers", [{"Content_Length": 99}, {"Content_Encoding": "br"}, {"Content_Encoding": "gzip"}])
def test_a_payload_that_is_not_whole_is_a_loss(warc, headers):
    _, losses = unpacked(warc(response(SITE + "a", gzip.compress(b"text")[:-6], **headers)))
    assert len(losses) == 1


@pytest.mark.parametrize("data", [b"", b"<html>", b"WARC/1.0\r\nX: " + b"x" * 2_000_000], ids=len)
def test_what_is_no_warc_is_refused(warc, data):
    with pytest.raises(WorldError, match="no WARC"):
        unpacked(warc(data))


def test_unpacked_bytes_are_counted_whatever_the_headers_say(warc):
    packed = gzip.compress(bytes(100_000))
    with pytest.raises(WorldError, match="unpacked size"):
        unpacked(warc(response(SITE + "a", packed, Content_Encoding="gzip", Content_Length=5)), archive_bytes=50_000)


def test_an_answer_without_a_status_line_is_all_payload(warc):
    files = {"a.wrl": b"#VRML V1.0 ascii\n\nCube { }\n", "b.html": b"\r\n<p>HTTP/0.9", "c": bytes(2_000_000)}
    records = [record("response", SITE + name, body) for name, body in files.items()]
    late_status = record("response", SITE + "d", b"\r\nHTTP/1.0 200 OK\r\n\r\nbody")
    assert unpacked(warc(*records, late_status)) == (files | {"d": b"body"}, [])
