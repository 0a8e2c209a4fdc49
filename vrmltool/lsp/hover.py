"""What the word under the pointer means."""

from typing import NamedTuple

from lsprotocol import types

from vrmltool.language.scene.symbols import Namespace, Symbol, Symbols
from vrmltool.language.schema import FieldSpec, NodeType
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.positions import Span, enclosing, word_span
from vrmltool.lsp.analysis import analysed
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.descriptions import allowed_values, as_markdown, declaration_of, default_of, interface_of, shortened
from vrmltool.lsp.workspace import Workspace


class Description(NamedTuple):
    span: Span  # The word that is described.
    code: str  # Its declaration in VRML.
    sentences: list[str]


def hover(workspace: Workspace, buffer: Buffer, params: types.HoverParams) -> types.Hover | None:
    symbols = analysed(workspace, buffer).symbols
    offset = buffer.offset(params.position)
    description = _about_symbol(symbols, offset, buffer) or _about_built_in(symbols, offset)
    if description is None:
        return None
    (start, end), code, sentences = description
    if not start <= offset <= end:
        return None
    if workspace.has_markdown:
        contents = types.MarkupContent(types.MarkupKind.Markdown, as_markdown(code, sentences))
    else:
        contents = types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join([code, *sentences]))
    return types.Hover(contents, buffer.range(start, end))


def _about_symbol(symbols: Symbols, offset: int, buffer: Buffer) -> Description | None:
    """Describe the name that the author has defined, if there is one at the offset."""
    found = symbols.at(offset)
    if found is None:
        return None
    symbol, occurrence = found
    line = buffer.position(symbol.definition.start).line + 1
    code = _definition_of(symbols, symbol, buffer.text)
    return Description((occurrence.start, occurrence.end), code, [f"It is defined on line {line}."])


def _definition_of(symbols: Symbols, symbol: Symbol, text: str) -> str:
    """A symbol's DEF, declaration or interface, in VRML."""
    item = symbol.definition.item
    name = shortened(symbol.name)
    if isinstance(item, tree.Node):
        return f"DEF {name} {shortened(item.type)}"
    if symbol.namespace is Namespace.FIELD:
        return _as_declared(symbol, text)
    assert symbol.kind
    lines = []
    for spec in symbol.kind.fields.values():
        if field := symbols.of_field(spec):
            lines.append(_as_declared(field, text))
    keyword = "PROTO" if isinstance(item, tree.Proto) else "EXTERNPROTO"
    return interface_of(f"{keyword} {name}", lines, "[", "]")


def _as_declared(field: Symbol, text: str) -> str:
    declaration = field.definition.item
    assert isinstance(declaration, tree.Declaration) and field.spec
    value = declaration.value
    return declaration_of(field.spec, shortened(text[value.start : value.end]) if value else None)


def _about_built_in(symbols: Symbols, offset: int) -> Description | None:
    """Describe the node type, the field or the event of a ROUTE that is at the offset."""
    text = symbols.document.source.text
    path = enclosing(symbols.document.items, offset)
    match path[-2:]:
        case [*_, tree.Node() as node]:
            if kind := symbols.kind_of(node):
                return _about_type(symbols, kind, word_span(node.type_start, text))
        case [tree.Node() as node, tree.Field() as field]:
            if kind := symbols.kind_of(node):
                spec = kind.fields.get(field.name) or kind.event_in(field.name) or kind.event_out(field.name)
                return _about_field(symbols, kind, spec, word_span(field.start, text))
        case [*_, tree.Route() as route]:
            return _about_event(symbols, route, offset)
    return None


def _about_type(symbols: Symbols, kind: NodeType, span: Span) -> Description:
    vrml1 = symbols.document.dialect.is_like_vrml1
    lines = []
    for spec in kind.fields.values():
        if vrml1 and spec.holds_nodes:
            continue  # VRML 1.0 writes children with no field name.
        if not symbols.of_field(spec):  # A Script's own declarations are no part of its type.
            lines.append(declaration_of(spec, default_of(spec), symbols.document.dialect))
    return Description(span, interface_of(shortened(kind.name), lines, "{", "}"), [])


def _about_event(symbols: Symbols, route: tree.Route, offset: int) -> Description | None:
    is_sent = offset <= route.from_event.end
    if is_sent:
        name, event = route.from_node, route.from_event
    else:
        name, event = route.to_node, route.to_event
    found = symbols.at(name.start)
    if found is None:
        return None
    node, _ = found
    if node.kind is None:
        return None
    spec = node.kind.event_out(event.text) if is_sent else node.kind.event_in(event.text)
    return _about_field(symbols, node.kind, spec, (event.start, event.end))


def _about_field(symbols: Symbols, kind: NodeType, spec: FieldSpec | None, span: Span) -> Description | None:
    if spec is None:
        return None
    if field := symbols.of_field(spec):  # The pointer is on the `set_` or the `_changed` of an author's field.
        return Description(span, _as_declared(field, symbols.document.source.text), [])
    return Description(
        span, declaration_of(spec, default_of(spec), symbols.document.dialect), allowed_values(kind, spec)
    )
