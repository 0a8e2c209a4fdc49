"""The entries of a multi-valued Material, as VRML97 Materials and Colors."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vrmltool.language.dialects.vrml1.bindings import Indices
from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.matrices import tidy
from vrmltool.language.scene import Node
from vrmltool.language.schema import VRML1

Table: TypeAlias = NDArray[np.float64]
Values: TypeAlias = dict[str, Any]  # the fields of a VRML97 Material

COMPONENTS = tuple(VRML1["Material"].fields)
USUAL_AMBIENT = VRML1["Material"].defaults["ambientColor"]
AMBIENT_LIGHT = 0.2  # VRML 1.0 browsers had this much ambient light, and VRML97 has none.
FAINT_AMBIENT = 0.201  # Up to the default ambientColor, a difference from diffuseColor is not a deliberate tint.
BLACK = (0.0, 0.0, 0.0)
# A Color node cannot vary these fields. They are the columns of `Palette.rest`.
NOT_DIFFUSE: dict[str, Any] = {
    "specularColor": slice(0, 3),
    "emissiveColor": slice(3, 6),
    "shininess": 6,
    "transparency": 7,
}


def period(material: Node) -> int:
    """The number of entries in a Material, after which its indices start again."""
    return max(1, *(len(material[name]) for name in COMPONENTS))


def entry_of(material: Node, name: str, indices: Indices) -> Indices:
    """The positions in the field `name` for material indices.

    Indices cycle, and a short field repeats its last value.
    """
    return np.minimum(indices % period(material), len(material[name]) - 1)


def component(material: Node, name: str, indices: Indices) -> Table:
    """The values of the field `name` for material indices, clamped to the range from 0 to 1."""
    values: Table = material[name]
    if not len(values):
        return np.zeros((len(indices), *values.shape[1:]))
    return values[entry_of(material, name, indices)].clip(0, 1)


def line_colours(material: Node, indices: Indices) -> Table:
    """The colours of lines and points, which are not lit: the diffuse colour, unless only another one is given."""
    emissive = component(material, "emissiveColor", indices)
    if "diffuseColor" not in material.values:
        if emissive.any():
            return emissive
        ambient = component(material, "ambientColor", indices)
        if np.ptp(ambient, 1).any():
            return ambient
    diffuse = component(material, "diffuseColor", indices)
    return (diffuse + emissive).clip(0, 1).round(8) if emissive.any() else diffuse


class Palette:
    """The entries `indices` of a Material, with ambientColor shared out between ambientIntensity and emissiveColor."""

    def __init__(self, material: Node, indices: Indices, textured: bool) -> None:
        self.diffuse = component(material, "diffuseColor", indices)
        self.rest = np.column_stack([component(material, name, indices) for name in NOT_DIFFUSE])
        self.ambient_intensity: float | None = None
        if not np.array_equal(material["ambientColor"], USUAL_AMBIENT):
            self._share_ambient(component(material, "ambientColor", indices), textured)

    def _share_ambient(self, ambient: Table, textured: bool) -> None:
        diffuse = self.diffuse
        share = min(1.0, float((ambient * diffuse).sum() / ((diffuse * diffuse).sum() or 1)))
        # An emissive colour would pale a texture.
        if not textured and np.abs(ambient - share * diffuse).max() > FAINT_AMBIENT:
            lit = diffuse > 0
            share = min(1.0, float((ambient[lit] / diffuse[lit]).min())) if len(diffuse) == 1 and lit.any() else 0.0
            emissive = self.rest[:, NOT_DIFFUSE["emissiveColor"]]
            emissive[:] = (emissive + AMBIENT_LIGHT * (ambient - share * diffuse)).clip(0, 1).round(6)
        self.ambient_intensity = tidy(share, 4)

    @property
    def is_emissive_only(self) -> bool:
        """Whether lights have no effect on the material. That is how authors gave precomputed lighting."""
        return not (self.diffuse.any() or self.rest[:, NOT_DIFFUSE["specularColor"]].any() or self.rest[:, -1].any())

    def values(self, diffuse: Table | None, rest: Table) -> Values:
        values: Values = {} if diffuse is None else {"diffuseColor": tuple(diffuse.tolist())}
        if self.ambient_intensity is not None:
            values["ambientIntensity"] = self.ambient_intensity
        numbers = tuple(rest.tolist())
        return values | {name: numbers[columns] for name, columns in NOT_DIFFUSE.items()}


def entry_values(material: Node, index: int, textured: bool) -> Values:
    """The fields of the VRML97 Material for one entry. A fast path handles plain materials without arrays."""
    if not index and "ambientColor" not in material.values:
        values: Values = {}
        for name, entries in material.values.items():
            if name in COMPONENTS and len(entries):
                first = entries[0].tolist()
                numbers = first if isinstance(first, list) else [first]
                if min(numbers) >= 0 and max(numbers) <= 1:
                    values[name] = tuple(first) if numbers is first else first
        if len(values) == len(material.values):
            return values
    indices = np.array([index], np.int32)
    palette = Palette(material, indices, textured)
    diffuse = material["diffuseColor"]
    # Some exporters brighten a model with a diffuse colour above 1. No legal value looks the same, so it stays.
    shown = diffuse[entry_of(material, "diffuseColor", indices)].clip(0) if len(diffuse) else palette.diffuse
    return palette.values(shown[0], palette.rest[0])


class ColorNodes:
    """Makes Color nodes; a Material's whole list is written once, however many shapes use it."""

    def __init__(self, factory: NodeFactory) -> None:
        self._factory = factory
        self._whole: dict[tuple[Node, str], Node] = {}

    def of(self, material: Node, colours: Table, used: Indices, indices: Indices) -> tuple[Node, Indices]:
        """A Color node that has `colours` for the sorted entries `used`, and `indices` as indices into it."""
        for name in ("diffuseColor", "emissiveColor"):
            written = material[name]
            if len(written) and np.array_equal(written[entry_of(material, name, used)], colours):
                if (material, name) not in self._whole:
                    made = self._factory.make_auxiliary("Color", {"color": written.clip(0, 1)})
                    self._whole[material, name] = made
                    copy_origin(made, "color", material, name)
                return self._whole[material, name], np.where(indices < 0, -1, entry_of(material, name, indices))
        positions = np.searchsorted(used, indices).astype(np.int32)
        return self._factory.make_auxiliary("Color", {"color": colours}), np.where(indices < 0, -1, positions)
