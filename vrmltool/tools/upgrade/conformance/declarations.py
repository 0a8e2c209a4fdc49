"""Declarations that repeat or collide, PROTOs without a node, and fields that the standard does not have."""

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.scene import EXTENSION_NODE, UNKNOWN_FIELD
from vrmltool.language.dialects.extensions.effects import has_effect
from vrmltool.language.dialects.remarks import comment_out, remark, report_unrepaired
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.schema import VRML97, Access, Trait
from vrmltool.language.schema.extensions import extension_fields
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.script_code import ScriptCode
from vrmltool.tools.upgrade.script_reach import ScriptReach


class DeclarationRepairs:
    """Repairs the declarations of one file. `scopes` are all the scopes that are written in it."""

    def __init__(self, document: tree.Document, scopes: list[Scene], reach: ScriptReach, sink: Sink) -> None:
        self._document = document
        self._scopes = scopes
        self._reach = reach
        self._sink = sink

    def run(self, scope: Scene) -> None:
        for kind in scope.prototypes:
            if kind.syntax:
                self._drop_repeated(kind.syntax.interface.items)
            if isinstance(kind.syntax, tree.Proto):
                self._merge_events(kind, kind.syntax)
                if not any(isinstance(item, tree.Node | tree.Use) for item in kind.syntax.items):
                    kind.syntax.items.append(tree.Node("Group", None, []))
        for node in scope.nodes:
            if node.syntax and Trait.SCRIPT in node.kind.traits:
                self._drop_repeated(node.syntax.items)
                self._rename_url_events(node, node.syntax, scope)
            if node.syntax and node.notes and node.notes.unread:
                self._drop_foreign_fields(node, node.syntax)

    def _drop_repeated(self, items: list[tree.Item]) -> None:
        """The first declaration of a name is the one that counts."""
        seen: set[str] = set()
        for declaration in [item for item in items if isinstance(item, tree.Declaration)]:
            if declaration.name in seen and not _defines_names(declaration):
                items.remove(declaration)
                comment_out(self._document, declaration, f"{quoted(declaration.name)} is declared twice")
            seen.add(declaration.name)

    def _merge_events(self, kind: Prototype, proto: tree.Proto) -> None:
        """An exposedField already has the eventIn set_NAME and the eventOut NAME_changed."""
        declared = tree.declarations(proto.interface.items)
        for field in declared.values():
            for name, access in ((f"set_{field.name}", Access.EVENT_IN), (f"{field.name}_changed", Access.EVENT_OUT)):
                event = declared.get(name)
                if field.access != Access.EXPOSED or not event or (event.access, event.type) != (access, field.type):
                    continue
                joined = _joined_to(kind, name, access)
                if joined:
                    is_redundant = joined == _joined_to(kind, field.name, access)
                else:
                    is_redundant = not self._is_used(kind, name)
                if is_redundant:
                    proto.interface.items.remove(event)
                else:
                    place = self._document.source.place(*tree.name_span(event))
                    why = f"the PROTO does something else with it than with {quoted(field.name)}"
                    report_unrepaired(self._sink, place, f"{quoted(name)} stays a declaration of its own", why)

    def _is_used(self, kind: Prototype, event: str) -> bool:
        """Whether a ROUTE, an IS or a Script of the file may use this event of an instance."""
        for scope in self._scopes:
            for route in scope.routes:
                if (kind, event) in ((route.source.kind, route.source_field), (route.target.kind, route.target_field)):
                    return True
            for instance in [node for node in scope.nodes if node.kind is kind]:
                connections = instance.notes.connections if instance.notes else []
                if self._reach.may_use(instance, event) or any(link.inner == event for link in connections):
                    return True
        return False

    def _rename_url_events(self, node: Node, script: tree.Node, scope: Scene) -> None:
        """Every Script has set_url and url_changed, so one of its own events cannot have those names."""
        code = ScriptCode(script)
        for item in script.items:
            if not (isinstance(item, tree.Declaration) and item.name in ("set_url", "url_changed")):
                continue
            old = item.name
            new = item.name.replace("url", "own_url")
            why = code.why_not_editable()
            if self._reach.may_use(node, old) or code.may_use_indirectly(old):
                why = "a Script may use it through the node"
            elif code.uses(new) or new in node.kind.fields:
                why = f"the name {new} is in use"
            if why:
                place = self._document.source.place(*tree.name_span(item))
                report_unrepaired(self._sink, place, f"{quoted(old)} keeps its name", why)
                continue
            item.name = new
            code.rename(old, new)
            code.write()
            remark(self._document, item.start, f"{quoted(old)} is renamed, as every Script has that event")
            self._rename_in_routes(scope, (node, old), new)

    def _rename_in_routes(self, scope: Scene, event: tuple[Node, str], new: str) -> None:
        routes = {route.place.start: route for route in scope.routes}
        for item in tree.walk(self._document.items):
            if not isinstance(item, tree.Route):
                continue
            if route := routes.get(item.start):
                if (route.source, route.source_field) == event:
                    item.from_event.text = new
                if (route.target, route.target_field) == event:
                    item.to_event.text = new

    def _drop_foreign_fields(self, node: Node, syntax: tree.Node) -> None:
        """Drop the fields of X3D and of other browsers, and values given to events. A misspelt field stays."""
        assert node.notes
        for item in node.notes.unread:
            if not isinstance(item, tree.Field) or item not in syntax.items or _defines_names(item, self._document):
                continue
            spec = node.kind.fields.get(item.name)
            owner = None if isinstance(node.kind, Prototype) else extension_fields().get((node.kind.name, item.name))
            if owner and node.kind.name in VRML97:
                why = f"{node.kind.name} has {quoted(item.name)} only in {owner}"
                if has_effect(node.kind.name, item):
                    self._sink.report(EXTENSION_NODE, node.file.place(item.start), why, lost=True)
            elif spec and not spec.holds_value:
                why = f"{quoted(item.name)} is an event and takes no value"
                self._sink.report(UNKNOWN_FIELD, node.file.place(item.start), why, lost=True)
            else:
                continue
            syntax.items.remove(item)
            comment_out(self._document, item, why)


def _joined_to(kind: Prototype, name: str, access: Access) -> set[tuple[Node, str]]:
    """Return the fields in the PROTO's body that get events from its declaration `name`, or that send events to it."""
    joined = set()
    for node in kind.body.nodes if kind.body else ():
        for link in node.notes.connections if node.notes else ():
            if link.outer == name and (link.inward if access is Access.EVENT_IN else link.outward):
                joined.add((node, link.inner))
    return joined


def _defines_names(item: tree.Item, document: tree.Document | None = None) -> bool:
    """Whether an item holds a DEF that the rest of the file may need."""
    has_name = any(isinstance(inner, tree.Node) and inner.name for inner in tree.walk([item]))
    return has_name and (document is None or document.has_use or "ROUTE" in document.source.text)
