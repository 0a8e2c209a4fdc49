"""Building VRML97 scenes from documents, with their Inlines loaded."""

import copy
from typing import Self

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Place, Sink, quoted
from vrmltool.common.diagnostics.catalogue.reading import UNUSABLE_FILE
from vrmltool.common.diagnostics.catalogue.scene import RECURSION
from vrmltool.common.limits import deep_recursion
from vrmltool.common.source import Source
from vrmltool.files.folders import STDIN
from vrmltool.files.urls import Target
from vrmltool.language.dialects.extensions.translation import translate_extensions
from vrmltool.language.scene import Node, Scene
from vrmltool.language.scene.builder import ANY_NODES
from vrmltool.language.scene.graph import check_graph
from vrmltool.language.schema import Dialect, NodeType, Trait
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.parser import parse
from vrmltool.language.syntax.reading import parse_file
from vrmltool.model.loading.documents import Documents
from vrmltool.model.loading.imported_routes import add_imported_routes
from vrmltool.model.loading.prototypes import PrototypeLinker
from vrmltool.model.loading.url_targets import File, file_of, report_missing, targets

# A file or a text takes time and memory besides its nodes, which counts as so many copies.
COST_OF_A_FILE = 100
COST_OF_A_TEXT = 10


class Loader:
    """Loads the scenes of one world. Its methods raise WorldError past a limit."""

    def __init__(self, documents: Documents, sink: Sink, budget: Budget) -> None:
        self.prototypes = PrototypeLinker(documents, sink, budget)
        self.documents = documents
        self._sink = sink
        self._budget = budget
        self._static_scenes: dict[File, Scene] = {}
        self._inlined: set[tree.Document] = set()
        self._types: dict[Source | None, dict[str, NodeType]] = {}  # Each file's PROTOs. None is the world's own.
        self._inlining: list[File] = []

    def with_budget(self, budget: Budget) -> Self:
        """A loader that shares what has been loaded so far, and counts against another budget."""
        duplicate = copy.copy(self)
        duplicate._budget = budget
        duplicate.prototypes = self.prototypes.with_budget(budget)
        return duplicate

    def load(self, document: tree.Document) -> Scene:
        """The scene of the world's own file. Runs under `deep_recursion`."""
        scene = self._with_inlines(self._build(document), (document.source.path or STDIN).resolve())
        check_graph(scene.roots, self._sink, self._budget.limits)
        return scene

    def _build(self, document: tree.Document) -> Scene:
        """The typed nodes of a document, upgraded if the file is VRML 1.0."""
        scene = self.prototypes.build(document)
        file = document.source if self._types else None  # The first file that is built is the world's own.
        self._types[file] = {kind.name: kind for kind in scene.prototypes}
        if document.dialect.is_like_vrml1:
            # The late import spares a VRML97 world the translator's twenty modules.
            from vrmltool.language.dialects.vrml1.translator import translate

            with deep_recursion(self._budget.limits):
                check_graph(scene.roots, self._sink, self._budget.limits)
                scene = translate(scene, self._sink, self._budget, self.documents.files)
        return scene

    def fragment(self, source: Source, place: Place[Source], *, is_x3d: bool = False) -> Scene:
        """Nodes from a text with no header, as for createVrmlFromString. URLs are relative to `source.path`.

        As in blaxxun Contact, the text may use the world's PROTOs and those of the file of `place`. An error for a
        limit points to `place`. With `is_x3d`, the text is a whole X3D file, in either encoding.
        """
        self._budget.check(Quantity.TEXT, len(source.text), place)
        types = self._types.get(None, {}) | self._types.get(place.file, {})
        with deep_recursion(self._budget.limits):
            if is_x3d:
                from vrmltool.language.dialects.x3d.translation import translate_x3d  # Only X3D needs these modules.

                document = parse_file(source, self._sink, self._budget.limits)
                translate_x3d(document, self._sink)
            else:
                document = parse(source, self._sink, self._budget.limits, Dialect.VRML97)
            translate_extensions(document, self._sink, self._budget, self.documents.files, declared=types)
        scene = self.prototypes.build(document, ANY_NODES, types)
        self._budget.spend(Quantity.TEXT, len(source.text), place, scene)
        self._budget.spend(Quantity.COPIES, len(scene.nodes) + COST_OF_A_TEXT, place, scene)
        self.load_inlines(scene)
        check_graph(scene.roots, self._sink, self._budget.limits)
        return scene

    def load_inlines(self, scene: Scene) -> None:
        for scope in scene.scopes():
            for node in scope.nodes:
                if Trait.INLINE in node.kind.traits and node.inner is None:
                    self.load_inline(node)

    def load_inline(self, node: Node) -> None:
        """Set an Inline's `inner` from its `url`."""
        node.inner = self.load_linked(targets(self.documents.files.resolver, node), node, node.place("url"))

    def load_linked(self, tried: list[Target], cause: Node, place: Place[Source]) -> Scene | None:
        """The first of the files `tried` that is VRML, as VRML97 with its own Inlines loaded."""
        problems: list[str] = []
        for target in tried:
            file = file_of(target)
            if not file:
                continue
            document = self.documents.linked(target, self._budget, problems)
            if not document:
                continue
            real = file.resolve()
            if real in self._inlining:
                self._sink.report(RECURSION, place, f"{quoted(target.url)} contains itself", lost=True)
                return None
            self._budget.limits.check("file_depth", len(self._inlining), place, "the depth of files within files")
            return self._static_scenes.get(real) or self._new_copy(document, real, cause)
        if problems:
            self._sink.report(UNUSABLE_FILE, place, problems[0], lost=True)
        elif tried:
            report_missing(self._sink, place, tried, lost=True)
        return None

    def own_copy(self, scene: Scene, cause: Node) -> Scene:
        """A file's scene, built again, so that nothing else holds its nodes."""
        assert scene.document
        duplicate = self._build_linked(scene.document, cause)
        self.load_inlines(duplicate)
        add_imported_routes(duplicate, self._sink, self.own_copy)
        self._budget.spend(Quantity.COPIES, len(duplicate.nodes) + COST_OF_A_TEXT, cause.place(), duplicate)
        return duplicate

    def _new_copy(self, document: tree.Document, real: File, cause: Node) -> Scene:
        """A scene for an inlined file. If nothing in it can change, all Inlines of the file share that scene."""
        scene = self._with_inlines(self._build_linked(document, cause), real)
        if _can_change(scene):
            self._budget.spend(Quantity.COPIES, len(scene.nodes) + COST_OF_A_FILE, cause.place(), scene)
        else:
            self._static_scenes[real] = scene
        return scene

    def _build_linked(self, document: tree.Document, cause: Node) -> Scene:
        """Build an inlined file. Each scene has its own arrays, so the file's size counts again from the second on."""
        size = len(document.source.text) if document in self._inlined else 0
        self._inlined.add(document)
        scene = self._build(document)
        self._budget.spend(Quantity.TEXT, size, cause.place(), scene)
        return scene

    def _with_inlines(self, scene: Scene, real: File) -> Scene:
        self._inlining.append(real)
        try:
            self.load_inlines(scene)
            add_imported_routes(scene, self._sink, self.own_copy)
        finally:
            self._inlining.pop()
        return scene


def _can_change(scene: Scene) -> bool:
    """Whether the scene, or any scene within it, has a ROUTE or a Script."""
    for scope in scene.scopes():
        if scope.routes or any(Trait.SCRIPT in node.kind.traits for node in scope.nodes):
            return True
    return False
