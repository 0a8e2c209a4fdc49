"""The names that an upgrade changes in one world, and what the world's own scripts lose by that."""

from collections.abc import Callable, Iterable
from pathlib import Path

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.upgrading import NAME_NOT_FOLLOWED
from vrmltool.files.options import ReadOptions
from vrmltool.files.urls import resolver_for
from vrmltool.language.links.following import LinkGraph, NewName, Obstacle
from vrmltool.language.links.linkers import Kind, kind_of, read_linkers, world_linker
from vrmltool.language.links.name_uses import Named
from vrmltool.language.schema import Trait, types_with
from vrmltool.language.syntax import tree

MOST_NAMES_SHOWN = 3


def new_names_of(document: tree.Document, spell: Callable[[str], str] | None = None) -> list[NewName]:
    """The names of an upgraded tree that are not the original's, once an encoding has spelt them with `spell`."""
    if not (document.renamed or spell):
        return []
    old_names = {new: old for old, new in document.renamed.items()}
    items = tree.walk(document.items)
    viewpoint_types = _viewpoint_types(items)
    names: dict[NewName, None] = {}
    for item in items:
        if isinstance(item, tree.Node):
            named = Named.VIEWPOINT if item.type in viewpoint_types else Named.OTHER_NODE
        elif isinstance(item, tree.Proto | tree.ExternProto):
            named = Named.PROTOTYPE
        else:
            continue
        if item.name:
            old = old_names.get(item.name, item.name)
            new = spell(item.name) if spell else item.name
            if old != new:
                names[NewName(old, new, named)] = None
    return list(names)


def _viewpoint_types(items: list[tree.Item]) -> set[str]:
    """Viewpoint, each PROTO whose first node is one (4.8.3), and each EXTERNPROTO, which may be."""
    types = set(types_with(Trait.VIEWPOINT))
    declarations = [item for item in items if isinstance(item, tree.Proto | tree.ExternProto)]
    for declaration in sorted(declarations, key=lambda item: item.end):
        if isinstance(declaration, tree.ExternProto):
            types.add(declaration.name)
            continue
        first_type = next((item.type for item in declaration.items if isinstance(item, tree.Node)), None)
        if first_type in types:
            types.add(declaration.name)
    return types


def report_obstacles(obstacles: Iterable[Obstacle], sink: Sink) -> None:
    for world, name, place, why in obstacles:
        message = f"{quoted(name.old)} in {quoted(world.name)} is now {quoted(name.new)}, but {why}"
        sink.report(NAME_NOT_FOLLOWED, place, message, lost=True)


def report_for_one_world(document: tree.Document, names: list[NewName], sink: Sink, options: ReadOptions) -> None:
    """Say what the new names cost a world that is upgraded on its own, when no other file is changed."""
    source = document.source
    world = world_linker(source, options) if names else None
    if world:
        resolver = resolver_for(source.path, options)
        targets = [resolver.resolve(url, source.path) for url in world.used_urls]
        used: list[Path] = [target.path for target in targets if target.path]
        scripts = read_linkers([path for path in used if kind_of(path) is Kind.SCRIPT], options)
        obstacles = LinkGraph([world, *scripts], resolver).obstacles(
            [world.path],
            lambda _: names,
            lambda linker, _: None if linker is world else "this file is changed only when its folder is converted",
        )
        report_obstacles(obstacles, sink)
    if linkable := [quoted(name.old) for name in names if name.named & Named.IN_URL]:
        shown = ", ".join(linkable[:MOST_NAMES_SHOWN])
        if len(linkable) > MOST_NAMES_SHOWN:
            shown += " and others"
        message = f"a link from another file to {shown} needs the new name"
        sink.report(NAME_NOT_FOLLOWED, source.place(), message, hint="convert the folder, and its links follow")
