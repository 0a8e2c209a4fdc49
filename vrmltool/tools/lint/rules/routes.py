"""Rules for nodes that can never act, because no event reaches them or leaves them."""

from collections import defaultdict
from collections.abc import Iterator

from vrmltool.common.diagnostics import Code, Severity, quoted
from vrmltool.language.scene import Node
from vrmltool.language.syntax import tree
from vrmltool.tools.lint.rules.examples import animated
from vrmltool.tools.lint.rules.interpolators import INTERPOLATORS
from vrmltool.tools.lint.survey import Survey, is_built_in

_SLIDE = ("Position", "key [ 0 1 ] keyValue [ 0 0 0, 1 0 0 ]", "translation")

IDLE_INTERPOLATOR = Code(
    "idle-interpolator",
    Severity.WARNING,
    "Nothing drives an interpolator, or it drives nothing",
    """An interpolator acts only when an event reaches its `set_fraction`, and only through a ROUTE from its
    `value_changed` (4.6.8). One that a Script holds is let pass.""",
    wrong=animated(*_SLIDE).rpartition("\n")[0],
    right=animated(*_SLIDE),
)
IDLE_SENSOR = Code(
    "idle-sensor",
    Severity.WARNING,
    "A sensor has ROUTEs, but can never send an event",
    """It is disabled or has no volume (6.38), or it is a TimeSensor that nothing starts. Times count from 1970
    (4.11.2), so a timer with a small `startTime` ended long before the world was loaded, unless it loops.""",
    wrong=animated(*_SLIDE, clock="cycleInterval 4"),
    right=animated(*_SLIDE, clock="cycleInterval 4 loop TRUE"),
)

SENSORS = ("TimeSensor", "ProximitySensor")
BEFORE_VRML = 788_918_400  # 1995, in seconds since 1970


def idle_nodes(survey: Survey) -> None:
    if not (survey.document.intact and survey.every(*INTERPOLATORS, *SENSORS)):
        return
    found = list(_idle(survey))
    if not found:
        return
    excused, excused_events = _broken_routes(survey)
    for node, code, message, hint in found:
        if node.name not in excused and excused_events.isdisjoint(_events(node)):
            survey.report(code, node.place(), message, hint=hint)


def _idle(survey: Survey) -> Iterator[tuple[Node, Code, str, str]]:
    """The idle nodes, each with its code, message and hint.

    Only the file's text is examined, and not the copies in instances, whose user decides which events to route.
    """
    sending: dict[Node, set[str]] = defaultdict(set)
    types = {*INTERPOLATORS, *SENSORS}
    candidates = []
    for scope in survey.source_scopes:
        for route in scope.routes:
            sending[route.source].add(route.source_field)
        candidates += [node for node in scope.nodes if node.kind.name in types]
    for node in candidates:
        if not is_built_in(node.kind) or node.faulty or node in survey.held_by_scripts:
            continue
        connections = node.notes.connections if node.notes else []
        sends = sending[node] | {connection.inner for connection in connections if connection.outward}
        name = quoted(node.name) if node.name else f"this {node.kind.name}"
        if node.kind.name in SENSORS:
            if not sends or not survey.has_known_values(node):
                continue
            if explanation := _why_inactive(survey, node):
                reason, hint = explanation
                yield node, IDLE_SENSOR, f"{name} never sends an event: {reason}", hint
        elif "value_changed" not in sends and (sends or connections):
            continue  # The interpolator only stores numbers, which works around a Script's lack of exposedFields.
        elif not survey.may_change(node, "fraction"):
            hint = "ROUTE a TimeSensor's fraction_changed to its set_fraction"
            yield node, IDLE_INTERPOLATOR, f"nothing drives {name}", hint
        elif not sends:
            yield node, IDLE_INTERPOLATOR, f"{name} drives nothing", "ROUTE its value_changed to a field"


def _why_inactive(survey: Survey, node: Node) -> tuple[str, str] | None:
    """The reason why a sensor can never send an event, and a hint. None if the sensor can send one."""
    if not node["enabled"] and not survey.may_change(node, "enabled"):
        return "it is disabled, and nothing enables it", "set enabled TRUE, or ROUTE an event to set_enabled"
    if node.kind.name == "ProximitySensor":
        is_empty = 0 in node["size"] and not survey.may_change(node, "size") and not survey.is_invalid(node, "size")
        return ("its box has no volume", "give it a size") if is_empty else None
    if survey.may_change(node, "startTime", "stopTime", "loop", "cycleInterval"):
        return None
    start = node["startTime"]
    stop = node["stopTime"]
    if start < stop < BEFORE_VRML or (not node["loop"] and start + node["cycleInterval"] < BEFORE_VRML):
        hint = "set loop TRUE with stopTime at most startTime, or ROUTE a time to set_startTime"
        return "it has stopped before the world is loaded, and nothing starts it", hint
    return None


def _events(node: Node) -> set[str]:
    """Every name by which a ROUTE may mean one of the node's fields."""
    spellings = set()
    for name in node.kind.fields:
        spellings |= {name, f"set_{name}", name.removeprefix("set_")}
    return spellings


def _broken_routes(survey: Survey) -> tuple[set[str | None], set[str]]:
    """The node names in ROUTEs that did not connect, and the events at those ends that name no node.

    A node with such a name or event is not reported as idle, because the broken ROUTE was probably meant for it.
    """
    names: set[str | None] = set()
    events: set[str] = set()
    if not survey.read_faults:
        return names, events
    connected: set[int] = set()
    defined: set[str] = set()
    for scope in survey.source_scopes:
        connected.update(route.place.start for route in scope.routes)
        defined.update(scope.names)
    for item in tree.walk(survey.document.items):
        if isinstance(item, tree.Route) and item.start not in connected:
            names |= {item.from_node.text, item.to_node.text}
            ends = ((item.from_node, item.from_event), (item.to_node, item.to_event))
            events |= {event.text for node, event in ends if node.text not in defined}
    return names, events
