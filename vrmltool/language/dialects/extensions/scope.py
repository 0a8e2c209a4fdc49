"""The names that the translation of extensions knows at one place in a tree."""

from collections import ChainMap
from dataclasses import dataclass, field

from vrmltool.language.dialects.extensions import library
from vrmltool.language.syntax import tree


@dataclass
class ScopeNames:
    """The type names and DEF names of one scope: a file, or a PROTO's body."""

    # For each declared type: the extension that it stands for and its EXTERNPROTO, or None if the world defines it.
    types: ChainMap[str, tuple[str, tree.ExternProto] | None] = field(default_factory=ChainMap)
    # The PROTO whose body this scope is.
    proto: tree.Proto | None = None
    # For each DEF name: the node, and the top-level item that holds the node.
    nodes: dict[str, tuple[tree.Node, tree.Item]] = field(default_factory=dict)
    # For each DEF that the translation has removed: what takes the place of a USE of its name.
    removed_defs: dict[str, tree.Node | tree.Use | None] = field(default_factory=dict)

    def declaration_joined_to(self, item: tree.Field) -> tree.Declaration | None:
        """Return the declaration of the enclosing PROTO that IS joins a field to."""
        if isinstance(item.value, tree.Is) and self.proto:
            return library.declaration_of(self.proto, item.value.name)
        return None
