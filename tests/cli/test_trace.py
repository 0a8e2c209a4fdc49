import json

import pytest
from pytest import approx

from tests.support import SAMPLES, vrml, write_world

WORLD = """DEF X Transform { children [ DEF D PlaneSensor { } DEF S TouchSensor { } DEF B Shape { geometry Box { } } ] }
DEF G Group { } DEF T TimeSensor { cycleInterval 2 } DEF P ProximitySensor { size 4 4 4 } DEF Lamp PointLight { }
Shape { appearance Appearance { texture DEF Dots PixelTexture { } } geometry DEF Words Text { } }
Shape { geometry PointSet { coord DEF C Coordinate { } } } DEF A Anchor { }
ROUTE D.translation_changed TO X.translation
"""


@pytest.fixture
def world(tmp_path):
    return write_world(tmp_path / "w.wrl", WORLD)


def trace(*arguments):
    ran = vrml("trace", *arguments, "--format", "json")
    assert (ran.exit_code, ran.stderr) == (0, "")
    return [json.loads(line) for line in ran.stdout.splitlines()]


def watched(name, *arguments):
    return [line["values"][name] for line in trace(*arguments, "--watch", name)]


def events(name, *arguments):
    return [
        (event["time"], event["value"]) for event in trace(*arguments) if f"{event['node']}.{event['event']}" == name
    ]


def test_a_click_toggles_the_ball():
    run = SAMPLES / "toggle.wrl", "--click", "Touch@2", "--click", "Ball@3", "--time", "1.5:4", "--fps", "2"
    assert watched("Ball.translation", *run) == [[0, height, 0] for height in (0, 0, 1.5, 2, 2)]
    assert watched("Paint.diffuseColor", *run) == [[1, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 1, 0]]


def test_a_click_rings_the_bell():
    assert events("Ring.playing", SAMPLES / "bell.wrl") == []
    assert events("Ring.playing", SAMPLES / "bell.wrl", "--click", "320,240@1") == [(1, True), (2.5, False)]


def test_the_door_opens_waits_and_closes():
    times = [f"--time={time}" for time in (0.5, 1.75, 2.5, 4.5, 5.25, 6, 9)]
    angles = [turn[3] for turn in watched("Door.rotation", SAMPLES / "door.wrl", "--click", "Handle@1", *times)]
    assert angles == approx([0, 0.85, 1.7, 1.7, 0.85, 0, 0])


def test_watching_gives_one_line_for_each_time_in_order(world):
    lines = trace(world, "--send", "T.startTime=now@0", "--time", "1", "--time", "0.5", "--watch", "T.fraction")
    assert lines == [{"time": 0.5, "values": {"T.fraction": 0.25}}, {"time": 1, "values": {"T.fraction": 0.5}}]


def test_text_for_people(world):
    ran = vrml("trace", world, "--send", 'Words.string="a\x1b[2J" "b"@0.5', "--send", "Lamp.on=false@1")
    assert [line.split(maxsplit=2) for line in ran.stdout.splitlines()] == [
        ["0.500", "Words.set_string", '["a\\u001b[2J", "b"]'],
        ["0.500", "Words.string_changed", '["a\\u001b[2J", "b"]'],
        ["1.000", "Lamp.set_on", "FALSE"],
        ["1.000", "Lamp.on_changed", "FALSE"],
    ]


def test_every_tick_is_listed_on_request(world):
    run = world, "--send", "T.startTime=now@0", "--step", "0.5", "--time", "1.75"
    assert events("T.fraction_changed", *run) == [(0, 0), (1.75, 0.875)]
    assert [time for time, _ in events("T.fraction_changed", *run, "--every-tick")] == [0, 0.5, 1, 1.5, 1.75]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("X.rotation", "0 1 0 -1.5", [0, 1, 0, -1.5]),
        ("C.point", "1 2 3, 4 5 6", [[1, 2, 3], [4, 5, 6]]),
        ("C.point", "[]", []),
        ("A.description", "me@home = x", "me@home = x"),
        ("A.url", "a b.wrl", ["a b.wrl"]),
        ("A.url", '["a", "b"]', ["a", "b"]),
        ("Dots.image", "1 1 3 0xFF0000", [1, 1, 3, 0xFF0000]),
        ("G.children", "USE B, Lamp", ["B", "Lamp"]),
        ("B.geometry", "NULL", None),
        ("T.startTime", "now+1.5", 1e9 + 2.5),
    ],
)
def test_any_type_can_be_sent(world, name, text, value):
    assert watched(name, world, "--send", f"{name}={text}@1", "--time", "1") == [value]


def test_an_input_file(world, tmp_path):
    (tmp_path / "in.toml").write_text("""
        [[hover]]\n time = 0.5\n target = "S"
        [[drag]]\n time = 1\n target = "D"\n duration = 1\n move = [2, 0]
        [[send]]\n time = 3\n target = "Lamp.color"\n value = [1, 0.5, 0]
        [[viewer]]\n time = 4\n position = [0, 0, 10]
        [[viewer]]\n time = 6\n position = [0, 0, 0]\n look_at = [1, 0, 0]
    """)
    run = world, "--input", tmp_path / "in.toml"
    assert watched("X.translation", *run, "--time", "1.5", "--time", "3") == [[1, 0, 0], [2, 0, 0]]
    assert events("S.isOver", *run) == [(0.5, True)]
    assert events("Lamp.color_changed", *run) == [(3, [1, 0.5, 0])]
    assert events("P.isActive", *run) == [(approx(5.6, abs=1e-5), True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[click]\n", "is not TOML"),
        ("[[tap]]\n", "the inputs are click, hover"),
        ("[click]\ntime = 1", "under [[click]]"),
        ("[[click]]\ntime = 1", "number 1: target is missing"),
        ("[[click]]\ntime = nan\ntarget = 'S'", "time must be a number"),
        ("[[click]]\ntime = 1\ntarget = 3", "target must be a name or a pixel"),
        ("[[drag]]\ntime = 1\ntarget = 'D'", "one of to, move and turn"),
        ("[[viewer]]\ntime = 1\npositon = [0, 0, 0]", "did you mean 'position'?"),
    ],
)
def test_a_wrong_input_file(world, tmp_path, text, message):
    (tmp_path / "in.toml").write_text(text)
    ran = vrml("trace", world, "--input", tmp_path / "in.toml")
    assert (ran.exit_code, message in ran.stderr) == (2, True)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--watch=Y.scale", "the names are: X, D, S"),
        ("--watch=X.scael", "did you mean 'scale'?"),
        ("--watch=X", "write NAME.field"),
        ("--send=X.bboxSize=1 1 1@0", "has no eventIn 'bboxSize'"),
        ("--send=X.scale=1 1@0", "takes 3 numbers"),
        ("--send=X.scale=1 1 1 } Box {@0", "takes 3 numbers"),
        ("--send=X.scale=1e999 1 1@0", "takes 3 numbers"),
        ("--send=B.geometry=Lamp@0", "takes a node"),
        ("--click=S", "write NAME@T"),
        ("--click=Lamp@0", "what can be clicked: D, S, A"),
        ("--click=S@-1", "a time must be"),
        ("--time=nan", "a time must be"),
        ("--time=1e300", "a time must be"),
        ("--time=2:1", "must stop after it starts"),
        ("--time=0:1e9", "--limit frames=N"),
        ("--fps=inf", "frame rate"),
        ("--step=0", "the step must be"),
        ("--epoch=nan", "the epoch must be"),
        ("--size=0x9", "at least 1x1"),
    ],
)
def test_a_wrong_call(world, option, message):
    ran = vrml("trace", world, option)
    assert (ran.exit_code, ran.stdout, message in ran.stderr) == (2, "", True)
