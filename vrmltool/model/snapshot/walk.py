"""The one walk of the drawn scene, with its guards, and the walks that build on it to list draws and obstacles."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from vrmltool.common.diagnostics import quoted
from vrmltool.common.diagnostics.catalogue.running import MISSING_GEOMETRY
from vrmltool.common.diagnostics.catalogue.scene import RECURSION
from vrmltool.common.limits import deep_recursion
from vrmltool.common.maths import FLOAT32_MAX
from vrmltool.language.scene import Node
from vrmltool.language.schema import Trait
from vrmltool.model.geometry import Mesh, MeshCache
from vrmltool.model.loading import World
from vrmltool.model.snapshot.camera import Camera
from vrmltool.model.snapshot.draws import Draw, Draws
from vrmltool.model.snapshot.instance_counts import InstanceCounter
from vrmltool.model.snapshot.lights import Light, LightScope, light_of
from vrmltool.model.snapshot.looks import Appearance, appearance_of
from vrmltool.model.snapshot.painting import Paints
from vrmltool.model.snapshot.placement import Placement, enter, top_of
from vrmltool.model.snapshot.selection import Selection
from vrmltool.model.snapshot.textures import TextureCache

State = TypeVar("State")


class Assets(NamedTuple):
    """A world, with the caches that all its walks share and the parts that the user has selected or painted."""

    world: World
    meshes: MeshCache
    textures: TextureCache
    selection: Selection | None = None
    paints: Paints | None = None


class Figure(NamedTuple):
    """A group from another world, such as an avatar, of which only the shapes are shown in this one."""

    group: Node
    assets: Assets
    movie_times: Mapping[Node, float]


class Walk(ABC, Generic[State]):
    """Visits each place of each node that is shown, in the order of the scene, handing a state from parent to child.

    Scripts can make a scene cyclic, deep or huge after it is loaded. So a cycle is reported and cut, and WorldError is
    raised past the limits on depth and instances. A subclass says what is done at groups and at other nodes.
    """

    sought: tuple[Trait, ...]  # A group that USE repeats very often is skipped if it shows no node with these traits.

    def __init__(self, assets: Assets, movie_times: Mapping[Node, float]) -> None:
        self._assets = assets
        self._movie_times = movie_times
        self._sink = assets.world.sink
        self._limits = assets.world.limits

    def run(self, camera: Camera | None, state: State, figures: Sequence[Figure] = ()) -> None:
        """Walk the scene as `camera` sees it, and then the figures, as if they were among its root nodes."""
        scene = self._assets.world.scene
        self._camera = camera
        self._visits = 0
        self._path: set[Node] = set()
        self._counter = InstanceCounter(scene, self._limits, self.sought)
        with deep_recursion(self._limits), np.errstate(all="ignore"):
            self._in_figure = False
            top = top_of(scene)
            top_state = self._descend(top, state, None)
            if top_state is None:
                return
            # Each figure is walked with the caches and the movie times of its own world.
            own_assets, own_movie_times = self._assets, self._movie_times
            self._in_figure = True
            for figure in figures:
                self._assets, self._movie_times = figure.assets, figure.movie_times
                self._descend(enter(figure.group, top, camera), top_state, None)
            self._assets, self._movie_times = own_assets, own_movie_times

    @abstractmethod
    def visit_group(self, group: Placement, outer: State) -> State | None:
        """Return the state for the children of a group or of the root, or None to leave them out."""

    @abstractmethod
    def visit_leaf(self, node: Node, group: Placement, state: State) -> None:
        """Handle a child that is not a grouping node."""

    def resolve(self, shape: Node) -> tuple[Node, Mesh, Appearance] | None:
        """Return a Shape's geometry node, mesh and appearance, or None if it draws nothing."""
        geometry = shape.node_at("geometry")
        if not geometry:
            return None
        mesh = self._assets.meshes.of(geometry)
        if not mesh:
            return None
        return geometry, mesh, appearance_of(shape.node_at("appearance"), self._assets.textures, self._movie_times)

    def _descend(self, group: Placement, outer: State, selected: bool | None) -> State | None:
        """Walk a group's children, and return their state. `selected` is the group's status in the selection."""
        state = self.visit_group(group, outer)
        if state is None:
            return None
        children = group.children
        limits = self._limits
        selection = self._assets.selection
        self._visits += len(children)
        if self._visits > limits.instances:
            raise limits.refusal("instances", children[0].place(), "the number of nodes, with each USE counted,")
        for node in children:
            if Trait.GROUP not in node.kind.traits:
                if self._in_figure and Trait.SHAPE not in node.kind.traits:
                    continue
                # Only shapes are left out. The lights and Viewpoints of a hidden group still work.
                if not (selection and Trait.SHAPE in node.kind.traits) or selection.status(node, selected):
                    self.visit_leaf(node, group, state)
            elif len(self._path) >= limits.depth:
                raise limits.refusal("depth", node.place(), "the depth of nesting")
            elif node in self._path:
                message = f"{quoted(node.name or node.kind.name)} has come to contain itself"
                self._sink.report(RECURSION, node.place(), message, lost=True)
            elif not self._counter.may_skip(node):
                self._path.add(node)
                status = selection.status(node, selected) if selection else None
                self._descend(enter(node, group, self._camera), state, status)
                self._path.remove(node)
        return state


class DrawWalk(Walk[LightScope]):
    """Flattens the scene, as it is made, into `draws` and the `lights` that no group confines."""

    sought: tuple[Trait, ...] = (Trait.SHAPE, Trait.GLOBAL_LIGHT)

    def __init__(
        self, assets: Assets, movie_times: Mapping[Node, float], camera: Camera | None, figures: Sequence[Figure] = ()
    ) -> None:
        super().__init__(assets, movie_times)
        self.lights: list[Light] = []
        self.is_view_dependent = False  # Whether another camera might give another result.
        self._found: list[Draw] = []
        self._shapes: dict[Node, tuple[Node, Mesh, Appearance] | None] = {}
        self._elements = 0
        self.run(camera, LightScope(), figures)
        with deep_recursion(self._limits), np.errstate(all="ignore"):
            self.draws = self._within_range(Draws(self._found))
        if assets.paints:
            self.draws = assets.paints.applied_to(self.draws)

    def visit_group(self, group: Placement, outer: LightScope) -> LightScope | None:
        if group.node and Trait.VIEW_DEPENDENT in group.node.kind.traits:
            self.is_view_dependent = True
        own = []
        for node in group.children:
            if Trait.LIGHT in node.kind.traits and Trait.GLOBAL_LIGHT not in node.kind.traits:
                light = light_of(node, group.matrix)
                if light:
                    own.append(light)
        return LightScope(tuple(own), outer) if own else outer

    def visit_leaf(self, node: Node, group: Placement, state: LightScope) -> None:
        if Trait.SHAPE in node.kind.traits:
            if node not in self._shapes:
                self._shapes[node] = self.resolve(node)
            if resolved := self._shapes[node]:
                self._add(Draw(node, group, state, *resolved))
        elif Trait.GLOBAL_LIGHT in node.kind.traits:
            light = light_of(node, group.matrix)
            if light:
                self.lights.append(light)

    def _add(self, draw: Draw) -> None:
        self._elements += len(draw.mesh.indices)
        if self._elements > self._limits.drawn_triangles:
            what = "the number of triangles, with each USE counted,"
            raise self._limits.refusal("drawn_triangles", draw.shape.place(), what)
        if len(self._found) >= self._limits.shapes:
            raise self._limits.refusal("shapes", draw.shape.place(), "the number of shapes, with each USE counted,")
        self._found.append(draw)

    def _within_range(self, draws: Draws) -> Draws:
        centres, edges = draws.boxes
        fits = (np.abs(centres) + np.abs(edges).sum(axis=2) <= FLOAT32_MAX).all(axis=1)
        for index in (~fits).nonzero()[0]:
            message = "the Shape is not drawn: its Transforms carry it past the range of a 32-bit float"
            self._sink.report(MISSING_GEOMETRY, draws[index].shape.place(), message, lost=True)
        return draws.where(fits)


class ObstacleWalk(DrawWalk):
    """Lists what the viewer can collide with (6.8), in place of what is drawn."""

    def visit_group(self, group: Placement, outer: LightScope) -> LightScope | None:
        if group.node and group.node.kind.name == "Collision":
            if not group.node["collide"]:
                return None
            if proxy := group.node.node_at("proxy"):
                group.children = [proxy]
        return outer

    def resolve(self, shape: Node) -> tuple[Node, Mesh, Appearance] | None:
        geometry = shape.node_at("geometry")
        return None if geometry and Trait.INTANGIBLE in geometry.kind.traits else super().resolve(shape)
