"""Several visitors in `trace`, `render`, `export` and the Python API."""

import json
from pathlib import Path

import numpy as np
import pytest

import vrmltool
from tests.support import SAMPLES, vrml, write_world
from vrmltool import Click, Say, Send, Visitor, Waypoint

ZONE = """DEF SharedZone BlaxxunZone {
    events [ DEF Kept SharedEvent { name "P_a" } DEF Once SharedEvent { name "b" } ] }"""
BOX = (
    "Shape { appearance Appearance { material Material { diffuseColor 0 0 0 emissiveColor 0 1 0 } } geometry Box { } }"
)
TWO = [Visitor("ann"), Visitor("ben")]
MEETING = (SAMPLES / "meeting.wrl", "--input", SAMPLES / "meeting.toml")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(text, **options):
    return vrmltool.simulate(write_world(Path("a.wrl"), text), **options)


def test_alone_an_event_comes_back_after_a_tick():
    with run(ZONE, step=0.1) as alone:
        alone.send("Once", "set_vec3f", (1, 2, 3))
        alone.advance(0.099)
        assert alone.value("Once.vec3f_changed") == (0, 0, 0)
        alone.advance(0.1)
        assert alone.value("Once.vec3f_changed") == (1, 2, 3)


def test_a_latecomer_gets_the_last_value_of_kept_events_only():
    inputs = [Send(1, "Kept.set_int32", 5), Send(2, "Kept.set_int32", 6), Send(2, "Once.set_int32", 7)]
    with run(ZONE, visitors=[Visitor("ann", leave=2.5), Visitor("ben"), Visitor("cy", join=3)], inputs=inputs) as room:
        room.advance(4)
        values = [
            [room.value(f"{node}.int32_changed", visitor) for node in ("Kept", "Once")] for visitor in ("ben", "cy")
        ]
        assert values == [[6, 7], [6, 0]]


def test_a_latecomers_world_is_loaded_when_they_join():
    script = 'DEF S Script { eventOut SFTime at url "javascript: function initialize() { at = Browser.getTime(); }" }'
    with run(script, visitors=[Visitor("ann"), Visitor("ben", join=3)], as_visitor="ben", epoch=1e9) as ben:
        ben.advance(4)
        assert (ben.value("S.at"), ben.value("S.at", "ann")) == (1e9 + 3, 1e9)


def test_an_event_that_is_added_later_is_shared_and_gets_the_kept_value():
    text = f'{ZONE} DEF Late SharedEvent {{ name "P_a" }}'
    add, remove = (
        Send(time, f"SharedZone.{event}", "Late", visitor="ben")
        for time, event in ((2, "addEvents"), (4, "removeEvents"))
    )
    sends = [
        Send(1, "Kept.set_string", "one"),
        Send(3, "Late.set_string", "two", visitor="ben"),
        Send(5, "Kept.set_string", "three"),
    ]
    with run(text, visitors=TWO, as_visitor="ben", inputs=[add, remove, *sends]) as ben:
        ben.advance(2.5)
        assert ben.value("Late.string_changed") == "one"
        ben.advance(3.5)
        assert ben.value("Kept.string_changed", "ann") == "two"
        ben.advance(6)
        assert ben.value("Late.string_changed") == "two"


def test_an_externproto_need_not_declare_the_events_of_the_server():
    declared = "eventIn SFBool set_bool eventOut SFBool bool_changed exposedField SFString name"
    library = f"""PROTO Event [ eventOut SFBool boolToServer eventIn SFBool boolFromServer {declared} "" ] {{
        PointLight {{ set_on IS set_bool on_changed IS boolToServer }}
        PointLight {{ set_on IS boolFromServer on_changed IS bool_changed }} }}"""
    write_world(Path("shared.wrl"), library)
    text = f"""EXTERNPROTO Event [ {declared} ] "shared.wrl"
        DEF SharedZone BlaxxunZone {{ events DEF E Event {{ name "a" }} }}"""
    with run(text, visitors=TWO, as_visitor="ben", inputs=[Send(1, "E.set_bool", True)]) as ben:
        ben.advance(2)
        assert ben.value("E.bool_changed")


def test_the_zone_hears_of_visitors_chat_and_gestures():
    inputs = [
        Say(1, "hello"),
        Send(2, "SharedZone.sendToChat", ["hi"], visitor="ben"),
        Send(2, "SharedZone.set_myAvatarGesture", 3),
    ]
    with run(ZONE, visitors=[Visitor("ann"), Visitor("ben", join=0.5, leave=3)], inputs=inputs) as ann:
        ann.advance(1.5)
        assert (ann.value("SharedZone.myAvatarName"), ann.value("SharedZone.groupChat", "ben")) == (
            "ann",
            ("ann: hello",),
        )
        assert [avatar.nickname for avatar in ann.value("SharedZone.avatars_added")] == ["ben"]
        ann.advance(4)
        assert (ann.value("SharedZone.groupChat"), ann.value("SharedZone.myAvatarGesture_changed")) == (("ben: hi",), 3)
        assert (len(ann.value("SharedZone.avatars")), len(ann.value("SharedZone.avatars_removed"))) == (0, 1)


def test_a_click_and_an_animated_field_are_shared_by_the_settings():
    text = f"""DEF Gate Transform {{ children [ DEF Knob TouchSensor {{ }} {BOX} ] }} DEF Clock TimeSensor {{ }}
        DEF Lift PositionInterpolator {{ key [ 0 1 ] keyValue [ 0 0 0, 0 3 0 ] }}
        DEF Bell TouchSensor {{ }} DEF Log TimeSensor {{ }}
        ROUTE Knob.touchTime TO Clock.startTime ROUTE Clock.fraction_changed TO Lift.set_fraction
        ROUTE Lift.value_changed TO Gate.translation ROUTE Bell.touchTime TO Log.stopTime"""
    Path("vrml.toml").write_text('share = ["Gate.translation", "Bell.touchTime", "NotHere.on"]')
    with run(text, visitors=TWO, as_visitor="ben", step=0.1, inputs=[Click(1, "Knob"), Click(3, "Bell")]) as ben:
        ben.advance(1.6)
        assert ben.value("Gate.translation") == pytest.approx((0, 1.5, 0), abs=1e-4)
        ben.advance(4)
        assert (ben.value("Gate.translation"), ben.value("Log.stopTime")) == (
            (0, 3, 0),
            pytest.approx(1e9 + 3, abs=1e-3),
        )


def test_visitors_who_answer_each_other_without_end_are_refused():
    code = "function heard(n) { answer = n + 1; }"
    text = f"""{ZONE} DEF S Script {{ eventIn SFInt32 heard eventOut SFInt32 answer url "javascript: {code}" }}
        ROUTE Once.int32_changed TO S.heard ROUTE S.answer TO Once.set_int32"""
    room = run(text, visitors=TWO, inputs=[Send(0, "Once.set_int32", 1)], limits=vrmltool.Limits(messages=20))
    with pytest.raises(vrmltool.WorldError, match="shared events"), room:
        room.advance(1)


def green_columns(picture):
    pixels = np.asarray(picture, int)
    return np.flatnonzero((pixels == (0, 255, 0)).all(axis=2).any(axis=0))


def test_an_avatar_is_seen_by_others_only_and_not_from_inside():
    avatar = write_world(Path("avatars/box.wrl"), f"{BOX} Background {{ skyColor 1 0 0 }} Viewpoint {{ }}")
    walk = [Waypoint(0, (-2, 0, 0)), Waypoint(1, (2, 0, 0)), Waypoint(2, (0, 0, 10))]
    world = write_world(Path("a.wrl"), "Viewpoint { }")

    def seen(time, visitor="ben"):
        visitors = [Visitor("ann", avatar, leave=3), Visitor("ben")]
        return green_columns(
            vrmltool.render(world, time, visitors=visitors, inputs=walk, as_visitor=visitor, size=(100, 100))
        )

    assert seen(0).mean() < 35 < 45 < seen(0.5).mean() < 55 < 65 < seen(1).mean()
    assert [len(sight) for sight in (seen(2.5), seen(4), seen(0.5, "ann"))] == [0, 0, 0]


def test_an_avatar_takes_no_click_blocks_nobody_and_lights_nothing():
    avatar = write_world(Path("box.wrl"), f"{BOX} TouchSensor {{ }} PointLight {{ location 0 0 -1.5 }}")
    text = """Viewpoint { } NavigationInfo { headlight FALSE } DEF C Collision { children [ DEF T TouchSensor { }
        Shape { appearance Appearance { material Material { } } geometry Box { size 20 20 0.1 } } ] }"""
    inputs = [Waypoint(0, (0, 0, 5)), Click(1, (50, 50), visitor="ben")]
    inputs += [Waypoint(time, (0, 0, z), visitor="ben") for time, z in ((2, 10), (3, 2))]
    with run(
        text, visitors=[Visitor("ann", avatar), Visitor("ben")], as_visitor="ben", inputs=inputs, size=(100, 100)
    ) as ben:
        ben.advance(1.5)
        assert [ben.render().getpixel((x, 50)) for x in (50, 5)] == [(0, 255, 0), (0, 0, 0)]
        ben.advance(4)
        assert (ben.value("T.touchTime") > 0, ben.value("C.collideTime") > 0) == (True, False)


def test_blaxxuns_avatar_gets_its_position_rotation_and_gestures():
    avatar = write_world(
        Path("robot.wrl"),
        f"""PROTO Avatar [ eventIn SFVec3f set_position exposedField SFRotation rotation 0 1 0 0
          exposedField SFTime gesture2 0 ] {{
          Transform {{ set_translation IS set_position rotation IS rotation
            children DEF Nose Transform {{ children {BOX} }} }}
          DEF T TimeSensor {{ startTime IS gesture2 }}
          DEF P PositionInterpolator {{ key [ 0 1 ] keyValue [ 0 0 0, 0 0 3 ] }}
          ROUTE T.fraction_changed TO P.set_fraction ROUTE P.value_changed TO Nose.translation }} Avatar {{ }}""",
    )
    inputs = [Waypoint(0, (1, 2, 3), look_at=(9, 2, 3)), Send(1, "SharedZone.set_myAvatarGesture", 2)]
    with run(ZONE, visitors=[Visitor("ann", avatar), Visitor("ben")], as_visitor="ben", inputs=inputs) as ben:
        centres = []
        for time in (0.5, 3):
            ben.advance(time)
            centres.append(ben.parts()[-1].vertices.mean(axis=0))
    assert np.allclose(centres, [(1, 2, 3), (4, 2, 3)], atol=1e-5)


def test_the_trace_lists_what_happens_in_the_room():
    lines = [
        json.loads(line) for line in vrml("trace", *MEETING, "--as", "Ben", "--format", "json").stdout.splitlines()
    ]
    assert [
        (round(line["time"], 3), line["event"], line["visitor"], line["value"])
        for line in lines
        if line["node"] == "room"
    ] == [
        (0, "join", "Ann", None),
        (0, "join", "Ben", None),
        (3.617, "shared", "Ann", True),
        (4.517, "say", "Ben", "That's better!"),
    ]


@pytest.mark.parametrize(("command", "name"), [("render", "a.gif"), ("export", "a.glb")])
def test_a_run_gives_the_same_bytes_each_time_and_others_for_another_visitor(command, name):
    def result(visitor):
        vrml(command, *MEETING, "--as", visitor, "--time", "3:5", "--fps", 1, "--size", "80x60", "-o", name)
        return Path(name).read_bytes()

    assert result("Ben") == result("Ben") != result("Ann")


@pytest.mark.parametrize(
    ("inputs", "options", "phrase"),
    [
        ('[[visitor]]\nname = "ann"', ["--as", "anne"], "did you mean 'ann'"),
        ('[[visitor]]\nname = "ann"\n[[visitor]]\nname = "Ann"', [], "a name of their own"),
        ('[[visitor]]\nname = "ann"\njoin = 2\n[[say]]\ntime = 1\ntext = "hi"', [], "is not there at that time"),
        ('[[visitor]]\nname = "ann"\navatar = "gone.wrl"', [], "is not a file"),
        ('[[visitor]]\nname = "ann"\njoin = 2\nleave = 1', [], "leave after joining"),
        ('[[say]]\ntime = 1\ntext = "hi"\nvisitor = "ben"', [], "no visitor 'ben'"),
        ("", ["--share", "Button.enabeld"], "did you mean 'enabled'"),
    ],
)
def test_a_wrong_call_is_explained(inputs, options, phrase):
    Path("a.toml").write_text(inputs)
    ran = vrml("trace", SAMPLES / "meeting.wrl", "--input", "a.toml", *options)
    assert (ran.exit_code, phrase in ran.stderr) == (2, True), ran.stderr
