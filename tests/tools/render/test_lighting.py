"""Pixels against the standard's equation, to 2/255."""

import math

import numpy as np
import pytest

from tests.support import codes, load
from tests.tools.render.scenes import DARK, EYE, SPOTS, assert_colour, draw, glowing, point_at, unit, wall
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.render.pictures import picture_of

DIFFUSE, SPECULAR, EMISSIVE = np.array(((0.7, 0.4, 0.2), (0.2, 0.4, 0.5), (0.05, 0.0, 0.1)))
MATERIAL = """material Material { diffuseColor 0.7 0.4 0.2 specularColor 0.2 0.4 0.5 emissiveColor 0.05 0 0.1
    ambientIntensity 0.5 shininess 0.1 }"""
WALL = wall(MATERIAL)
FRONT = np.array((0, 0, 1.0))
HEADLIGHT = {"direction": (0, 0, -1)}


def term(point, normal, direction=None, location=None, color=(1, 1, 1), intensity=1, ambientIntensity=0, **rest):
    """One light's part of the sum."""
    factor = 1
    if location is None:
        to_light = -unit(direction)
    else:
        to_light, distance = unit(location - point), np.linalg.norm(location - point)
        factor = (distance <= rest.get("radius", 100)) / max(
            np.polyval(rest.get("attenuation", (1,))[::-1], distance), 1
        )
        if direction is not None:
            angle, beam, cutoff = math.acos(-to_light @ unit(direction)), rest["beamWidth"], rest["cutOffAngle"]
            factor *= 0 if angle >= cutoff else 1 if angle <= beam else (angle - cutoff) / (beam - cutoff)
    highlight = max(normal @ unit(to_light + unit(EYE - point)), 0) ** (0.1 * 128)
    direct = DIFFUSE * max(normal @ to_light, 0) + SPECULAR * highlight
    return factor * np.array(color) * (ambientIntensity * DIFFUSE * 0.5 + intensity * direct)


def written(light):
    kind = "DirectionalLight" if "location" not in light else "SpotLight" if "direction" in light else "PointLight"
    return kind + " { " + " ".join(f"{name} {' '.join(map(str, np.ravel(v)))}" for name, v in light.items()) + " } "


def assert_lit(text, lights, normal=FRONT, spots=SPOTS):
    picture = draw(text)
    for x, y in spots:
        assert_colour(picture[y, x], EMISSIVE + sum(term(point_at(x, y), normal, **light) for light in lights))


def test_the_headlight():
    assert_lit(WALL, [HEADLIGHT])


SUN = {"direction": (1, -2, -3), "color": (1, 0.8, 0.6), "intensity": 0.7, "ambientIntensity": 0.4}
BULB = {"location": (1, 0.5, 2), "color": (0.5, 1, 1), "ambientIntensity": 0.3}
SPOT = {"location": (0, 0, 4), "direction": (0.1, 0, -1), "beamWidth": 0.2, "cutOffAngle": 0.7}


@pytest.mark.parametrize(
    "lights",
    [
        [],
        [SUN],
        [{"direction": (0.5, 0, 1), "ambientIntensity": 1}],
        [BULB],
        [BULB | {"radius": 3}],
        [BULB | {"attenuation": (0.5, 0.2, 0.1)}],
        [BULB | {"attenuation": (0, 0, 0)}],
        [BULB | {"attenuation": (0.1, 0.1, 0)}],
        [SPOT],
        [SPOT | {"beamWidth": 1.5, "cutOffAngle": 0.5}],
        [SPOT | {"attenuation": (0, 0.4, 0), "radius": 4.6, "ambientIntensity": 1}],
        [SUN, BULB | {"intensity": 0.3}, SPOT | {"intensity": 0.2}],
        [{"location": (number % 5 - 2, number // 5 - 2, 3), "intensity": 0.04} for number in range(20)],
    ],
)
def test_lights(lights):
    assert_lit(DARK + WALL + "".join(map(written, lights)), lights)


def test_a_light_that_is_off_or_out_of_scope_gives_nothing():
    assert_lit(f"{DARK} PointLight {{ on FALSE location 0 0 3 }} Group {{ children {written(SUN)} }} {WALL}", [])


def test_neighbours_have_their_own_directional_lights():
    def lit(x, colour):
        shape = wall("material Material { diffuseColor 1 1 1 }", half=1.5)
        return f"Transform {{ translation {x} 0 0 children [ {shape} DirectionalLight {{ color {colour} }} ] }}"

    picture = draw(DARK + "DirectionalLight { color 0 0 0.5 }" + lit(-2, "1 0 0") + lit(2, "0 1 0"))
    assert_colour(picture[32, 16], (1, 0, 0.5))
    assert_colour(picture[32, 48], (0, 1, 0.5))


def test_a_lights_distances_are_in_its_own_coordinates():
    light = written({"location": (0.5, 0.25, 1), "radius": 1.5, "attenuation": (0, 0, 1)})
    same = {"location": (1, 0.5, 2), "radius": 3, "attenuation": (0, 0, 0.25)}
    assert_lit(f"{DARK} Transform {{ scale 2 2 2 children {light} }} {WALL}", [same])


def test_a_light_turns_with_its_parent():
    light = f"Transform {{ rotation 0 1 0 0.5 children {written(SPOT | {'direction': (0, 0, -1)})} }}"
    axis = np.array((math.sin(0.5), 0, math.cos(0.5)))
    assert_lit(DARK + light + WALL, [SPOT | {"location": 4 * axis, "direction": -axis}])


def test_the_back_of_a_face():
    assert not draw(wall(MATERIAL, "ccw FALSE")).any()
    assert_lit(wall(MATERIAL, "ccw FALSE solid FALSE"), [HEADLIGHT])
    fields = "ccw FALSE solid FALSE normalPerVertex FALSE normal Normal { vector 0.6 0 -0.8 }"
    assert_lit(written(BULB) + DARK + wall(MATERIAL, fields), [BULB], np.array((-0.6, 0, 0.8)))


@pytest.mark.parametrize(("scale", "normal"), [("2 1 1", (0.3, 0, 0.8)), ("-1 1 1", (-0.6, 0, 0.8))])
def test_normals_under_a_scale(scale, normal):
    shape = wall(MATERIAL, "normalPerVertex FALSE normal Normal { vector 0.6 0 0.8 }")
    assert_lit(f"{DARK} {written(SUN)} Transform {{ scale {scale} children {shape} }}", [SUN], unit(normal))


def test_a_sphere_is_lit_at_each_pixel():
    picture = draw(f"Shape {{ appearance Appearance {{ {MATERIAL} }} geometry Sphere {{ radius 3.5 }} }}")
    for x, y in ((32, 32), (40, 28), (22, 42)):
        ray = unit(point_at(x, y) - EYE)
        point = EYE + ray * (-ray @ EYE - math.sqrt((ray @ EYE) ** 2 - 100 + 3.5**2))
        assert_colour(picture[y, x], EMISSIVE + term(point, unit(point), **HEADLIGHT))


@pytest.mark.parametrize(
    ("fog", "clearness"),
    [
        ("Fog { color 0 0.5 1 visibilityRange 20 }", lambda d: (20 - d) / 20),
        ('Fog { color 0 0.5 1 visibilityRange 20 fogType "EXPONENTIAL" }', lambda d: math.exp(-d / (20 - d))),
        ("Fog { color 0 0.5 1 visibilityRange 9 }", lambda d: 0),
        ('Fog { color 0 0.5 1 visibilityRange 9 fogType "EXPONENTIAL" }', lambda d: 0),
        ("Fog { color 0 0.5 1 }", lambda d: 1),
        ("Transform { scale 3 3 3 children Fog { color 0 0.5 1 visibilityRange 5 } }", lambda d: (15 - d) / 15),
    ],
)
def test_fog(fog, clearness):
    lit, unlit = draw(fog + WALL), draw(fog + wall())
    for x, y in SPOTS:
        point = point_at(x, y)
        share = clearness(np.linalg.norm(point - EYE))
        haze = np.array((0, 0.5, 1)) * (1 - share)
        assert_colour(lit[y, x], haze + share * (EMISSIVE + term(point, FRONT, **HEADLIGHT)))
        assert_colour(unlit[y, x], haze + share)


def test_fog_spares_the_background_and_a_scene_framed_from_afar():
    picture = draw(
        "Fog { visibilityRange 30 } Background { skyColor 0 0 1 }" + wall(glowing("1 0 0"), half=900), camera="fit"
    )
    assert_colour(picture[0, 0], (0, 0, 1))
    assert_colour(picture[32, 32], (1, 0, 0))


def test_lights_past_the_most_are_reported():
    world = load(
        "DEF L PointLight { location 0 0 5 intensity 0.001 }" + " USE L " * 500 + DARK + wall("material Material { }")
    )
    with simulate(world, RunOptions(size=(9, 9), camera="world")) as simulation:
        assert_colour(np.array(picture_of(simulation).getpixel((4, 4))), 0.8 * 0.5)
    assert codes(world) == ["too-many-lights"]
