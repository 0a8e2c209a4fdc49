import stat
import struct
import zipfile
import zlib

import pytest

from tests.archives import files_of, write_zip
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits
from vrmltool.files.archives import as_folder, unpacking


def unpacked(path, **limits):
    """The files, and each diagnostic as its entry's name and whether something is lost."""
    sink = Sink()
    with as_folder(path, Limits(**limits), sink) as folder:
        files = files_of(folder)
    assert not folder.exists()
    return files, {fault.location.file.removeprefix(f"{path}/"): fault.lost for fault in sink.diagnostics}


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def patch_directory(path, offset, layout, value):
    """Change a field of the first entry in the central directory (APPNOTE 4.3.12)."""
    data = bytearray(path.read_bytes())
    struct.pack_into(layout, data, data.index(b"PK\x01\x02") + offset, value)
    path.write_bytes(data)


def test_a_single_top_folder_is_the_folder_whatever_a_mac_has_added(tmp_path):
    entries = {"site/": "", "site/a.wrl": "a", "site\\b\\c.gif": "c", "__MACOSX/site/._a.wrl": "x", ".DS_Store": "x"}
    assert unpacked(write_zip(tmp_path / "S.ZIP", entries)) == ({"a.wrl": b"a", "b/c.gif": b"c"}, {})


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Küche.wrl", "cp437"),
        ("café.wrl", "cp437"),
        ("Küche.wrl", "utf-8"),
        ("表示テスト.wrl", "cp932"),
        ("musée.wrl", "cp437"),
    ],
)
def test_a_name_without_a_stated_encoding_is_read(tmp_path, name, encoding):
    stored = name.encode(encoding)
    path = write_zip(tmp_path / "s.zip", {"x" * len(stored): "a"})
    path.write_bytes(path.read_bytes().replace(b"x" * len(stored), stored))
    assert unpacked(path) == ({name: b"a"}, {})


def test_the_field_with_a_name_in_unicode_counts(tmp_path):
    entry = zipfile.ZipInfo("_.wrl")
    field = struct.pack("<BL", 1, zlib.crc32(b"_.wrl")) + "λ.wrl".encode()
    entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert unpacked(write_zip(tmp_path / "s.zip", [(entry, "a")])) == ({"λ.wrl": b"a"}, {})


def test_no_entry_leaves_the_folder(tmp_path):
    entries = {"../up": "x", "a/../../up": "x", "..\\back": "x", "/rooted": "r", "C:\\w\\drive": "d"}
    files, faults = unpacked(write_zip(tmp_path / "s.zip", entries))
    assert files == {"rooted": b"r", "w/drive": b"d"}
    assert faults == {"../up": True, "a/../../up": True, "../back": True}


def test_only_links_to_entries_are_kept(tmp_path):
    (tmp_path / "private").write_text("x")
    links = {"b": "d/a", "c": "b", "out": str(tmp_path / "private"), "up": "d/../..", "loop": "loop", "here": "."}
    entries = [*((link(name), target) for name, target in links.items()), ("d/a", "a"), (link("e"), "here/../x")]
    files, faults = unpacked(write_zip(tmp_path / "s.zip", entries))
    assert files == {"b": b"a", "c": b"a", "d/a": b"a"}
    assert faults == {"out": False, "up": False, "loop": False, "e": False}


def test_names_that_clash(tmp_path):
    entries = [("a", "old"), ("a", "new"), ("b", "file"), ("b/c", "below"), ("n" * 300, "long")]
    files, faults = unpacked(write_zip(tmp_path / "s.zip", entries))
    assert files == {"a": b"new", "b": b"file"}
    assert faults == {"a": False, "b/c": True, "n" * 300: True}


def test_names_that_differ_in_case_are_both_kept_or_one_is_reported(tmp_path):
    both = ({"a": b"1", "A": b"2"}, {})
    assert unpacked(write_zip(tmp_path / "s.zip", {"a": "1", "A": "2"})) in (both, ({"a": b"1"}, {"A": True}))


def test_windows_gets_no_name_of_a_device_or_a_stream(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "IS_WINDOWS", True)
    reserved = ["AUX.wrl", "com1/a", "a:b", "dot./a"]
    path = write_zip(tmp_path / "s.zip", dict.fromkeys([*reserved, "auxiliary.wrl"], ""))
    assert unpacked(path) == ({"auxiliary.wrl": b""}, dict.fromkeys(reserved, True))


@pytest.mark.parametrize(
    ("offset", "layout", "value"),
    [(8, "<H", 1), (10, "<H", 6), (16, "<L", 0), (24, "<L", 10), (42, "<L", 7)],
    ids=["encrypted", "imploded", "checksum", "size that lies", "offset"],
)
def test_an_unreadable_entry_is_lost_and_the_others_are_read(tmp_path, offset, layout, value):
    path = write_zip(tmp_path / "s.zip", {"a": "a" * 100_000, "b": "b"})
    patch_directory(path, offset, layout, value)
    assert unpacked(path) == ({"b": b"b"}, {"a": True})


def test_a_zip_file_that_is_cut_short_is_refused(tmp_path):
    path = write_zip(tmp_path / "s.zip", {"a": "a"})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(WorldError, match="cut short"):
        unpacked(path)


@pytest.mark.parametrize(
    ("entries", "limits", "words"),
    [
        ({"a": "a" * 600, "b": "b" * 600}, {"archive_bytes": 1000}, "unpacked size"),
        ({"a": "a" * 1_000_000}, {"archive_bytes": 2_000_000}, "200 times"),
        ({"a": "", "b": ""}, {"archive_entries": 1}, "number of entries"),
        ({"a/b/c/d/e": ""}, {"archive_entries": 3}, "number of entries"),
    ],
)
def test_limits(tmp_path, entries, limits, words):
    with pytest.raises(WorldError, match=words):
        unpacked(write_zip(tmp_path / "s.zip", entries), **limits)
