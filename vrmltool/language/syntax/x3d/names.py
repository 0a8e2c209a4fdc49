"""Respelling the names that XML can hold and the tree cannot, because they would not be printed as one word.

A DEF name stays as it is, since an upgrade renames it with all the links to it. So does the name of a PROTO, if it is
one word.
"""

import re

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.scene import ILLEGAL_NAME
from vrmltool.common.source import Source
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import FORBIDDEN_IN_NAME, KEYWORDS, NAME_CHAR, NOT_FINITE

ONE_WORD = re.compile(f"{NAME_CHAR}++")
READ_AS_NUMBER = re.compile(NOT_FINITE)


def _code(character: str) -> str:
    return f"_x{ord(character):04X}_"


class NameRespeller:
    """One name always gets one new spelling, so whatever refers to it still does."""

    def __init__(self, source: Source, sink: Sink) -> None:
        self._source = source
        self._sink = sink

    def respell(self, items: list[tree.Item]) -> None:
        everything = tree.walk(items)
        nodes = {item.name for item in everything if isinstance(item, tree.Node)}
        protos = {item.name for item in everything if isinstance(item, tree.PROTOTYPES)}
        protos = {name for name in protos if ONE_WORD.fullmatch(name) and name not in KEYWORDS}
        for item in everything:
            match item:
                case tree.Node() if item.type not in protos:
                    item.type = self._legal(item.type, item.type_start)
                case tree.Proto() | tree.ExternProto() if item.name not in protos:
                    item.name = self._legal(item.name, item.name_start)
                case tree.Field() | tree.Is():
                    item.name = self._legal(item.name, item.start)
                case tree.Use() if item.name not in nodes:
                    item.name = self._legal(item.name, item.start)
                case tree.Declaration():
                    item.type = self._legal(item.type or "", item.type_start)
                    item.name = self._legal(item.name, item.name_start)
                case tree.Route():
                    ends = [end for end in (item.from_node, item.to_node) if end.text not in nodes]
                    for word in (*ends, item.from_event, item.to_event):
                        word.text = self._legal(word.text, word.start)
                case tree.Import() if item.name not in nodes:
                    word = item.alias or item.exported
                    if (legal := self._legal(word.text, word.start)) != word.text:
                        item.alias = tree.Word(legal, word.start, word.end)

    def _legal(self, name: str, offset: int) -> str:
        """The name with a code such as `_x0020_` for each character that the classic encoding forbids."""
        is_reserved = name in KEYWORDS or READ_AS_NUMBER.fullmatch(name) is not None
        if is_reserved:
            legal = _code(name[0]) + name[1:]
        elif name.isidentifier():
            return name
        else:
            legal = FORBIDDEN_IN_NAME.sub(lambda found: _code(found[0]), name)
        if legal != name:
            message = f"{quoted(name)} cannot be a name, and is read as {quoted(legal)}"
            # A Script's code may use a reserved word as a name, and does not follow.
            self._sink.report(ILLEGAL_NAME, self._source.place(offset), message, lost=is_reserved)
        return legal
