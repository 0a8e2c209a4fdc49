"""The URLs that a VRML97 tree may lead to."""

import re
from typing import NamedTuple

from vrmltool.schema import VRML97
from vrmltool.syntax import tree

INLINE_SCRIPT = re.compile(r"\s*\w+script\s*:", re.IGNORECASE)
QUOTED_FILE_NAME = re.compile(r"""["']([^"'\s]{1,200}\.\w{2,5})\\?["']""")


class Link(NamedTuple):
    url: str
    start: int
    is_certain: bool  # False for a string that only may be a URL: a PROTO's or a Script's value
    is_world: bool


def links_of(document: tree.Document) -> list[Link]:
    own_types: set[str] = set()
    links: list[Link] = []
    waiting: list[tuple[tree.Item, str]] = [(item, "") for item in reversed(document.items)]
    while waiting:
        item, owner = waiting.pop()
        if isinstance(item, tree.Proto | tree.ExternProto):
            own_types.add(item.name)
        if isinstance(item, tree.Node):
            waiting += [(part, item.type) for part in reversed(item.items)]
            continue
        if isinstance(item, tree.Field | tree.Declaration | tree.ExternProto):
            if isinstance(item.value, tree.Numbers):
                continue
            is_standard = isinstance(item, tree.Field) and owner in VRML97 and owner not in own_types
            is_external = isinstance(item, tree.ExternProto)
            is_certain = is_external or (is_standard and item.name.lower().endswith("url"))
            if is_certain or not is_standard:
                links += _links_in(item.value, item.start, is_certain, is_external or owner == "Inline")
        waiting += [(part, "") for part in reversed(tree.parts(item))]
    return links


def _links_in(value: tree.Value | None, start: int, is_certain: bool, is_world: bool) -> list[Link]:
    links = []
    for each in value.items if isinstance(value, tree.List) else [value]:
        if isinstance(each, tree.String) and INLINE_SCRIPT.match(each.value):
            links += [Link(url, start, False, False) for url in QUOTED_FILE_NAME.findall(each.value)]
        elif isinstance(each, tree.String) and each.value.strip():
            links.append(Link(each.value, start, is_certain, is_world))
    return links
