import gzip
import io

import pytest

from tests.support import codes, load
from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_stream, stored_form

WORLD = '#VRML V2.0 utf8\n# a comment\nWorldInfo { title "%s" info "two\nlines" }\n'
FRENCH = "Le café à côté"


def saved(tmp_path, data, options=None):
    path = tmp_path / "WORLD.WRL"
    path.write_bytes(data)
    return load(path, options)


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        (FRENCH, "utf-8-sig"),
        (FRENCH, "utf-16"),
        (FRENCH, "cp1252"),
        ("Привет, это наш виртуальный мир", "cp1251"),
        ("これは仮想世界の表です", "cp932"),
        ("这是一个虚拟的世界", "gbk"),
    ],
)
def test_other_encodings_are_read_reported_and_written_back_unchanged(tmp_path, title, encoding):
    data = (WORLD % title).encode(encoding)
    world = saved(tmp_path, data)
    assert world.scene.roots[0]["title"] == title
    assert codes(world) == ["encoding"]
    assert stored_form(world.source, world.source.text) == data


def test_two_accents_among_many_numbers_are_still_latin(tmp_path):
    numbers = "ScalarInterpolator { key [" + "0.125, " * 300_000 + "] }"
    assert saved(tmp_path, (WORLD % "café crème" + numbers).encode("cp1252")).scene.roots[0]["title"] == "café crème"


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_line_ends_and_gzip_change_nothing(tmp_path, line_end, pack):
    world = saved(tmp_path, pack((WORLD % FRENCH).replace("\n", line_end).encode()))
    info = world.scene.roots[0]
    assert (info["title"], info["info"], info.place().locate().line, codes(world)) == (FRENCH, ("two\nlines",), 3, [])


def test_a_named_encoding_wins_and_bytes_that_it_loses_are_never_written_back(tmp_path):
    world = saved(tmp_path, (WORLD % "é").encode("cp1252"), ReadOptions(encoding="utf-8"))
    assert codes(world) == ["encoding"]
    assert not world.scene.document.intact


def test_padding_from_old_systems_is_a_warning(tmp_path):
    world = saved(tmp_path, (WORLD % "x").encode() + b"\x1a\0\0\0")
    assert (codes(world), len(world.scene.roots)) == (["encoding"], 1)


def test_a_cut_gzip_stream_gives_what_it_has(tmp_path):
    text = WORLD % "x" + "".join(f"DEF N{number} Group {{ }}\n" for number in range(5000))
    world = saved(tmp_path, gzip.compress(text.encode())[:-2000])
    assert "unreadable-file" in codes(world)
    assert world.sink.lost
    assert 1000 < len(world.scene.roots) < 5000


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_past_the_limit_is_refused(pack):
    with pytest.raises(WorldError) as refusal:
        read_stream(io.BytesIO(pack(b" " * 100_000)), "big.wrl", Budget(Limits(file_bytes=50_000)))
    assert refusal.value.diagnostic.code == "limit"


def test_a_long_line_is_shown_through_a_window():
    location = Source("a.wrl", "first\r" + "x" * 5000 + "HERE" + "y" * 5000).locate(5006, 5010)
    assert (location.line, location.column, location.width) == (2, 5001, 4)
    assert location.excerpt[location.column - location.excerpt_column :].startswith("HERE")
    assert len(location.excerpt) < 300
