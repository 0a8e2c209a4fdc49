import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import VRML1, as_written, codes, load
from vrmltool.common.diagnostics import Sink
from vrmltool.common.source import Source
from vrmltool.language.schema import Image


def read(field_type, text):
    world = load(f"Script {{ field {field_type} it {text} }}")
    value = world.scene.roots[0]["it"]
    return value.tolist() if isinstance(value, np.ndarray) else value, world


def read_vrml1(text):
    sink = Sink()
    return as_written(Source("old.wrl", VRML1 + text), sink).roots[0], sink.diagnostics


@pytest.mark.parametrize(
    ("field_type", "text", "value"),
    [
        ("SFFloat", ".5", 0.5),
        ("SFVec3f", "1., +2,-3E-1", (1, 2, -0.3)),
        ("SFInt32", "-0xE20", -3616),
        ("SFInt32", "010", 10),
        ("MFInt32", "[ 17, -0xE20, 0xFFFFFFFF ]", [17, -3616, -1]),
        ("MFInt32", "1", [1]),
        ("MFFloat", "[ ]", []),
        ("MFVec2f", "[ 1 # one } 9\n 2, # ]\r3 4, ]", [[1, 2], [3, 4]]),
        ("SFTime", "1e300", 1e300),
        ("SFBool", "TRUE", True),
        ("SFString", r'"a \"b\" \\ # c\d"', 'a "b" \\ # c\\d'),
        ("MFString", '[ "a""b" ]', ("a", "b")),
        ("SFNode", "NULL", None),
    ],
)
def test_values_as_clause_5_writes_them(field_type, text, value):
    found, world = read(field_type, text)
    assert (found, codes(world)) == (value, [])


@pytest.mark.parametrize(
    ("field_type", "text", "code", "value", "lost"),
    [
        ("SFVec3f", "1 2", "wrong-value", (0, 0, 0), True),
        ("SFVec3f", "[ 1 2 3 ]", "wrong-value", (1, 2, 3), False),
        ("MFVec2f", "[ 1 2 3 ]", "wrong-value", [[1, 2]], True),
        ("MFFloat", "1 2", "wrong-value", [1, 2], False),
        ("SFBool", "true", "wrong-value", True, False),
        ("SFBool", "1", "wrong-value", True, False),
        ("SFString", "word", "wrong-value", "word", False),
        ("MFNode", "NULL", "wrong-value", [], False),
        ("MFFloat", "[ 1 nan 3 -inf ]", "bad-number", [1, 0, 3, 0], True),
        ("MFFloat", "[ 1 oops 3 ]", "bad-number", [1, 3], True),
        ("SFFloat", "1e999", "bad-number", 0, True),
        ("MFFloat", "[ 1e39 ]", "bad-number", [0], True),
        ("MFFloat", "[ 1 - ]", "bad-number", [1, 0], True),
        ("MFFloat", "[ 1.5-2.5 3f ]", "bad-number", [1.5, -2.5, 3], False),
        ("MFInt32", "[ 2147483648 ]", "bad-number", [0], True),
        ("MFInt32", "[ 2.0 ]", "bad-number", [2], False),
        ("MFInt32", "[ 2.5 ]", "bad-number", [0], True),
    ],
)
def test_a_faulty_value_is_one_diagnostic_and_keeps_what_it_can(field_type, text, code, value, lost):
    found, world = read(field_type, text)
    assert (found, codes(world), world.sink.lost) == (value, [code], lost)


def test_an_image_is_unpacked_from_the_bottom_left():
    image, _ = read("SFImage", "2 1 4 0xFF000080 255")
    assert isinstance(image, Image)
    assert image.unpacked().tolist() == [[[255, 0, 0, 128], [0, 0, 0, 255]]]


def test_an_image_of_absurd_size_is_not_allocated():
    image, world = read("SFImage", "2000000000 2000000000 3 0")
    assert (codes(world), image.width) == (["image-size"], 0)


def test_a_bad_number_deep_in_a_long_run_is_found_at_its_line():
    _, world = read("MFFloat", "[" + "0.25 # c\n" * 30_000 + "1..2\n" + "0.25\n" * 30_000 + "]")
    assert [diagnostic.location.line for diagnostic in world.sink.diagnostics] == [30_002]


def test_vrml1_has_octal_unquoted_strings_flags_and_numeric_booleans():
    assert read_vrml1("IndexedFaceSet { coordIndex [ 010, 100, -1 ] }")[0]["coordIndex"].tolist() == [8, 100, -1]
    assert read_vrml1("WWWAnchor { name http://a/b.wrl#c map POINT }")[0]["name"] == "http://a/b.wrl#c"
    assert read_vrml1('AsciiText { string [ One, "a b", TO ] }')[0]["string"] == ("One", "a b", "TO")
    assert read_vrml1("Cylinder { parts (SIDES|TOP) }")[0]["parts"] == {"SIDES", "TOP"}
    light, diagnostics = read_vrml1("PointLight { on 0 }")
    assert (light["on"], diagnostics) == (False, [])


SPELLINGS = st.from_regex(r"[-+]?([0-9]{1,12}\.?[0-9]{0,12}|\.[0-9]{1,18})([eE][-+]?[01]?[0-9])?", fullmatch=True)
SEPARATORS = st.sampled_from([" ", ",", "\r\n\t", " , "])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(SPELLINGS, SEPARATORS), min_size=1), st.sampled_from([1, 3000]))
def test_floats_in_bulk_are_exactly_what_python_reads(entries, repeats):
    found, _ = read("MFFloat", f"[{''.join(map(''.join, entries)) * repeats}]")
    assert found == [float(spelling) for spelling, _ in entries] * repeats


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(-(2**31), 2**31 - 1), SEPARATORS), min_size=1), st.sampled_from([1, 3000]))
def test_integers_in_bulk_are_exactly_what_python_reads(entries, repeats):
    found, _ = read("MFInt32", f"[{''.join(f'{number}{gap}' for number, gap in entries) * repeats}]")
    assert found == [number for number, _ in entries] * repeats
