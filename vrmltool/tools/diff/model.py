"""The snapshot of one world that a comparison works on."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from vrmltool.common.diagnostics import WorldError
from vrmltool.common.diagnostics.catalogue.reading import UNREADABLE_FILE, UNUSABLE_FILE
from vrmltool.language.scene import Node, Prototype
from vrmltool.language.scene.hierarchy import subtrees
from vrmltool.model.loading import World
from vrmltool.model.snapshot import Draws, Placement
from vrmltool.model.snapshot.parts import Part, instance_names, parts_of
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.runtime.simulation.events.wiring import latest
from vrmltool.tools.diff.events import Events
from vrmltool.tools.diff.files import LinkedFiles
from vrmltool.tools.diff.values import Value, value_of
from vrmltool.tools.diff.walk import WholeWalk


class Model:
    """A world at load, after its Scripts have started. Making one runs the world, and may raise WorldError."""

    def __init__(self, world: World, run: RunOptions) -> None:
        self.world = world
        self.tolerance = 0.0  # The user's tolerance for lengths, in the file's own units.
        # These are taken before the run, which leaves times of day and the Scripts' own state in the fields.
        self.reading_losses = list(world.sink.losses)
        self.written = {node: dict(node.values) for node in subtrees(world.scene.roots)}
        self.events = Events(world.scene, list(self.written))
        with simulate(world, replace(run, parts=replace(run.parts, must_match=False))) as simulation:
            self.walk = WholeWalk(simulation.views.assets, self.events.live)
            self.bound = simulation.bound
        self.names = simulation.names
        self.request = simulation.views.request
        self.files = LinkedFiles(world, simulation.views.textures)
        self.draws: Draws = self.walk.draws
        self.lights = tuple(self.walk.lights)
        self.shown = np.array([visit.is_shown for visit in self.walk.visits_of_draws], bool)
        self._instance_names = instance_names(world.scene)

    @cached_property
    def parts(self) -> list[Part]:
        """The part that each draw belongs to."""
        by_draw = {}
        for part in parts_of(self.draws, self._instance_names):
            by_draw.update(dict.fromkeys(part.draws, part))
        return [by_draw[number] for number in range(len(self.draws))]

    @cached_property
    def extent(self) -> float:
        """The longest side of the box around all shapes, or 0 if there are none."""
        if not self.draws:
            return 0.0
        return float(np.ptp(self.draws.tight_boxes.reshape(-1, 3), axis=0).max())

    def written_value(self, node: Node, field: str) -> Any:
        """Return what a field held before the world ran."""
        values = self.written.get(node, node.values)
        if field in values:
            return values[field]
        if isinstance(node.kind, Prototype) and field not in node.values:
            return latest(node, field)  # An EXTERNPROTO has the defaults of its definition.
        return node.kind.defaults.get(field)

    def value(self, node: Node, field: str) -> Value:
        """Return the written value of a field that holds no nodes, with its URLs followed."""
        spec, value = node.kind.fields[field], self.written_value(node, field)
        if spec.resource:
            return Value(self.files.of_field(node, field, value))
        return value_of(spec, value, self.tolerance)

    def unread_files(self) -> dict[Hashable, WorldError]:
        """Return an error for each file that is there and was not read, or only in part. See `LinkedFiles.unread`."""
        errors = dict(self.files.unread)
        for loss in self.world.sink.losses:
            if loss.code in (UNREADABLE_FILE, UNUSABLE_FILE):
                errors[object()] = WorldError.at(
                    UNREADABLE_FILE, loss.place, f"{loss.message}, so it cannot be compared"
                )
        return errors

    def name_of(self, node: Node | None) -> str | None:
        """Return a built-in node's DEF name, or that of the PROTO instance which it stands for."""
        return self._instance_names.get(node, node.name) if node else None

    def label(self, node: Node) -> str:
        """Return a node's name, or else one such as `Shape#3`."""
        return self.name_of(node) or self.names.label(node)

    def where(self, node: Node) -> tuple[str, int]:
        """Return the file and the line of a node, or of the outermost PROTO instance that it stands for."""
        location = self._instances.get(node, node).place().locate()
        return location.file, location.line

    @cached_property
    def _instances(self) -> dict[Node | None, Node]:
        return {node.standard: node for node in reversed(self.written) if isinstance(node.kind, Prototype)}

    def named_groups(self, placement: Placement) -> list[tuple[str, Placement]]:
        """Return the groups with names from the top of the world down to a placement."""
        groups = []
        for group in placement.path():
            if name := self.name_of(group.node):
                groups.append((name, group))
        return groups
