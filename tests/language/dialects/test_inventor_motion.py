"""Inventor's nodes that move by themselves. The expected poses come from the formulas that Coin3D follows."""

import json
from math import cos, sin, tau

import numpy as np
import pytest

from tests.language.dialects.support import drawn, shift, turn
from tests.language.dialects.test_inventor_files import upgrade
from tests.support import vrml

TIME = 0.3
SHUTTLE = "Shuttle { translation 9 9 9 translation0 1 0 0 translation1 3 0 0 %s }"
EASED = (1 - cos(tau * TIME)) / 2


@pytest.fixture
def matrices_at(tmp_path):
    """The matrix of each shape that the upgrade draws at a time. Routed fields get the values that `trace` gives."""

    def run(text, time=TIME):
        upgraded = upgrade(text)
        assert not upgraded.errors
        (tmp_path / "world.wrl").write_text(upgraded.text)
        for route in upgraded.scene.routes:
            if route.target.kind.name in ("Switch", "Transform"):
                watched = f"{route.target.name}.{route.target_field}"
                traced = vrml("trace", tmp_path / "world.wrl", "--time", str(time), "--watch", watched, "--format=json")
                route.target.store(route.target_field, json.loads(traced.stdout)["values"][watched])
        return [shape.matrix for shape in drawn(upgraded.scene.roots)]

    return run


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        ("Rotor { rotation 0 2 0 1 speed 0.7 }", turn(0, 1, 0, 1 + tau * 0.7 * TIME)),
        ("Rotor { rotation 0 1 0 1 speed -1 }", turn(0, 1, 0, 1 - tau * TIME)),
        ("Rotor { rotation 0 1 0 -1 }", turn(0, -1, 0, 1 + tau * TIME)),
        ("Rotor { rotation 0 1 0 0 }", turn(0, 0, 1, tau * TIME)),
        ("Rotor { rotation 0 1 0 1 speed 0 ~ }", turn(0, 1, 0, 1)),
        ("Rotor { rotation 0 1 0 1 on FALSE }", turn(0, 1, 0, 1)),
        ("Rotor { rotation 0 1 0 1 ~ }", np.eye(4)),
        ("Pendulum { rotation0 1 0 0 0.5 rotation1 1 0 0 4.5 }", turn(1, 0, 0, 0.5 + (4 - tau) * EASED)),
        (SHUTTLE % "", shift((1 + 2 * EASED, 0, 0))),
        (SHUTTLE % "speed -1", shift((1 + 2 * EASED, 0, 0))),
        (SHUTTLE % "on FALSE", shift((1, 0, 0))),
    ],
)
def test_a_moving_node_moves_only_what_follows(matrices_at, node, expected):
    before, after = matrices_at(f"Cube {{ }} {node} Cube {{ }}")
    assert before == pytest.approx(np.eye(4))
    assert after == pytest.approx(expected, abs=2e-3)


def test_motions_outlast_a_group_among_many_transformations(matrices_at):
    steps = "Translation { translation 0 0.1 0 } " * 20
    group = f"DEF Arm Group {{ {steps} Rotor {{ }} {steps} {SHUTTLE % ''} }}"
    arm = shift((0, 2, 0)) @ turn(0, 0, 1, tau * TIME) @ shift((1 + 2 * EASED, 2, 0))
    first, second = matrices_at(f"{group} Cube {{ }} USE Arm Cube {{ }}")
    assert first == pytest.approx(arm, abs=5e-3)
    assert second == pytest.approx(arm @ arm, abs=5e-3)


def test_a_mirror_reverses_a_motion(matrices_at):
    text = "Scale { scaleFactor -1 1 1 } Rotor { } Translation { translation 1 0 0 } Cube { }"
    (matrix,) = matrices_at(text)
    assert matrix[:3, 3] == pytest.approx((-cos(tau * TIME), sin(tau * TIME), 0), abs=1e-4)


@pytest.mark.parametrize(
    ("fields", "count", "time", "shown"),
    [
        ("", 3, 0.4, [1]),
        ("whichChild 1 speed 2", 3, 0.4, [0]),
        ("whichChild 2 speed -1", 3, 0.4, [2]),
        ("whichChild 1 on FALSE", 3, 0.9, [1]),
        ("", 1, 0.4, []),
        ("", 1, 0.6, [0]),
        ("whichChild 0", 1, 0.6, []),
    ],
)
def test_a_blinker_shows_its_children_in_turn(matrices_at, fields, count, time, shown):
    children = [f"Separator {{ Translation {{ translation {x} 0 0 }} Cube {{ }} }}" for x in range(count)]
    matrices = matrices_at(f"Blinker {{ {fields} {' '.join(children)} }}", time)
    assert [matrix[0, 3] for matrix in matrices] == shown


def test_a_reader_without_scripts_sees_the_first_child_of_a_blinker():
    (shape,) = upgrade("Blinker { Sphere { } Cube { } }").drawn
    assert shape.geometry.kind.name == "Sphere"


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Rotor { } PerspectiveCamera { } Cube { }", "no longer moves"),
        ("Blinker { Material { } BaseColor { } } Cube { }", "no longer changes"),
        ("Rotor { } " * 70 + "Cube { }", "stands still"),
        ("Group { Rotor { } } ResetTransform { } Cube { }", "does not undo"),
    ],
    ids=["camera", "property", "depth", "reset"],
)
def test_motion_that_is_lost_is_reported(text, phrase):
    assert upgrade(text).says(phrase)
