"""A type that is added to the schema must also be added to the table that holds its behaviour."""

from vrmltool.language.schema import VRML97, Trait, types_with
from vrmltool.language.schema.vrml97 import GEOMETRY
from vrmltool.model.geometry.cache import GENERATED, LISTED, PRIMITIVES
from vrmltool.runtime.simulation.events.interpolators import BLENDS


def test_every_geometry_has_one_builder():
    geometries = [name for name, kind in VRML97.items() if kind.role == GEOMETRY]
    assert sorted([*PRIMITIVES, *LISTED, *GENERATED]) == sorted(geometries)


def test_every_interpolator_has_a_blend():
    assert set(BLENDS) == set(types_with(Trait.INTERPOLATOR))
