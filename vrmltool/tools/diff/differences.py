"""Compares two worlds."""

import math
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np

from vrmltool.common.diagnostics import CallError, WorldError, quoted
from vrmltool.common.limits import deep_recursion
from vrmltool.common.part_options import LENGTH_FORM, MILLIMETRES, PartOptions, millimetres
from vrmltool.model.loading import World
from vrmltool.runtime.simulation import RunOptions
from vrmltool.runtime.simulation.selecting import PartFinder
from vrmltool.tools.diff.changes import Change
from vrmltool.tools.diff.descriptions import box_around, by_part, part_change
from vrmltool.tools.diff.lost_text import lost_text_errors
from vrmltool.tools.diff.model import Model
from vrmltool.tools.diff.node_changes import OutlineChanges
from vrmltool.tools.diff.outline import Outline
from vrmltool.tools.diff.part_changes import ShapeChange, shape_changes
from vrmltool.tools.diff.prototypes import prototype_changes
from vrmltool.tools.diff.shape_pairing import ShapePairing
from vrmltool.tools.diff.shapes import Digests, Shape, rough_keys


class Comparison:
    """Runs both worlds, which changes their nodes. Raises WorldError past a limit, and CallError for a wrong option.

    The unit and the axis are those of the new world. With `only` among the options, nothing but parts is compared.
    `unread` has an error for each file that might hold further changes, and could not be read.
    Each world needs a sink of its own.
    """

    def __init__(self, old: World, new: World, run: RunOptions, tolerance: str | float = 0.0) -> None:
        self.new = Model(new, run)
        self.options = self.new.request.parts
        self.old = Model(old, replace(run, parts=self.options))
        self.old.tolerance = self.new.tolerance = _in_file_units(tolerance, self.options)
        self._check_part_names()
        digests = Digests()
        self.old_shapes = [Shape(self.old, number, digests) for number in range(len(self.old.draws))]
        self.new_shapes = [Shape(self.new, number, digests) for number in range(len(self.new.draws))]
        self.shapes: list[ShapeChange] = []
        self.other_changes: list[Change] = []
        # A world's absurd numbers may overflow, and then they differ.
        with np.errstate(all="ignore"), deep_recursion(new.limits):
            if self.options.only:
                self.shapes = shape_changes(ShapePairing(self.old_shapes, self.new_shapes))
            else:
                self._compare_everything()
        self.unread = self._unread_files()
        if self.is_same:
            self.unread += lost_text_errors(self.old.reading_losses, self.new.reading_losses)

    @property
    def is_same(self) -> bool:
        return not (self.shapes or self.other_changes)

    @cached_property
    def changes(self) -> list[Change]:
        """One Change for each kind of change in each part, and one for each other node and each route."""
        with np.errstate(all="ignore"):
            of_parts = [part_change(changes) for changes in by_part(self.shapes)]
        return list(dict.fromkeys([*of_parts, *self.other_changes]))

    def as_json(self) -> dict[str, Any]:
        return {
            "same": self.is_same and not self.unread,
            "unit": "mm" if self.options.unit else None,
            "old_size": self._size(self.old_shapes),
            "new_size": self._size(self.new_shapes),
            "changes": [asdict(change) for change in self.changes],
        }

    def _compare_everything(self) -> None:
        # 1. Pair the entries of the two outlines.
        old = Outline(self.old, rough_keys(self.old_shapes))
        new = Outline(self.new, rough_keys(self.new_shapes))
        outlines = OutlineChanges(old, new)

        # 2. Pair the shapes. Of several that look alike, those that stand in the same place of the outline go together.
        for shapes, outline in ((self.old_shapes, old), (self.new_shapes, new)):
            for shape, context in zip(shapes, outline.contexts, strict=True):
                shape.context = context
                shape.context_key = outlines.contexts.key(context)
        pairing = ShapePairing(self.old_shapes, self.new_shapes)

        # 3. Compare each pair, and list what has no counterpart.
        self.shapes = shape_changes(pairing)
        changes = outlines.changes([*pairing.same, *pairing.changed], self.shapes)
        changes += prototype_changes(self.old, self.new)
        self.other_changes = list(dict.fromkeys(changes))

    def _check_part_names(self) -> None:
        """Raise CallError for a name among the options that neither world has."""
        patterns = (*self.options.only, *self.options.hide)
        if not patterns:
            return
        in_old = PartFinder(self.old.world.scene, self.old.names)
        in_new = PartFinder(self.new.world.scene, self.new.names)
        for pattern in patterns:
            if not in_old.find(pattern):
                in_new.require(pattern)

    def _unread_files(self) -> list[WorldError]:
        of_old, of_new = self.old.unread_files(), self.new.unread_files()
        errors = [error for key, error in (of_old | of_new).items() if key not in of_old or key not in of_new]
        return list({error.diagnostic: error for error in errors}.values())

    def _size(self, shapes: list[Shape]) -> list[float] | None:
        shown = [shape for shape in shapes if shape.is_shown]
        if not shown:
            return None
        size = np.ptp(box_around(shown), axis=0) * self.options.scale
        return [float(f"{length:.12g}") for length in size]


def _in_file_units(tolerance: str | float, options: PartOptions) -> float:
    """Return a tolerance such as "0.1mm" or 0.002 as a number of the file's units. Raises CallError."""
    try:
        length = float(tolerance)
    except ValueError:
        try:
            length = millimetres(tolerance) / (options.unit or MILLIMETRES["m"])
        except ValueError:
            length = math.nan
    if not 0 <= length < math.inf:
        raise CallError(f"the tolerance must be a number or {LENGTH_FORM}; {quoted(str(tolerance))} is not")
    return length
