"""Writes the text of one file without what a plan takes out. The rest keeps its spelling and its dialect."""

from bisect import bisect_left
from operator import attrgetter
from pathlib import Path

from vrmltool.common.source import LINE_END
from vrmltool.language.syntax import tree
from vrmltool.model.snapshot.parts import SOLID_COMMENT
from vrmltool.tools.remove_parts.plan import NO_FIELD, Plan, Slot, Written, refusal

# This takes the place of a child whose number matters, as in a Switch, an LOD or a group that a Script reads.
EMPTY_GROUP = "Group { }"


def cut_text(document: tree.Document, path: Path, plan: Plan) -> str:
    """Needs `deep_recursion`. A PROTO may be used only by another that goes, so this can take several turns."""
    types = None
    while True:
        cutter = _Cutter(document, path, plan, types)
        text = cutter.text()
        if cutter.types == types or not cutter.has_idle_prototype:
            return text
        types = cutter.types


class _Cutter:
    def __init__(self, document: tree.Document, path: Path, plan: Plan, types_in_use: set[str] | None) -> None:
        self.types: set[str] = set()  # The types of the nodes that have been written.
        self.has_idle_prototype = False
        self._document = document
        self._path = path
        self._plan = plan
        self._types_in_use = types_in_use
        self._is_vrml1 = document.dialect.is_like_vrml1
        self._named: dict[tree.Use | tree.Word, tree.Node] = {}  # What each name in a USE or a ROUTE stands for.
        self._resolve(document.items, {})
        self._written: set[tree.Node] = set()
        self._names: dict[str, tree.Node] = {}  # What each name stands for at this point of the new text.
        self._late_routes: list[tree.Route] = []  # These have lost their places, and go to the end of their scope.

    def text(self) -> str:
        document = self._document
        text = document.source.text
        first = document.items[0].start
        body = self._span(first, len(text), document.items, NO_FIELD, may_vanish=True)
        # The comments at the top may be a licence. Any other might tell of a hidden part.
        return SOLID_COMMENT.sub("", text[:first]) + body + self._take_late_routes()

    def _resolve(self, items: list[tree.Item], names: dict[str, tree.Node]) -> None:
        for item in items:
            if isinstance(item, tree.Node) and item.name:
                names[item.name] = item
            elif isinstance(item, tree.Use) and item.name in names:
                self._named[item] = names[item.name]
            elif isinstance(item, tree.Route):
                for end in (item.from_node, item.to_node):
                    if end.text in names:
                        self._named[end] = names[end.text]
            self._resolve(_parts(item), {} if isinstance(item, tree.Proto) else names)

    def _span(self, start: int, end: int, items: list[tree.Item], field_start: int, *, may_vanish: bool) -> str:
        """The text between two offsets, with each of the items in it written anew."""
        pieces = []
        for item in items:
            written = self._item(item, field_start, may_vanish=may_vanish)
            pieces += [self._without_comments(start, item.start), written]
            start = item.end
        return "".join([*pieces, self._without_comments(start, end)])

    def _item(self, item: tree.Item, field_start: int, *, may_vanish: bool) -> str:
        if isinstance(item, tree.Node | tree.Use):
            return self._child(item, field_start, may_vanish=may_vanish)
        if isinstance(item, tree.Route):
            return self._route(item)
        if isinstance(item, tree.PROTOTYPES):
            return self._prototype(item)
        if isinstance(item, tree.LABELLED):
            return self._field(item)
        if isinstance(item, tree.List):
            return self._span(item.start, item.end, item.items, field_start, may_vanish=may_vanish)
        return self._without_comments(item.start, item.end)

    def _field(self, field: tree.Field | tree.Declaration) -> str:
        if not self._is_vrml1 and field.value and self._is_dropped(field):
            if isinstance(field, tree.Field):
                return self._removed(field, "")
            if (field.type or "").startswith("MF"):
                return self._without_comments(field.start, field.value.start) + self._removed(field.value, "[ ]")
            if field.type == "SFImage":
                return self._without_comments(field.start, field.value.start) + self._removed(field.value, "0 0 0 ")
        is_list = isinstance(field.value, tree.List)
        may_vanish = is_list and field.name == "children"
        if isinstance(field.value, tree.Node | tree.Use):
            # An SFNode field needs a value. Brackets would do for an MFNode field, but the tree does not know types.
            value = self._child(field.value, field.start, may_vanish=False)
            if not value.strip():
                is_many = isinstance(field, tree.Declaration) and field.type == "MFNode"
                if isinstance(field, tree.Field):
                    return value
                value = ("[ ]" if is_many else "NULL") + value
            return self._without_comments(field.start, field.value.start) + value
        return self._span(field.start, field.end, tree.parts(field), field.start, may_vanish=may_vanish)

    def _child(self, item: tree.Node | tree.Use, field_start: int, *, may_vanish: bool) -> str:
        node = item if isinstance(item, tree.Node) else self._named.get(item)
        if node is None:
            return self._without_comments(item.start, item.end)
        if self._plan.cuts(Slot(self._path, field_start, node.start)):
            keeps_number = self._is_vrml1 or not may_vanish or "Script" in self._document.vocabulary
            return self._removed(item, EMPTY_GROUP if keeps_number else "")
        if self._is_dropped(node):
            # The upgrade of VRML 1.0 leaves out the state that no shape uses, but a texture's file would be published.
            if not self._is_vrml1:
                return self._removed(item, "")
            if node.type == "Texture2":
                return self._removed(item, EMPTY_GROUP)
        if node in self._written:
            if self._names.get(node.name or "") is not node:
                raise refusal(self._document.source.place(item.start), "this name is given to several nodes")
            return self._without_comments(item.start, item.end)
        # If the DEF stood in a hidden part, the first USE that stays becomes the DEF.
        self._written.add(node)
        self.types.add(node.type)
        if node.name:
            self._names[node.name] = node
        return self._span(node.start, node.end, _parts(node), NO_FIELD, may_vanish=False)

    def _prototype(self, proto: tree.Proto | tree.ExternProto) -> str:
        if self._is_dropped(proto):
            self.has_idle_prototype = True
            if self._types_in_use is not None and proto.name not in self._types_in_use:
                return self._removed(proto, "")
        if isinstance(proto, tree.ExternProto):
            return self._without_comments(proto.start, proto.end)
        outer = self._names, self._late_routes
        self._names, self._late_routes = {}, []
        closing_brace = proto.end - 1
        text = self._span(proto.start, closing_brace, tree.parts(proto), NO_FIELD, may_vanish=False)
        text += self._take_late_routes() + self._without_comments(closing_brace, proto.end)
        self._names, self._late_routes = outer
        return text

    def _route(self, route: tree.Route) -> str:
        if self._is_in_order(route):
            return self._without_comments(route.start, route.end)
        return self._removed(route, "")

    def _ends(self, route: tree.Route) -> list[tree.Node]:
        return [self._named[end] for end in (route.from_node, route.to_node) if end in self._named]

    def _is_in_order(self, route: tree.Route) -> bool:
        return all(self._names.get(node.name or "") is node for node in self._ends(route))

    def _take_late_routes(self) -> str:
        lines = []
        for route in self._late_routes:
            if not self._written.issuperset(self._ends(route)):
                continue
            if not self._is_in_order(route):
                raise refusal(self._document.source.place(route.start), "a name here is given to several nodes")
            lines.append(f"\n{self._without_comments(route.start, route.end)}\n")
        return "".join(lines)

    def _removed(self, item: tree.Item, stand_in: str) -> str:
        """The stand-in, with the item's line ends, so that diagnostics give the lines of the user's file."""
        waiting = [item]
        while waiting:
            inner = waiting.pop()
            if isinstance(inner, tree.Route):
                self._late_routes.append(inner)
            elif not isinstance(inner, tree.Proto):
                waiting += reversed(_parts(inner))
        line_ends = LINE_END.findall(self._document.source.text, item.start, item.end)
        return f"{stand_in} {''.join(line_ends)}"

    def _is_dropped(self, item: tree.Item) -> bool:
        return self._plan.drops(Written(self._path, item.start))

    def _without_comments(self, start: int, end: int) -> str:
        text = self._document.source.text
        comments = self._document.comments
        pieces = []
        index = bisect_left(comments, start, key=attrgetter("start"))
        while index < len(comments) and comments[index].start < end:
            pieces.append(text[start : comments[index].start])
            start = comments[index].end
            index += 1
        return "".join([*pieces, text[start:end]])


def _parts(item: tree.Item) -> list[tree.Item]:
    """A folded node holds only numbers and constants, and is not opened."""
    if isinstance(item, tree.Node) and not isinstance(item.body, list):
        return []
    return tree.parts(item)
