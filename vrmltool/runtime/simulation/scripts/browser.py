"""The Browser, whose services Scripts and Anchors call on (4.12.10)."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

from vrmltool.common.diagnostics import quoted
from vrmltool.common.diagnostics.catalogue.running import IDLE_INPUT
from vrmltool.common.source import Source
from vrmltool.files.folders import relative_path
from vrmltool.language.scene import Node, Prototype, Route, Scene
from vrmltool.language.scene.node import new_node
from vrmltool.language.schema import FieldSpec, Trait
from vrmltool.language.schema.fields import MFNode
from vrmltool.language.syntax.script_schemes import INLINE_SCHEME
from vrmltool.model.loading.url_targets import bases_of_script, follow_from_any
from vrmltool.model.loading.url_targets import target as url_target
from vrmltool.runtime.simulation.events.wiring import latest
from vrmltool.runtime.simulation.scripts.browser_node import BROWSER, BrowserNode
from vrmltool.runtime.simulation.scripts.scene_queries import SCENE, SceneQueries
from vrmltool.runtime.simulation.state import RunState


class Browser:
    """What an engine may ask of the simulation (4.12.10). There is one for each simulation.

    Events are queued: they are delivered after the engine's method has returned. Events go by any of the names that a
    ROUTE may use; a wrong name, or a route between different types, raises ValueError.
    """

    def __init__(self, state: RunState, browser_node: BrowserNode, emit: Callable[[Node, str, Any], None]) -> None:
        """`emit` sends a value from one of a Script's eventOuts, which is named as it was declared."""
        self.world = state.world
        self.options = state.options
        self.cleanup = ExitStack()  # It is closed after every Script's shutdown, so engines end their processes in it.
        # An engine that expects to wait some seconds for its process calls this. See `Simulation.while_scripts_run`.
        self.put_off_work: Callable[[float], None] | None = None
        self.frame_rate = 1 / self.options.step
        self.queries = SceneQueries(state)
        self._state = state
        self._browser_node = browser_node
        self._emit = emit
        # The same text again gives the same source, so that its faults count once.
        self._source = lru_cache(_source_of_string)
        self._code_file = lru_cache(lambda path: Source(str(path), path=path))

    @property
    def timestamp(self) -> float:
        """The current cascade's timestamp in seconds since 1970, which is also the time for `Date`."""
        return self._state.clock.timestamp

    @property
    def speed(self) -> float:
        """The speed of the bound NavigationInfo."""
        return self._state.stacks.navigation.speed

    @property
    def world_url(self) -> str:
        """The file's name alone, so that a run does not depend on where the world lies, and cannot learn it."""
        return self._state.world_url

    @property
    def node(self) -> Node:
        """The Browser itself as a node, whose fields `read`, `post` and routes can reach."""
        return self._browser_node.node

    def base_url(self, script: Node) -> str:
        """Return the folder of the Script's file as a URL relative to the world: empty, or ending in a slash."""
        script_path, world_path = script.file.path, self.world.source.path
        folder = relative_path(script_path.parent, world_path.parent).as_posix() if script_path and world_path else "."
        return "" if folder == "." else f"{folder}/"

    def named_node(self, script: Node, name: str) -> Node | None:
        """Look up a DEF name in the Script's own scope, and then in those around it."""
        return self._state.names.near(script, name)

    def adopt(self, scene: Scene) -> None:
        """Start the routes, sensors and Scripts of a scene that the engine has loaded itself."""
        self._state.registry.adopt(scene)

    def adopt_node(self, node: Node) -> Node:
        """Adopt one new node as a scene of its own, which counts in the budget while it is in use. Returns the node."""
        return self._state.registry.adopt_node(node)

    def copy(self, node: Node) -> Node:
        """Return a node with the same field values, and so with the same children. It has no name and no routes."""
        if node.kind in (BROWSER, SCENE):
            raise ValueError(f"the {node.kind.name} cannot be copied")
        values = {name: value for name, value in node.values.items() if node.kind.fields[name].holds_value}
        duplicate = new_node(node.kind, values, node.file, node.syntax)
        if isinstance(node.kind, Prototype) and node.kind.definition:
            self.world.loader.prototypes.expander.expand(duplicate)
        elif Trait.INLINE in node.kind.traits:
            self.world.loader.load_inline(duplicate)
        return self.adopt_node(duplicate)

    def emit(self, script: Node, name: str, value: Any) -> None:
        """Send one of the Script's own eventOuts. Its plain fields are changed with `script.store`."""
        self._emit(script, event_out(script, name).name, value)

    def read(self, node: Node, name: str) -> Any:
        """Return the value of any node's field, or the latest event of its eventOut."""
        spec = node.kind.fields.get(name)
        if spec is None or not spec.holds_value:
            spec = event_out(node, name)
        name = spec.name
        if node.kind is BROWSER:
            return self._browser_node.read(name)
        return list(self.world.scene.roots) if node.kind is SCENE else latest(node, name)

    def post(self, node: Node, name: str, value: Any) -> None:
        """Send an event straight to any node's eventIn, as directOutput allows."""
        name = event_in(node, name).name
        self._state.reporter.report_posted(node, name, value)
        self._browser_node.note_direct_event(node, name)
        self._state.router.post(self._state.wiring.inlet(node, name), value)

    def add_route(self, source: Node, event_out: str, target: Node, event_in: str) -> None:
        self._state.registry.change_route(route(source, event_out, target, event_in), adding=True)

    def delete_route(self, source: Node, event_out: str, target: Node, event_in: str) -> None:
        self._state.registry.change_route(route(source, event_out, target, event_in), adding=False)

    def create_from_string(self, script: Node, text: str, *, is_x3d: bool = False) -> list[Node]:
        """Parse VRML text and return its root nodes. Faults go to the sink. Raises WorldError past a limit."""
        where = script.place("url")
        source = self._source(where.file, text, self._bases(script))
        scene = self.world.loader.fragment(source, where, is_x3d=is_x3d)
        self.adopt(scene)
        return list(scene.roots)

    def create_from_url(self, script: Node, urls: Sequence[str], target: Node, event_in: str) -> None:
        """Load the first usable URL, and send its root nodes to the target's MFNode eventIn."""
        spec = target.kind.event_in(event_in)
        if spec is None or spec.type is not MFNode:
            raise ValueError(f"{quoted(target.kind.name)} has no MFNode eventIn {quoted(event_in)}")
        loader = self.world.loader
        bases = self._bases(script)
        tried = [follow_from_any(self.world.files.resolver, url, bases) for url in urls if url.strip()]
        if loaded := loader.load_linked(tried, script, script.place("url")):
            scene = loader.own_copy(loaded, script)  # The loader shares the scenes of static files.
            self.adopt(scene)
            self.post(target, event_in, list(scene.roots))

    def _bases(self, script: Node) -> tuple[Source, ...]:
        """The files that the Script's URLs are relative to. Its code is at the first of its own URLs that works."""
        for url in script["url"]:
            if INLINE_SCHEME.match(url):
                break
            if path := url_target(self.world.files.resolver, script, "url", url).path:
                return bases_of_script(script, self._code_file(path))
        return bases_of_script(script, None)

    def replace_world(self, script: Node, nodes: Sequence[Node]) -> None:
        """Replace the world's root nodes when the cascade ends."""
        self._state.reporter.report(script, "replaceWorld", list(nodes))
        self._state.new_world = list(nodes)

    def load_url(self, script: Node, urls: Sequence[str], parameters: Sequence[str] = ()) -> None:
        """Bind the Viewpoint that `#NAME` names. Any other URL is traced, and not followed."""
        self._state.reporter.report(script, "loadURL", tuple(urls))
        for written in urls:
            url = written.strip()
            if not url:
                continue
            address, _, name = url.partition("#")
            if not name or address not in ("", self.world_url):
                return
            named = self._state.names.near(script, name)
            viewpoint = named and named.standard
            if viewpoint and Trait.VIEWPOINT in viewpoint.kind.traits:
                self._state.stacks.set_bind(viewpoint, True, must_jump=True)
                return
            self.world.sink.report(IDLE_INPUT, script.place("url"), f"no Viewpoint is named {quoted(name)}")

    def set_description(self, script: Node, text: str) -> None:
        """Show the text in a trace."""
        self._state.reporter.report(script, "setDescription", text)

    def print(self, script: Node, text: str) -> None:
        """Show the text in a trace."""
        self._state.reporter.report(script, "print", text)


def _source_of_string(file: Source, text: str, bases: tuple[Source, ...]) -> Source:
    return Source(f"{file.name} (createVrmlFromString)", text, file.path, bases=bases)


def event_in(node: Node, name: str) -> FieldSpec:
    if spec := node.kind.event_in(name):
        return spec
    raise ValueError(f"{quoted(node.kind.name)} has no eventIn {quoted(name)}")


def event_out(node: Node, name: str) -> FieldSpec:
    if spec := node.kind.event_out(name):
        return spec
    raise ValueError(f"{quoted(node.kind.name)} has no eventOut {quoted(name)}")


def route(source: Node, sent: str, target: Node, received: str) -> Route:
    out = event_out(source, sent)
    into = event_in(target, received)
    if out.type is not into.type:
        raise ValueError(f"{quoted(sent)} sends {out.type.name}, but {quoted(received)} takes {into.type.name}")
    return Route(source, out.name, target, into.name)
