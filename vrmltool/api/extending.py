"""Node types and Scripts written in Python."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from vrmltool.diagnostics import Sink, printable
from vrmltool.scene import Node, Prototype, new_node
from vrmltool.scene.added_types import ADDED
from vrmltool.scene.builder import build
from vrmltool.scene.classes import assign, class_of
from vrmltool.scene.coercion import coerce
from vrmltool.schema import VRML97, Access, Dialect, FieldSpec, NodeType
from vrmltool.scripting.codes import SCRIPT_ERROR
from vrmltool.simulation import Browser, ScriptEngine, ScriptType
from vrmltool.source.limits import Limits
from vrmltool.source.text import Source
from vrmltool.syntax.parser import parse

Written = TypeVar("Written", bound="PythonScript")


def node_type(interface: str) -> Callable[[Callable[..., Node]], Callable[..., Node]]:
    """Make a node type of a function that takes its fields by name and returns standard nodes.

    `interface` declares the fields as a PROTO does. The type has the function's name.
    """
    fields = _declared(interface)
    if any(spec.access is not Access.FIELD for spec in fields):
        raise ValueError("a type that is expanded once has only fields; a script_type can have events")

    def register(function: Callable[..., Node]) -> Callable[..., Node]:
        kind = Prototype(function.__name__, None, *fields)
        kind.definition = kind
        kind.expansion = lambda node: function(**{name: node[name] for name in kind.fields})
        example = kind.expansion(new_node(kind, {})).kind
        kind.role, kind.also_fits = example.role, example.also_fits
        return _add(kind.name, kind)

    return register


def script_type(interface: str) -> Callable[[type[Written]], Callable[..., Node]]:
    """Make a node type of a PythonScript. `interface` declares its fields and events as a Script does."""
    fields = _declared(interface)
    if any(spec.access is Access.EXPOSED for spec in fields):
        raise ValueError("a Script has no exposedFields")

    def register(written: type[Written]) -> Callable[..., Node]:
        if unhandled := [spec.name for spec in fields if spec.receives and not hasattr(written, spec.name)]:
            raise ValueError(f"{written.__name__} has no method for the eventIn {unhandled[0]}")
        for spec in fields:
            if not spec.receives:
                setattr(written, spec.name, _attribute(spec))
        return _add(written.__name__, ScriptType(lambda node, browser: _Engine(written, node, browser), *fields))

    return register


if TYPE_CHECKING:
    # `script_type` puts a node class in the place of the written one, and type checkers overlook a class's decorators.
    class _Decorated(Node):
        def __init__(self, name: str | None = None, **fields: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...
else:
    _Decorated = object


class PythonScript(_Decorated):
    """The code of a Script. Each eventIn calls the method of its name, with the value and the timestamp.

    Fields are attributes, and assigning to an eventOut sends it.
    """

    node: Node
    browser: Browser

    def initialize(self, timestamp: float) -> None:
        """Called once, before any event."""

    def events_processed(self, timestamp: float) -> None:
        """Called after each cascade in which the Script received events."""

    def shutdown(self, timestamp: float) -> None:
        """Called when the Script leaves the world, or the simulation is closed."""


class _Engine(ScriptEngine):
    """As with any Script, an error is a diagnostic and the world goes on."""

    def __init__(self, written: type[PythonScript], node: Node, browser: Browser) -> None:
        self._script = script = written()
        script.node, script.browser = node, browser

    def initialize(self, timestamp: float) -> None:
        self._call("initialize", timestamp)

    def receive(self, name: str, value: Any, timestamp: float) -> None:
        self._call(name, value, timestamp)

    def events_processed(self, timestamp: float) -> None:
        self._call("events_processed", timestamp)

    def shutdown(self, timestamp: float) -> None:
        self._call("shutdown", timestamp)

    def _call(self, method: str, *arguments: Any) -> None:
        script = self._script
        try:
            getattr(script, method)(*arguments)
        except Exception as error:
            message = printable(f"{type(script).__name__}.{method} raised {error!r}")
            script.browser.world.loader.sink.report(SCRIPT_ERROR, script.node.place(), message, lost=True)


def _attribute(spec: FieldSpec) -> property:
    def write(script: PythonScript, value: Any) -> None:
        if spec.sends:
            script.browser.emit(script.node, spec.name, coerce(value, spec))
        else:
            assign(script.node, spec.name, value)

    return property(lambda script: script.node[spec.name], write)


def _declared(interface: str) -> list[FieldSpec]:
    sink, limits = Sink(), Limits()
    source = Source("<interface>", f"PROTO Added [ {interface}\n] {{ Group {{ }} }}")
    scene = build(parse(source, sink, limits, Dialect.VRML97), sink, limits)
    if sink.diagnostics:
        raise ValueError(f"the interface is not valid: {sink.diagnostics[0].message}")
    return list(scene.prototypes[0].fields.values())


def _add(name: str, kind: NodeType) -> type[Node]:
    if name in VRML97:
        raise ValueError(f"{name} is a standard node type")
    ADDED[name] = kind
    return class_of(kind)
