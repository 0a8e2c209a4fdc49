"""The steps of taking hidden parts out of worlds, and the check of the result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from vrmltool.common.diagnostics import CallError, Sink, WorldError
from vrmltool.common.limits import deep_recursion
from vrmltool.common.part_options import PartOptions
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.language.scene import Prototype
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax.reading import dialect_of, read_document
from vrmltool.model.loading import World, load_world
from vrmltool.model.snapshot.builder import ViewBuilder
from vrmltool.model.snapshot.camera import CameraRequest
from vrmltool.model.snapshot.draws import Draw, Draws
from vrmltool.model.snapshot.selection import Selection
from vrmltool.model.snapshot.walk import DrawWalk
from vrmltool.runtime.simulation.names import Names
from vrmltool.runtime.simulation.selecting import PartFinder, selection_of
from vrmltool.tools.remove_parts.cutting import cut_text
from vrmltool.tools.remove_parts.obstacles import check_obstacles
from vrmltool.tools.remove_parts.plan import Plan, refusal
from vrmltool.tools.remove_parts.survey import Survey


def without_parts(
    worlds: Sequence[Path], options: ReadOptions, parts: PartOptions, others: Sequence[Path] = ()
) -> dict[Path, str]:
    """The new text of each file that has to change, by its real path.

    `others` are further files that will be handed on. Those that no world loads, such as an Inline's second choice,
    lose what `hide` names in them. Raises CallError for a name that no world has, since a slip of the pen would leave
    the part in, and wherever the parts cannot be taken out exactly.
    """
    if not (parts.only or parts.hide):
        return {}
    with deep_recursion(options.limits):
        try:
            return _Removal(options, parts).texts(worlds, others)
        except WorldError as error:
            where = error.diagnostic.location.position
            raise CallError(f"{where}: the hidden parts cannot be found, as {error.diagnostic.message}") from None


class _Removal:
    def __init__(self, options: ReadOptions, parts: PartOptions) -> None:
        self._options = options
        self._parts = replace(parts, must_match=False)
        self._plan = Plan()
        self._loaded: set[Path] = set()
        self._libraries: set[Path] = set()  # The loaded files that define PROTOs.
        # Each step goes through all the worlds, but only one of them is in memory at a time.
        self._surveyed = lru_cache(maxsize=1)(self._survey)

    def texts(self, worlds: Sequence[Path], others: Sequence[Path]) -> dict[Path, str]:
        # 1. Find the places that lead to hidden Shapes, and those that any world still needs.
        runs = [(path, self._parts) for path in worlds]
        self._check_names(self._surveyed(*run)[1] for run in runs)
        for path in others:
            if path.resolve() not in self._loaded:
                runs.append((path, replace(self._parts, only=())))
                self._surveyed(*runs[-1])
        surveyed = {path.resolve() for path, _ in runs}
        for path in others:
            if self._parts.hide and path.resolve() in self._libraries - surveyed:
                self._hide_in_examples(path)

        # 2. Find what is left without the places that nobody needs.
        hiding = []
        for run in runs:
            world, survey = self._surveyed(*run)
            survey.mark_uses()
            check_obstacles(world, survey)
            if not survey.staying.issuperset(survey.placed):
                hiding.append(run)

        # 3. Write the texts, and load them to see that they draw the same.
        texts = {}
        for path in sorted(self._plan.changed_files()):
            texts[path] = cut_text(read_document(path, Sink(), self._options), path, self._plan)
        for path, parts in hiding:
            world, survey = self._surveyed(path, parts)
            result = load_world(path, Sink(), replace(self._options, texts=texts))
            if not _are_alike(_draws(world, survey.selection), _draws(result, None)):
                raise refusal(world.source.place(), "the rest of this world would not be drawn as it is now")
        return texts

    def _check_names(self, surveys: Iterator[Survey]) -> None:
        errors: dict[str, CallError] = {}
        found = set()
        for survey in surveys:
            finder = PartFinder(survey.scene, Names(survey.scene))
            for pattern in (*self._parts.only, *self._parts.hide):
                try:
                    finder.require(pattern)
                    found.add(pattern)
                except CallError as error:
                    errors.setdefault(pattern, error)
        for pattern, first_error in errors.items():
            if pattern not in found:
                raise first_error

    def _hide_in_examples(self, library: Path) -> None:
        """No world loads the nodes that follow a library's PROTOs. They lose their hidden parts, and hold none back."""
        own = Plan()
        _, survey = self._survey(library, replace(self._parts, only=()), own)
        survey.mark_uses()
        self._plan.hiding |= own.hiding - own.needed
        self._plan.used_before |= own.used_before - own.used_after

    def _survey(self, path: Path, parts: PartOptions, plan: Plan | None = None) -> tuple[World, Survey]:
        world = load_world(path, Sink(), self._options)
        files: dict[Source, tuple[Path, Dialect] | None] = {}

        def file_of(source: Source) -> tuple[Path, Dialect] | None:
            if source not in files:
                files[source] = self._file_of(source)
            return files[source]

        survey = Survey(world.scene, selection_of(parts, world.scene, Names(world.scene)), plan or self._plan, file_of)
        survey.mark_slots()
        for node in survey.nodes:
            file_of(node.file)
            definition = node.kind.definition if isinstance(node.kind, Prototype) else None
            if definition and (file := file_of(definition.file)):
                self._libraries.add(file[0])
        return world, survey

    def _file_of(self, source: Source) -> tuple[Path, Dialect] | None:
        """A text from a data URL has the path of the file that holds it, so the texts are compared."""
        if source.path is None or read_input(source.path, self._options).text != source.text:
            return None
        path = source.path.resolve()
        self._loaded.add(path)
        return path, dialect_of(source)


def _draws(world: World, selection: Selection | None) -> Draws:
    assets = ViewBuilder(world, CameraRequest(), dict, selection).assets
    return DrawWalk(assets, {}, None).draws


def _are_alike(wanted: Draws, found: Draws) -> bool:
    return len(wanted) == len(found) and all(map(_is_alike, wanted, found))


def _is_alike(wanted: Draw, found: Draw) -> bool:
    return (
        np.array_equal(wanted.matrix, found.matrix)
        and np.array_equal(wanted.mesh.indices, found.mesh.indices)
        and np.array_equal(wanted.mesh.points, found.mesh.points)
        and np.array_equal(wanted.colours(), found.colours())
    )
