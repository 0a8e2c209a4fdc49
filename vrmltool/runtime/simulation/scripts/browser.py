"""The Browser, whose services Scripts and Anchors call on (4.12.10)."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from vrmltool.common.budget import Quantity
from vrmltool.common.diagnostics import quoted
from vrmltool.common.diagnostics.catalogue.running import IDLE_INPUT
from vrmltool.common.source import Source
from vrmltool.files.folders import relative_path
from vrmltool.language.scene import Node, Prototype, Route, Scene
from vrmltool.language.scene.node import new_node
from vrmltool.language.schema import FieldSpec, Trait
from vrmltool.language.schema.fields import MFNode
from vrmltool.model.loading.url_targets import target as url_target
from vrmltool.runtime.simulation.events.wiring import latest
from vrmltool.runtime.simulation.scripts.browser_node import BROWSER
from vrmltool.runtime.simulation.scripts.scene_queries import SCENE, SceneQueries

if TYPE_CHECKING:
    from vrmltool.runtime.simulation.runtime import Runtime


class Browser:
    """What an engine may ask of the simulation (4.12.10). There is one for each simulation.

    Events are queued: they are delivered after the engine's method has returned. Events go by any of the names that a
    ROUTE may use; a wrong name, or a route between different types, raises ValueError.
    """

    def __init__(self, runtime: "Runtime") -> None:
        self.world = runtime.world
        self.options = runtime.options
        self.cleanup = ExitStack()  # It is closed after every Script's shutdown, so engines end their processes in it.
        self.frame_rate = 1 / self.options.step
        self.queries = SceneQueries(runtime)
        self._runtime = runtime
        # The same text again gives the same source, so that its faults count once.
        self._source = lru_cache(lambda file, text: Source(f"{file.name} (createVrmlFromString)", text, file.path))

    @property
    def timestamp(self) -> float:
        """The current cascade's timestamp in seconds since 1970, which is also the time for `Date`."""
        return self._runtime.clock.timestamp

    @property
    def speed(self) -> float:
        """The speed of the bound NavigationInfo."""
        return self._runtime.stacks.navigation.speed

    @property
    def world_url(self) -> str:
        """The file's name alone, so that a run does not depend on where the world lies, and cannot learn it."""
        source = self.world.source
        return source.path.name if source.path else source.name

    @property
    def node(self) -> Node:
        """The Browser itself as a node, whose fields `read`, `post` and routes can reach."""
        return self._runtime.browser_node.node

    def base_url(self, script: Node) -> str:
        """Return the folder of the Script's file as a URL relative to the world: empty, or ending in a slash."""
        own, world = script.file.path, self.world.source.path
        folder = relative_path(own.parent, world.parent).as_posix() if own and world else "."
        return "" if folder == "." else f"{folder}/"

    def adopt(self, scene: Scene) -> None:
        """Start the routes, sensors and Scripts of a scene that the engine has loaded itself."""
        self._runtime.registry.adopt(scene)

    def adopt_node(self, node: Node) -> Node:
        """Adopt one new node as a scene of its own, which counts in the budget while it is in use. Returns the node."""
        scene = Scene(roots=[node], nodes=[node])
        self.world.budget.spend(Quantity.COPIES, 1, node.place(), scene)
        self.adopt(scene)
        return node

    def copy(self, node: Node) -> Node:
        """Return a node with the same field values, and so with the same children. It has no name and no routes."""
        if node.kind in (BROWSER, SCENE):
            raise ValueError(f"the {node.kind.name} cannot be copied")
        values = {name: value for name, value in node.values.items() if node.kind.fields[name].holds_value}
        twin = new_node(node.kind, values, node.file, node.syntax)
        if isinstance(node.kind, Prototype) and node.kind.definition:
            self.world.loader.prototypes.expander.expand(twin)
        elif Trait.INLINE in node.kind.traits:
            self.world.loader.load_inline(twin)
        return self.adopt_node(twin)

    def emit(self, script: Node, name: str, value: Any) -> None:
        """Send one of the Script's own eventOuts. Its plain fields are changed with `script.store`."""
        self._runtime.scripts.emit(script, event_out(script, name).name, value)

    def read(self, node: Node, name: str) -> Any:
        """Return the value of any node's field, or the latest event of its eventOut."""
        spec = node.kind.fields.get(name)
        name = (spec if spec and spec.holds_value else event_out(node, name)).name
        if node.kind is BROWSER:
            return self._runtime.browser_node.read(name)
        return list(self.world.scene.roots) if node.kind is SCENE else latest(node, name)

    def post(self, node: Node, name: str, value: Any) -> None:
        """Send an event straight to any node's eventIn, as directOutput allows."""
        name = event_in(node, name).name
        self._runtime.reporter.report_posted(node, name, value)
        self._runtime.browser_node.note_direct_event(node, name)
        self._runtime.router.post(self._runtime.wiring.inlet(node, name), value)

    def add_route(self, source: Node, event_out: str, target: Node, event_in: str) -> None:
        self._runtime.registry.change_route(route(source, event_out, target, event_in), adding=True)

    def delete_route(self, source: Node, event_out: str, target: Node, event_in: str) -> None:
        self._runtime.registry.change_route(route(source, event_out, target, event_in), adding=False)

    def create_from_string(self, script: Node, text: str) -> list[Node]:
        """Parse VRML text and return its root nodes. Faults go to the sink. Raises WorldError past a limit."""
        where = script.place("url")
        scene = self.world.loader.fragment(self._source(where.file, text), where)
        self.adopt(scene)
        return list(scene.roots)

    def create_from_url(self, script: Node, urls: Sequence[str], target: Node, event_in: str) -> None:
        """Load the first usable URL, and send its root nodes to the target's MFNode eventIn."""
        spec = target.kind.event_in(event_in)
        if spec is None or spec.type is not MFNode:
            raise ValueError(f"{quoted(target.kind.name)} has no MFNode eventIn {quoted(event_in)}")
        loader = self.world.loader
        tried = [url_target(self.world.files.resolver, script, "url", url) for url in urls if url.strip()]
        if loaded := loader.load_linked(tried, script, script.place("url")):
            scene = loader.own_copy(loaded, script)  # The loader shares the scenes of static files.
            self.adopt(scene)
            self.post(target, event_in, list(scene.roots))

    def replace_world(self, script: Node, nodes: Sequence[Node]) -> None:
        """Replace the world's root nodes when the cascade ends."""
        self._runtime.reporter.report(script, "replaceWorld", list(nodes))
        self._runtime.replace_world(nodes)

    def load_url(self, script: Node, urls: Sequence[str], parameters: Sequence[str] = ()) -> None:
        """Bind the Viewpoint that `#NAME` names. Any other URL is traced, and not followed."""
        self._runtime.reporter.report(script, "loadURL", tuple(urls))
        for url in filter(None, map(str.strip, urls)):
            address, _, name = url.partition("#")
            if not name or address not in ("", self.world_url):
                return
            named = self._runtime.names.near(script, name)
            viewpoint = named and named.standard
            if viewpoint and Trait.VIEWPOINT in viewpoint.kind.traits:
                self._runtime.stacks.set_bind(viewpoint, True, must_jump=True)
                return
            self.world.sink.report(IDLE_INPUT, script.place("url"), f"no Viewpoint is named {quoted(name)}")

    def set_description(self, script: Node, text: str) -> None:
        """Show the text in a trace."""
        self._runtime.reporter.report(script, "setDescription", text)

    def print(self, script: Node, text: str) -> None:
        """Show the text in a trace."""
        self._runtime.reporter.report(script, "print", text)


def event_in(node: Node, name: str) -> FieldSpec:
    if spec := node.kind.event_in(name):
        return spec
    raise ValueError(f"{quoted(node.kind.name)} has no eventIn {quoted(name)}")


def event_out(node: Node, name: str) -> FieldSpec:
    if spec := node.kind.event_out(name):
        return spec
    raise ValueError(f"{quoted(node.kind.name)} has no eventOut {quoted(name)}")


def route(source: Node, sent: str, target: Node, received: str) -> Route:
    out, into = event_out(source, sent), event_in(target, received)
    if out.type is not into.type:
        raise ValueError(f"{quoted(sent)} sends {out.type.name}, but {quoted(received)} takes {into.type.name}")
    return Route(source, out.name, target, into.name)
