"""One slip gives one diagnostic near it, and the tree that was meant."""

import re

import pytest

from tests.support import SAMPLES, codes, load, with_header
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.language.syntax.printing.reformat import fingerprint
from vrmltool.language.syntax.reading import parse_file


def parsed(text):
    sink = Sink()
    return parse_file(Source("a.wrl", text), sink, Limits()), sink


def slips(text, mark, replacement):
    """The text with each occurrence of a mark changed in turn, and the line of the change."""
    for match in re.finditer(r'"[^"]*"|#.*|[][{}]', text):
        if match.group() == mark:
            yield text[: match.start()] + replacement + text[match.end() :], text.count("\n", 0, match.start()) + 1


@pytest.mark.parametrize("sample", ["door.wrl", "room.wrl", "orrery.wrl"])
@pytest.mark.parametrize(
    ("mark", "replacement"), [("}", ""), ("}", "} }"), ("]", ""), ("]", "] ]"), ("{", ""), ("[", "")]
)
def test_any_one_mark_missing_or_doubled(sample, mark, replacement):
    text = (SAMPLES / sample).read_text()
    meant = fingerprint(parsed(text)[0])
    for faulty, line in slips(text, mark, replacement):
        document, sink = parsed(faulty)
        assert [abs(diagnostic.location.line - line) <= 1 for diagnostic in sink.diagnostics] == [True], line
        assert fingerprint(document) == meant, line
        assert not (document.intact or sink.lost)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        ("Shape { geometry Sphere { radius } }", "'radius' has no value"),
        ("Shape { geometry IndexedFaceSet { solid coordIndex [ ] } }", "'solid' has no value"),
        ("Shape { geometry IndexedFaceSet { solid ccw TRUE } }", "'solid' has no value"),
        ('WorldInfo { title "open }\nWorldInfo { title "b" }', "never closed"),
        ('WorldInfo { title shut" }\nWorldInfo { title "b" }', "never opened"),
        ('WorldInfo { info "a" "b" "c" }', "second value"),
        ("Shape { 1 2 3 }", "belongs to no field"),
        ("ROUTE a TO b", "malformed"),
        ("DEF Group { }", "a name is missing"),
        ("Script { eventOut SFBool done FALSE }", "takes no value"),
        ("translation 1 2 3", "outside a node"),
        ("Group { children [ } }", "'}' stands where ']' belongs"),
        ("Group { \x07 }", "outside a string"),
    ],
)
def test_reading_goes_on_after_a_syntax_error(faulty, message):
    document, sink = parsed(with_header(f"{faulty}\nDEF After Group {{ }}"))
    assert [(diagnostic.location.line, message in diagnostic.message) for diagnostic in sink.diagnostics] == [(2, True)]
    assert document.items[-1].name == "After"


def test_several_braces_missing_in_one_file_are_each_found():
    shape = "Shape {\n  appearance Appearance {\n    material Material { }\n  geometry Box { }\n}\n"
    world = load(shape * 3)
    assert [diagnostic.location.line for diagnostic in world.sink.diagnostics] == [4, 9, 14]
    assert [shape["geometry"].kind.name for shape in world.scene.roots] == ["Box"] * 3


def test_a_file_cut_short_is_one_error_and_keeps_its_start():
    world = load(
        "Shape { geometry Box { } }\nGroup { children [ Shape { geometry PointSet { coord Coordinate { point ["
    )
    assert (codes(world), world.sink.lost, len(world.scene.roots)) == (["unbalanced"], True, 2)


def test_routes_whose_line_ends_were_stripped_are_told_apart():
    route = "ROUTE A.scale TO B.scale"
    world = load(f"DEF A Transform {{ }} DEF B Transform {{ }} {route}{route.replace('scale', 'center')}")
    assert (codes(world), len(world.scene.routes)) == (["syntax"], 2)


def test_a_thousand_levels_are_read_and_a_hundred_thousand_refused():
    assert len(load("Group { children [ " * 1000 + "] } " * 1000).scene.nodes) == 1000
    with pytest.raises(WorldError, match="depth"):
        load("Group { children [ " * 100_000)
