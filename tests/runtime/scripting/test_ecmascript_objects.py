"""The objects of annex C.6. Expected values are arithmetic."""

import json
import math

import pytest

from tests.runtime.scripting.support import initializing

QUARTER, HALF_ROOT, THIRD_ROOT = math.pi / 2, 0.5**0.5, 3**-0.5
SET_UP = """
    var V = SFVec3f, R = SFRotation, Q = Math.PI / 2, X = new V(1, 0, 0), Y = new V(0, 1, 0);
    function hsv(h, s, v) { var c = new SFColor(); c.setHSV(h, s, v); return c; }
    function matrix(t, r, s, so, c) { var m = new VrmlMatrix(); m.setTransform(t, r, s, so, c); return m; }
    function parts(m) { var t = new V(), r = new R(), s = new V(); m.getTransform(t, r, s); return [t, r, s]; }
    function changed(value, change) { change(value); return value; }
    var SHIFT = matrix(new V(1, 2, 3)), TURN = matrix(new V(), new R(0, 0, 1, Q));
"""
NUMBERS = {
    "new V(1)": [1, 0, 0],
    "V(1, '2', 3)": [1, 2, 3],
    "new V(1, 2, 3).add(X).subtract(Y).multiply(4).divide(2).negate()": [-4, -2, -6],
    "X.cross(Y)": [0, 0, 1],
    "[new V(1, 2, 3).dot(new V(4, 5, 6)), new V(2, 3, 6).length()]": [32, 7],
    "[new V(0, 3, 4).normalize(), new V().normalize()]": [0, 0.6, 0.8, 0, 0, 0],
    "changed(new V(), function (v) { v[1] = 2; v.z = v.y + 1; })": [0, 2, 3],
    "[new SFVec2f(3, 4).normalize(), new SFVec2f(3, 4).add(new SFVec2f(1, 1)).length()]": [0.6, 0.8, 41**0.5],
    "[hsv(1 / 3, 1, 1), hsv(240, 0.5, 0.8), hsv(1, 1, 1)]": [0, 1, 0, 0.4, 0.4, 0.8, 1, 0, 0],
    "[new SFColor(0.4, 0.4, 0.8).getHSV(), new SFColor(1, 0, 1).getHSV()]": [2 / 3, 0.5, 0.8, 5 / 6, 1, 1],
    "new R()": [0, 1, 0, 0],
    "[new R(X, 2), new R(X, 2).inverse(), new R(X, 2).getAxis()]": [1, 0, 0, 2, 1, 0, 0, -2, 1, 0, 0],
    "changed(new R(X, 2), function (r) { r.setAxis(Y); })": [0, 1, 0, 2],
    "new R(X.multiply(5), Y)": [0, 0, 1, QUARTER],
    "new R(X, X.negate()).multVec(X)": [-1, 0, 0],
    "new R(0, 0, 5, Q).multVec(X)": [0, 1, 0],
    "new R(X, Q).multiply(new R(0, 0, 1, Q))": [THIRD_ROOT] * 3 + [2 * math.pi / 3],
    "new R(Y, 0).slerp(new R(Y, 2), 0.25)": [0, 1, 0, 0.5],
    "new R(Y, 0).slerp(new R(Y, 3 * Q), 0.5).multVec(X)": [HALF_ROOT, 0, HALF_ROOT],
    "[SHIFT[3][0], SHIFT.transpose()[0][3], new VrmlMatrix()[2][2]]": [1, 1, 1],
    "SHIFT.multRight(TURN).multVecMatrix(X)": [-2, 2, 3],
    "SHIFT.multLeft(TURN).multVecMatrix(X)": [1, 3, 3],
    "TURN.multMatrixVec(X)": [0, -1, 0],
    "SHIFT.multRight(TURN).inverse().multVecMatrix(new V(-2, 2, 3))": [1, 0, 0],
    "matrix(Y, new R(0, 0, 1, Q), new V(2, 1, 1), new R(0, 0, 1, Q), X).multVecMatrix(new V(1, 1, 0))": [-1, 1, 0],
    "parts(matrix(X, new R(Y, 3), new V(2, 3, 4)))": [1, 0, 0, 0, 1, 0, 3, 2, 3, 4],
    "changed(new MFFloat(1), function (list) { list[2] = 3; })": [1, 0, 3],
    "changed(new MFInt32(1.9, 2, 3), function (list) { list.length = 2; })": [1, 2],
    "changed(new MFRotation(), function (list) { list.length = 1; })": [0, 0, 1, 0],
    "changed(new MFVec3f(X), function (list) { list[0].y = list[7].x + 1; list[1].z = 2; })": [1, 1, 0, 0, 0, 2],
    "[changed(new MFVec3f(X), function (list) { list[0].x = 9; }), X]": [9, 0, 0, 1, 0, 0],
    "[new MFTime(1, 2).length, new MFVec2f(new SFVec2f(1, 2))[0][1], new MFColor(new SFColor(1))[0].r]": [2, 2, 1],
}
TEXTS = {
    "new MFVec3f(X, Y)": "[1 0 0, 0 1 0]",
    "new MFString('a', String.fromCharCode(34))": '["a", "\\""]',
    "new SFImage(2, 1, 1, new MFInt32(0, 255))": "2 1 1 0x0 0xFF",
    "new SFNode('Sphere { radius 2 }')": "Sphere { radius 2 }",
    "changed(new MFNode(), function (list) { list.length = 1; })[0]": "null",
    "[TRUE, FALSE, NULL === null, X instanceof SFVec3f, X instanceof SFColor]": "true,false,true,true,false",
    "[Browser.getName(), Browser.getCurrentSpeed(), Browser.getCurrentFrameRate()]": "vrmltool,1,60",
    "[typeof require, typeof std, typeof os, typeof host, typeof performance]": ",".join(["undefined"] * 5),
}


@pytest.fixture(scope="module")
def results():
    ran = initializing(SET_UP + "\n".join(f"print(String({expression}));" for expression in [*NUMBERS, *TEXTS]))
    assert ran.diagnostics == []
    return dict(zip([*NUMBERS, *TEXTS], ran.printed, strict=True))


@pytest.mark.parametrize("expression", NUMBERS)
def test_numbers(results, expression):
    words = results[expression].translate(str.maketrans("[],", "   ")).split()
    assert list(map(json.loads, words)) == pytest.approx(NUMBERS[expression], abs=1e-9)


@pytest.mark.parametrize("expression", TEXTS)
def test_texts(results, expression):
    assert results[expression] == TEXTS[expression]
