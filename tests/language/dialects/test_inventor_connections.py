"""Inventor's engines, and its connections between fields."""

import pytest

from tests.language.dialects.test_inventor_files import inventor, saved, upgrade
from tests.support import vrml

CLOCK = 'DEF Clock ElapsedTime { timeIn = GlobalField { type "SFTime" realTime 0 } . realTime } . timeOut'
CALCULATOR = f'Calculator {{ a 0 = {CLOCK} A [ 1 2 3, 4 5 6 ] b [ 1, 2 ] expression "oA = A * a" }} . oA'
CONNECTED = f"""
    DEF Part Separator {{
        Translation {{ translation 1 2 3 = {CALCULATOR} }}
        Sphere {{ radius = USE Clock . timeOut }}
    }}
    USE Part
"""


def test_the_stated_value_is_used_and_each_connection_is_reported_once():
    upgraded = upgrade(CONNECTED)
    assert [(shape.position, shape.geometry["radius"]) for shape in upgraded.drawn] == [((1, 2, 3), 1)] * 2
    assert upgraded.warnings == [
        "'translation' no longer follows 'Calculator', and keeps its stated value",
        "'radius' no longer follows 'Clock', and keeps its default",
    ]


def test_a_connection_is_valid_but_lost_in_an_upgrade(tmp_path):
    world = saved(tmp_path, inventor(CONNECTED))
    assert vrml("validate", world).exit_code == 0
    assert vrml("upgrade", world, "-o", tmp_path / "world.wrl").exit_code == 1


def test_print_keeps_every_word_and_comma(tmp_path):
    printed = vrml("print", saved(tmp_path, inventor(CONNECTED))).stdout
    assert printed.split() == inventor(CONNECTED).split()
    assert vrml("print", saved(tmp_path, printed)).stdout == printed


def test_a_node_that_is_defined_in_a_connection_can_be_used():
    source = "DEF Far Translation { translation 5 0 0 } . translation"
    upgraded = upgrade(f"Translation {{ translation 1 0 0 = {source} }} Cube {{ }} USE Far Cube {{ }}")
    assert [shape.position for shape in upgraded.drawn] == [(1, 0, 0), (6, 0, 0)]


@pytest.mark.parametrize(
    "text",
    [inventor("Sphere { radius 1 . timeOut }"), "#VRML V1.0 ascii\nSphere { radius 1 = ElapsedTime { } . timeOut }"],
)
def test_a_stray_output_and_a_connection_in_vrml_are_errors(tmp_path, text):
    assert vrml("validate", saved(tmp_path, text)).exit_code == 1


@pytest.mark.parametrize("source", ["USE Nobody . timeOut", "Calculator { a 0 = USE Nobody . timeOut } . oa"])
def test_an_undefined_name_in_a_connection_is_an_error(tmp_path, source):
    result = vrml("validate", saved(tmp_path, inventor(f"Sphere {{ radius 1 = {source} }}")))
    assert result.exit_code == 1
    assert "'Nobody'" in result.output
