"""The part of a file that an EXTERNPROTO asks for."""

from dataclasses import replace

from vrmltool.syntax import tree

Declared = tree.Proto | tree.ExternProto


class Library:
    """A file's PROTOs, to be built one at a time: files may then name each other, or themselves."""

    def __init__(self, document: tree.Document) -> None:
        self._document = document
        self._declared: list[Declared] = []
        waiting = document.items[::-1]
        while waiting:
            if isinstance(item := waiting.pop(), Declared):
                self._declared.append(item)
            else:
                waiting += reversed(tree.parts(item))

    @property
    def names(self) -> list[str]:
        return [each.name for each in self._declared]

    def find(self, name: str) -> Declared | None:
        """Without a name, the first PROTO that is not an EXTERNPROTO (4.9.3)."""
        definitions = (each for each in self._declared if isinstance(each, tree.Proto) and name in (each.name, ""))
        return next(definitions, None) or next((each for each in self._declared if each.name == name), None)

    def excerpt(self, wanted: Declared) -> tree.Document:
        """A document of the earlier statements that `wanted` relies on, and then `wanted`."""
        items: list[tree.Item] = []
        types = {wanted.name}
        for each in self._declared[self._declared.index(wanted) :: -1]:
            if each.name in types:
                types.remove(each.name)
                types |= {item.type for item in tree.walk([each]) if isinstance(item, tree.Node)}
                items.append(each)
        return replace(self._document, items=items[::-1])
