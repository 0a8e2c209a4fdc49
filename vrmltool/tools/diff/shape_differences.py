"""Says how one drawn shape differs from another.

Shapes are compared as faces in the world, with a colour, a normal and texture coordinates at each corner. So the order
of the points and of the faces makes no difference, and neither does the diagonal along which a flat face is cut.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import IDENTITY, Floats, inverse, transform_normals, transform_points
from vrmltool.model.snapshot.looks import MATERIAL_FIELDS
from vrmltool.tools.diff.changes import joined, numbers_text
from vrmltool.tools.diff.elements import Elements, same_elements, same_sets
from vrmltool.tools.diff.files import are_same
from vrmltool.tools.diff.shapes import Shape
from vrmltool.tools.diff.values import SHADE, TOLERANCE, Value, difference_text, differences


class Difference(NamedTuple):
    """How a shape has changed. It is empty, and false, if it has not."""

    motion: Floats | None = None  # The matrix that takes the old shape to the new one, if it is moved or resized.
    is_reshaped: bool = False  # Whether no matrix does that.
    surface: str = ""  # How its colours or its texture have changed.
    form: str = ""  # How its smoothing, its sides or its words have.

    def __bool__(self) -> bool:
        return self.motion is not None or self.is_reshaped or bool(self.surface or self.form)

    def is_rigid(self, old: Shape) -> bool:
        """Whether there is a motion, and it keeps all distances within the old shape."""
        if self.motion is None:
            return False
        # The stretch is weighted by how far the points spread, since a flat shape says nothing of its third axis.
        offsets = old.points - old.box.mean(axis=0)
        spread = offsets.T @ offsets
        linear = self.motion[:3, :3]
        stretch = spread @ (linear.T @ linear - np.eye(3)) @ spread
        allowed = 4 * TOLERANCE * old.tolerance / old.precision
        return bool(np.abs(stretch).max() <= allowed * np.abs(spread).max() ** 2)


def difference(old: Shape, new: Shape) -> Difference:
    """Compare two shapes. Whether they are shown plays no part."""
    pair = _Pair(old, new)
    # The dialects have different defaults for ambient light and for shading, and no words for each other's.
    is_one_dialect = old.model.world.dialect is new.model.world.dialect
    surface = joined(_material_change(old, new, is_one_dialect), pair.texture_change(), pair.colour_change())
    form = joined(*differences(old.text, new.text).values()) if old.text and new.text else ""
    if is_one_dialect and not form:
        form = pair.shading_change()
    motion = None if pair.motion is IDENTITY else pair.motion
    return Difference(motion, pair.motion is None, surface, form)


class _Pair:
    """Two shapes, with the `motion` that lays the old one's faces on the new one's, or None if no matrix does."""

    def __init__(self, old: Shape, new: Shape) -> None:
        self._old, self._new = old, new
        self._before, self._after = old.points, new.points
        self._tolerance = min(old.tolerance, new.tolerance)
        self._precision = min(old.precision, new.precision)
        self.motion: Floats | None = None
        if old.mesh.indices.shape == new.mesh.indices.shape:
            self.motion = next(filter(self._fits, self._likely_motions()), None)

    def _likely_motions(self) -> Iterator[Floats]:
        """Yield the matrices that might take one shape to the other, the simplest first."""
        old, new = self._old, self._new
        old_middle, new_middle = old.box.mean(axis=0), new.box.mean(axis=0)
        old_size, new_size = np.ptp(old.box, axis=0), np.ptp(new.box, axis=0)
        is_same_size = np.abs(old_size - new_size).max() <= old.tolerance

        # 1. The shape is where it was, or is only shifted.
        if np.abs(old.box - new.box).max() <= self._tolerance:
            yield IDENTITY
        if is_same_size:
            yield _affine(np.eye(3), old_middle, new_middle)
        # 2. It is the same mesh under other Transforms.
        if old.mesh_key == new.mesh_key:
            yield new.matrix @ inverse(old.matrix)
        # 3. A matrix was applied to its points, which have kept their order.
        if self._before.shape == self._after.shape:
            start, end = self._before.mean(axis=0), self._after.mean(axis=0)
            old_offsets, new_offsets = self._before - start, self._after - end
            change = np.linalg.lstsq(old_offsets, new_offsets - old_offsets, rcond=TOLERANCE)[0]
            yield _affine(np.eye(3) + change.T, start, end)
        # 4. It is stretched along the axes.
        if not is_same_size:
            factors = np.divide(new_size, old_size, out=np.ones(3), where=old_size > old.tolerance)
            yield _affine(np.diag(factors), old_middle, new_middle)

    def _fits(self, motion: Floats, old_values: Floats | None = None, new_values: Floats | None = None) -> bool:
        """Whether the motion lays the faces on each other, and with them any values that are given for each corner."""
        old = _elements(self._old, transform_points(motion, self._before), motion @ self._old.matrix, old_values)
        new = _elements(self._new, self._after, self._new.matrix, new_values)
        return same_elements(old, new, self._tolerance, self._precision)

    def _has_same_values(self, old_values: Floats, new_values: Floats) -> bool:
        """Whether the corners have the same values. Without a motion, there is no telling which corner became which."""
        if self.motion is None:
            return same_sets(old_values, new_values, SHADE)
        return self._fits(self.motion, old_values, new_values)

    def texture_change(self) -> str:
        old, new = self._old, self._new
        if not are_same(old.texture, new.texture):
            return _other_texture_text(old, new)
        if not new.texture:
            return ""
        first, second = old.draw.appearance, new.draw.appearance
        # The TextureTransform multiplies the coordinates, so with large ones a small change of it shows.
        largest = np.abs(_corner_values(new, "tex_coords")).max(initial=1.0)
        has_same_transform = np.allclose(first.texture_rows, second.texture_rows, TOLERANCE, SHADE / largest)
        is_same = first.repeats == second.repeats and has_same_transform
        if is_same and self.motion is not None:
            is_same = self._has_same_values(_corner_values(old, "tex_coords"), _corner_values(new, "tex_coords"))
        return "" if is_same else "the texture is mapped differently"

    def colour_change(self) -> str:
        old, new = self._old, self._new
        if bool(old.mesh.colours) != bool(new.mesh.colours):
            return f"Color {'added' if new.mesh.colours else 'removed'}"
        if not new.mesh.colours or self._has_same_values(
            _corner_values(old, "colours"), _corner_values(new, "colours")
        ):
            return ""
        return "other values in its Color"

    def shading_change(self) -> str:
        old, new = self._old, self._new
        if not (old.mesh.triangle_count and new.mesh.triangle_count):
            return ""
        if old.mesh.solid != new.mesh.solid:
            return f"its back faces are now {'hidden' if new.mesh.solid else 'drawn'}"
        if old.draw.geometry.kind is not new.draw.geometry.kind:
            return "" if self._has_same_normals() else "its faces are smoothed differently"
        had_normals, has_normals = old.mesh.explicit_normals is not None, new.mesh.explicit_normals is not None
        if had_normals != has_normals:
            return f"Normal {'added' if has_normals else 'removed'}"
        if has_normals:
            return "" if self._has_same_normals() else "other values in its Normal"
        return "" if old.crease_angle == new.crease_angle else "another creaseAngle"

    def _has_same_normals(self) -> bool:
        """Whether the corners have the same normals. Those of a shape whose points have changed follow the points."""
        old, new = self._old, self._new
        before, after = _corner_values(old, "normals"), _corner_values(new, "normals")
        if self.motion is IDENTITY:
            return self._has_same_values(transform_normals(old.matrix, before), transform_normals(new.matrix, after))
        return old.mesh_key != new.mesh_key or bool(np.abs(before - after).max() <= SHADE)


def _affine(linear: Floats, start: Floats, end: Floats) -> Floats:
    """Return the 4 by 4 matrix with this linear part that takes `start` to `end`."""
    matrix = np.eye(4)
    matrix[:3] = np.column_stack((linear, end - linear @ start))
    return matrix


def _corner_values(shape: Shape, name: str) -> Floats:
    """Return a row for each corner of each element, with its colour, its normal or its texture coordinates."""
    mesh = shape.mesh
    attribute = getattr(mesh, name) or mesh.flat_normals()  # The callers know that any other attribute is there.
    return mesh.at_corners(attribute).reshape(mesh.indices.size, -1)


def _elements(shape: Shape, points: Floats, matrix: Floats, corner_values: Floats | None) -> Elements:
    """Return a shape's elements, given its points in the world and the matrix that took them there."""
    vertices, indices = points, shape.mesh.indices
    if corner_values is not None:
        vertices = np.column_stack((points[indices.ravel()], corner_values / SHADE))
        indices = np.arange(indices.size).reshape(indices.shape)
    is_mirrored = np.linalg.det(matrix[:3, :3]) < 0
    return Elements(vertices, indices[:, ::-1] if is_mirrored else indices)


def _material_change(old: Shape, new: Shape, with_ambient: bool) -> str:
    before, after = old.draw.appearance.material, new.draw.appearance.material
    if before == after:
        return ""
    if before is None or after is None:
        return f"Material {'added' if after else 'removed'}"
    phrases = []
    for field, old_value, new_value in zip(MATERIAL_FIELDS, before, after, strict=True):
        first, second = np.array(old_value).ravel(), np.array(new_value).ravel()
        if np.abs(first - second).max() > SHADE and (with_ambient or field != "ambientIntensity"):
            phrases.append(f"{field} from {numbers_text(first)} to {numbers_text(second)}")
    name = new.draw.appearance.name
    return joined(*phrases) + (f" in {name}" if name and phrases else "")


def _other_texture_text(old: Shape, new: Shape) -> str:
    before, after = Value(old.texture), Value(new.texture)
    if not (old.texture and new.texture):
        return f"texture from {before.text if old.texture else 'none'} to {after.text if new.texture else 'none'}"
    if before.text != after.text:
        return difference_text("texture", before, after)
    if old.texture[0].content and new.texture[0].content:
        return f"texture {after.text} has other pixels"
    return f"texture {difference_text('url', before, after)}"
