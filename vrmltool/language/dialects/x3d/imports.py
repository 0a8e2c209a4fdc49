"""IMPORT and EXPORT. VRML97 has no ROUTE between files, so the loader and the player make those that are taken out."""

from vrmltool.common.diagnostics import quoted
from vrmltool.language.dialects.x3d.scope import Scope
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.x3d_head import ImportedRoute, RouteEnd, X3dHead


def take_out_imports(scope: Scope, head: X3dHead) -> None:
    file = scope.file
    imports = {item.name: item for item in scope.statements if isinstance(item, tree.Import)}

    def end(name: tree.Word, event: tree.Word) -> RouteEnd:
        if name in scope.ends:
            return RouteEnd(scope.name_of(scope.ends[name]), None, event.text)
        if statement := imports.get(name.text):
            return RouteEnd(statement.inline.text, statement.exported.text, event.text)
        return RouteEnd(name.text, None, event.text)

    for statement in scope.statements:
        scope.removed.add(statement)
        file.keep_as_comment(statement, "VRML97 shares no nodes between files")
        if isinstance(statement, tree.Export) and scope.proto is None:
            head.exports[statement.name] = statement.local.text
    for use in scope.unresolved:
        if use.name in imports:
            scope.removed.add(use)
            message = f"{quoted(use.name)} is imported from another file, so this USE is left out"
            file.approximate(use, message, lost=True)
    for route in scope.routes:
        names = [name.text for name in (route.from_node, route.to_node) if name not in scope.ends]
        imported = next((name for name in names if name in imports), None)
        if imported is None or route in scope.removed:
            continue
        scope.removed.add(route)
        if scope.proto or file.is_plain_vrml97:
            message = f"{quoted(imported)} is imported from another file, so this ROUTE is left out"
            file.approximate(route, message, lost=True)
            file.keep_as_comment(route, "it was")
        else:
            source = end(route.from_node, route.from_event)
            target = end(route.to_node, route.to_event)
            head.imported_routes.append(ImportedRoute(source, target, route.start, route.end))
