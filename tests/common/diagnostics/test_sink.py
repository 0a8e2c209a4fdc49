from vrmltool.common.diagnostics import Sink, closest, printable, quoted
from vrmltool.common.diagnostics.catalogue.syntax import SYNTAX
from vrmltool.common.source import Source


def test_a_fault_at_one_place_counts_once():
    sink, source = Sink(), Source("a.wrl", "abc")
    for _ in range(3):
        sink.report(SYNTAX, source.place(1), "wrong")
    assert len(sink.diagnostics) == 1


def test_faults_past_the_cap_are_counted_and_can_still_lose_geometry():
    sink, source = Sink(most_of_a_kind=2), Source("a.wrl", "abcdef")
    for offset in range(5):
        sink.report(SYNTAX, source.place(offset), "wrong", lost=offset == 4)
    assert [each.message for each in sink.diagnostics] == ["wrong", "wrong (and 3 more of this kind in the file)"]
    assert sink.lost


def test_control_characters_are_spelt_out_and_letters_are_not():
    assert printable("a\x1b[31m\n\u202eé日") == "a\\x1b[31m\\n\\u202eé日"
    assert len(quoted("x" * 10_000)) < 100


def test_closest_ignores_case_and_refuses_the_unlike():
    assert closest("DIFUSEcolor", ["specularColor", "diffuseColor"]) == "diffuseColor"
    assert closest("banana", ["specularColor", "diffuseColor"]) is None
