"""Decides which old shape has become which new one.

Many files name nothing, and `upgrade` may rename what they do name. So shapes that have stayed the same are paired
first, and the rest by ever weaker signs. A name that both worlds have keeps its shapes among themselves. A wrong pair
can only make the report harder to read, because every pair that is not exactly the same is compared afterwards.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable

import numpy as np

from vrmltool.tools.diff.shape_differences import difference
from vrmltool.tools.diff.shapes import Shape

Key = Callable[[Shape], Hashable]
Pair = tuple[Shape, Shape]

NUMBERED = re.compile(r"(_\d+){1,3}$")
NEIGHBOURS = 8  # So many of the nearest shapes are tried as a shape's counterpart.
FEW_DISTANCES = 100_000  # Up to this many distances are simply all worked out.


class ShapePairing:
    """`same` has the pairs that are drawn alike, `changed` the others, and `removed` and `added` what is left."""

    def __init__(self, old: list[Shape], new: list[Shape]) -> None:
        self.removed, self.added = old, new
        self.same: list[Pair] = []
        self.changed: list[Pair] = []
        self._shared_names: set[str | None] = set()

        # 1. Pair the shapes that have not changed at all. Most have the very same numbers, which is quick to see.
        self._same_in_order(lambda shape: (shape.name, _standing(shape), shape.exact_key))
        self._same_in_order(lambda shape: (self._shared_name(shape), _standing(shape), shape.exact_key))
        self._same_by_distance(lambda shape: (shape.name, _standing(shape), shape.look_key))
        self._same_by_distance(lambda shape: (self._shared_name(shape), _standing(shape)))

        # 2. Pair those that look as they did, but stand in another group or are now shown or hidden.
        self._same_in_order(lambda shape: (self._shared_name(shape), shape.exact_key))
        self._same_by_distance(lambda shape: (self._shared_name(shape), shape.is_shown))
        self._changed_by_distance(self._shared_name, _is_same)

        # 3. Pair those that fill the same box, such as one that has another colour.
        self._changed_by_distance(lambda shape: (self._shared_name(shape), shape.is_shown), _is_in_place)

        # 4. Pair those with the same name and look: first the moved, then the scaled, then those with other points.
        #    Where a row of like parts has moved along itself, their order says more than their distances.
        for key in (_size_and_look, _mesh_and_look, _counts_and_look):
            self.changed += self._take(self._in_order(key, only_if_as_many=True))
            self._changed_by_distance(key, lambda old, new: True)

        # 5. Pair those that have another mesh, and then those that have changed and were renamed by an upgrade.
        self._changed_by_distance(lambda shape: (shape.name, shape.is_shown), _may_be_reshaped)
        self._changed_by_distance(lambda shape: (_stem(shape), _counts(shape), shape.look_key), _is_renamed)

    def _shared_name(self, shape: Shape) -> str | None:
        """Return the name of a shape's part, if both worlds still have an unpaired shape with that name."""
        return shape.name if shape.name in self._shared_names else None

    def _same_in_order(self, key: Key) -> None:
        self.same += self._take(self._in_order(key))

    def _same_by_distance(self, key: Key) -> None:
        self.same += self._take(self._by_distance(key, _is_same))

    def _changed_by_distance(self, key: Key, accepts: Callable[[Shape, Shape], bool]) -> None:
        self.changed += self._take(self._by_distance(key, accepts))

    def _groups(self, key: Key) -> list[tuple[list[Shape], list[Shape]]]:
        """Return the old and the new shapes that are still unpaired, for each value of the key that both have."""
        if not (self.removed and self.added):
            return []
        groups: dict[Hashable, tuple[list[Shape], list[Shape]]] = defaultdict(lambda: ([], []))
        for shape in self.removed:
            groups[key(shape)][0].append(shape)
        for shape in self.added:
            groups[key(shape)][1].append(shape)
        return [(old, new) for old, new in groups.values() if old and new]

    def _in_order(self, key: Key, *, only_if_as_many: bool = False) -> list[Pair]:
        """Return pairs of shapes with equal keys, in the order of their scenes."""
        pairs: list[Pair] = []
        for old, new in self._groups(key):
            if len(old) == len(new) or not only_if_as_many:
                pairs += zip(old, new, strict=False)
        return pairs

    def _by_distance(self, key: Key, accepts: Callable[[Shape, Shape], bool]) -> list[Pair]:
        """Return pairs with equal keys that `accepts` agrees to, starting with those whose boxes are most alike."""
        pairs = []
        taken: set[Shape] = set()
        for old_shapes, new_shapes in self._groups(key):
            for old, new in _candidates(old_shapes, new_shapes):
                if old not in taken and new not in taken and accepts(old, new):
                    taken.update((old, new))
                    pairs.append((old, new))
        return pairs

    def _take(self, pairs: list[Pair]) -> list[Pair]:
        """Remove the shapes of these pairs from those that are unpaired, and return the pairs."""
        old_taken = {old for old, _ in pairs}
        new_taken = {new for _, new in pairs}
        self.removed = [shape for shape in self.removed if shape not in old_taken]
        self.added = [shape for shape in self.added if shape not in new_taken]
        self._shared_names = {shape.name for shape in self.removed} & {shape.name for shape in self.added}
        return pairs


def _candidates(old: list[Shape], new: list[Shape]) -> list[Pair]:
    """Return each old shape with its nearest new ones, by the corners of their boxes. The nearest pairs come first."""
    if len(old) == len(new) == 1:
        return [(old[0], new[0])]
    old_corners = np.array([shape.box.ravel() for shape in old])
    new_corners = np.array([shape.box.ravel() for shape in new])
    count = min(NEIGHBOURS, len(new))
    if len(old) * len(new) <= FEW_DISTANCES:
        all_distances = np.linalg.norm(old_corners[:, None] - new_corners, axis=2)
        nearest = all_distances.argsort(axis=1, kind="stable")[:, :count]
        distances = np.take_along_axis(all_distances, nearest, axis=1)
    else:
        from scipy.spatial import KDTree  # It takes a third of a second to import.

        distances, nearest = KDTree(new_corners).query(old_corners, range(1, count + 1))
    cells = distances.argsort(axis=None, kind="stable").tolist()
    return [(old[cell // count], new[nearest.flat[cell]]) for cell in cells]


def _is_in_place(old: Shape, new: Shape) -> bool:
    return bool(np.abs(old.box - new.box).max() <= old.tolerance)


def _is_same(old: Shape, new: Shape) -> bool:
    return _is_in_place(old, new) and not difference(old, new)


def _may_be_reshaped(old: Shape, new: Shape) -> bool:
    """Whether they have a name in common, or else have the same look and boxes that meet."""
    boxes_meet = (np.maximum(old.box[0], new.box[0]) <= np.minimum(old.box[1], new.box[1])).all()
    return bool(old.name or (boxes_meet and old.look_key == new.look_key))


def _stem(shape: Shape) -> str | None:
    """Return a shape's name without what `upgrade` may have added: a number, or its type for want of a name."""
    stem = NUMBERED.sub("", shape.name or "")
    return None if stem in ("", shape.part.node.kind.name) else stem


def _is_renamed(old: Shape, new: Shape) -> bool:
    """Given the same stem, whether one name is the other with more added. `Bolt_1` and `Bolt_2` are two parts."""
    shorter, longer = sorted((old.name or "", new.name or ""), key=len)
    return not shorter or longer.startswith(f"{shorter}_")


def _standing(shape: Shape) -> Hashable:
    return shape.context_key, shape.context.is_switched_off, shape.is_shown


def _counts(shape: Shape) -> Hashable:
    return shape.is_shown, len(shape.mesh.points), shape.mesh.indices.shape


def _counts_and_look(shape: Shape) -> Hashable:
    return shape.name, _counts(shape), shape.look_key


def _mesh_and_look(shape: Shape) -> Hashable:
    return _counts_and_look(shape), shape.mesh_key


def _size_and_look(shape: Shape) -> Hashable:
    return _mesh_and_look(shape), shape.draw.mesh.scale
