"""What blaxxun Contact lets a Script ask about the scene: its root, what a ray meets, and the box around a node."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vrmltool.common.maths import Floats, inverse, transform_normals, transform_points
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.scene.hierarchy import children_of
from vrmltool.language.scene.node import new_node
from vrmltool.language.schema import CHILD, FieldSpec, NodeType
from vrmltool.language.schema.fields import MFFloat, MFInt32, MFNode, SFVec2f, SFVec3f
from vrmltool.language.schema.vrml97 import event_in, event_out, exposed
from vrmltool.model.snapshot import Draws
from vrmltool.model.snapshot.camera import Ray
from vrmltool.model.snapshot.draws import Draw
from vrmltool.model.snapshot.picking import pick
from vrmltool.model.snapshot.walk import DrawWalk
from vrmltool.runtime.simulation.events.router import Delivery
from vrmltool.runtime.simulation.state import RunState

SCENE = NodeType(
    "Scene",
    "scene",
    exposed(MFNode, "children", accepts=CHILD),
    event_in(MFNode, "addChildren", accepts=CHILD),
    event_in(MFNode, "removeChildren", accepts=CHILD),
)
RAY_HIT_INFO = NodeType(
    "RayHitInfo",
    "ray hit",
    event_out(MFNode, "hitPath"),
    *(event_out(SFVec3f, name) for name in ("hitPoint", "hitNormal", "hitPointLocal", "hitNormalLocal")),
    event_out(SFVec2f, "hitTexCoord"),
    event_out(MFFloat, "hitMatrixValues"),  # VRML97 has no type for a matrix, so js/contact.js makes hitMatrix of this.
    event_out(MFInt32, "hitInfo"),
)


class SceneQueries:
    def __init__(self, state: RunState) -> None:
        self.root = new_node(SCENE, {})  # This node's children are the world's root nodes.
        self._state = state
        self._latest_walk: tuple[tuple[int, int, Node | None], Draws] | None = None

    def behaviour(self, node: Node, spec: FieldSpec) -> Delivery:
        """Let events to the root change the world's root nodes."""
        state = self._state

        def deliver(nodes: Sequence[Node]) -> None:
            roots = state.world.scene.roots
            if spec.name == "addChildren":
                nodes = list(dict.fromkeys([*roots, *nodes]))
            elif spec.name == "removeChildren":
                leaving = set(nodes)
                nodes = [root for root in roots if root not in leaving]
            state.registry.replace_roots(nodes)
            state.router.emit(node, "children", list(nodes))

        return deliver

    def ray_hit(self, start: Floats, end: Floats, within: Node | None) -> Node | None:
        """Return a RayHitInfo node for the first surface from `start` to `end`, or None if there is none.

        With `within`, only that node is searched, and the points are in the coordinates of its parent.
        """
        length = float(np.linalg.norm(end - start))
        if not length:
            return None
        hit = pick(self._draws(within), Ray(start, (end - start) / length))
        if hit is None or hit.distance > length:
            return None
        matrix = hit.draw.matrix
        to_local = inverse(matrix)
        vectors = {
            "hitPoint": hit.point,
            "hitNormal": hit.normal,
            "hitPointLocal": transform_points(to_local, hit.point),
            "hitNormalLocal": transform_normals(to_local, hit.normal[None])[0],
        }
        values = {
            **{name: tuple(vector.tolist()) for name, vector in vectors.items()},
            "hitTexCoord": hit.texture_coordinate,
            "hitMatrixValues": MFFloat.array(matrix.T.ravel()),
            "hitPath": self._path(hit.draw, within),
        }
        return self._state.registry.adopt_node(new_node(RAY_HIT_INFO, values))

    def bounds(self, node: Node) -> Floats | None:
        """Return the least and the greatest corner of what a node draws, in the coordinates of its parent."""
        return self._draws(node).bounds

    def _draws(self, within: Node | None) -> Draws:
        state = self._state
        within = None if within is self.root else within
        # The scene changes only by events, so the rays of one call can share a walk.
        key = state.router.cascade, state.router.events, within
        if self._latest_walk is None or self._latest_walk[0] != key:
            assets = state.views.assets
            if within:
                assets = assets._replace(world=replace(state.world, scene=Scene(roots=[within])))
            self._latest_walk = key, DrawWalk(assets, {}, state.viewer.eye()).draws
        return self._latest_walk[1]

    def _path(self, draw: Draw, within: Node | None) -> list[Node]:
        """List the nodes from the root down to the geometry. A PROTO instance comes before the node that it is."""
        from_root = within is None or within is self.root
        path = [self.root] if from_root else []
        siblings: Sequence[Node] = [within] if within and not from_root else self._state.world.scene.roots
        groups = [place.node for place in draw.placement.path() if place.node]
        for node in [*groups, draw.shape]:
            written = next((sibling for sibling in siblings if sibling.standard is node), node)
            while isinstance(written.kind, Prototype) and written.inner:
                path.append(written)
                written = written.inner.roots[0]
            path.append(node)
            siblings = children_of(node)
        return [*path, draw.geometry]
