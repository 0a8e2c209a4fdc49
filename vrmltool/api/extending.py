"""Node types and Scripts written in Python."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from vrmltool.api.node import Node, assign, checked, class_of, unwrap, wrap
from vrmltool.common.diagnostics import Sink, printable
from vrmltool.common.diagnostics.catalogue.running import SCRIPT_ERROR
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.language import scene
from vrmltool.language.scene import Prototype, new_node
from vrmltool.language.scene.added_types import ADDED
from vrmltool.language.scene.builder import build
from vrmltool.language.schema import VRML97, Access, Dialect, FieldSpec, NodeType
from vrmltool.language.syntax.parser import parse
from vrmltool.runtime.simulation.scripts.browser import Browser
from vrmltool.runtime.simulation.scripts.interface import ScriptEngine, ScriptType

ScriptClass = TypeVar("ScriptClass", bound="PythonScript")

RESERVED = ("initialize", "events_processed", "shutdown", "_script", "_services")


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
        kind.expansion = lambda node: unwrap(function(**{name: wrap(node[name]) for name in kind.fields}))
        example = kind.expansion(new_node(kind, {})).kind
        kind.role = example.role
        kind.also_fits = example.also_fits
        return _add(kind.name, kind)

    return register


def script_type(interface: str) -> Callable[[type[ScriptClass]], Callable[..., Node]]:
    """Make a node type of a PythonScript. `interface` declares its fields and events as a Script does."""
    fields = _declared(interface)
    if any(spec.access is Access.EXPOSED for spec in fields):
        raise ValueError("a Script has no exposedFields")
    for spec in fields:
        if spec.name in RESERVED or spec.name in VRML97["Script"].fields:
            raise ValueError(f"every Script has {spec.name!r} already; give the field or event another name")

    def register(script_class: type[ScriptClass]) -> Callable[..., Node]:
        for spec in fields:
            if spec.receives and not hasattr(script_class, spec.name):
                raise ValueError(f"{script_class.__name__} has no method for the eventIn {spec.name}")
        for spec in fields:
            if not spec.receives:
                setattr(script_class, spec.name, _attribute(spec))
        kind = ScriptType(lambda node, browser: _Engine(script_class, node, browser), *fields)
        return _add(script_class.__name__, kind)

    return register


if TYPE_CHECKING:
    # `script_type` puts a node class in the place of the written one, and type checkers overlook a class's decorators.
    class _Decorated(Node):
        def __getattr__(self, name: str) -> Any: ...
else:
    _Decorated = object


class PythonScript(_Decorated):
    """The code of a Script. Each eventIn calls the method of its name, with the value and the timestamp.

    Fields are attributes, and assigning to an eventOut sends it.
    """

    _script: scene.Node
    _services: Browser

    @property
    def node(self) -> Node:
        """The Script node, unless a field has this name."""
        node: Node = wrap(self._script)
        return node

    @property
    def browser(self) -> Any:
        """The services of `simulation.scripts.browser.Browser`, unless a field has this name."""
        return _WrappedBrowser(self._services)

    def initialize(self, timestamp: float) -> None:
        """Called once, before any event."""

    def events_processed(self, timestamp: float) -> None:
        """Called after each cascade in which the Script received events."""

    def shutdown(self, timestamp: float) -> None:
        """Called when the Script leaves the world, or the simulation is closed."""


class _WrappedBrowser:
    """The simulation's Browser, with its arguments and results converted to and from the API's nodes."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    def __getattr__(self, name: str) -> Any:
        service = getattr(self._browser, name)
        if not callable(service):
            return service

        def call(*arguments: Any, **keywords: Any) -> Any:
            unwrapped_keywords = {key: unwrap(value) for key, value in keywords.items()}
            return wrap(service(*map(unwrap, arguments), **unwrapped_keywords))

        return call


class _Engine(ScriptEngine):
    """Runs a PythonScript. As with any Script, an exception becomes a diagnostic and the world goes on."""

    def __init__(self, script_class: type[PythonScript], node: scene.Node, browser: Browser) -> None:
        self._script = script_class()
        self._script._script = node
        self._script._services = browser

    def initialize(self, timestamp: float) -> None:
        self._call("initialize", timestamp)

    def receive(self, name: str, value: Any, timestamp: float) -> None:
        self._call(name, wrap(value), timestamp)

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
            script._services.world.sink.report(SCRIPT_ERROR, script._script.place(), message, lost=True)


def _attribute(spec: FieldSpec) -> property:
    def write(script: PythonScript, value: Any) -> None:
        if spec.sends:
            script._services.emit(script._script, spec.name, checked(value, spec))
        else:
            assign(script._script, spec.name, value)

    return property(lambda script: wrap(script._script[spec.name]), write)


def _declared(interface: str) -> list[FieldSpec]:
    """The fields and events that an interface declares. Raises ValueError if it is not valid."""
    sink, limits = Sink(), Limits()
    source = Source("<interface>", f"PROTO Added [ {interface}\n] {{ Group {{ }} }}")
    built = build(parse(source, sink, limits, Dialect.VRML97), sink, limits)
    if sink.diagnostics:
        raise ValueError(f"the interface is not valid: {sink.diagnostics[0].message}")
    return list(built.prototypes[0].fields.values())


def _add(name: str, kind: NodeType) -> type[Node]:
    if name in VRML97:
        raise ValueError(f"{name} is a standard node type")
    ADDED[name] = kind
    return class_of(kind)
