"""Decodes the field values of an extension node, for the functions of geometry.py."""

from typing import Any, Protocol

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.language.dialects.extensions.geometry import Array
from vrmltool.language.dialects.extensions.scope import ScopeNames
from vrmltool.language.schema import Access, FieldType
from vrmltool.language.schema.fields import MFVec3f, declare
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.values import UNREAD, ValueFault, decode


class Translation(Protocol):
    """What a FieldReader needs of the translation that it reads for."""

    document: tree.Document
    sink: Sink
    budget: Budget

    def approximate(self, item: tree.Item, message: str, *, lost: bool = False) -> None:
        """Report that an item is not translated exactly."""


class FieldReader:
    """Reads one node. `used` collects the names of the fields that were asked for."""

    def __init__(self, translator: Translation, node: tree.Node, names: ScopeNames) -> None:
        self.used: set[str] = set()
        self.type = node.type
        self.is_x3d = translator.document.x3d is not None
        self._translator = translator
        self._node = node
        self._names = names

    def read(self, name: str, kind: FieldType, default: Any = None) -> Any:
        self.used.add(name)
        return self._decoded(self._value(self._node, name), name, kind, default)

    def has(self, name: str) -> bool:
        return any(isinstance(item, tree.Field) and item.name == name for item in self._node.items)

    def inner(self, name: str) -> "FieldReader | None":
        value = self._followed(name)
        return FieldReader(self._translator, value, self._names) if isinstance(value, tree.Node) else None

    def points(self, name: str) -> Array:
        value = self._followed(name)
        if isinstance(value, tree.Node):
            value = self._value(value, "point")
        points: Array = self._decoded(value, name, MFVec3f)
        return points

    def generate(self, count: int) -> None:
        place = self._translator.document.source.place(self._node.type_start)
        self._translator.budget.spend(Quantity.TRIANGLES, count, place)

    def _followed(self, name: str) -> tree.Value | None:
        """Return a field's value, with the node that a USE names in place of the USE."""
        self.used.add(name)
        value = self._value(self._node, name)
        if isinstance(value, tree.Use) and value.name in self._names.nodes:
            return self._names.nodes[value.name][0]
        return value

    def _value(self, node: tree.Node, name: str) -> tree.Value | None:
        """Return the last value that a node gives a field. For an IS, that is the default in the PROTO."""
        fields = [item for item in node.items if isinstance(item, tree.Field) and item.name == name]
        item = fields[-1] if fields else None
        if item and isinstance(item.value, tree.Is):
            message = f"this {self._node.type} is made once, from the default of {quoted(item.value.name)}"
            self._translator.approximate(item, message, lost=True)
            outer = self._names.declaration_joined_to(item)
            return outer.value if outer else None
        return item.value if item else None

    def _decoded(self, value: tree.Value | None, name: str, kind: FieldType, default: Any = None) -> Any:
        default = kind.initial if default is None else default
        try:
            return default if value is None else decode(value, declare(Access.FIELD, kind, name))
        except ValueFault as fault:
            place = self._translator.document.source.place(fault.start, fault.end)
            self._translator.sink.report(fault.code, place, fault.message, hint=fault.hint, lost=fault.lost)
            return default if fault.salvage is UNREAD else fault.salvage
