"""The PROTOs and EXTERNPROTOs that a translation adds to a file, and where in the file they are declared."""

from typing import TypeAlias

from vrmltool.language.dialects.extensions import library
from vrmltool.language.syntax import tree

Interface: TypeAlias = tree.Proto | tree.ExternProto


class StandIns:
    """The declarations that stand in for the extension types of one file."""

    def __init__(self) -> None:
        self._declarations: dict[str, Interface] = {}  # The key is the name of the type.
        self._users: dict[str, set[tree.Item]] = {}  # These are the top-level items that use each type.

    def declaration_for(self, type_name: str, extension: str | None) -> Interface:
        """Return the library's PROTO for a type or, with no `extension`, an EXTERNPROTO without a URL."""
        if type_name not in self._declarations:
            if extension:
                self._declarations[type_name] = library.definition(extension, type_name)
            else:
                self._declarations[type_name] = tree.ExternProto(type_name, tree.List([]), tree.List([]))
        return self._declarations[type_name]

    def note_use(self, type_name: str, root: tree.Item) -> None:
        """Record that a top-level item has a node of this type."""
        self._users.setdefault(type_name, set()).add(root)

    def declared_among(self, translations: list[tuple[tree.Item, list[tree.Item]]]) -> list[tree.Item]:
        """Return the file's new top level, with each stand-in declared before the first item that uses it.

        `translations` has each of the file's top-level items, with the items that take its place.
        """
        items: list[tree.Item] = []
        undeclared = dict(self._declarations)
        has_proto = False
        for root, translated in translations:
            needed = [name for name in undeclared if root in self._users[name]]
            if isinstance(root, tree.Proto) and not has_proto:
                # The first PROTO has to stay the first, as a URL without a fragment names it (4.9.3).
                root.items[:0] = [tree.copied(undeclared[name], {}) for name in needed]
                has_proto = True
            else:
                items += [undeclared.pop(name) for name in needed]
            items += translated
        return items
