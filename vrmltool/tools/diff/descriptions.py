"""Describes shapes that have changed in one way, and gives the Change of each part."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from vrmltool.common.diagnostics import plural
from vrmltool.common.maths import Floats, box_of, lengths, rotation_of_matrix
from vrmltool.language.scene import Node
from vrmltool.tools.diff.changes import TIMES, Change, joined, numbers_text
from vrmltool.tools.diff.part_changes import ShapeChange
from vrmltool.tools.diff.shapes import Shape
from vrmltool.tools.diff.values import NOISE, TOLERANCE


def by_part(changes: Sequence[ShapeChange]) -> list[list[ShapeChange]]:
    """Divide the changes into those of one kind in one part."""
    groups: dict[Hashable, list[ShapeChange]] = defaultdict(list)
    for change in changes:
        shape = change.shape
        groups[shape.model, shape.part.draws[0], change.verb, shape.is_shown].append(change)
    return list(groups.values())


def part_change(changes: list[ShapeChange]) -> Change:
    """Return the Change for those shapes of one part that have changed in one way."""
    shape = changes[0].shape
    part, model = shape.part, shape.model
    which, node = "", part.node
    if len(changes) < len(part.draws):
        node = shape.draw.shape
        which = model.label(node) if len(changes) == 1 else f"{len(changes):,} of its {len(part.draws):,} shapes"
    description = Description(changes, part.node)
    within = tuple(name for name, group in model.named_groups(part.placement) if group.node is not part.node)
    detail = joined(which, description.text())
    old_box, new_box = _box_numbers(description.old), _box_numbers(description.new)
    return Change(changes[0].verb, "part", shape.label, detail, *model.where(node), within, old_box, new_box)


class Description:
    """Puts changes with one verb into words. `subject` is the node whose name will stand before them, if any."""

    def __init__(self, changes: Sequence[ShapeChange], subject: Node | None) -> None:
        self._changes = changes
        self._first = changes[0]
        self._subject = subject
        self._unit = unit_text(self._first.shape)
        self.old = [change.old for change in changes if change.old]
        self.new = [change.new for change in changes if change.new]

    def text(self) -> str:
        by_verb = {
            "moved": self._moved,
            "resized": self._resized,
            "reshaped": self._reshaped,
            "recoloured": self._recoloured,
        }
        text = by_verb.get(self._first.verb, self._added_or_removed)()
        if any(shape.is_shown for shape in (*self.old, *self.new)):
            return text
        return joined(text, "in a choice or a level that is not shown")

    def _added_or_removed(self) -> str:
        if self.old and self.new:
            return "it is now shown" if self._first.verb == "added" else "it is no longer shown"
        shapes = self.old or self.new
        middle = _lengths_text(box_around(shapes).mean(axis=0), shapes)
        return f"{size_text(shapes)}{self._unit} at {middle}"

    def _moved(self) -> str:
        if len({change.manner for change in self._changes}) > 1:
            return "not all in the same way"
        motion = self._first.motion
        assert motion is not None
        turned = turn_text(motion[:3, :3])
        shift = motion[:3, 3]
        if turned:
            shift = box_around(self.new).mean(axis=0) - box_around(self.old).mean(axis=0)
        shifted = ""
        if not turned or np.abs(shift).max() > max(shape.tolerance for shape in self.new):
            shifted = f"by {_lengths_text(shift, self.new)}{self._unit}"
        return joined(shifted, turned, self._carrier(np.asarray))

    def _resized(self) -> str:
        before, after = size_text(self.old), size_text(self.new)
        is_askew = (np.count_nonzero(self.new[0].matrix[:3, :3].round(4), axis=0) > 1).any()
        if len(self.new) == 1 and is_askew:
            # The box around a shape that stands askew says little, so this is its size along its own axes.
            before = _lengths_text(self.old[0].own_size, self.old, TIMES)
            after = _lengths_text(self.new[0].own_size, self.new, TIMES)
        return joined(f"from {before} to {after}{self._unit}", self._carrier(_scales))

    def _reshaped(self) -> str:
        if form := self._first.difference.form:
            return form
        before = sum(shape.mesh.triangle_count for shape in self.old)
        after = sum(shape.mesh.triangle_count for shape in self.new)
        return f"from {before:,} to {plural(after, 'triangle')}" if before != after else "other points or faces"

    def _recoloured(self) -> str:
        first, *others = dict.fromkeys(change.difference.surface for change in self._changes)
        return f"{first}, and {plural(len(others), 'other change')}" if others else first

    def _carrier(self, aspect: Callable[[Floats], Floats]) -> str:
        """Name the outermost group around the subject whose matrix has changed in some aspect, if there is one."""
        if self._subject is None:
            return ""
        old, new = self.old[0], self.new[0]
        old_groups = dict(old.model.named_groups(old.draw.placement))
        for group in new.draw.placement.path():
            if group.node is self._subject:
                break
            name = new.model.name_of(group.node)
            if name is None or name not in old_groups:
                continue
            if not np.allclose(aspect(old_groups[name].matrix), aspect(group.matrix), NOISE, NOISE):
                return f"with {name}"
        return ""


def box_around(shapes: Sequence[Shape]) -> Floats:
    """Return the box around some shapes of one model, in the file's units."""
    boxes = shapes[0].model.draws.tight_boxes[[shape.number for shape in shapes]]
    return box_of(boxes.reshape(-1, 3))


def size_text(shapes: Sequence[Shape]) -> str:
    return _lengths_text(np.ptp(box_around(shapes), axis=0), shapes, TIMES)


def unit_text(shape: Shape) -> str:
    return " mm" if shape.model.request.parts.unit else ""


def turn_text(linear: Floats, otherwise: str = "turned") -> str:
    """Describe the linear part of a motion. `otherwise` is the word for one that is neither a turn nor a mirroring.

    For a shape that keeps its size, that means that it is flat, so that its points do not tell all of the rotation.
    """
    if np.allclose(linear, np.eye(3), 0, TOLERANCE / 10):
        return ""
    if not np.allclose(linear.T @ linear, np.eye(3), 0, 10 * TOLERANCE):
        return otherwise
    if np.linalg.det(linear) < 0:
        return "mirrored"
    *axis, angle = rotation_of_matrix(linear)
    return f"turned {math.degrees(angle):.4g}\N{DEGREE SIGN} about {numbers_text(np.round(axis, 3))}"


def _lengths_text(numbers: Floats, shapes: Sequence[Shape], separator: str = " ") -> str:
    """Write lengths in the user's unit. Those that are only noise for shapes of this size are written as 0."""
    scale = shapes[0].model.request.parts.scale
    return numbers_text(numbers * scale, separator, noise=shapes[0].precision * scale / 10)


def _box_numbers(shapes: Sequence[Shape]) -> tuple[float, ...] | None:
    if not shapes:
        return None
    box = box_around(shapes) * shapes[0].model.request.parts.scale
    return tuple(float(f"{number:.12g}") for number in box.flat)


def _scales(matrix: Floats) -> Floats:
    return lengths(matrix[:3, :3].T)
