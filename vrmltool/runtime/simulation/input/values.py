"""Parses the value of `--send`."""

import re
from typing import Any

from vrmltool.common.diagnostics import CallError, Sink, quoted
from vrmltool.common.source import Source
from vrmltool.language.schema import Dialect, Element, FieldSpec
from vrmltool.language.schema.fields import SFTime
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.parser import parse
from vrmltool.language.syntax.values import ValueFault, decode, expectation
from vrmltool.model.loading import World
from vrmltool.runtime.simulation.names import Names

NOW = re.compile(r"now *(?:([+-]) *(\d{1,12}(?:\.\d*)?|\.\d+))?")


def read_value(text: str, spec: FieldSpec, world: World, names: Names, now: float) -> Any:
    """Convert text to a value for a field. `now` is the timestamp that the word "now" means. Raises CallError."""
    kind = spec.type
    bare = text.strip()
    match = NOW.fullmatch(bare) if kind is SFTime else None
    if match:
        return now + (float(match[1] + match[2]) if match[1] else 0.0)
    if kind.element is Element.NODE:
        words = [word for word in re.split(r"[\s,\[\]]+", bare) if word not in ("", "USE", "NULL")]
        nodes = [names.node(word) for word in words]
        if (len(nodes) > 1 and not kind.many) or not all(node.kind.fits(spec.accepts) for node in nodes):
            raise _unfit(text, spec)
        return nodes if kind.many else next(iter(nodes), None)
    openers = ('"', "[") if kind.many else ('"',)
    if kind.element is Element.STRING and not bare.startswith(openers):
        return (text,) if kind.many else text
    return _decoded(bare.upper() if kind.element is Element.BOOL else bare, spec, world)


def _decoded(text: str, spec: FieldSpec, world: World) -> Any:
    written = f"[ {text} ]" if spec.type.many and not text.startswith("[") else text
    sink = Sink()
    items = parse(Source("--send", f"Event {{ value {written}\n}}"), sink, world.limits, Dialect.VRML97).items
    match items:
        case [tree.Node(items=[tree.Field(value=value)])] if value is not None and not sink.has_errors:
            try:
                return decode(value, spec)
            except ValueFault:
                pass
    raise _unfit(text, spec)


def _unfit(text: str, spec: FieldSpec) -> CallError:
    wanted = expectation(spec.type)
    if spec.accepts and spec.type.many:
        wanted += f" that fit as {spec.accepts}"
    return CallError(f"{quoted(spec.name)} is {spec.type.name} and takes {wanted}, not {quoted(text)}")
