"""What tolerant browsers ran becomes valid VRML97 that does the same."""

import pytest

from tests.language.dialects.both import Both
from tests.support import load

SWITCH = "DEF W Switch { } "
SEND = ("--send", "P.n=5@0.5")


def script(declarations, code):
    return f'Script {{ {declarations} url "javascript: {code}" }}'


def proto(body, given="n 3"):
    return f"PROTO T [ exposedField SFInt32 n 1 eventOut SFInt32 out ] {{ {body} }} DEF P T {{ {given} }} "


@pytest.mark.parametrize(("given", "expected"), [("n 3", 3), ("", 1)])
def test_a_scripts_field_joined_to_an_exposed_field_gets_its_first_value(tmp_path, given, expected):
    body = script("field SFInt32 k IS n eventOut SFInt32 out IS out", "function initialize() { out = k; }")
    both = Both(tmp_path, proto(body, given))
    assert (both.value("P.out", *SEND), both.value("P.n", *SEND), both.upgrade.exit_code) == (expected, 5, 0)


def test_events_joined_to_an_exposed_field_still_pass(tmp_path):
    receiver = script("eventIn SFInt32 k IS n eventOut SFInt32 out IS out", "function k(v) { out = 2 * v; }")
    assert Both(tmp_path, proto(receiver)).value("P.out", *SEND) == 10
    sender = script("eventOut SFInt32 k IS n", "function initialize() { k = 8; }")
    assert Both(tmp_path, proto(sender) + SWITCH + "ROUTE P.n TO W.whichChoice").value("W.whichChoice") == 8


def test_an_event_of_a_standard_node_is_routed_by_its_full_name(tmp_path):
    both = Both(
        tmp_path, "Viewpoint { } PROTO V [ exposedField SFBool on FALSE ] { Viewpoint { bind IS on } } DEF P V { }"
    )
    assert ".set_bind" in both.text


def test_a_value_for_a_plain_field_splits_the_interface_through_every_level(tmp_path):
    inner = """PROTO Ball [ exposedField SFFloat r 1 ] {
        Group { children [ Shape { geometry Cylinder { height IS r } } DEF L PointLight { radius IS r } ] } }"""
    outer = "PROTO Toy [ exposedField SFFloat size 1 ] { DEF B Ball { r IS size } }"
    both = Both(
        tmp_path,
        f"{inner} {outer} DEF P Toy {{ size 6 }} DEF M PointLight {{ }} DEF N PointLight {{ }} "
        "ROUTE M.radius TO P.size ROUTE P.size TO N.radius",
    )
    assert both.measures("box")[0][4] == 3
    assert [both.value(name, "--send", "M.radius=4@0.5") for name in ("P/B/L.radius", "N.radius")] == [4, 4]


@pytest.mark.parametrize(
    ("code", "expected"),
    [("", (5, 0)), ("function n(v) { out = n + v; }", (5, 10)), ("function set_n(v) { out = 1; }", (5, 1))],
)
def test_a_scripts_exposed_field_keeps_its_events(tmp_path, code, expected):
    text = f"DEF P {script('exposedField SFInt32 n 1 eventOut SFInt32 out', code)} {SWITCH} ROUTE P.n TO W.whichChoice"
    both = Both(tmp_path, text)
    assert (both.value("W.whichChoice", *SEND), both.value("P.out", *SEND)) == expected


def test_assigning_to_a_scripts_exposed_field_sends_it_through_is(tmp_path):
    code = "function initialize() { var s = 'n = 0'; n += 4; out = s.length; }"
    both = Both(
        tmp_path,
        proto(script("exposedField SFInt32 n IS n eventOut SFInt32 out IS out", code))
        + SWITCH
        + "ROUTE P.n TO W.whichChoice",
    )
    assert (both.value("W.whichChoice"), both.value("P.out")) == (7, 5)


def test_a_script_that_only_holds_data_passes_it_on(tmp_path):
    both = Both(tmp_path, f"DEF P Script {{ exposedField SFInt32 n 1 }} {SWITCH} ROUTE P.n_changed TO W.whichChoice")
    assert both.value("W.whichChoice", *SEND) == 5


def test_a_scripts_own_set_url_is_renamed(tmp_path):
    own = script("eventIn SFInt32 set_url eventOut SFInt32 out", "function set_url(v) { out = v; }")
    both = Both(tmp_path, f"DEF P {own} {SWITCH} ROUTE W.whichChoice TO P.set_url")
    assert both.value("P.out", "--send", "W.whichChoice=2@0") == 2


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("Shape { geometry DEF N IndexedFaceSet { creaseAngle -4 } }", "creaseAngle", 0),
        ("DEF N SpotLight { cutOffAngle 1.8 }", "cutOffAngle", 1.570796),
        ("DEF N ScalarInterpolator { key [ 0 .5 1 ] keyValue [ 1 2 ] }", "key", [0, 0.5]),
        ("DEF N Background { skyAngle 1 skyColor [ 1 0 0, 0 1 0, 0 0 1 ] }", "skyColor", [[1, 0, 0], [0, 1, 0]]),
        ("DEF N Sound { minBack 50 }", "maxBack", 50),
        ("Shape { geometry IndexedFaceSet { normal DEF N Normal { vector 0 0 3 } } }", "vector", [[0, 0, 1]]),
    ],
)
def test_a_value_becomes_the_nearest_legal_one_with_a_comment(tmp_path, text, field, value):
    both = Both(tmp_path, text)
    found = load(both.upgraded).scene.names["N"][field]
    assert (found.tolist() if isinstance(value, list) else found, "# upgrade:" in both.text) == (value, True)


def test_a_bright_light_becomes_several_that_add_up_to_it(tmp_path):
    lights = load(
        Both(tmp_path, "Group { children DirectionalLight { intensity 2.4 direction 1 0 0 } }").upgraded
    ).scene.roots[0]["children"]
    assert [(light["intensity"], light["direction"]) for light in lights] == [(0.8, (1, 0, 0))] * 3


def test_definitions_among_children_are_parked_and_stay_undrawn(tmp_path):
    both = Both(
        tmp_path,
        "DEF M Material { } Group { children [ DEF B Box { } "
        "Shape { geometry USE B appearance Appearance { material USE M } } ] }",
    )
    assert both.measures("triangles") == [12]


def test_declarations_that_repeat_or_collide_and_empty_protos(tmp_path):
    interface = "exposedField SFInt32 n 1 eventIn SFInt32 set_n field SFInt32 n 2"
    both = Both(tmp_path, f"PROTO T [ {interface} ] {{ }} DEF P T {{ }}")
    assert both.value("P.n") == 1
