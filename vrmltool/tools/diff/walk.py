"""The walk that lists all that a world can show, and every place where a node stands."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from vrmltool.common.maths import IDENTITY, Floats, compose
from vrmltool.language.scene import Node, standard_nodes
from vrmltool.language.scene.hierarchy import TRANSFORM_FIELDS, children_of
from vrmltool.language.schema import CHILD, Trait
from vrmltool.model.snapshot import Draw, Placement
from vrmltool.model.snapshot.lights import LightScope
from vrmltool.model.snapshot.placement import finest_level
from vrmltool.model.snapshot.walk import Assets, DrawWalk


@dataclass(eq=False, slots=True)
class Visit:
    """One place of a built-in node in the hierarchy. Each USE gives another. The top of the world has no node."""

    node: Node | None
    parent: "Visit | None" = None
    position: int = 0  # Its number among its parent's children.
    written_as: Node | None = None  # The node itself, or the outermost PROTO instance that stands for it.
    is_shown: bool = True  # Whether it is shown at load, to a viewer who is near enough for the finest level.
    is_chosen: bool = True  # It is false for the choices and levels that the parent itself passes over.
    matrix: Floats = field(default_factory=lambda: IDENTITY)  # As in a Placement.
    members: Sequence[Node] = ()  # A group's children as they were written, with PROTO instances.
    chosen_position: int | None = None  # The child that a Switch or an LOD shows.
    next_position: int = 0  # The walk has passed the children before this one.


class WholeWalk(DrawWalk):
    """Lists the draws, with those of every choice of each Switch and of every level of each LOD.

    `visits` has each parent before its children. `live` holds the nodes that events can change.
    """

    sought = (Trait.SHAPE, Trait.VIEWPOINT, Trait.LIGHT, Trait.POINTING_SENSOR, Trait.REGION_SENSOR)

    def __init__(self, assets: Assets, live: Container[Node]) -> None:
        self.visits: list[Visit] = []
        self._live = live
        self._groups: dict[Placement, Visit] = {}
        self._visit_by_draw: dict[int, Visit] = {}
        super().__init__(assets, {}, None)
        self.visits_of_draws = [self._visit_by_draw[id(draw)] for draw in self.draws]

    def visit_group(self, group: Placement, outer: LightScope) -> LightScope | None:
        node = group.node
        if node is None or group.parent is None:
            visit = Visit(None, members=self._assets.world.scene.roots)
            self.visits.append(visit)
        else:
            visit = self._record(node, group.parent)
            visit.members = children_of(node)
            if Trait.CHOOSER in node.kind.traits:
                visit.chosen_position = node["whichChoice"] if "whichChoice" in node.kind.fields else finest_level(node)
                group.children = standard_nodes(visit.members, CHILD)
            elif Trait.TRANSFORM in node.kind.traits and node in self._live and not all(node["scale"]):
                # Authors hide a group by a scale of 0 until an event makes it grow, so its shapes must stay comparable.
                group.matrix = group.parent.matrix @ _without_zero_scale(node)
                visit.is_shown = False
            visit.matrix = group.matrix
        self._groups[group] = visit
        return super().visit_group(group, outer)

    def visit_leaf(self, node: Node, group: Placement, state: LightScope) -> None:
        visit = self._record(node, group)
        if visit.is_shown or Trait.SHAPE in node.kind.traits:
            super().visit_leaf(node, group, state)

    def _add(self, draw: Draw) -> None:
        super()._add(draw)
        self._visit_by_draw[id(draw)] = self.visits[-1]

    def _record(self, node: Node, group: Placement) -> Visit:
        """Note the next child of a group. The walk passes over some children, so its position has to be searched."""
        parent = self._groups[group]
        position = parent.next_position
        while parent.members[position].standard is not node:
            position += 1
        parent.next_position = position + 1
        is_chosen = parent.chosen_position in (None, position)
        is_shown = parent.is_shown and is_chosen
        visit = Visit(node, parent, position, parent.members[position], is_shown, is_chosen, group.matrix)
        self.visits.append(visit)
        return visit


def _without_zero_scale(transform: Node) -> Floats:
    values = {name: transform[name] for name in TRANSFORM_FIELDS}
    values["scale"] = tuple(factor or 1.0 for factor in values["scale"])
    return compose(*values.values())
