import pytest

from tests.support import VRML1, as_written, codes, load
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.source import Source

BALL = """PROTO Ball [ field SFFloat size 2 exposedField SFVec3f at 0 0 0 eventOut SFTime touched ] {
  Transform { translation IS at children [
    Shape { geometry Sphere { radius IS size } } TouchSensor { touchTime IS touched } ] } }
"""


def radius(ball):
    return ball.standard["children"][0]["geometry"]["radius"]


def test_use_is_the_latest_def_and_the_same_node():
    first, second, used = load("DEF A Group { } DEF A Transform { } USE A").scene.roots
    assert used is second is not first


def test_each_instance_has_its_own_body_with_its_own_values():
    world = load(BALL + "Ball { } Ball { size 5 }")
    default, large = world.scene.roots
    assert (radius(default), radius(large), codes(world)) == (2, 5, [])
    assert default.standard is not large.standard
    links = {(link.outer, link.inner, link.inward, link.outward) for link in large.inner.interface_routes}
    assert links == {("at", "translation", True, True), ("touched", "touchTime", False, True)}


def test_values_pass_through_nested_protos_and_keep_their_place():
    world = load(BALL + "PROTO Outer [ field SFFloat big 3 ] { Ball { size IS big } }\nOuter { }\nOuter { big 7 }")
    spheres = [root.standard["children"][0]["geometry"] for root in world.scene.roots]
    assert [(sphere["radius"], sphere.place("radius").locate().line) for sphere in spheres] == [(3, 5), (7, 7)]


def test_nodes_in_defaults_are_copied_for_each_instance_and_dropped_when_replaced():
    proto = "PROTO P [ field MFNode parts TimeSensor { } ] { Group { children IS parts } } "
    first, second, replaced = load(proto + "P { } P { } P { parts [ ] }").scene.roots
    assert first.standard["children"][0] is first["parts"][0] is not second["parts"][0]
    assert [node.kind.name for node in replaced.inner.nodes] == ["Group"]


def test_routes_go_by_declared_names_and_repeat_once():
    routes = "ROUTE A.scale_changed TO B.set_center ROUTE A.scale TO B.center"
    (route,) = load("DEF A Transform { } DEF B Transform { } " + routes).scene.routes
    assert (route.source.name, route.source_field, route.target.name, route.target_field) == (
        "A",
        "scale",
        "B",
        "center",
    )


@pytest.mark.parametrize(
    ("text", "code", "lost"),
    [
        ("DEF A Group { } PROTO P [ ] { Group { children USE A } }", "undefined-name", True),
        ("PROTO P [ ] { DEF A Group { } } USE A", "undefined-name", True),
        ("ROUTE A.scale TO A.center DEF A Transform { }", "undefined-name", False),
        ("PROTO P [ ] { Group { children P { } } } P { }", "recursion", True),
        ("PROTO P [ field MFNode c [ ] ] { Group { children IS c } } DEF A P { c USE A }", "recursion", True),
        ("PROTO P [ ] { PROTO Q [ ] { Group { } } Q { } } Q { }", "unknown-node", True),
        ("PROTO P [ ] { Box { } } Group { children P { } }", "misplaced-node", True),
        ("PROTO P [ exposedField SFFloat r 1 ] { Sphere { radius IS r } }", "bad-is", False),
        ("PROTO P [ exposedField SFFloat r 1 eventIn SFFloat set_r ] { Group { } }", "bad-declaration", False),
        ("Transform { Group { } Group { } }", "missing-field-name", False),
        ("Transform { Scale 2 2 2 }", "unknown-field", False),
        ("Group { odd Strange { inner Stranger { } } }", "unknown-field", True),
        ("PositionInterpolator4 { key [ 0 ] }", "unknown-node", True),
        ("DEF A Transform { } ROUTE A.bboxSize TO A.scale", "bad-route", True),
        ("DEF A Transform { } ROUTE A.scale TO A.set_Center", "bad-route", False),
        ("DEF Box.01 Transform { } ROUTE Box.01.scale TO Box.01.center USE Box.01", "illegal-name", False),
        ("DEF my box Group { }\nUSE my box\n", "illegal-name", False),
        ("DEF Box#2 Group { } USE Box#2", "illegal-name", False),
        ("DEF TO Group { }", "illegal-name", False),
        ("DEF field Group { }", "illegal-name", False),
    ],
)
def test_one_fault_is_one_diagnostic(text, code, lost):
    world = load(text)
    assert (codes(world), world.sink.lost) == ([code], lost)


@pytest.mark.parametrize(
    "text",
    [
        "DEF a(1)-b:c Group { }",
        "DEF S Script { field SFNode self USE S }",
        "DEF G Group { children Script { field SFNode parent USE G } }",
        "Sound { source DEF M MovieTexture { } } Shape { appearance Appearance { texture USE M } }",
        "Group { PROTO P [ ] { Group { } } children P { } }",
        "PROTO P [ eventIn SFVec3f move ] { Transform { set_translation IS move } }",
    ],
)
def test_what_the_standard_allows_is_not_reported(text):
    assert codes(load(text)) == []


def test_an_evident_slip_is_read_as_meant():
    shape = load("Shape { geometry Spere { radius 3 } }").scene.roots[0]
    assert shape["geometry"].kind.name == "Sphere"
    assert load("Shape { geometry Sphere { raduis 3 } }").scene.roots[0]["geometry"]["radius"] == 3


def test_a_vrml1_node_that_describes_itself_is_what_it_says():
    text = 'Glass { fields [ MFString isA, MFFloat bend, MFColor diffuseColor ] isA [ "Material" ] bend 1.3 }'
    sink = Sink()
    (node,) = as_written(Source("old.wrl", VRML1 + text), sink).roots
    assert (node.kind.name, node["bend"].tolist(), sink.diagnostics) == ("Material", [1.3], [])


@pytest.mark.parametrize(
    "text",
    [
        "DEF N0 Group { }" + "".join(f"DEF N{n + 1} Group {{ children [ USE N{n} USE N{n} ] }}" for n in range(40)),
        "DEF N0 Group { }" + "".join(f"DEF N{n + 1} Group {{ children USE N{n} }}" for n in range(3100)),
        "PROTO P0 [ ] { Group { } }"
        + "".join(f"PROTO P{n + 1} [ ] {{ Group {{ children [ P{n} {{ }} P{n} {{ }} ] }} }}" for n in range(40))
        + "P40 { }",
    ],
    ids=["use-doubling", "use-chain", "proto-doubling"],
)
def test_growth_without_bound_is_refused(text):
    with pytest.raises(WorldError) as refusal:
        load(text)
    assert refusal.value.diagnostic.code == "limit"
