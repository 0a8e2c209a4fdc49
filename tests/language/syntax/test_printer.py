import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import VRML1, VRML97, vrml, with_header
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.language.schema.fields import MFInt32
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.language.syntax.printing.reformat import fingerprint
from vrmltool.language.syntax.printing.rows import RowStyle, lay_out
from vrmltool.language.syntax.reading import parse_file


def parsed(text):
    return parse_file(Source("a.wrl", with_header(text)), Sink(), Limits())


def printed(text):
    return format_document(parsed(text), Limits())


def test_the_layout():
    source = """# about
    DEF  A Transform{translation 1.50 +2 3e0#where
    children[Shape{geometry Box{}},USE B]}ROUTE A . center TO A.scale
    IndexedFaceSet{coordIndex[0,1,2,-1,0 2 3 -1 # two
    3 2 1 0]coord Coordinate{point[0 0 0 1 0 0 1 1 0 0 1 0 2 2 2]}}"""
    expected = """
# about
DEF A Transform {
  translation 1.50 +2 3e0  #where
  children [
    Shape { geometry Box { } }
    USE B
  ]
}

ROUTE A.center TO A.scale

IndexedFaceSet {
  coordIndex [
    0 1 2 -1,
    0 2 3 -1,  # two
    3 2 1 0
  ]
  coord Coordinate {
    point [
      0 0 0,
      1 0 0,
      1 1 0,
      0 1 0,
      2 2 2
    ]
  }
}
"""
    assert printed(source) == VRML97 + expected


def test_vrml1_gets_the_commas_that_it_requires():
    assert "coordIndex [ 0, 1, 2, -1 ]" in printed(VRML1 + "IndexedFaceSet { coordIndex [ 0 1 2 -1 ] }")
    assert "fields [ SFFloat a, SFBool b ]" in printed(VRML1 + "Odd { fields [ SFFloat a,SFBool b ] }")


def test_rows_carry_on_across_the_pieces_of_a_long_run():
    points = "".join(f"{number} {number}.5 -{number} " for number in range(20_000))
    faces = "".join(f"{number} 1 2 -1 " for number in range(20_000))
    text = printed(f"IndexedFaceSet {{ coord Coordinate {{ point [ {points}] }} coordIndex [ {faces}] }}")
    assert len(re.findall(r"(?m)^ +(\d+) \1\.5 -\1,?$", text)) == 20_000
    assert len(re.findall(r"(?m)^ +\d+ 1 2 -1,?$", text)) == 20_000


def test_deep_nesting_does_not_grow_the_output_quadratically():
    assert len(printed("Group { children [ " * 2000 + "] } " * 2000)) < 2000 * 4 * 100


# Worlds are generated as lists of tokens, so that any gap, comments too, can stand between any two.
def joined(*parts):
    return st.tuples(*(st.just([part]) if isinstance(part, str) else part for part in parts)).map(flat)


def flat(lists):
    return [token for tokens in lists for token in tokens]


def one_of(*words):
    return st.sampled_from(words).map(lambda word: [word])


def several(tokens, most=3):
    return st.lists(tokens, max_size=most).map(flat)


NUMBERS = st.lists(st.sampled_from(["0", "-1", "-1", "1.50", ".5e-3", "+7", "0xFF", "-10"]), min_size=1, max_size=40)
STRINGS = one_of('""', '"a # b"', r'"\"q\" \\"', '"two\n lines"', '"{ ] é"')
NAMES = one_of("A", "b-1", "Größe")
FIELD_NAMES = one_of("point", "coordIndex", "translation", "key", "image", "other")
PLAIN = st.one_of(NUMBERS, STRINGS, one_of("TRUE"), joined("[", NUMBERS, "]"), joined("[", several(STRINGS), "]"))
TYPES = one_of("Transform", "Coordinate", "Coordinate3", "IndexedFaceSet", "ScalarInterpolator", "Separator", "Mine")
USE = joined("USE", NAMES)
ROUTE = joined("ROUTE", NAMES, ".", "out", "TO", NAMES, ".", "in")


def node(items):
    return joined(several(joined("DEF", NAMES), 1), TYPES, "{", several(items, 4), "}")


def vrml97_node(nodes):
    value = st.one_of(PLAIN, nodes, joined("IS", NAMES), joined("[", several(nodes), "]"))
    declaration = st.one_of(joined("field", "MFVec2f", NAMES, value), joined("eventIn", "SFBool", NAMES))
    return node(st.one_of(joined(FIELD_NAMES, value), declaration, ROUTE))


def vrml1_node(nodes):
    special = st.one_of(
        joined("parts", "(", "SIDES", "|", "TOP", ")"), one_of("name a.wrl#view "), joined("map", "NONE")
    )
    return node(st.one_of(joined(FIELD_NAMES, PLAIN), special, nodes))


NODES = st.recursive(USE, vrml97_node, max_leaves=6)
PROTO = joined("PROTO", "Mine", "[", several(joined("field", "MFVec3f", "other", PLAIN)), "]", "{", NODES, "}")
EXTERNPROTO = joined("EXTERNPROTO", "Mine", "[", several(joined("field", "MFInt32", NAMES)), "]", STRINGS)
STATEMENTS = several(st.one_of(NODES, ROUTE, PROTO, EXTERNPROTO), 4)
WORLDS = st.one_of(
    st.tuples(st.sampled_from([VRML97, "#VRML Draft #2 V2.0 utf8\n"]), STATEMENTS),
    st.tuples(st.just(VRML1), several(st.recursive(USE, vrml1_node, max_leaves=6))),
)
GAPS = [" "] * 8 + ["\n", "\r\n\t", " , ", ' # c{} " }}\n', "\n# own {}\r", "\n\n#{}\n\n"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(WORLDS, st.randoms(use_true_random=False))
def test_printing_keeps_tree_and_comments_and_is_idempotent(world, random):
    header, tokens = world
    text = header + "".join(token + random.choice(GAPS).format(number) for number, token in enumerate(tokens))
    document = parsed(text)
    assert document.intact
    once = format_document(document, Limits())
    assert fingerprint(parsed(once)) == fingerprint(document)
    assert printed(once) == once


@pytest.mark.parametrize("markers", [1, 2, 3, 4])
def test_every_marker_ends_a_row(markers):
    run = tree.Numbers.of("-1  0,1\t-12 " + "-1 " * markers + "-10 4")
    rows = ["-1", "0 1 -12 -1", *["-1"] * (markers - 1), "-10 4"]
    assert lay_out(run, RowStyle.of(MFInt32, vrml1=False), "") == ",\n".join(rows)


@pytest.mark.parametrize("word", ["repeatS", "e", "/", "1ee"])
def test_a_stray_word_is_the_same_item_in_a_long_list_as_in_a_short_one(word):
    def kinds(count):
        source = Source("test.wrl", f"#VRML V2.0 utf8\nColor {{ color [ {'1e-1 ' * count}{word} 1 ] }}")
        return [type(item) for item in tree.walk(parse_file(source, Sink(), Limits()).items)]

    assert kinds(100) == kinds(3)


def test_the_lists_of_an_extension_keep_the_commas_that_vrml1_needs():
    text = "#VRML V1.0 ascii\nSeparator { NavigationInfo { avatarSize [ 1, 2 ] } FaceSet { numVertices [ 3, 4 ] } }"
    printed = vrml("print", "-", stdin=text).stdout
    assert ("avatarSize [ 1, 2 ]" in printed, "numVertices [ 3, 4 ]" in printed) == (True, True)


def test_a_text_fields_name_among_numbers_is_printed_as_it_was_read():
    text = f"{VRML1}Material {{ emissiveColor [ 0 0 1 filename 0 0 0 ] }}"
    assert fingerprint(parsed(printed(text))) == fingerprint(parsed(text))
