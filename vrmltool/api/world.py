"""A world that a program holds, changes and saves."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from inspect import currentframe
from os import PathLike
from pathlib import Path
from traceback import walk_stack
from typing import Any

import numpy as np

from vrmltool.api import node as api
from vrmltool.api import standard as _classes  # noqa: F401 - The classes need their helpers before any node is made.
from vrmltool.api.geometry import world_matrix
from vrmltool.api.node import Found, LiveList, find_among, unwrap, wrap
from vrmltool.common.diagnostics import CallError, Diagnostic, Sink, did_you_mean, quoted
from vrmltool.common.limits import deep_recursion
from vrmltool.common.maths import Floats
from vrmltool.common.source import Source
from vrmltool.files.outputs import Output, Writer
from vrmltool.files.urls import resolver_for
from vrmltool.files.vrml_names import check_name_for_vrml
from vrmltool.files.writing import is_stream, packed_for
from vrmltool.language.links.finding import links_of, write_back
from vrmltool.language.links.inputs import files_read_by
from vrmltool.language.links.moving import move_links
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.scene.coercion import coerce
from vrmltool.language.scene.graph import check_graph
from vrmltool.language.scene.node import NO_FILE, reachable
from vrmltool.language.scene.placing import ROOTS
from vrmltool.language.scene.writer import to_document
from vrmltool.language.schema import Dialect, FieldSpec, Trait
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.model import loading
from vrmltool.model.snapshot.placement import Hierarchy
from vrmltool.runtime.simulation.names import Names
from vrmltool.runtime.simulation.scripts.browser import route

EMPTY = Source(NO_FILE.name, Dialect.VRML97.header)


class LossWarning(UserWarning):
    """Geometry or behaviour is missing from a result. Where the command line exits 1, Python gets this."""


@contextmanager
def warning_of_losses(sink: Sink) -> Iterator[None]:
    """Issue a LossWarning for each loss that the block reports to the sink."""
    known = set(sink.diagnostics)
    yield
    for diagnostic in sink.diagnostics:
        if diagnostic.lost and diagnostic not in known:
            warnings.warn(str(diagnostic), LossWarning, stacklevel=_callers_level())


def _callers_level() -> int:
    """The `stacklevel` at which a warning points at the calling program's line."""
    for level, (frame, _) in enumerate(walk_stack(currentframe())):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("vrmltool", "contextlib"):
            return level
    return 1


class World:
    """VRML97 nodes and routes, whatever dialect they were read from. `World(nodes)` makes a new one."""

    def __init__(self, nodes: api.Node | Iterable[api.Node] = ()) -> None:
        self._world = replace(loading.load_world(EMPTY, Sink()), scene=Scene(), source=NO_FILE)
        self._inline_urls: dict[Node, tuple[str, ...]] = {}  # The URLs from which each Inline was loaded.
        self._roots: LiveList | None = None
        self._routes: LiveList | None = None
        if isinstance(nodes, api.Node):
            nodes = [nodes]
        self.add(*nodes)

    def __repr__(self) -> str:
        return f"<World of {len(self.roots)} roots, from {self._world.source.name}>"

    @classmethod
    def _from_loaded(cls, loaded: loading.World) -> "World":
        world = cls()
        world._world = loaded
        world._inline_urls = {node: node["url"] for node in loaded.scene.nodes if Trait.INLINE in node.kind.traits}
        world._synchronised()
        return world

    @property
    def roots(self) -> list[api.Node]:
        """The root nodes. Changing this list changes the world."""
        self._roots = LiveList.over(self._world.scene.roots, self._roots, self)
        return self._roots

    @property
    def routes(self) -> list[api.Route]:
        """The routes, each with `source`, `source_field`, `target` and `target_field`. The list may be changed too."""
        self._routes = LiveList.over(self._world.scene.routes, self._routes, self)
        return self._routes

    @property
    def version(self) -> str:
        """The dialect that it was written in: "1.0", "draft", "97", "x3d" or "inventor"."""
        return self._world.dialect.value

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What has been reported while reading it, and since. `vrmltool.validate` checks much more."""
        return self._world.sink.diagnostics

    def __getitem__(self, name: str) -> Any:
        """The last node with this DEF name."""
        names = self._names()
        if name not in names:
            raise KeyError(f"no node is named {name!r}; {did_you_mean(name, names) or 'see find()'}")
        return wrap(names[name])

    def __iter__(self) -> Iterator[api.Node]:
        return iter(self.roots)

    def __contains__(self, name: str) -> bool:
        return name in self._names()

    def _names(self) -> dict[str, Node]:
        return {node.name: node for node in reachable(self._world.scene.roots) if node.name}

    def find(self, node_class: type[Found]) -> list[Found]:
        """All its nodes of a class, in the order of the text; not those inside PROTOs and inlined files."""
        return find_among(self._world.scene.roots, node_class)

    def matrix(self, node: api.Node | str) -> Floats:
        """The 4 by 4 matrix from a node's coordinates to the world's, by the fields as they are now.

        For a group, those are the coordinates of its children. A node that is used twice counts at its first place.
        A name may reach into PROTOs and Inlines. Raises CallError if the node has no place in the world.
        """
        scene = self._synchronised().scene
        return world_matrix(node, Names(scene), Hierarchy(scene))

    def add(self, *parts: "api.Node | World") -> None:
        """Add root nodes. A World gives its roots and its routes."""
        nodes: list[Node] = []
        routes: list[api.Route] = []
        for part in parts:
            if isinstance(part, World):
                nodes += map(unwrap, part.roots)
                routes += part.routes
            else:
                nodes.append(unwrap(part))
        _check_new(nodes, ROOTS)
        self.roots.extend(map(wrap, nodes))
        self.routes.extend(routes)
        _count_holders(reachable(nodes, _held))

    def route(self, source: api.Node | str, event_out: str, target: api.Node | str, event_in: str) -> None:
        """Add a ROUTE. Raises ValueError for a wrong event or for types that differ."""
        sender = unwrap(self[source] if isinstance(source, str) else source)
        receiver = unwrap(self[target] if isinstance(target, str) else target)
        new = route(sender, event_out, receiver, event_in)
        if new not in self._world.scene.routes:
            self.routes.append(wrap(new))

    def copy(self) -> "World":
        return World._from_loaded(self._synchronised().copy())

    def dumps(self) -> str:
        """The world as VRML97, in the canonical layout and with its comments. URLs stay as they are."""
        return format_document(self._document(), self._world.limits)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write it whole or not at all, gzipped for .wrz and .gz, with relative URLs that work from there.

        Its own file, and any that it reads, is replaced only with `overwrite`. What is written is VRML97, so it
        raises CallError for a name such as .x3d or .iv.
        """
        check_name_for_vrml(Path(path))
        self._write(Path(path), overwrite, str.encode)

    def _write(self, path: Path, overwrite: bool, encode: Callable[[str], bytes]) -> None:
        """Write what `encode` makes of the world's text, as `save` describes."""
        document = self._document()
        world = self._world
        own = world.scene.document
        if own and own.is_xml and world.source.path and path.is_file() and path.samefile(world.source.path):
            raise CallError(f"{quoted(path.name)} is XML, and is not rewritten in place; choose another name")
        inputs: list[Path] = []
        if path.is_file() and not overwrite:
            inputs += [*files_read_by([document], world.files.options), *world.files.resolver.found]
            inputs += [file.path for file in document.files.values() if file.path]
        if not is_stream(path):
            with deep_recursion(world.limits):
                links = links_of(document)
            homes = {link.file.path.parent for link in links if link.file.path}
            resolver = resolver_for(document.source.path, world.files.options, path.parent, *homes)
            move_links(links, document.source, path, resolver, world.sink)
            write_back(links)
        text = encode(format_document(document, world.limits))
        stored = packed_for(path, text)
        Writer(lambda: inputs).write(Output(path), stored, is_text=stored is text)

    def _document(self) -> tree.Document:
        loaded = self._synchronised()
        _check_route_ends(loaded.scene)
        return to_document(loaded.scene, loaded.limits)

    def _synchronised(self) -> loading.World:
        """The loaded world, after checking the program's changes and expanding its new instances and Inlines."""
        world = self._world
        scene = world.scene
        _check_new(scene.roots, ROOTS)
        present = reachable(scene.roots, _held)
        with deep_recursion(world.limits), warning_of_losses(world.sink):
            for node in present:
                if node.file is NO_FILE:
                    node.file = world.source  # Its URLs are now relative to this world.
                check_writable_arrays(node)
                if isinstance(node.kind, Prototype) and node.inner is None:
                    world.loader.prototypes.expander.expand(node)
                elif Trait.INLINE in node.kind.traits and self._inline_urls.get(node) != node["url"]:
                    self._inline_urls[node] = node["url"]
                    world.loader.load_inline(node)
            check_graph(scene.roots, world.sink, world.limits)
        _count_holders(present)
        scene.nodes = list(present)
        scene.names = {node.name: node for node in present if node.name}
        return world


def _check_route_ends(scene: Scene) -> None:
    """Raise ValueError if a route leads to or from a node that the program has made but has not added to the world."""
    new_ends: list[Node] = []
    for connection in scene.routes:
        new_ends += [end for end in (connection.source, connection.target) if not end.syntax]
    if not new_ends:
        return
    present = reachable(scene.roots)
    for node in new_ends:
        if node not in present:
            raise ValueError(f"{node!r} has a route, but is not in the world; add it")


def _check_new(nodes: list[Node], spec: FieldSpec) -> None:
    """Check that the nodes which a program has put into a list fit there. A file's nodes are left to `validate`."""
    new = [node for node in nodes if getattr(node, "file", NO_FILE) is NO_FILE]
    if new:
        coerce(new, spec)


def _held(node: Node) -> list[Node]:
    """The nodes that a node holds, after checking the ones that the program has put into its lists."""
    for name in node.kind.node_fields:
        value = node.values.get(name)
        if isinstance(value, list):
            _check_new(value, node.kind.fields[name])
    return node.held()


def writable_arrays(node: Node) -> list[str]:
    """Return the fields whose arrays a program may have changed in place."""
    return [name for name, value in node.values.items() if isinstance(value, np.ndarray) and value.flags.writeable]


def check_writable_arrays(node: Node) -> None:
    """Check the arrays that a program may have changed in place, and invalidate the caches for their node."""
    for name in writable_arrays(node):
        node.revision += 1
        if not np.isfinite(node[name]).all():
            raise ValueError(f"{name} of {node!r} takes finite numbers")


def _count_holders(nodes: Iterable[Node]) -> None:
    """Record how many nodes hold each shared node, so that a Shape's helpers know when to copy it."""
    held: list[Node] = []
    for node in nodes:
        held += node.held()
    for part, holders in Counter(held).items():
        recorded = part.notes.holders if part.notes else 1
        if holders > recorded:
            part.annotate().holders = holders
