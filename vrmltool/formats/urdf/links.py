"""Finds the Joints and Segments of a world, and divides what is drawn among the links that they make."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vrmltool.common.maths import Floats
from vrmltool.formats.writing.job import ExportJob
from vrmltool.language.scene import Node, Prototype, Scene, standard_nodes
from vrmltool.language.schema import CHILD
from vrmltool.model.snapshot import Draw
from vrmltool.model.snapshot.lights import LightScope
from vrmltool.model.snapshot.placement import Placement
from vrmltool.model.snapshot.walk import DrawWalk


class Segment(NamedTuple):
    node: Node
    matrix: Floats  # To the world from the Segment's coordinates.


@dataclass(eq=False)
class Link:
    """A rigid body, which is all that lies below one Joint and below no other. The world's own link has no Joint."""

    joint: Node | None = None
    placement: Placement | None = None  # Where the Joint stands.
    parent: "Link | None" = None
    segments: list[Segment] = field(default_factory=list)
    visual: list[Draw] = field(default_factory=list)
    collision: list[Draw] | None = None  # None means that the link collides with the shapes that it shows.


def instances_in(scene: Scene) -> list[Node]:
    """Return the instances of PROTOs, through all Inlines and other PROTOs."""
    return [node for scope in scene.scopes() for node in scope.nodes if isinstance(node.kind, Prototype)]


def value_of(node: Node, name: str, *types: str) -> Any:
    """Return a field's value, or None if it is not declared with one of these types. Each file has its own PROTOs."""
    declared = node.kind.fields.get(name)
    if declared is None or declared.type.name not in types or name not in node.kind.defaults:
        return None
    return node[name]


def name_of(node: Node, job: ExportJob) -> str | None:
    """Return the DEF name of an instance, or else its field `name`."""
    outer_name = job.names.get(node.standard) if node.standard else None
    return outer_name or node.name or value_of(node, "name", "SFString") or None


def links_of(job: ExportJob) -> list[Link]:
    """Return the world's link, and then one for each place of each Joint. A parent comes before its children."""
    instances = instances_in(job.simulation.world.scene)
    # H-Anim has a Joint too, but it has no axis.
    joints = _by_standard_node([node for node in instances if "jointAxis" in node.kind.fields], "Joint")
    segments = _by_standard_node(instances, "Segment")
    surfaces = _by_standard_node(instances, "Surface")

    # 1. Give each group, with its Segment and its shapes, to the link of the nearest Joint above it.
    walk = _RobotWalk(job, {})
    links = [Link()]
    owners: dict[Placement | None, Link] = {None: links[0]}
    for group in walk.groups:
        link = owners[group.parent]
        if group.node in joints:
            link = Link(joints[group.node], group, link)
            links.append(link)
        if group.node in segments:
            link.segments.append(Segment(segments[group.node], group.matrix))
        owners[group] = link
    for draw in walk.draws:
        owners[draw.placement].visual.append(draw)

    # 2. As in Choreonoid, a link with Surfaces collides with their `collision` nodes and with nothing else.
    if outermost := _outermost_surfaces(walk.groups, surfaces):
        _add_collision_shapes(job, surfaces, [owners[surface] for surface in dict.fromkeys(outermost.values())])
    return links


def _by_standard_node(instances: list[Node], type_name: str) -> dict[Node | None, Node]:
    """Map the built-in nodes that a walk meets to the instances of this type that they stand for."""
    return {node.standard: node for node in instances if node.kind.name == type_name and node.standard}


def _outermost_surfaces(
    groups: list[Placement], surfaces: dict[Node | None, Node]
) -> dict[Placement | None, Placement]:
    """Map each group that is a Surface, or lies below one, to the outermost such Surface."""
    outermost: dict[Placement | None, Placement] = {}
    for group in groups:
        if group.parent in outermost:
            outermost[group] = outermost[group.parent]
        elif group.node in surfaces:
            outermost[group] = group
    return outermost


def _add_collision_shapes(job: ExportJob, surfaces: dict[Node | None, Node], links: list[Link]) -> None:
    """Walk the scene with each Surface showing its `collision` nodes. `links` has the link of each outermost one."""
    walk = _RobotWalk(job, surfaces)
    outermost = _outermost_surfaces(walk.groups, surfaces)
    # The two walks differ only inside Surfaces, so they meet the outermost ones in the same order.
    shapes: dict[Placement, list[Draw]] = {surface: [] for surface in outermost.values()}
    for draw in walk.draws:
        if draw.placement in outermost:
            shapes[outermost[draw.placement]].append(draw)
    for link, draws in zip(links, shapes.values(), strict=False):
        if link.collision is None:
            link.collision = []
        link.collision += draws


class _RobotWalk(DrawWalk):
    """Also lists the groups, because a Joint or a Segment counts even if it draws nothing."""

    def __init__(self, job: ExportJob, surfaces: dict[Node | None, Node]) -> None:
        self.groups: list[Placement] = []
        self._surfaces = surfaces
        super().__init__(job.simulation.views.assets, {}, job.view.camera)

    def visit_group(self, group: Placement, outer: LightScope) -> LightScope:
        self.groups.append(group)
        if surface := self._surfaces.get(group.node):
            group.children = standard_nodes(value_of(surface, "collision", "MFNode") or [], CHILD)
        return outer
