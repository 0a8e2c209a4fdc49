"""Values that the standard forbids, and that are drawn just as the nearest legal ones are."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.language.dialects.remarks import remark, report_unrepaired
from vrmltool.language.scene import Node, Scene
from vrmltool.language.scene.literals import literal
from vrmltool.language.schema import VRML97, Trait
from vrmltool.language.schema.vrml1 import JUSTIFY, meant_choice
from vrmltool.language.syntax import tree
from vrmltool.tools.upgrade.script_reach import ScriptReach

SLACK = 1e-3  # A limit such as pi/2 is written rounded.
LONGEST_QUOTED = 12  # A comment quotes at most this many numbers of an old value.
# Browsers took the nearest value in range. A diffuseColor above 1 is not among these, as it brightened a model, and
# neither are a Background's angles, as the colours before them would move.
CLAMPED = {
    "Material": ("ambientIntensity", "emissiveColor", "shininess", "specularColor", "transparency"),
    "Background": ("skyColor", "groundColor"),
    "DirectionalLight": ("color",),
    "Fog": ("color", "visibilityRange"),
    "PointLight": ("color", "attenuation"),
    "Sound": ("intensity", "priority"),
    "SpotLight": ("color", "attenuation", "beamWidth", "cutOffAngle"),
    **dict.fromkeys(("ElevationGrid", "Extrusion", "IndexedFaceSet"), ("creaseAngle",)),
}


def write_value(document: tree.Document, node: Node, name: str, value: Any, why: str | None) -> None:
    """Give a field another value, with a comment that says `why`. Another spelling of the same value needs none."""
    assert node.syntax
    origin = node.origin(name)
    kind = node.kind.fields[name].type
    if why:
        remark(document, (origin.syntax if origin else node.syntax).start, why)
    if origin is None:
        node.syntax.items.append(tree.Field(name, literal(value, kind)))
    else:
        origin.syntax.value = literal(value, kind)
    node.values[name] = value


class ValueRepairs:
    """Repairs the values in one scope."""

    def __init__(self, document: tree.Document, scope: Scene, reach: ScriptReach, sink: Sink) -> None:
        self._document = document
        self._scope = scope
        self._reach = reach
        self._sink = sink
        self._routed = {(route.target, route.target_field) for route in scope.routes}

    def run(self) -> None:
        repairs: dict[str, Callable[[Node], None]] = {
            "Background": self._background,
            "FontStyle": self._font,
            "Normal": self._normals,
            "Sound": self._sound,
        }
        for node in self._scope.nodes:
            kind = node.kind
            if not node.values or VRML97.get(kind.name) is not kind:
                continue
            for name in CLAMPED.get(kind.name, ()):
                if name in node.values:
                    self._clamp(node, name)
            if kind.name in repairs:
                repairs[kind.name](node)
            elif Trait.INTERPOLATOR in kind.traits:
                self._interpolator(node)

    def _write(self, node: Node, name: str, value: Any, why: str | None, *, depends_on: str | None = None) -> None:
        """Replace a value, unless the world could tell.

        `depends_on` names another field, if the new value suits only the present value of that field.
        """
        connections = node.notes.connections if node.notes else []
        if any(connection.value and connection.inner in (name, depends_on) for connection in connections):
            return  # Each instance has its own value, so there may be no fault at all.
        is_joined = any(connection.inner == depends_on and connection.inward for connection in connections)
        if self._reach.may_use(node, name):
            obstacle = "a Script may use it"
        elif depends_on and (is_joined or (node, depends_on) in self._routed or self._reach.may_use(node, depends_on)):
            obstacle = f"events may change {quoted(depends_on)}"
        else:
            write_value(self._document, node, name, value, why)
            return
        report_unrepaired(self._sink, node.place(name), f"{quoted(name)} keeps its value", obstacle)

    def _clamp(self, node: Node, name: str) -> None:
        allowed = node.kind.fields[name].range
        assert allowed
        value = node[name]
        numbers = value if isinstance(value, tuple) else np.ravel(value).tolist()
        if not numbers or (allowed.open_low and min(numbers) <= 0):
            return
        slack = 0 if allowed.high == 1 else SLACK
        if min(numbers) < allowed.low or max(numbers) > allowed.high + slack:
            highest = math.floor(min(allowed.high, 1e9) * 1e6) / 1e6  # pi/2 is rounded down.
            self._write(node, name, np.clip(value, allowed.low, highest), _former_value(node, name))

    def _keep_first(self, node: Node, name: str, count: int, *, depends_on: str) -> None:
        spare = node[name][count:]
        if len(spare):
            unused = " ".join(f"{number:g}" for number in spare.ravel().tolist())
            why = f"these values of {name} were never used: {unused}"
            self._write(node, name, node[name][:count], why, depends_on=depends_on)

    def _interpolator(self, node: Node) -> None:
        key_count = len(node["key"])
        value_count = len(node["keyValue"])
        if key_count and value_count and not node.faulty and not node.kind.fields["value_changed"].type.many:
            self._keep_first(node, "key", value_count, depends_on="keyValue")
            self._keep_first(node, "keyValue", key_count, depends_on="key")

    def _background(self, node: Node) -> None:
        """The sky and the ground each have one colour more than they have angles."""
        for half in ("sky", "ground"):
            angles = f"{half}Angle"
            colours = f"{half}Color"
            self._keep_first(node, angles, max(len(node[colours]) - 1, 0), depends_on=colours)
            self._keep_first(node, colours, len(node[angles]) + 1, depends_on=angles)

    def _sound(self, node: Node) -> None:
        """The full volume reaches as far as the inner ellipsoid says."""
        for inner, outer in (("minFront", "maxFront"), ("minBack", "maxBack")):
            if node[inner] > node[outer]:
                self._write(node, outer, node[inner], _former_value(node, outer), depends_on=inner)

    def _normals(self, node: Node) -> None:
        vectors = node["vector"]
        squares = np.einsum("ij,ij->i", vectors, vectors)
        if not len(squares):
            return
        are_unit_vectors = 0.95**2 <= squares.min() <= squares.max() <= 1.05**2
        if not are_unit_vectors and squares.all():
            unit_vectors = (vectors / np.sqrt(squares)[:, None]).round(6)
            self._write(node, "vector", unit_vectors, "the normals now have length 1")

    def _font(self, node: Node) -> None:
        """VRML 1.0's words for `justify` lived on."""
        words = node["justify"]
        if any(word.upper() in JUSTIFY for word in words):
            self._write(node, "justify", [meant_choice(word) for word in words], None)


def _former_value(node: Node, name: str) -> str:
    numbers = np.ravel(node[name]).tolist()
    shown = " ".join(f"{number:g}" for number in numbers[:LONGEST_QUOTED])
    return f"{name} was {shown} ..." if len(numbers) > LONGEST_QUOTED else f"{name} was {shown}"
