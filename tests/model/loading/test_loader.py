import gzip

import pytest

from tests.support import VRML97, codes, load, write_world
from vrmltool.common.diagnostics import WorldError
from vrmltool.model.loading import ReadOptions

LIBRARY = """PROTO Round [ field SFFloat r 4 ] { Sphere { radius IS r } }
PROTO Ball [ field SFFloat size 3 exposedField SFVec3f at 1 2 3 ] {
  Transform { translation IS at children Shape { geometry Round { r IS size } } }
}
"""


def test_an_inline_takes_the_first_url_that_is_vrml(tmp_path):
    (tmp_path / "page.wrl").write_text("<html>secret")
    (tmp_path / "Part.WRL").write_bytes(gzip.compress(f"{VRML97}DEF Inside Group {{ }}".encode()))
    urls = '"http://example.org/part.wrl" "absent.wrl" "page.wrl" "part.wrl"'
    world = load(write_world(tmp_path / "main.wrl", f"Inline {{ url [ {urls} ] }}"))
    assert (world.scene.roots[0].inner.roots[0].name, codes(world)) == ("Inside", [])


def test_an_inline_that_is_not_vrml_is_lost_and_not_echoed(tmp_path):
    (tmp_path / "notes.txt").write_bytes("sécret à garder".encode("cp1252"))
    sink = load(write_world(tmp_path / "main.wrl", 'Inline { url "notes.txt" }')).sink
    assert ([diagnostic.code for diagnostic in sink.diagnostics], sink.lost) == (["unusable-file"], True)
    assert "garder" not in repr(sink.diagnostics)


def test_root_widens_what_may_be_read(tmp_path):
    write_world(tmp_path / "parts" / "part.wrl", "Group { }")
    main = write_world(tmp_path / "scenes" / "main.wrl", 'Inline { url "../parts/part.wrl" }')
    assert load(main).scene.roots[0].inner is None
    assert load(main, ReadOptions(root=tmp_path)).scene.roots[0].inner is not None


def test_inlines_of_a_file_with_behaviour_have_separate_state(tmp_path):
    write_world(tmp_path / "part.wrl", "DEF A Transform { } ROUTE A.scale TO A.center")
    first, second = load(write_world(tmp_path / "main.wrl", 'Inline { url "part.wrl" } ' * 2)).scene.roots
    assert first.inner.roots[0] is not second.inner.roots[0]


def test_files_that_inline_each_other_are_cut(tmp_path):
    write_world(tmp_path / "b.wrl", 'Inline { url "a.wrl" }')
    assert codes(load(write_world(tmp_path / "a.wrl", 'Inline { url "b.wrl" }'))) == ["recursion"]


@pytest.mark.parametrize("content", ["Group { }", "DEF A Transform { } ROUTE A.scale TO A.center"])
def test_inlines_that_double_forty_times_are_refused(tmp_path, content):
    write_world(tmp_path / "0.wrl", content)
    for level in range(40):
        top = write_world(tmp_path / f"{level + 1}.wrl", f'Inline {{ url "{level}.wrl" }} ' * 2)
    with pytest.raises(WorldError, match="limit"):
        load(top)


def test_an_externproto_takes_defaults_and_behaviour_from_its_definition(tmp_path):
    write_world(tmp_path / "library.wrl", LIBRARY)
    declared = 'EXTERNPROTO Mine [ field SFFloat size eventIn SFVec3f set_at ] "library.wrl#Ball" '
    world = load(write_world(tmp_path / "main.wrl", declared + "Mine { } Mine { size 9 }"))
    default, large = world.scene.roots
    assert [instance.standard["children"][0].node_at("geometry")["radius"] for instance in (default, large)] == [3, 9]
    assert (default["size"], default.standard["translation"], codes(world)) == (3, (1, 2, 3), [])
    assert [(link.outer, link.inner) for link in large.inner.interface_routes] == [("set_at", "translation")]


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ('[ ] "library.wrl#Ball"', []),
        ('[ ] "main.wrl#Local"', []),
        ('[ field SFInt32 size ] "library.wrl#Ball"', ["externproto-mismatch"]),
        ('[ field SFFloat weight ] "library.wrl#Ball"', ["externproto-mismatch"]),
        ('[ ] "library.wrl"', ["misplaced-node"]),  # the first PROTO is a Sphere
        ('[ ] "library.wrl#Bal"', ["unusable-file"]),
        ('[ ] "absent.wrl"', ["missing-file"]),
        ('[ ] "main.wrl#Mine"', ["recursion"]),
    ],
)
def test_externproto_against_its_file(tmp_path, declaration, expected):
    write_world(tmp_path / "library.wrl", LIBRARY)
    text = f"EXTERNPROTO Mine {declaration} Mine {{ }} PROTO Local [ ] {{ Group {{ }} }}"
    assert codes(load(write_world(tmp_path / "main.wrl", text))) == expected


def test_a_proto_that_many_others_of_a_library_use_is_built_once(tmp_path):
    write_world(tmp_path / "library.wrl", LIBRARY + "PROTO Other [ ] { Shape { geometry Round { } } }")
    text = 'EXTERNPROTO A [ ] "library.wrl#Ball" EXTERNPROTO B [ ] "library.wrl#Other" A { } B { }'
    ball, other = load(write_world(tmp_path / "main.wrl", text)).scene.roots
    assert ball.standard["children"][0]["geometry"].kind is other.standard["geometry"].kind


def test_a_proto_of_a_library_uses_the_latest_declaration_before_it(tmp_path):
    library = "PROTO A [ ] { Group { } } PROTO A [ ] { Anchor { } } PROTO B [ ] { A { } } PROTO A [ ] { Switch { } }"
    write_world(tmp_path / "library.wrl", library)
    text = 'EXTERNPROTO B [ ] "library.wrl#B" EXTERNPROTO A [ ] "library.wrl#A" B { } A { }'
    roots = load(write_world(tmp_path / "main.wrl", text)).scene.roots
    assert [root.standard.kind.name for root in roots] == ["Anchor", "Group"]
