"""The canonical layout of a tree. docs/print.md describes it."""

from typing import cast

from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.language.schema import VRML97, Dialect, FieldType
from vrmltool.language.schema.extensions import READ_IN_VRML1
from vrmltool.language.schema.fields import VRML1_TYPES, X3D_TYPES
from vrmltool.language.schema.inventor import INVENTOR_NODES
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.numbers import COMMENT
from vrmltool.language.syntax.patterns import IGNORE_FLAG, OUTPUT_MARK
from vrmltool.language.syntax.printing.comments import Comments
from vrmltool.language.syntax.printing.engine_lists import type_by_commas
from vrmltool.language.syntax.printing.rows import RowStyle, lay_out, split
from vrmltool.language.syntax.x3d.classic import head_lines

WIDTH = 100
STEP = "  "
DEEPEST_INDENT = 80  # Without this bound, the size of the output would grow with the square of the depth.
FEWEST_COLUMNS = 60
MOST_FIELDS_ON_A_LINE = 3
MOST_NUMBERS_ON_A_LINE = 16
MOST_VECTORS_ON_A_LINE = 4
SHORT_RUN = 300  # So many characters of a run are enough to tell that it has too many numbers for a line.
TOO_MANY = MOST_NUMBERS_ON_A_LINE + 1
DECLARABLE_TYPES = VRML1_TYPES | X3D_TYPES
PLAIN_ENTRIES = (tree.Numbers, tree.String, tree.Word, tree.Use)


def format_document(document: tree.Document, limits: Limits) -> str:
    """The text of a tree in the canonical layout, with its comments."""
    with deep_recursion(limits):
        return _Printer(document).text()


def _head(node: tree.Node) -> str:
    return f"DEF {node.name} {node.type} {{" if node.name else f"{node.type} {{"


def label(item: tree.Field | tree.Declaration) -> str:
    """The words before the value of a field or a declaration."""
    if isinstance(item, tree.Field):
        return item.name
    return f"{item.access} {item.type} {item.name}" if item.type else f"{item.access} {item.name}"


def atom(item: tree.Item) -> str | None:
    """The text of an item that never breaks across lines, or None for any other item."""
    match item:
        case tree.Word():
            return item.text
        case tree.String():
            return item.spelling.replace("\r\n", "\n").replace("\r", "\n")
        case tree.Use():
            return f"USE {item.name}"
        case tree.Is():
            return f"IS {item.name}"
        case tree.Flags():
            return f"({' | '.join(item.names)})"
        case tree.Route():
            return f"ROUTE {item.from_node.text}.{item.from_event.text} TO {item.to_node.text}.{item.to_event.text}"
        case tree.Import():
            return f"IMPORT {item.inline.text}.{item.exported.text}" + (f" AS {item.name}" if item.alias else "")
        case tree.Export():
            return f"EXPORT {item.local.text}" + (f" AS {item.name}" if item.alias else "")
    return None


class _Printer:
    def __init__(self, document: tree.Document) -> None:
        self._document = document
        self._vrml1 = document.dialect.is_like_vrml1
        self._head, after_head = head_lines(document) if document.dialect is Dialect.X3D else ([], 0)
        self._comments = Comments(document, after_head)
        self._lines: list[str] = []
        # The extensions that VRML 1.0 files use need their commas too.
        node_types = document.dialect.node_types
        if self._vrml1:
            from_vrml97 = {name: VRML97[name] for name in READ_IN_VRML1}
            node_types = INVENTOR_NODES | from_vrml97 | node_types
        self._field_types: dict[str, dict[str, FieldType | None]] = {}
        for name, node_type in node_types.items():
            self._field_types[name] = {field: spec.type for field, spec in node_type.fields.items()}
        self._styles = {kind: RowStyle.of(kind, self._vrml1) for kind in (None, *DECLARABLE_TYPES.values())}

    def text(self) -> str:
        lines = self._lines
        lines.append(self._document.header.text)
        if self._head:
            lines += ["", *self._head]
        previous: tuple[bool, bool] | None = None
        for item in self._document.items:
            first = len(lines)
            self._item(item, "", "")
            # Blank lines separate the items, except for one-line nodes, or ROUTEs, that follow each other.
            is_one_line = len(lines) == first + 1
            shape = (is_one_line, isinstance(item, tree.Route))
            if shape != previous or not is_one_line:
                lines[first] = "\n" + lines[first]
            previous = shape
        if closing := self._comments.closing.get(None):
            lines.append("")
            self._own_lines(closing, "", last=True)
        lines.append("")
        return "\n".join(lines)

    def _own_lines(self, comments: list[str], indent: str, *, last: bool = False) -> None:
        kept = comments[:-1] if last and not comments[-1] else comments
        self._lines += [indent + comment if comment else "" for comment in kept]

    def _type_of(self, item: tree.Field | tree.Declaration, owner: str) -> FieldType | None:
        if isinstance(item, tree.Declaration):
            return DECLARABLE_TYPES.get(item.type or "")
        types = self._field_types.get(owner)
        if types is None and self._document.dialect is Dialect.INVENTOR:
            return type_by_commas(item.value)
        return types.get(item.name) if types else None

    def _item(self, item: tree.Item, indent: str, owner: str, kind: FieldType | None = None, ending: str = "") -> None:
        """Print an item of a container from the start of a line. `owner` is the type of the enclosing node."""
        comments = self._comments
        lines = self._lines
        commented = item in comments.commented
        if commented and item in comments.before:
            self._own_lines(comments.before[item], indent)
        if isinstance(item, tree.LABELLED):
            if item.name == IGNORE_FLAG and "#" not in lines[-1]:
                lines[-1] += f" {IGNORE_FLAG}"
            elif item.name == OUTPUT_MARK and item.value and "#" not in lines[-1]:
                lines[-1] += f" {OUTPUT_MARK} {atom(item.value)}"
            elif item.value is None:
                lines.append(indent + label(item))
            else:
                self._value(item.value, f"{indent}{label(item)} ", indent, self._type_of(item, owner))
        elif isinstance(item, tree.PROTOTYPES):
            self._prototype(item, indent)
        elif isinstance(item, tree.Numbers):
            lines.append(lay_out(item, self._styles[kind], indent))
        else:
            self._value(item, indent, indent, kind)
        if ending:
            lines[-1] += ending
        if commented and item in comments.after:
            lines[-1] += f"  {comments.after[item]}"

    def _value(self, value: tree.Item, lead: str, indent: str, kind: FieldType | None) -> None:
        """Print a value after `lead`, the start of its first line."""
        text = self._inline(value, kind, max(WIDTH - len(lead), FEWEST_COLUMNS))
        if text is not None:
            self._lines.append(lead + text)
        elif isinstance(value, tree.Node):
            self._block(value, lead + _head(value), indent, "}", value.type, None)
        elif isinstance(value, tree.List):
            self._block(value, lead + "[", indent, "]", "", kind)
        elif isinstance(value, tree.Numbers):
            self._lines += [lead.rstrip(), lay_out(value, self._styles[kind], indent + STEP)]
        else:
            self._lines.append(f"{lead}{atom(value)}")

    def _block(
        self,
        container: tree.Node | tree.List | tree.Proto,
        opening: str,
        indent: str,
        closer: str,
        owner: str,
        kind: FieldType | None,
    ) -> None:
        comments = self._comments
        inner = indent + STEP if len(indent) < DEEPEST_INDENT else indent
        if container in comments.opening:
            opening = f"{opening}  {comments.opening[container]}"
        self._lines.append(opening)
        items = container.items
        if closer == "]" and len(items) > 1:
            for item, ending in zip(items, self._endings(items), strict=True):
                self._item(item, inner, owner, kind, ending)
        else:
            for item in items:
                self._item(item, inner, owner, kind)
        if container in comments.closing:
            self._own_lines(comments.closing[container], inner, last=True)
        self._lines.append(indent + closer)

    @staticmethod
    def _endings(items: list[tree.Item]) -> list[str]:
        """The comma, if any, after each item of a list. VRML 1.0's `fields [ ]` has one after each type and name."""
        endings = []
        for item in items[:-1]:
            if isinstance(item, tree.String) or (isinstance(item, tree.Word) and item.text not in VRML1_TYPES):
                endings.append(",")
            else:
                endings.append("")
        return [*endings, ""] if items else []

    def _prototype(self, proto: tree.Proto | tree.ExternProto, indent: str) -> None:
        lines = self._lines
        interface = proto.interface
        keyword = "PROTO" if isinstance(proto, tree.Proto) else "EXTERNPROTO"
        if interface.items or interface in self._comments.commented:
            self._block(interface, f"{indent}{keyword} {proto.name} [", indent, "]", "", None)
        else:
            lines.append(f"{indent}{keyword} {proto.name} [ ]")
        if isinstance(proto, tree.Proto):
            self._block(proto, lines.pop() + " {", indent, "}", "", None)
        elif proto.value:
            self._value(proto.value, lines.pop() + " ", indent, None)
        declarations = tree.declarations(interface.items)
        self._field_types[proto.name] = {name: self._type_of(item, "") for name, item in declarations.items()}

    def _inline(self, value: tree.Item, kind: FieldType | None, columns: int) -> str | None:
        """The value on one line, or None if it should be broken. Numbers do not count against `columns`."""
        if isinstance(value, tree.Numbers):
            return self._inline_numbers(value, kind)
        if not isinstance(value, tree.NESTING):
            text = atom(value)
            return text if text and "\n" not in text else None
        comments = self._comments
        if columns < 0 or value in comments.opening or value in comments.closing:
            return None
        text = self._inline_node(value, columns) if isinstance(value, tree.Node) else self._inline_list(value, kind)
        return text if text and len(text) <= columns else None

    def _inline_numbers(self, run: tree.Numbers, kind: FieldType | None) -> str | None:
        if run.end - run.start > SHORT_RUN and len(split(run.text[run.start : run.start + SHORT_RUN])) > TOO_MANY:
            return None
        spelling = run.text[run.start : run.end]
        if "#" in spelling and COMMENT.search(spelling):
            return None
        numbers = split(spelling)
        if kind is None or not kind.many:
            return " ".join(numbers) if len(numbers) < MOST_NUMBERS_ON_A_LINE else None
        most = kind.width * MOST_VECTORS_ON_A_LINE if kind.width > 1 else MOST_NUMBERS_ON_A_LINE
        return self._styles[kind].on_one_line(numbers) if len(numbers) <= most else None

    def _inline_list(self, values: tree.List, kind: FieldType | None) -> str | None:
        if len(values.items) > MOST_NUMBERS_ON_A_LINE or (values.items and type(values.items[0]) is tree.Node):
            return None
        words = ["["]
        for item, ending in zip(values.items, self._endings(values.items), strict=True):
            if not isinstance(item, PLAIN_ENTRIES) or item in self._comments.commented:
                return None
            text = self._inline(item, kind, 0)
            if text is None:
                return None
            words.append(text + ending)
        return " ".join([*words, "]"])

    def _inline_node(self, node: tree.Node, columns: int) -> str | None:
        """The node on one line, if it has only a few plain fields, or one field that holds such a node."""
        items = node.items
        if len(items) > MOST_FIELDS_ON_A_LINE:
            return None
        # Children come last and most often break the line, so the fields are looked at before any is spelt.
        for item in reversed(items):
            if type(item) is not tree.Field or item.value is None or item in self._comments.commented:
                return None
            if type(item.value) is tree.Node and len(items) > 1:
                return None
            if type(item.value) is tree.List and item.value.items and type(item.value.items[0]) is tree.Node:
                return None
        text = _head(node)
        types = self._field_types.get(node.type)
        for field in cast(list[tree.Field], items):
            assert field.value
            kind = types.get(field.name) if types else self._type_of(field, node.type)
            value = self._inline(field.value, kind, columns - len(text) - len(field.name))
            if value is None:
                return None
            text = f"{text} {field.name} {value}"
        return text + " }"
