import pytest

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.source import Source
from vrmltool.language.syntax.header import read_header


@pytest.mark.parametrize(
    ("text", "dialect", "codes"),
    [
        ("#VRML V2.0 utf8 made by hand\n", "97", []),
        ("#VRML V1.0 ascii;anything\n", "1.0", []),
        ("#VRML V2.0 ascii\n", "draft", []),
        ("#VRML Draft #2 V2.0 utf8\n", "draft", []),
        ("\n #VRML V1.0 ascii\n", "1.0", ["header-not-first"]),
        ("#vrml v2.0 UTF8\n", "97", ["header"]),
        ("#VRML V2.0 utf8(converted)\n", "97", ["header"]),
        ("# licence\n#VRML V1.0 ascii\n", "1.0", ["header"]),
        ("Separator { Cube { } }", "1.0", ["header"]),
        ("DEF A Shape { geometry Box { } }", "97", ["header"]),
    ],
)
def test_dialects(text, dialect, codes):
    sink = Sink()
    assert read_header(Source("a.wrl", text), sink)[0] == dialect
    assert [diagnostic.code for diagnostic in sink.diagnostics] == codes


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("", "empty"),
        ("#Inventor V2.1 binary\nSeparator { secret }", "Inventor"),
        ("#X3D utf8\nShape { secret }", "X3D"),
        ('<?xml version="1.0"?>\n<html><X3D>secret', "X3D"),
        ("<!DOCTYPE html>secret", "HTML"),
        ("solid secret\nfacet", "STL"),
        ("version https://git-lfs.github.com/spec/v1\nsecret", "LFS"),
        ("root:x:0:0:secret", "no #VRML header"),
    ],
)
def test_other_files_are_named_and_never_shown(text, name):
    with pytest.raises(WorldError, match=name) as refusal:
        read_header(Source("a.wrl", text), Sink())
    assert "secret" not in repr(refusal.value.diagnostic)
