"""The files that a loaded world reads."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from vrmltool.language.links.inputs import files_read_by
from vrmltool.model.loading.world import World


def inputs_of(world: World) -> Callable[[], list[Path]]:
    """For a `Writer`: the files that the world's text names, and those that it has opened while it runs."""
    document = world.scene.document
    named = cache(lambda: files_read_by([document] if document else [], world.files.options))
    return lambda: [*named(), *world.files.resolver.found]
