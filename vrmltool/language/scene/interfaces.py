"""Checking the declarations of PROTOs and Scripts, and the IS statements that refer to them."""

import re

from vrmltool.common.diagnostics import Sink, closest, did_you_mean, quoted
from vrmltool.common.diagnostics.catalogue.scene import BAD_DECLARATION, BAD_IS, EXTERNPROTO_MISMATCH
from vrmltool.common.source import Source
from vrmltool.language.scene.node import Connection, Prototype
from vrmltool.language.schema import Access, FieldSpec, FieldType, NodeType
from vrmltool.language.schema.fields import declare
from vrmltool.language.schema.x3d import ACCESS_BY_NAME, is_input_output
from vrmltool.language.syntax import tree

FOREIGN_TYPE = re.compile(r"[SM]F(Long|Enum|BitMask|Double|ColorRGBA|Matrix(\d[fd])?|Vec\d[fd])|MF(Bool|Image)")


class Interfaces:
    def __init__(
        self, source: Source, sink: Sink, field_types: dict[str, FieldType], *, is_from_x3d: bool = False
    ) -> None:
        self._is_from_x3d = is_from_x3d
        self._source = source
        self._field_types = field_types
        self._sink = sink

    def declare(
        self, declaration: tree.Declaration, earlier: dict[str, FieldSpec], enclosing: Prototype | None
    ) -> FieldSpec | None:
        """The declared field, with its type's initial value as the default, or None if it is unusable.

        `earlier` holds the fields declared before it, and `enclosing` is the PROTO being defined, if any.
        """
        name = declaration.name
        type_name = declaration.type
        place = self._source.place(*tree.name_span(declaration))
        if type_name is None:
            link = declaration.value
            outer = enclosing.fields.get(link.name) if enclosing and isinstance(link, tree.Is) else None
            self._sink.report(BAD_DECLARATION, place, f"the declaration of {quoted(name)} has no type", lost=not outer)
            type_name = outer.type.name if outer else None
        elif type_name not in self._field_types:
            meant = closest(type_name, self._field_types)
            foreign = FOREIGN_TYPE.fullmatch(type_name)
            self._sink.report(
                BAD_DECLARATION,
                self._source.place(declaration.type_start, declaration.type_start + len(type_name)),
                f"there is no field type {quoted(type_name)}",
                hint="it is a type of VRML 1.0 or X3D" if foreign else did_you_mean(type_name, self._field_types),
            )
            type_name = meant
        if type_name is None:
            return None

        access = ACCESS_BY_NAME.get(declaration.access) or Access(declaration.access)
        # An exposedField `x` also takes the names `set_x` and `x_changed`.
        clashes = []
        for bare_name in (name.removeprefix("set_"), name.removesuffix("_changed")):
            if bare_name in earlier and (bare_name == name or earlier[bare_name].access is Access.EXPOSED):
                clashes.append(bare_name)
        if access is Access.EXPOSED:
            clashes += [event for event in (f"set_{name}", f"{name}_changed") if event in earlier]
        if clashes:
            why = "is declared twice" if name in earlier else f"clashes with {quoted(clashes[0])}"
            self._sink.report(BAD_DECLARATION, place, f"{quoted(name)} {why}")
        return None if name in earlier else declare(access, self._field_types[type_name], name)

    def connect(self, word: str, link: tree.Is, kind: NodeType, enclosing: Prototype | None) -> Connection | None:
        """What `word IS link` means in a node of type `kind`, or None after reporting that it is invalid."""
        place = self._source.place(link.start, link.end)
        if enclosing is None:
            self._sink.report(BAD_IS, place, "IS stands outside a PROTO", lost=True)
            return None
        outer, outer_access = _named(enclosing, link.name)
        inner, inner_access = _named(kind, word)
        if outer is None or inner is None:
            message = f"PROTO {quoted(enclosing.name)} declares no {quoted(link.name)}"
            self._sink.report(BAD_IS, place, message, hint=did_you_mean(link.name, enclosing.fields), lost=True)
            return None
        if inner.type is not outer.type:
            message = f"{quoted(word)} is {inner.type.name}, but {quoted(link.name)} is {outer.type.name}"
            self._sink.report(BAD_IS, place, message, related=(enclosing.place(), "in this PROTO"), lost=True)
            return None

        # The IS passes a value, incoming events and outgoing events, each only if both of its sides allow that.
        passes = [
            inner_access in (access, Access.EXPOSED) and outer_access in (access, Access.EXPOSED)
            for access in (Access.FIELD, Access.EVENT_IN, Access.EVENT_OUT)
        ]
        is_exposed_in_x3d = self._is_from_x3d and any(passes) and is_input_output(kind.name, inner.name)
        if inner_access not in (Access.EXPOSED, outer_access) and not is_exposed_in_x3d:
            message = f"the {inner_access} {quoted(word)} cannot be joined to the {outer_access} {quoted(link.name)}"
            self._sink.report(BAD_IS, place, message, lost=not any(passes))
        return Connection(inner.name, outer.name, *passes) if any(passes) else None

    def compare(self, external: Prototype, interface: list[tree.Item], definition: Prototype) -> None:
        """Report each declaration of an EXTERNPROTO that its definition lacks, or has with another type."""
        for declaration in interface:
            if not isinstance(declaration, tree.Declaration) or declaration.name not in external.fields:
                continue
            declared = external.fields[declaration.name]
            defined = counterpart(declared, definition)
            if defined is None:
                problem = f"has no {declared.access} {quoted(declared.name)}"
            elif defined.type is not declared.type:
                problem = f"has {quoted(declared.name)} as {defined.type.name}, not {declared.type.name}"
            else:
                continue
            place = self._source.place(*tree.name_span(declaration))
            message = f"the definition of {quoted(external.name)} {problem}"
            self._sink.report(EXTERNPROTO_MISMATCH, place, message, related=(definition.place(), "defined here"))


def counterpart(declared: FieldSpec, definition: Prototype) -> FieldSpec | None:
    """The field of a PROTO that an EXTERNPROTO's declaration stands for."""
    if declared.holds_value:
        defined = definition.fields.get(declared.name)
        return defined if defined and defined.holds_value else None
    return definition.event_in(declared.name) if declared.receives else definition.event_out(declared.name)


def event_without_affix(kind: NodeType, word: str) -> FieldSpec | None:
    """The plain eventOut `x` for `x_changed`, or the plain eventIn `x` for `set_x`.

    Only an exposedField has those names (4.7), but some browsers took them for any event.
    """
    for name, access in (
        (word.removesuffix("_changed"), Access.EVENT_OUT),
        (word.removeprefix("set_"), Access.EVENT_IN),
    ):
        spec = kind.fields.get(name)
        if name != word and spec and spec.access is access:
            return spec
    return None


def _named(kind: NodeType, word: str) -> tuple[FieldSpec | None, Access]:
    """The field or event that `word` names, and the access that the name gives: `set_x` is only an eventIn."""
    if spec := kind.fields.get(word):
        return spec, spec.access
    if spec := kind.event_in(word):
        return spec, Access.EVENT_IN
    return kind.event_out(word), Access.EVENT_OUT
