import pytest

from tests.support import VRML97, load, vrml
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.language.syntax.reading import parse_file
from vrmltool.tools.lint.run import validate

CANONICAL = """#X3D V4.0 utf8 by hand

# This comes before the profile.
PROFILE Immersive
COMPONENT H-Anim : 1
UNIT length mm 1e-3
META "title" "A \\"box\\""

#/* The next is no node:
Sphere { " } */#
PROTO P [
  inputOutput SFVec3d at 1 2 3
  initializeOnly SFColorRGBA tint 1 1 1 0.5
  inputOnly MFBool flags
  outputOnly SFDouble size
] {
  Group { }
}

DEF I Inline { url "#/* no comment */#" }
IMPORT I.A AS B
EXPORT I
"""


def read(text, name="a.x3dv"):
    sink = Sink()
    return parse_file(Source(name, text), sink, Limits()), [diagnostic.code for diagnostic in sink.diagnostics]


def test_print_keeps_all_that_x3d_adds():
    document, codes = read(CANONICAL.replace(" : ", ":").replace("\n  ", " ").replace("\n", "\r\n"))
    assert (document.dialect, document.x3d.version, document.x3d.units[0].factor) == (Dialect.X3D, (4, 0), 0.001)
    assert (format_document(document, Limits()), codes) == (CANONICAL, [])


def test_a_block_comment_among_numbers_survives_an_upgrade(tmp_path):
    path = tmp_path / "a.x3dv"
    points = "1 2 3 # line\n #/* 7 7 7\n8 8 8 */# 4 5 6"
    path.write_text(f"#X3D V4.0 utf8\nShape {{ geometry PointSet {{ coord Coordinate {{ point [ {points} ] }} }} }}")
    upgraded = vrml("upgrade", path).stdout
    assert [upgraded.count(comment) for comment in ("# line", "7 7 7", "# 8 8 8")] == [1, 1, 1]
    assert load(upgraded).scene.roots[0]["geometry"]["coord"]["point"].tolist() == [[1, 2, 3], [4, 5, 6]]


def test_a_proto_with_an_import_can_be_instanced():
    proto = "PROTO P [ ] { DEF I Inline { } IMPORT I.A }"
    assert [found for found in validate(text=f"#X3D V3.3 utf8\n{proto} P {{ }}") if found.severity == "error"] == []


def test_booleans_may_be_in_lower_case():
    document, codes = read("#X3D V3.3 utf8\nTimeSensor { loop true enabled false }")
    assert ([field.value.text for field in document.items[0].items], codes) == (["TRUE", "FALSE"], [])


@pytest.mark.parametrize("statement", ["UNIT time hour 3600", "UNIT length none 0", "PROFILE Core PROFILE Full"])
def test_a_faulty_statement_keeps_the_file_from_being_rewritten(statement):
    document, codes = read(f"#X3D V3.3 utf8\n{statement}\n")
    assert (len(codes), document.intact) == (1, False)


@pytest.mark.parametrize(
    ("text", "name"),
    [("#X3D V5.0 utf8", "a"), ("#VRML V3.0 utf8", "a"), ("PROFILE Core", "a"), ("Shape { }", "A.X3DV")],
)
def test_a_faulty_header_is_reported_and_read_as_x3d(text, name):
    document, codes = read(text, name)
    assert (document.dialect, codes) == (Dialect.X3D, ["header"])


def test_x3d_access_types_in_vrml97_are_read_and_reported():
    text = VRML97 + "PROTO P [ inputOutput SFFloat inputOnly 2 ] { Sound { intensity IS inputOnly } } P { inputOnly 1 }"
    assert "PROTO P [\n  exposedField SFFloat inputOnly 2\n]" in vrml("upgrade", "-", stdin=text).stdout
    assert "'inputOutput' is X3D's word for 'exposedField'" in [found.message for found in validate(text=text)]
