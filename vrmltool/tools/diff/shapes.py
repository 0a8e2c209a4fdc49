"""One drawn shape of a model, with the measures and the keys by which it is paired and compared."""

from collections.abc import Callable, Hashable
from functools import cache, cached_property

import numpy as np

from vrmltool.common.maths import Floats, lengths, transform_points
from vrmltool.language.scene import Node
from vrmltool.language.scene.node import new_node
from vrmltool.language.scene.writer import legal_name
from vrmltool.language.schema import VRML97, Image
from vrmltool.model.geometry import Mesh
from vrmltool.tools.diff.entries import Context
from vrmltool.tools.diff.files import Linked, digest_of
from vrmltool.tools.diff.model import Model
from vrmltool.tools.diff.values import NOISE, TOLERANCE, Value, Values

# A Text is drawn in the fonts that we have, so its mesh does not show all that these fields ask for.
FONT_FIELDS = ("family", "style", "language")
DEFAULT_FONT = new_node(VRML97["FontStyle"], {})


class Digests:
    """Short keys for large arrays. Each is worked out once, however often USE repeats a mesh or a texture."""

    def __init__(self) -> None:
        self.of_mesh: Callable[[Mesh], bytes] = cache(lambda mesh: digest_of(mesh.points, mesh.indices))
        self.of_attribute: Callable[[Mesh, str], bytes] = cache(_attribute_digest)
        self.textures: dict[Node, tuple[Linked, ...]] = {}


def _attribute_digest(mesh: Mesh, name: str) -> bytes:
    return digest_of(*(getattr(mesh, name) or ()))


class Shape:
    """The draw with this number. `mesh` is its unit mesh, which all spheres share, for example."""

    def __init__(self, model: Model, number: int, digests: Digests) -> None:
        self.model = model
        self.number = number
        self.draw = model.draws[number]
        self.mesh = self.draw.mesh.unit
        self.part = model.parts[number]
        self.name = self.part.name and legal_name(self.part.name)  # So `pin.1` and its upgrade `pin_1` are one.
        self.is_shown = bool(model.shown[number])
        self.context = Context()  # The comparison sets this and its key, once the outlines are paired.
        self.context_key: Hashable = None
        self._digests = digests

    @property
    def label(self) -> str:
        return self.model.label(self.part.node)

    @property
    def matrix(self) -> Floats:
        """The matrix from `mesh` to the world."""
        return np.asarray(self.model.draws.matrices[self.number])

    @property
    def box(self) -> Floats:
        return np.asarray(self.model.draws.tight_boxes[self.number])

    @property
    def points(self) -> Floats:
        return transform_points(self.matrix, self.mesh.points)

    @property
    def own_size(self) -> Floats:
        """Its extent in the world, along its own axes."""
        return np.asarray(np.ptp(self.mesh.box, axis=0) * lengths(self.matrix[:3, :3].T))

    @cached_property
    def precision(self) -> float:
        """The least distance that tells two of its points apart."""
        size = float((self.box[1] - self.box[0]).max())
        distance = float(np.abs(self.box).max())
        return max(TOLERANCE * size + NOISE * distance, 1e-300)

    @property
    def tolerance(self) -> float:
        """How far its points may move along each axis without counting as a change."""
        return max(self.precision, self.model.tolerance)

    @property
    def texture(self) -> tuple[Linked, ...]:
        """Its texture's pixels or movie, or the URLs of a missing one. It is empty if there is none."""
        reference = self.draw.appearance.texture
        if not (reference and self.mesh.triangle_count):
            return ()
        known, files = self._digests.textures, self.model.files
        if reference.node not in known:
            if isinstance(reference.source, Image):
                pixels = reference.load()
                known[reference.node] = (files.of_pixels(reference.node.kind.name, pixels),) if pixels else ()
            else:
                known[reference.node] = files.of_field(reference.node, reference.field, reference.source)
        return known[reference.node]

    @property
    def text(self) -> Values:
        """The words and the font of a Text. It is empty for any other geometry."""
        geometry = self.draw.geometry
        if geometry.kind.name != "Text":
            return {}
        font = geometry.node_at("fontStyle") or DEFAULT_FONT
        values = {name: Value(font[name]) for name in FONT_FIELDS}
        values["string"] = Value(geometry["string"])
        return values

    @property
    def mesh_key(self) -> bytes:
        return self._digests.of_mesh(self.mesh)

    @cached_property
    def look_key(self) -> Hashable:
        return self.draw.appearance.material, tuple(linked.key for linked in self.texture)

    @property
    def crease_angle(self) -> float:
        angle: float = self.draw.geometry.values.get("creaseAngle", 0.0)
        return round(min(max(angle, 0.0), np.pi), 3)

    @cached_property
    def exact_key(self) -> Hashable:
        """A key that is equal only for shapes with the very same numbers, as most in a comparison have."""
        mesh, appearance, digest = self.mesh, self.draw.appearance, self._digests.of_attribute
        form = self.mesh_key, self.matrix.tobytes(), tuple(self.text.values())
        normals = digest(mesh, "normals") if mesh.explicit_normals is not None else None
        shading = mesh.solid, self.crease_angle, normals
        mapping = None
        if self.texture:
            files = tuple(linked.content or linked.address for linked in self.texture)
            mapping = files, appearance.repeats, appearance.texture_rows, digest(mesh, "tex_coords")
        return form, shading, appearance.material, digest(mesh, "colours"), mapping, self.is_shown


def rough_keys(shapes: list[Shape]) -> list[int]:
    """Return a key for each shape of a model that mostly stays the same while the shape does."""
    if not shapes:
        return []
    boxes = shapes[0].model.draws.tight_boxes.round(4) + 0.0
    return [hash((box.tobytes(), shape.look_key)) for shape, box in zip(shapes, boxes, strict=True)]
