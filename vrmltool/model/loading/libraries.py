"""The PROTOs of a file that EXTERNPROTOs name."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from vrmltool.language.scene import Prototype, Scene
from vrmltool.language.schema import NodeType
from vrmltool.language.syntax import tree

Declared = tree.Proto | tree.ExternProto
Build = Callable[[tree.Document, dict[str, NodeType]], Scene]


class Library:
    """A file's PROTOs. Each is built once and only on demand, so files may name each other or themselves."""

    def __init__(self, document: tree.Document) -> None:
        self._document = document
        self._statements: list[Declared] = []
        waiting = document.items[::-1]
        while waiting:
            item = waiting.pop()
            if isinstance(item, Declared):
                self._statements.append(item)
            else:
                waiting += reversed(tree.parts(item))
        self._positions = {statement: position for position, statement in enumerate(self._statements)}
        self._by_name: dict[str, list[int]] = {}
        for statement, position in self._positions.items():
            self._by_name.setdefault(statement.name, []).append(position)
        # A name means its first PROTO, or else its first EXTERNPROTO. The empty name means the first PROTO of all.
        self._first: dict[str, Declared] = {}
        protos = [statement for statement in self._statements if isinstance(statement, tree.Proto)]
        for statement in (*protos, *self._statements):
            self._first.setdefault(statement.name, statement)
        if protos:
            self._first[""] = protos[0]
        self._types: dict[int, NodeType] = {}  # By a statement's position, the type that its name stands for after it.
        self._definitions: dict[int, Prototype | None] = {}

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def find(self, name: str) -> Declared | None:
        """The first PROTO of that name, or else the first EXTERNPROTO. Without a name, the first PROTO (4.9.3)."""
        return self._first.get(name)

    def definition(self, wanted: Declared, build: Build) -> Prototype | None:
        """The PROTO that a statement stands for. `build` gets each statement that it relies on, and then `wanted`."""
        # 1. Find the statements that `wanted` relies on and that have not been built, with the types that each uses.
        unbuilt: dict[int, dict[str, int]] = {}
        waiting = [self._positions[wanted]]
        for position in waiting:
            if position not in self._types and position not in unbuilt:
                unbuilt[position] = self._types_used_at(position)
                waiting += unbuilt[position].values()

        # 2. Build those statements in the order of the file, so that each finds the types before it.
        for position in sorted(unbuilt):
            if position not in self._types:  # Building one EXTERNPROTO may have led back to this file.
                statement = self._statements[position]
                types = {name: self._types[earlier] for name, earlier in unbuilt[position].items()}
                scene = build(replace(self._document, items=[statement]), types)
                self._types[position] = types[statement.name]
                self._definitions[position] = scene.prototypes[-1].definition
        return self._definitions[waiting[0]]

    def _types_used_at(self, position: int) -> dict[str, int]:
        """The declared types that a statement uses, each with the position of its last declaration before it."""
        used = {}
        for item in tree.walk([self._statements[position]]):
            if not isinstance(item, tree.Node):
                continue
            declarations = self._by_name.get(item.type, ())
            earlier_count = bisect_left(declarations, position)
            if earlier_count:
                used[item.type] = declarations[earlier_count - 1]
        return used
