"""Rules on interpolators, sensors, PROTOs, bounding boxes and Scripts."""

import pytest

from tests.tools.lint.worlds import BOX, codes, faces, found, marked, shape

MOVER = f"DEF Mover Transform {{ children {BOX} }}\n"
CLOCK = "DEF Clock TimeSensor { loop TRUE }\n"
PATH = "DEF Path PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 1 0 0 ] }\n"
DRIVE = "ROUTE Clock.fraction_changed TO Path.set_fraction\n"
MOVE = "ROUTE Path.value_changed TO Mover.translation\n"


def held(kind, fields):
    """A Script may drive it, so only its own fields can be wrong."""
    return f"Script {{ field SFNode path {kind}Interpolator {{ {fields} }} }}"


def timed(fields):
    return f"DEF Clock TimeSensor {{ {fields} }}" + MOVER + PATH + DRIVE + MOVE


def boxed(children, size="2 2 2"):
    return f"Group {{ bboxSize {size} children [ {children} ] }}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (held("Scalar", "key [ 0 1 ] keyValue [ 1 2 3 ]"), "wrong-count"),
        (held("Coordinate", "key [ 0 1 ] keyValue [ 0 0 0, 1 1 1, 2 2 2 ]"), "wrong-count"),
        (held("Normal", "key [ 0 1 ] keyValue [ 0 0 1, 0 0 0 ]"), "normal-not-unit"),
        (held("Normal", "key [ 0 1 ] keyValue [ 0 0 1, 1 0 0, 0 1 0, -1 0 0 ]"), "ambiguous-path"),
        (held("Orientation", "key [ 0 1 ] keyValue [ 0 1 0 0, 0 1 0 3.14159265 ]"), "ambiguous-path"),
        (held("Color", "key [ 0 1 ] keyValue [ 1 0 0, 0 0.5 0.5 ]"), "ambiguous-path"),
        (MOVER + CLOCK + PATH + DRIVE, "idle-interpolator"),
        (f"PROTO Idle [ ] {{ {MOVER} {PATH} {MOVE} }} Idle {{ }} Idle {{ }}", "idle-interpolator"),
        (timed("loop TRUE enabled FALSE"), "idle-sensor"),
        (timed("loop TRUE stopTime 1"), "idle-sensor"),
        (MOVER + "DEF Near ProximitySensor { } ROUTE Near.position_changed TO Mover.translation", "idle-sensor"),
        ("Transform { children [ PlaneSensor { } Shape { } PointLight { } ] }" + BOX, "sensor-without-geometry"),
        ("PROTO Touch [ ] { TouchSensor { } } Group { children Touch { } }", "sensor-without-geometry"),
        ("DEF Rig Group { children Viewpoint { } } USE Rig", "ambiguous-binding"),
        ("DEF Haze Fog { } Group { children USE Haze }", "ambiguous-binding"),
        ("PROTO P [ eventIn SFBool a eventIn SFBool b ] { Fog { set_bind IS a set_bind IS b } }", "ambiguous-is"),
        ("PROTO P [ eventOut SFBool a ] { PointLight { on IS a } SpotLight { on IS a } }", "ambiguous-is"),
        (boxed(f"Transform {{ rotation 0 0 1 0.7 children {BOX} }}"), "bbox-too-small"),
        (boxed(faces("coordIndex [ 0 1 2 ]"), "1 9 9"), "bbox-too-small"),
        (boxed(shape("Cylinder { height 3 }")), "bbox-too-small"),
        (boxed(shape("ElevationGrid { xDimension 2 zDimension 2 height [ 0 5 0 0 ] }")), "bbox-too-small"),
        ('Script { url "javascript: function initialize() { # note\n }" }', "script-syntax"),
        # One fault gives one diagnostic: the interpolator is not called idle as well.
        (MOVER + CLOCK + PATH + MOVE + DRIVE.replace("Path", "Pth"), "undefined-name"),
        (MOVER + CLOCK + PATH + MOVE + DRIVE.replace("set_fraction", "set_fracton"), "bad-route"),
        (MOVER + CLOCK + PATH + MOVE + DRIVE.replace("fraction_changed", "time"), "route-types"),
        (MOVER + CLOCK.replace("TimeSensor", "Metronome") + PATH + MOVE + DRIVE, "unknown-node"),
    ],
)
def test_one_diagnostic(text, expected):
    assert codes(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        held("Coordinate", "key [ 0 1 ] keyValue [ 0 0 0, 1 1 1, 2 2 2, 3 3 3 ]"),
        held("Scalar", "key [ 0 0.5 0.5 7 ] keyValue [ 1 2 3 4 ]"),
        held("Scalar", "key [ 0 1 ]"),
        held("Orientation", "key [ 0 0 ] keyValue [ 0 1 0 0, 0 1 0 3.14159265 ]"),
        held("Color", "key [ 0 1 2 ] keyValue [ 0 0 0, 1 1 1, 1 0 0 ]"),
        timed("loop TRUE startTime 1"),
        timed("startTime 2e9"),
        timed("") + "DEF Touch TouchSensor { } ROUTE Touch.touchTime TO Clock.startTime",
        f"PROTO P [ eventIn SFFloat f ] {{ {MOVER} {PATH.replace('{', '{ set_fraction IS f')} {MOVE} }} P {{ }}",
        "PROTO P [ exposedField MFFloat w [ ] ] { ScalarInterpolator { key IS w keyValue IS w } } P { }",
        "Group { children [ TouchSensor { } Inline { } ] }",
        f"PROTO Block [ ] {{ {BOX} }} Group {{ children [ TouchSensor {{ }} Block {{ }} ] }}",
        "PROTO Button [ field MFNode face [ ] ] { Group { children [ TouchSensor { } Group { children IS face } ] } }"
        f"Button {{ face {BOX} }}",
        "DEF G Group { children TouchSensor { } } DEF S Script { eventOut MFNode n } ROUTE S.n TO G.addChildren",
        f"Group {{ children DEF Touch TouchSensor {{ }} }} Group {{ children [ USE Touch {BOX} ] }}",
        "Viewpoint { } Switch { choice Viewpoint { } }",
        f"PROTO P [ ] {{ Group {{ }} DEF Spare {BOX} Script {{ field SFNode spare USE Spare }} }}",
        f"PROTO Library [ ] {{ {BOX} TimeSensor {{ }} }}",
        "PROTO P [ eventIn SFBool a eventOut SFBool b ] { PointLight { on FALSE on IS a on IS b } }",
        boxed(f"Transform {{ rotation 0 0 1 0.7 children {shape('Sphere { }')} }}"),
        boxed(faces("coordIndex [ 0 1 2 ]", "0 0 0, 1 0 0, 1 1 0, 50 50 50")),
        f"Transform {{ scale 9 9 9 bboxSize 2 2 2 children {BOX} }}",
        'Script { eventIn SFTime go url "javascript: var go = function () { }; while (true) { }" }',
    ],
)
def test_no_false_alarm(text):
    assert found(text) == []


def test_a_script_error_is_on_its_line_in_the_world():
    [diagnostic] = found('Script { url "javascript:\nfunction initialize() {\n  var = 1;\n}" }')
    assert (diagnostic.code, diagnostic.location.line) == ("script-syntax", 4)


def test_a_missing_function_is_marked_at_its_declaration():
    [diagnostic] = found('Script { eventIn SFTime touched url "javascript: function touchd() { }" }')
    assert (marked(diagnostic), diagnostic.hint) == ("touched", "did you mean 'touchd'?")


def test_a_thousand_levels_of_nesting_are_walked():
    nested = "Group { bboxSize 2 2 2 children [ TouchSensor { } Viewpoint { }" * 1000 + BOX + "] }" * 1000
    assert found(nested) == []


def test_use_that_doubles_forty_times_is_refused():
    doubling = "".join(f"DEF N{n + 1} Group {{ children [ USE N{n} USE N{n} ] }}" for n in range(40))
    assert codes(f"DEF N0 {BOX}{doubling}") == ["limit"]


def test_an_anchor_to_a_name_that_two_viewpoints_have():
    anchor = 'Anchor { url "#Hall" children Shape { geometry Box { } } }'
    assert codes("DEF Hall Viewpoint { } " * 2 + anchor) == ["unknown-viewpoint"]


def test_a_program_in_another_language_is_not_taken_for_a_file():
    assert codes('Script { url "perl_tjl: start => sub { 1 }" }') == []


def test_a_node_has_to_fit_the_field_that_is_passes_it_to():
    prototypes = (
        "PROTO Inner [ field SFNode form NULL ] { Shape { geometry IS form } }\n"
        "PROTO Outer [ field SFNode part NULL ] { Inner { form IS part } }\n"
    )
    (diagnostic,) = found(prototypes + "Outer { part Material { } }")
    assert (diagnostic.code, diagnostic.location.line, marked(diagnostic)) == ("misplaced-node", 4, "part")
    assert codes(prototypes + "Outer { part Box { } } Outer { }") == []
