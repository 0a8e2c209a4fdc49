"""A document's outline and folding ranges."""

from collections import deque
from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import SymbolKind

from vrmltool.language.schema.x3d import ACCESS_BY_NAME
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.positions import Span, def_name_span, word_span
from vrmltool.language.syntax.printing.comments import trails_code
from vrmltool.language.syntax.printing.printer import atom
from vrmltool.lsp.analysis import analysed
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.descriptions import shortened
from vrmltool.lsp.workspace import Workspace

# Editors ask for symbols and folds after every edit, and stall on more than these. The outermost ones are kept.
MOST_SYMBOLS = 2000
MOST_FOLDS = 5000
DEEPEST_SYMBOL = 32


def document_symbols(
    workspace: Workspace, buffer: Buffer, _params: object
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    symbols = _outline(workspace, buffer)
    return symbols if workspace.has_nested_symbols else _flattened(symbols, buffer)


def _outline(workspace: Workspace, buffer: Buffer) -> list[types.DocumentSymbol]:
    """Nodes, PROTOs, declarations and ROUTEs, nested as in the text."""
    top: list[types.DocumentSymbol] = []
    waiting = deque([(analysed(workspace, buffer).document.items, top, 0)])
    count = 0
    while waiting:
        items, siblings, depth = waiting.popleft()
        for item in _outlined(items):
            count += 1
            if count > MOST_SYMBOLS:
                return top
            name, detail, kind, (start, end) = _entry(item, buffer.text)
            children: list[types.DocumentSymbol] = []
            whole = buffer.range(min(item.start, start), max(item.end, end))
            selection = buffer.range(start, end)
            siblings.append(
                types.DocumentSymbol(shortened(name) or "?", kind, whole, selection, detail, children=children)
            )
            if depth < DEEPEST_SYMBOL:
                waiting.append((tree.parts(item), children, depth + 1))
    return top


def _flattened(symbols: list[types.DocumentSymbol], buffer: Buffer) -> list[types.SymbolInformation]:
    found = []
    waiting = [(symbol, "") for symbol in reversed(symbols)]
    while waiting:
        symbol, container = waiting.pop()
        location = types.Location(buffer.uri, symbol.range)
        found.append(types.SymbolInformation(location, symbol.name, symbol.kind, container_name=container or None))
        waiting += [(child, symbol.name) for child in reversed(symbol.children or [])]
    return found


def _outlined(items: list[tree.Item]) -> Iterator[tree.Item]:
    """The items that get an entry. Fields and lists get none, so their nodes stand directly under the holder."""
    waiting = items[::-1]
    while waiting:
        item = waiting.pop()
        if isinstance(item, tree.Field | tree.List) or (isinstance(item, tree.Node) and item.start == tree.NOWHERE):
            waiting += reversed(tree.parts(item))
        elif isinstance(item, (tree.Node, tree.Use, tree.Route, tree.Declaration, *tree.PROTOTYPES)):
            yield item


def _entry(item: tree.Item, text: str) -> tuple[str, str | None, SymbolKind, Span]:
    """The name, the detail, the icon, and the text to select."""
    match item:
        case tree.Node(name=str(name)):
            return name, shortened(item.type), SymbolKind.Variable, def_name_span(item, text)
        case tree.Node():
            return item.type, None, SymbolKind.Object, word_span(item.type_start, text)
        case tree.Proto() | tree.ExternProto():
            keyword = "PROTO" if isinstance(item, tree.Proto) else "EXTERNPROTO"
            return item.name, keyword, SymbolKind.Class, word_span(item.name_start, text)
        case tree.Declaration():
            is_event = ACCESS_BY_NAME.get(item.access, item.access).startswith("event")
            kind = SymbolKind.Event if is_event else SymbolKind.Field
            return item.name, shortened(f"{item.access} {item.type or ''}"), kind, word_span(item.name_start, text)
    kind = SymbolKind.Event if isinstance(item, tree.Route) else SymbolKind.Constant
    return atom(item) or "", None, kind, (item.start, item.end)


def folding_ranges(workspace: Workspace, buffer: Buffer, _params: object) -> list[types.FoldingRange]:
    """Nodes, PROTOs, lists, strings and runs of comments that span lines. A closing mark's line stays visible."""
    document = analysed(workspace, buffer).document
    folds: dict[int, types.FoldingRange] = {}
    waiting = deque(document.items)
    while waiting and len(folds) < MOST_FOLDS:
        item = waiting.popleft()
        first = buffer.position(item.start).line
        last = buffer.position(item.end).line
        if first == last:
            continue
        if isinstance(item, (*tree.CONTAINERS, tree.String)) and item.start != tree.NOWHERE:
            if isinstance(item, tree.Proto):  # Its interface folds by itself.
                first = buffer.position(item.interface.end).line
            if last - 1 > first:
                folds.setdefault(first, types.FoldingRange(first, last - 1))
        waiting += tree.parts(item)
    for run in _comment_runs(document, buffer):
        if len(run) > 1 and len(folds) < MOST_FOLDS:
            folds[run[0]] = types.FoldingRange(run[0], run[-1], kind=types.FoldingRangeKind.Comment)
    return [folds[line] for line in sorted(folds)]


def _comment_runs(document: tree.Document, buffer: Buffer) -> list[list[int]]:
    """The numbers of the lines that hold only a comment, in runs of consecutive lines."""
    runs: list[list[int]] = []
    for comment in document.comments:
        if trails_code(buffer.text, comment.start):
            continue
        line = buffer.position(comment.start).line
        if runs and runs[-1][-1] == line - 1:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs
