"""The files that a world's Scripts ask for as it starts. Only a run finds a name that a script puts together."""

from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.progress import Progress
from vrmltool.files.batch import run_each
from vrmltool.files.folders import file_states
from vrmltool.files.options import ReadOptions
from vrmltool.files.urls import Target, resolver_for
from vrmltool.language.links.following import in_real_folder
from vrmltool.language.scene.node import Node, reachable
from vrmltool.language.schema import Resource
from vrmltool.model.loading import World, load_world
from vrmltool.model.loading.url_targets import targets
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.inventory.inventory import Inventory
from vrmltool.web.media import MEDIA

# Where each URL has led from the file that was its base.
FollowedUrls: TypeAlias = dict[tuple[str, Path | None], Target]


@dataclass(frozen=True)
class Run:
    """What one run of a world looked for. Another run gives the same while those files are as they were."""

    followed: FollowedUrls
    states: list[object]


RunCache: TypeAlias = dict[Path, Run]  # The key is the world's file.


def requested_files(
    inventory: Inventory, readable: Container[Path], processes: int | None, progress: Progress, cache: RunCache
) -> dict[Path, list[Target]]:
    """For each world that may be played, the files that it asks for and that no link leads to.

    The runs see only the `readable` real paths, so that no private file has a say in what is published.
    """
    options = replace(inventory.options, only_files=readable)
    worlds = list(_worlds_that_may_ask(inventory))

    # 1. Run the worlds that have changed.
    outdated = []
    for path in worlds:
        if path not in cache or not _is_current(cache[path], path, options):
            outdated.append(path)
    for path, outcome in run_each(partial(_run, options), outdated, processes, progress, "Running scripts"):
        cache[path] = outcome.result or Run({}, [])

    # 2. Keep what the world's text does not name.
    requested: dict[Path, list[Target]] = {}
    for world in worlds:
        named = _files_named_by(inventory, world)
        for target in cache[world].followed.values():
            if target.path and in_real_folder(target.path) not in named:
                requested.setdefault(world, []).append(target)
    return requested


def _worlds_that_may_ask(inventory: Inventory) -> Iterator[Path]:
    entries = set(inventory.entries)
    for world, contents in inventory.worlds.items():
        is_played = world in entries or contents.is_avatar
        if is_played and inventory.may_compose_names(world):
            yield world


def _files_named_by(inventory: Inventory, world: Path) -> set[Path | None]:
    named: set[Path | None] = {world}
    for path in inventory.reached_from([world]):
        for link in inventory.links.get(path, ()):
            if link.reference.resource is not Resource.PAGE:
                named.add(link.file)
    return named


def files_loaded_at_start(path: Path, options: ReadOptions) -> set[Path]:
    """The real paths of the worlds and the media that a started world uses. Raises WorldError."""
    world = load_world(path, Sink(), options)
    media: list[Target] = []
    with suppress(WorldError), simulate(world, RunOptions()):
        media = _follow_media_urls(world)
    return world.loader.documents.paths | {target.path.resolve() for target in media if target.path}


def _run(options: ReadOptions, path: Path, sink: Sink) -> Run:
    """Start the world, as its still does. Raises WorldError if it cannot be loaded."""
    world = load_world(path, sink, options)
    with suppress(WorldError), simulate(world, RunOptions()):
        _follow_media_urls(world)
    followed = world.files.resolver.followed
    return Run(followed, _states(path, followed))


def _follow_media_urls(world: World) -> list[Target]:
    """A run looks for an image or a sound only when it needs it, while a page loads them all."""
    found = []
    for node in reachable(world.scene.roots, _nodes_within):
        for name, spec in node.kind.fields.items():
            if spec.resource in MEDIA:
                found += targets(world.files.resolver, node, name)
    return found


def _nodes_within(node: Node) -> list[Node]:
    return node.held() + (node.inner.roots if node.inner else [])


def _is_current(run: Run, path: Path, options: ReadOptions) -> bool:
    resolver = resolver_for(path, options)
    followed = {(url, base): resolver.resolve(url, base) for url, base in run.followed}
    return run == Run(followed, _states(path, followed))


def _states(world: Path, followed: FollowedUrls) -> list[object]:
    found = [target.path for target in followed.values() if target.path]
    return file_states([world, *found])
