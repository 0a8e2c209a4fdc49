"""A Script's exposedField, which VRML97 forbids, becomes a field, an eventIn and an eventOut.

For `exposedField SFFloat size 1`, the program gets a function that takes the event, and `size = 2` becomes
`size_send(size = 2)`, which sends it. Where the result might behave otherwise, the exposedField stays.
"""

from collections.abc import Iterator

from vrmltool.common.diagnostics import Edit
from vrmltool.language.scene import Node, Scene
from vrmltool.language.scene.literals import initial_value
from vrmltool.language.schema import Access
from vrmltool.language.schema.fields import VRML97_TYPES
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.ecmascript import Construct, ParsedProgram
from vrmltool.language.syntax.script_code import ScriptCode
from vrmltool.tools.upgrade.conformance.field_changes import changes_of
from vrmltool.tools.upgrade.script_reach import ScriptReach

ADDED_NAMES = ("{}_changed", "{}_send", "{}_time", "{}_received", "set_{}_received")


class ExposedScriptField:
    """One exposedField of a Script. `outer` holds the declarations of the PROTO in whose body the Script stands."""

    def __init__(
        self, node: Node, code: ScriptCode, field: tree.Declaration, scope: Scene, outer: dict[str, tree.Declaration]
    ) -> None:
        assert node.syntax
        self._node = node
        self._script = node.syntax
        self._field = field
        self._name = field.name
        self._code = code
        self._link = field.value if isinstance(field.value, tree.Is) else None
        outer_declaration = outer.get(self._link.name) if self._link else None
        self._outer_access = outer_declaration.access if outer_declaration else None
        self._is_routed = any(route.source is node and route.source_field == field.name for route in scope.routes)
        # The reader calls a function of either name when the field gets an event.
        self._handlers = [name for name in (f"set_{field.name}", field.name) if self._code.declares_function(name)]

    def why_not_split(self, reach: ScriptReach) -> str | None:
        """Return why the split might change what the world does, or None if it cannot."""
        name = self._name
        code = self._code
        if why := code.why_not_editable():
            return why
        spec = self._node.kind.fields.get(name)
        if not (name.isidentifier() and spec and (spec.access, spec.type.name) == (Access.EXPOSED, self._field.type)):
            return "its declaration has another fault too"
        if self._link and self._outer_access is None:
            return "its IS does not name a declaration of the PROTO"
        if reach.gets_another_program(self._node):
            return "a ROUTE replaces the Script's code"
        if reach.may_use(self._node, name):
            return "a Script may use it through the node"
        for added in [form.format(name) for form in ADDED_NAMES]:
            if code.uses(added) or added in self._node.kind.fields:
                return f"the name {added} is in use"
        setter = f"set_{name}"
        if setter in self._node.kind.fields or (code.uses(setter) and setter not in self._handlers):
            return f"the name {setter} is in use"
        if code.may_use_indirectly(setter) and setter in self._handlers:
            return f"the code may reach {setter} through `this` or `with`"

        has_receiver = self._is_routed or self._outer_access in (Access.EVENT_OUT, Access.EXPOSED)
        if has_receiver and not self._are_changes_known():
            return "the code may change it under another name"
        # The PROTO would send on the value that it was given, and not the one that the function makes of it.
        if self._outer_access == Access.EXPOSED and self._handlers and self._is_changed():
            return "the code both answers its events and changes it"
        return None

    def split(self) -> None:
        # 1. Declare the field and its two events.
        is_changed = self._are_changes_known() and self._is_changed()
        self._declare_events(is_changed)
        name = self._name
        code = self._code
        # The parameters are named after the field, so that they cannot hide it.
        value = f"{name}_value"
        time = f"{name}_now"
        # 2. Make each change of the field in the code send an event.
        if is_changed:
            code.edit(self._sending_edits)
            code.append(f"function {name}_send({value}) {{ {name}_changed = {name}; return {value}; }}")

        # 3. Add the function for the eventIn, which stores the value, sends it on and calls the author's handlers.
        statements = []
        # A PROTO's exposedField sends on by itself what it is given.
        sends_on = self._is_routed or self._outer_access != Access.EXPOSED
        if sends_on and is_changed and self._outer_access == Access.EXPOSED:
            # X_ITE hands the event back, and does not break a loop through a Script (4.10.4), so the code has to.
            code.append(f"var {name}_time = -1;")
            statements.append(f"if ({time} == {name}_time && String({value}) == String({name})) return;")
            statements.append(f"{name}_time = {time};")
        statements.append(f"{name} = {value};")
        if sends_on:
            statements.append(f"{name}_changed = {value};")
        for handler in self._handlers:
            rename = code.rename_declaration if handler == name else code.rename
            rename(handler, f"{handler}_received")
            statements.append(f"{handler}_received({value}, {time});")
        code.append(f"function set_{name}({value}, {time}) {{ {' '.join(statements)} }}")

    def _declare_events(self, is_changed: bool) -> None:
        field = self._field
        event_in = tree.Declaration(Access.EVENT_IN, field.type, f"set_{field.name}")
        event_out = tree.Declaration(Access.EVENT_OUT, field.type, f"{field.name}_changed")
        field.access = Access.FIELD
        position = self._script.items.index(field) + 1
        self._script.items[position:position] = [event_in, event_out]
        if self._link is None:
            return
        field.value = initial_value(VRML97_TYPES[str(field.type)])
        for declaration in (field, event_in, event_out):
            is_needed = declaration is not event_out or is_changed
            if self._outer_access == declaration.access or (self._outer_access == Access.EXPOSED and is_needed):
                declaration.value = tree.Is(self._link.name)

    def _changes(self, program: ParsedProgram) -> list[Construct] | None:
        fields = self._node.kind.fields
        return changes_of(program, self._name, fields[self._name].type, frozenset(fields))

    def _are_changes_known(self) -> bool:
        if self._code.may_use_indirectly(self._name):
            return False
        return all(self._changes(program) is not None for program in self._code.programs)

    def _is_changed(self) -> bool:
        return any(self._changes(program) for program in self._code.programs)

    def _sending_edits(self, program: ParsedProgram) -> Iterator[Edit]:
        for change in self._changes(program) or ():
            # In `else++size`, the new name would otherwise run into the keyword.
            gap = " " if program.text[change.start - 1].isalnum() else ""
            yield Edit(change.start, change.start, f"{gap}{self._name}_send(")
            yield Edit(change.end, change.end, ")")
