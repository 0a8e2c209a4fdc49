"""Groups that USE repeats very often. Going to each place would take hours in these worlds."""

import pytest

from tests.excesses import BOX, doubling
from tests.formats.gltf_reader import Glb
from tests.support import load
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits
from vrmltool.model.loading import ReadOptions
from vrmltool.model.snapshot import BoundNodes, CameraRequest, ViewBuilder
from vrmltool.tools.export.exporter import exported

TWICE = "DEF N@ Transform { translation 1 0 0 children [ USE N% USE N% ] }"


def doubled(leaf, times, then="", **limits):
    """The leaf stands in 2 ** times places, and its definition in none."""
    text = doubling(f"Switch {{ choice [ DEF N0 {leaf}", TWICE, f"] }} USE N{times} {then}", times)
    return load(text, ReadOptions(limits=Limits(instances=2**50, **limits)))


def builder_of(world):
    return ViewBuilder(world, CameraRequest(mode="world"))


@pytest.mark.parametrize(
    "leaf",
    ["Group { }", "TouchSensor { }", f"Switch {{ choice {BOX} }}", "LOD { range 5 level [ Group { } Group { } ] }"],
)
def test_what_shows_nothing_is_passed_over(leaf):
    assert builder_of(doubled(leaf, 40, BOX)).view(BoundNodes()).draws.triangles == 12


def test_gltf_passes_over_it_too():
    assert len(Glb(exported(doubled("Group { }", 40, BOX)))["meshes"]) == 1


@pytest.mark.parametrize("leaf", [BOX, "PointLight { }", f"LOD {{ range 5 level [ {BOX} {BOX} ] }}"])
def test_too_much_is_refused(leaf):
    with pytest.raises(WorldError, match="shapes, lights and viewpoints"):
        builder_of(doubled(leaf, 40)).view(BoundNodes())


@pytest.mark.parametrize(
    "leaf",
    [
        f"Switch {{ whichChoice 1 choice [ Group {{ }} {BOX} ] }}",
        f"LOD {{ range 1 level [ Group {{ }} {BOX} ] }}",
        f"LOD {{ range 1 level [ Group {{ children [ {BOX} {BOX} ] }} {BOX} ] }}",
    ],
)
def test_every_shape_up_to_the_limit_is_drawn(leaf):
    assert len(builder_of(doubled(leaf, 13, shapes=2**13)).view(BoundNodes()).draws) == 2**13


def test_every_proxy_is_an_obstacle():
    assert len(builder_of(doubled(f"Collision {{ proxy {BOX} }}", 13)).obstacles(None)) == 2**13


def test_a_viewpoint_has_its_first_place():
    world = doubled("Viewpoint { }", 40)
    assert builder_of(world).hierarchy.matrix_of(world.scene.names["N0"])[0, 3] == 0  # its definition, though not shown
