"""Frees the nodes that a run has made and can no longer reach, so that only those in use count against the budget.

The collector marks and sweeps, and keeps or frees each scope whole. The budget refunds a scope once it is freed.
"""

import gc
import weakref
from collections.abc import Collection, Iterable

from vrmltool.common.budget import Quantity
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.schema import Element, NodeType
from vrmltool.runtime.simulation.runtime import Runtime

RECLAIMABLE = (Quantity.TEXT, Quantity.COPIES, Quantity.TRIANGLES, Quantity.PIXELS)
# A collection visits every node, so it waits until a count has grown. These are fractions of the count's limit.
FIRST_STEP = 1 / 40
SMALLEST_STEP_NEAR_THE_LIMIT = 1 / 8
GROWTH = 3  # The step to the next collection, as a multiple of what the last one left.


class GarbageCollector:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._budget = runtime.world.budget
        self._scopes_at_load = runtime.registry.scopes_loaded
        self._plan()

    def collect_if_needed(self) -> None:
        """Collect if a count has grown enough. Call this between moments, with no Script running or event queued."""
        runtime = self._runtime
        if runtime.registry.scopes_loaded == self._scopes_at_load or runtime.scripts.has_deferred:
            return
        if any(self._budget.remaining(quantity) < room for quantity, room in self._thresholds.items()):
            self._collect()
            self._plan()

    def _plan(self) -> None:
        self._thresholds = {}  # For each quantity, the remaining budget below which to collect.
        for quantity in RECLAIMABLE:
            allowed = self._budget.allowed(quantity)
            room = self._budget.remaining(quantity)
            in_proportion = GROWTH * (allowed - room) + FIRST_STEP * allowed
            largest_step = max(room / 2, SMALLEST_STEP_NEAR_THE_LIMIT * allowed)
            self._thresholds[quantity] = room - min(in_proportion, largest_step)

    def _collect(self) -> None:
        runtime = self._runtime
        # 1. Mark the nodes and scopes that the world, an active node or a Script's variable leads to.
        held = runtime.scripts.held_nodes()
        if held is None:
            return
        registry, scene = runtime.registry, runtime.world.scene
        roots = [
            *scene.roots,
            *scene.nodes,
            *registry.active,
            *held,
            runtime.browser.node,
            runtime.browser.queries.root,
        ]
        nodes, scopes = _in_use(roots, registry.scopes, runtime.router.targets())
        scopes.add(scene)
        # 2. Make every part of the run forget the rest.
        forgotten = [weakref.ref(scope) for scope in registry.scopes if scope not in scopes]
        if forgotten:
            registry.keep_only(nodes, scopes)
            for part in (runtime.wiring, runtime.scripts, runtime.views.assets.meshes, runtime.views.textures):
                part.keep_only(nodes)
            if any(scope() for scope in forgotten):  # The next collection is planned from what is really left.
                gc.collect()


def _in_use(
    roots: Iterable[Node], scopes: Collection[Scene], targets: dict[Node, list[Node]]
) -> tuple[set[Node], set[Scene]]:
    """Return the nodes and scopes that a field, an eventOut, a route or a shared scope leads to from `roots`."""
    homes: dict[Node, Scene] = {}
    for home in scopes:
        homes.update(dict.fromkeys(home.nodes, home))
    instances = {node.inner: node for node in homes if node.inner and isinstance(node.kind, Prototype)}
    node_valued: dict[NodeType, list[str]] = {}
    nodes: set[Node] = set()
    kept: set[Scene] = set()
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        if node in nodes:
            continue
        nodes.add(node)
        for scope in (homes.get(node), node.inner):
            if scope and scope not in kept:
                kept.add(scope)
                waiting += scope.nodes
                if scope in instances:  # Events leave a PROTO's body through its instance.
                    waiting.append(instances[scope])
        kind = node.kind
        if kind not in node_valued:
            node_valued[kind] = [name for name, spec in kind.fields.items() if spec.type.element is Element.NODE]
        for name in node_valued[kind]:
            if value := node.values.get(name):
                waiting += [value] if isinstance(value, Node) else value
        waiting += targets.get(node, ())
    return nodes, kept
