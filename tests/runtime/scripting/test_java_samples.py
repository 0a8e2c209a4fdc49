"""The draft's style and Sony's classes. These tests run a JVM, and never skip."""

import math

import pytest

from tests.runtime.scripting.support import run
from tests.support import SAMPLES, write_world

JAVA = SAMPLES / "java"


@pytest.mark.parametrize("name", ["cone-routes", "cone-sony"])
@pytest.mark.parametrize("clicks", [1, 5, 70])
def test_the_cone_turns_around_its_apex(name, clicks):
    ran = run(JAVA / f"{name}.wrl", clicks, clicks=[(time, "TOUCH") for time in range(clicks)], allow_java=True)
    assert ran.diagnostics == []
    assert ran["CONE.rotation"] == pytest.approx((1, 0, 0, 0.1 * clicks), abs=1e-4)
    angle, (x, y, z) = ran["CONE.rotation"][3], ran["CONE.translation"]
    assert (x, y + math.cos(angle), z + math.sin(angle)) == pytest.approx((0, 1, 0), abs=1e-5)
    assert not list(JAVA.glob("*.class"))


def test_the_image_map_adds_the_place_of_the_click():
    # The 4 by 3 map's face is 5.95 away, and the 480 pixels of the picture's height span 45 degrees.
    per_unit = 240 / (5.95 * math.tan(math.pi / 8))
    ran = run(JAVA / "image-map.wrl", 2, clicks=[(1, (320 + per_unit, 240 - 0.9 * per_unit))], allow_java=True)
    assert ran.sent("loadURL") == [("atlas.html?0.75,0.80 target=detail",)]


@pytest.mark.parametrize(("time", "speed"), [(0.5, 0), (2.5, 1), (4.5, 2), (8, 1), (12, 0)])
def test_the_rotors_start_and_stop(time, speed):
    ran = run(JAVA / "helicopter.wrl", time, clicks=[(1, "HELICOPTER"), (5, "HELICOPTER")], allow_java=True)
    assert ran.diagnostics == []
    assert (ran["MAIN.speed_changed"], ran["TAIL.speed_changed"] / 3) == pytest.approx((speed, speed), abs=0.03)


SONY = """import vrml.*;
public class Painter extends Script {
    Shape shape = (Shape) ((SFNode) getField("shape")).getValue();
    Transform frame = (Transform) ((SFNode) getField("frame")).getValue();
    SFVec3f turned = (SFVec3f) getEventOut("turned");

    public void clicked(SFBool down, SFTime time) {
        if (down.getValue() == TRUE) return;
        shape.setTransparency(shape.getColor(Shape.DIFFUSE)[0]);
        shape.setColor(Shape.EMISSIVE, new float[] {0, 1, 0});
        shape.setTextureFilename(new String[] {"wood.png"});
        frame.rotateAroundLineDegree(new float[] {0, 0, 1, 90}, new float[] {1, 0, 0}, Transform.ABSOLUTE);
        frame.translate(new float[] {0, 0, 5}, Transform.RELATIVE);
        frame.rotateDegree(new float[] {1, 0, 0, 90}, Transform.RELATIVE);
        float quarter = MwMath.degreeToRad(new float[] {90})[0];
        turned.setValue(MwMath.multMatrixVec(MwMath.generateRotMatrix(0, 0, 1, quarter), new float[] {1, 0, 0}));
        System.out.println(shape.getTextureFilename()[0] + " " + frame.getValue("scale"));
    }
}"""


def test_sonys_classes_in_a_world_spelt_as_the_draft(tmp_path):
    (tmp_path / "painter.java").write_text(SONY)  # not named as its public class is
    world = """
        DEF FRAME Transform { scale 2 2 2 children [ DEF SHAPE Shape { geometry Cone {} } DEF C ClickSensor {} ] }
        DEF S Script {
          behavior "painter.java" scriptType "java" eventIn SFBool clicked eventOut SFVec3f turned
          field SFNode shape USE SHAPE field SFNode frame USE FRAME
        }
        ROUTE C.isActive TO S.clicked"""
    ran = run(write_world(tmp_path / "draft.wrl", world), 2, clicks=[(1, "C")], allow_java=True)
    assert ran.printed == ["wood.png 2.0 2.0 2.0"]
    appearance = ran["SHAPE.appearance"]
    assert (appearance["material"]["emissiveColor"], appearance["material"]["transparency"]) == ((0, 1, 0), 0.8)
    assert appearance["texture"]["url"] == ("wood.png",)
    # The point (2, 0, 0) stays. A quarter turn about x and then one about z is a third of a turn about (1, 1, 1).
    assert ran["FRAME.translation"] == pytest.approx((2, -2, 5), abs=1e-6)
    assert ran["FRAME.rotation"] == pytest.approx((*[3**-0.5] * 3, 2 * math.pi / 3), abs=1e-6)
    assert ran["S.turned"] == pytest.approx((0, 1, 0), abs=1e-6)
