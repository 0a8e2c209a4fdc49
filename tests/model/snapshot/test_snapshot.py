"""A view holds all that a picture needs, so it does not depend on the world's nodes afterwards."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.support import load, write_world
from vrmltool.model.snapshot.parts import instance_names, parts_of
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.render.pictures import Renderer

BOX = "geometry Box { }"
EVERYTHING = f"""
Viewpoint {{ position 0 0 6 }} NavigationInfo {{ headlight FALSE }} Fog {{ color 0 1 0 visibilityRange 30 }}
Background {{ skyColor [ 0 0 1, 1 1 1 ] skyAngle 2 frontUrl "glass.png" }}
DirectionalLight {{ intensity 0.3 }} SpotLight {{ location 0 0 4 color 1 1 0 }}
Transform {{ rotation 1 1 0 0.5 children Shape {{ {BOX} appearance Appearance {{
    material Material {{ specularColor 1 0 0 }} textureTransform TextureTransform {{ scale 2 2 }}
    texture PixelTexture {{ image 2 1 1 0x40 0xFF repeatS FALSE }} }} }} }}"""


def view_of(world):
    with simulate(world, RunOptions(size=(32, 32))) as simulation:
        return simulation.view()


def drawn(view, world):
    return np.asarray(Renderer(world.sink, world.limits).draw(view))


def test_a_view_is_drawn_the_same_after_every_node_has_lost_its_values(tmp_path):
    Image.new("RGBA", (2, 2), (255, 0, 0, 128)).save(tmp_path / "glass.png")
    path = write_world(tmp_path / "all.wrl", EVERYTHING)
    untouched, world = load(path), load(path)
    view = view_of(world)
    for node in world.scene.nodes:
        node.values = None
    expected = drawn(view_of(untouched), untouched)
    assert (drawn(view, world) == expected).all()
    for change in ({"fog": None}, {"background": None}, {"lights": ()}):
        assert (drawn(replace(view, **change), world) != expected).any()


@pytest.mark.parametrize(
    ("image", "colour", "opacity"),
    [
        ("1 1 1 0x80", (1, 0, 0), 0.75),
        ("1 1 2 0x8080", (1, 0, 0), 1),
        ("1 1 3 0x808080", (1, 1, 1), 0.75),
        ("1 1 4 0x80808080", (1, 1, 1), 1),
    ],
)
def test_a_texture_replaces_what_table_4_6_says(image, colour, opacity):
    material = "Material { diffuseColor 2 -1 0 transparency 0.25 }"
    appearance = f"material {material} texture PixelTexture {{ image {image} }}"
    (draw,) = view_of(load(f"Shape {{ {BOX} appearance Appearance {{ {appearance} }} }}")).draws
    assert (draw.look().colour, draw.look().opacity) == (colour, opacity)
    assert (draw.look(textured=False).colour, draw.look(textured=False).opacity) == ((1, 0, 0), 0.75)


def test_shapes_belong_to_the_nearest_name():
    shape = f"Shape {{ {BOX} }}"
    world = load(f"DEF Arm Group {{ children [ {shape} DEF Bolt {shape} Group {{ children {shape} }} ] }} {shape}")
    parts = parts_of(view_of(world).draws, instance_names(world.scene))
    assert [(part.name, part.draws) for part in parts] == [("Arm", [0, 2]), ("Bolt", [1]), (None, [3])]
