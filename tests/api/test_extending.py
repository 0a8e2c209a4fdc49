import json
import os
import subprocess
import sys

import pytest

import vrmltool
from tests.support import SAMPLES, VRML97, write_world
from vrmltool.language.scene import added_types
from vrmltool.nodes import Box, Group, Shape, TouchSensor, Transform

PLUGIN = """
import vrmltool
from vrmltool.nodes import Box

@vrmltool.node_type("field SFFloat side 1")
def Dice(side):
    return Box(size=(side, side, side))
"""


@pytest.fixture(autouse=True)
def forget_added_types():
    yield
    added_types.ADDED.clear()


@pytest.fixture
def stairs():
    @vrmltool.node_type("field SFInt32 steps 3")
    def Stairs(steps):
        step = Shape(geometry=Box(size=(1, 1 / steps, 1)))
        return Group(children=[Transform(translation=(n, n / steps, 0), children=step) for n in range(steps)])

    return Stairs


@pytest.fixture
def counter():
    @vrmltool.script_type("eventIn SFTime touched  eventOut SFVec3f height  field SFInt32 count 0")
    class Counter(vrmltool.PythonScript):
        def touched(self, value, timestamp):
            self.count += 1
            self.height = (0, 6 / (3 - self.count), 0)

    return Counter


def test_an_added_type_is_read_changed_and_saved_as_standard_nodes(stairs):
    world = vrmltool.loads(VRML97 + "DEF Up Stairs { steps 2 }")
    assert (world.diagnostics, len(world["Up"].standard.children)) == ([], 2)
    world["Up"].steps = 4
    world.add(stairs())
    text = world.dumps()
    assert ("Stairs" in text, "DEF Up Group" in text, text.count("Transform")) == (False, True, 7)


def test_its_fields_and_its_place_are_checked_and_its_failure_is_a_diagnostic(stairs):
    with pytest.warns(vrmltool.LossWarning):
        world = vrmltool.loads(VRML97 + 'Shape { geometry Stairs { steps "two" } }')
    assert {diagnostic.code for diagnostic in world.diagnostics} == {"misplaced-node", "wrong-value"}
    with pytest.raises(vrmltool.WorldError, match=r"<text>:2:1.*division"):
        vrmltool.loads(VRML97 + "Stairs { steps 0 }")


def test_a_python_script_runs_is_saved_and_runs_again(counter):
    lift = Transform("Lift", children=[TouchSensor("Button"), Shape(geometry=Box())])
    world = vrmltool.World([lift, counter("Logic", count=1)])
    world.route("Button", "touchTime", "Logic", "touched")
    world.route("Logic", "height", "Lift", "translation")
    assert 'urn:vrmltool:Counter"' in world.dumps()
    assert vrmltool.validate(world) == []
    for version in (vrmltool.loads(world.dumps()), world):
        with vrmltool.simulate(version) as simulation:
            simulation.click("Button")
            assert version["Lift"].translation == (0, 6, 0)
            simulation.step(1)
            with pytest.warns(vrmltool.LossWarning, match="ZeroDivisionError"):
                simulation.click("Button")


@pytest.mark.parametrize("interface", ["field SFFloot x 1", "field SFFloat x", "eventIn SFBool on"])
def test_a_wrong_interface_is_refused(interface):
    with pytest.raises(ValueError):
        vrmltool.node_type(interface)


def test_the_command_line_finds_types_through_an_entry_point_and_never_through_the_world(tmp_path):
    site = tmp_path / "site"
    world = write_world(site / "world.wrl", 'EXTERNPROTO Dice [ field SFFloat side ] "dice.py" ')
    world.write_text(world.read_text() + "Shape { geometry Dice { side 3 } }")
    (site / "dice.py").write_text(PLUGIN)

    def area():
        path = os.pathsep.join(map(str, (site, SAMPLES.parent)))
        command = [sys.executable, "-m", "vrmltool", "info", world, "--format", "json"]
        ran = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONPATH": path})
        return ran.returncode, json.loads(ran.stdout)["area"]

    assert area() == (1, 0)
    (site / "dice-1.dist-info").mkdir()
    (site / "dice-1.dist-info" / "METADATA").write_text("Name: dice\nVersion: 1\n")
    (site / "dice-1.dist-info" / "entry_points.txt").write_text("[vrmltool.nodes]\ndice = dice\n")
    assert area() == (0, 54)
