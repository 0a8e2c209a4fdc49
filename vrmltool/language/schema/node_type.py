"""The description of a type of node."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import Any

from vrmltool.language.schema.fields import Access, FieldSpec

CHILD = "child"  # the role of nodes that may stand at the root and among children


class Trait(StrEnum):
    """What a built-in type does in a scene. Code asks for a trait, and keeps no list of types of its own."""

    GROUP = "group"  # The node draws other nodes: its `children_field`, or the file of an Inline.
    CHOOSER = "chooser"  # The group draws at most one of its children.
    VIEW_DEPENDENT = "view-dependent"  # What the group draws, or where, depends on the viewer.
    TRANSFORM = "transform"  # The group places its children by the five fields of a Transform.
    BILLBOARD = "billboard"  # The group turns its children to face the viewer.
    INLINE = "inline"
    SHAPE = "shape"
    LIGHT = "light"
    GLOBAL_LIGHT = "global light"  # The light reaches beyond its parent group.
    BINDABLE = "bindable"
    VIEWPOINT = "viewpoint"
    POINTING_SENSOR = "pointing-device sensor"  # The sensor watches the geometry under its parent (4.6.7.3).
    ANCHOR = "anchor"  # The node watches the geometry among its own children.
    REGION_SENSOR = "region sensor"
    TIME_DEPENDENT = "time-dependent"
    INTERPOLATOR = "interpolator"
    SCRIPT = "script"
    INTANGIBLE = "intangible"  # This geometry is not collided with (6.8).


class NodeType:
    """A built-in type, a PROTO's interface, or the interface of one Script. A PROTO has no traits of its own."""

    def __init__(
        self,
        name: str,
        role: str | None,
        *fields: FieldSpec,
        also_fits: str | None = None,
        traits: Iterable[Trait] = (),
    ) -> None:
        self.name = name
        self.role = role  # where its nodes may stand; None if that cannot be known
        self.also_fits = also_fits
        self.traits = frozenset(traits)
        self.fields = {spec.name: spec for spec in fields}
        self.defaults: dict[str, Any] = {spec.name: spec.default for spec in fields}
        self.node_fields = [spec.name for spec in self.fields.values() if spec.holds_nodes]
        lists = (name for name in self.node_fields if self.fields[name].type.many)
        self.children_field = next(lists, None) if Trait.GROUP in self.traits else None
        self.node_class: Any = None  # the Python class of its nodes, made on first use by api/

    def __repr__(self) -> str:
        return f"NodeType({self.name!r})"

    @cached_property
    def _holder(self) -> type:
        return type("Values", (), {})

    def no_values(self) -> dict[str, Any]:
        """An empty dict for a node's values.

        The dict is the `__dict__` of an instance of a class made for this type. Such dicts share keys, which halves
        their size.
        """
        values: dict[str, Any] = vars(self._holder())
        return values

    def extended(self, fields: Iterable[FieldSpec]) -> "NodeType":
        return NodeType(self.name, self.role, *self.fields.values(), *fields, traits=self.traits)

    def fits(self, role: str | None) -> bool:
        """Whether a node of this type may stand in a field that accepts `role`."""
        return role is None or self.role in (role, None) or role == self.also_fits

    def has_member(self, name: str) -> bool:
        """Whether `name` is one of its fields, or any spelling of one of its events."""
        return name in self.fields or bool(self.event_in(name) or self.event_out(name))

    def event_in(self, name: str) -> FieldSpec | None:
        """The eventIn or exposedField that receives events as `name`."""
        return self._event(name, Access.EVENT_IN, name.removeprefix("set_"))

    def event_out(self, name: str) -> FieldSpec | None:
        """The eventOut or exposedField that sends events as `name`."""
        return self._event(name, Access.EVENT_OUT, name.removesuffix("_changed"))

    def _event(self, name: str, access: Access, bare: str) -> FieldSpec | None:
        # A ROUTE may also leave out the set_ or _changed of a plain event (4.10.2).
        full = f"set_{name}" if access is Access.EVENT_IN else f"{name}_changed"
        spellings = (
            (name, (access, Access.EXPOSED)),
            (bare, (Access.EXPOSED,)),
            (full, (access,)),
        )
        for spelling, accesses in spellings:
            spec = self.fields.get(spelling)
            if spec and spec.access in accesses:
                return spec
        return None
