"""A small node stays folded until its items are asked for. That must show only in the memory that it takes."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.mutations import mutated
from tests.support import VRML1, VRML97, as_written, codes, load, vrml
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.language.syntax import lexer, tree
from vrmltool.language.syntax.folding import FoldedBodies
from vrmltool.language.syntax.printing.dumps import as_json
from vrmltool.language.syntax.reading import parse_file
from vrmltool.tools.lint.run import validate

NEVER = "(?!)"
NAMES = ["radius", "height", "size", "parts", "top", "bottom", "bottomRadius", "diffuseColor", "keys", "nan", "name"]
VALUES = ["1", "0 1 .5", "-2.", "1e3", "1e", "1e+", "1 e3", "1,2,3", "0x1F", "1-2", "3e39", "1.#INF", "inf", "# }\n1"]
VALUES += ["TRUE", "TRUEx", "SIDES", "(SIDES | TOP)", "()", "(sides)", "[ 1 ]", '"1"', "IS x", ""]
GAPS = st.sampled_from([" ", " ", " ", "", "\r\n", "\t", ", "])
FIELDS = st.tuples(st.sampled_from(NAMES), GAPS, st.sampled_from(VALUES), GAPS).map("".join)
HEADS = st.sampled_from(["Cylinder {", "DEF A Cylinder{ ", "Material # {\n{ ", "Box { ", "Unknown { ", "Cone "])


def document_of(text):
    return parse_file(Source("test.wrl", text), Sink(), Limits())


def reading(text):
    """The diagnostics, the tree, and where each item stands."""
    try:
        document = document_of(text)
    except WorldError:
        return None
    return validate(text=text), as_json(document), [(item.start, item.end) for item in tree.walk(document.items)]


@cache
def pattern_that_never_folds(dialect, make=lexer._token_pattern.__wrapped__):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexer, "foldable_body", lambda _: NEVER)
        return make(dialect)


def reading_unfolded(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexer, "_token_pattern", pattern_that_never_folds)
        return reading(text)


@pytest.mark.parametrize(
    ("text", "is_folded"),
    [
        (VRML97 + "Material { }", True),
        (VRML97 + "DEF A Cylinder { radius 1.5e-3 top FALSE}", True),
        (VRML1 + "Cone { parts (SIDES | BOTTOM)\r\n height 2 }", True),
        (VRML1 + "MaterialBinding { value PER_FACE }", True),
        (VRML97 + "Sphere { radius 1 # wide\n }", False),
        (VRML97 + "Sphere { radius }", False),
        (VRML97 + "Transform { scaleFactor 1 1 1 }", False),
    ],
)
def test_which_nodes_are_folded(text, is_folded):
    assert isinstance(document_of(text).items[0].body, FoldedBodies) is is_folded


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from([VRML1, VRML97]), HEADS, st.lists(FIELDS, max_size=3))
def test_a_small_node_reads_the_same(header, head, fields):
    text = f"{header}{head}{''.join(fields)}}}"
    assert reading(text) == reading_unfolded(text)


def test_mutated_worlds_read_the_same():
    for text in map(mutated, range(200)):
        assert reading(text) == reading_unfolded(text)


@pytest.mark.parametrize(
    ("body", "faults", "size"),
    [
        ("size 1 0.5 3e2", [], (1, 0.5, 300)),
        ("size 1 2", ["wrong-value"], (2, 2, 2)),
        ("size 1 2 3 4", ["wrong-value"], (1, 2, 3)),
        ("size 1 2 3 size 4 5 6", ["repeated-field"], (4, 5, 6)),
        ("size 1 2 3 radius 4", ["unknown-field"], (1, 2, 3)),
    ],
)
def test_values_and_faults(body, faults, size):
    world = load(f"Shape {{ geometry Box {{ {body} }} }}")
    assert (codes(world), world.scene.roots[0]["geometry"]["size"]) == (faults, size)


def test_a_field_has_its_place():
    text = VRML1 + "Cone { parts SIDES height 2 }"
    cone = as_written(document_of(text)).roots[0]
    assert cone.place("height").start == text.index("height")


def test_building_a_scene_leaves_sound_nodes_folded():
    document = document_of(VRML1 + "Translation { translation 1 2 3 } Cone { parts (SIDES | BOTTOM) height 2 }")
    translation, cone = as_written(document).roots
    assert (translation["translation"], cone["parts"], cone["height"]) == ((1, 2, 3), {"SIDES", "BOTTOM"}, 2)
    assert [type(node.body) for node in document.items] == [FoldedBodies] * 2


def test_a_python_that_would_misread_is_refused(monkeypatch):
    monkeypatch.setattr("vrmltool.language.syntax.parser.MISMATCHES_POSSESSIVE_REPEATS", True)
    result = vrml("validate", "-", stdin=VRML97)
    assert (result.exit_code, "use 3.11.5 or later" in result.stderr) == (2, True)
