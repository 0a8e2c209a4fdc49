"""What the word under the pointer means."""

from lsprotocol import types

from vrmltool.language.scene.symbols import Namespace, Symbol, Symbols
from vrmltool.language.schema import Dialect, FieldSpec, NodeType
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.positions import Span, enclosing, word_span
from vrmltool.lsp.analysis import analysed
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.descriptions import as_markdown, declaration_of, default_of, facts_about, interface_of, shortened
from vrmltool.lsp.workspace import Workspace

Description = tuple[Span, str, list[str]]  # the word, its declaration in VRML, and sentences about it


def hover(workspace: Workspace, buffer: Buffer, params: types.HoverParams) -> types.Hover | None:
    symbols, offset = analysed(workspace, buffer).symbols, buffer.offset(params.position)
    if found := symbols.at(offset):
        symbol, occurrence = found
        described: Description | None = (occurrence.start, occurrence.end), *_about_symbol(symbols, symbol, buffer)
    else:
        described = _about_built_in(symbols, offset)
    if described is None or not described[0][0] <= offset <= described[0][1]:
        return None
    span, code, sentences = described
    if workspace.has_markdown:
        contents = types.MarkupContent(types.MarkupKind.Markdown, as_markdown(code, sentences))
    else:
        contents = types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join([code, *sentences]))
    return types.Hover(contents, buffer.range(*span))


def _about_symbol(symbols: Symbols, symbol: Symbol, buffer: Buffer) -> tuple[str, list[str]]:
    item, name = symbol.definition.item, shortened(symbol.name)
    where = [f"It is defined on line {buffer.position(symbol.definition.start).line + 1}."]
    if isinstance(item, tree.Node):
        return f"DEF {name} {shortened(item.type)}", where
    if symbol.namespace is Namespace.FIELD:
        return _as_declared(symbol, buffer.text), where
    assert symbol.kind
    fields = filter(None, map(symbols.of_field, symbol.kind.fields.values()))
    keyword = "PROTO" if isinstance(item, tree.Proto) else "EXTERNPROTO"
    return interface_of(f"{keyword} {name}", [_as_declared(each, buffer.text) for each in fields], "[]"), where


def _as_declared(field: Symbol, text: str) -> str:
    declaration = field.definition.item
    assert isinstance(declaration, tree.Declaration) and field.spec
    value = declaration.value
    return declaration_of(field.spec, shortened(text[value.start : value.end]) if value else None)


def _about_built_in(symbols: Symbols, offset: int) -> Description | None:
    document = symbols.document
    text, vrml1 = document.source.text, document.dialect is Dialect.VRML1
    path = enclosing(document.items, offset)
    match path[-2:]:
        case [*_, tree.Node() as node] if kind := symbols.kind_of(node):
            specs = (each for each in kind.fields.values() if not (vrml1 and each.holds_nodes))
            lines = [declaration_of(each, default_of(each), vrml1) for each in specs if not symbols.of_field(each)]
            return word_span(node.type_start, text), interface_of(shortened(kind.name), lines, "{}"), []
        case [tree.Node() as node, tree.Field() as field] if kind := symbols.kind_of(node):
            spec = kind.fields.get(field.name) or kind.event_in(field.name) or kind.event_out(field.name)
            return _about_field(symbols, kind, spec, word_span(field.start, text))
        case [*_, tree.Route() as route]:
            is_sent = offset <= route.from_event.end
            name, event = (route.from_node, route.from_event) if is_sent else (route.to_node, route.to_event)
            if (end := symbols.at(name.start)) and (kind := end[0].kind):
                spec = (kind.event_out if is_sent else kind.event_in)(event.text)
                return _about_field(symbols, kind, spec, (event.start, event.end))
    return None


def _about_field(symbols: Symbols, kind: NodeType, spec: FieldSpec | None, span: Span) -> Description | None:
    if field := symbols.of_field(spec):  # The pointer is on the `set_` or the `_changed` of an author's field.
        return span, _as_declared(field, symbols.document.source.text), []
    vrml1 = symbols.document.dialect is Dialect.VRML1
    return (span, declaration_of(spec, default_of(spec), vrml1), facts_about(kind, spec)) if spec else None
