"""Building a file's nodes with its EXTERNPROTOs followed to their definitions."""

import copy
from typing import Self
from weakref import WeakKeyDictionary

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink, did_you_mean, quoted
from vrmltool.common.diagnostics.catalogue.reading import MISSING_FILE, UNUSABLE_FILE
from vrmltool.common.diagnostics.catalogue.scene import RECURSION
from vrmltool.files.urls import Target
from vrmltool.language.scene import Prototype, Scene
from vrmltool.language.scene.builder import build
from vrmltool.language.scene.instances import Expander
from vrmltool.language.scene.original_names import restore_names
from vrmltool.language.scene.placing import ROOTS
from vrmltool.language.schema import FieldSpec, NodeType
from vrmltool.language.syntax import tree
from vrmltool.model.loading.documents import Documents
from vrmltool.model.loading.libraries import Declared, Library
from vrmltool.model.loading.url_targets import follow, report_missing


class PrototypeLinker:
    def __init__(self, documents: Documents, sink: Sink, budget: Budget) -> None:
        self.expander = Expander(budget)
        self._documents = documents
        self._sink = sink
        self._budget = budget
        self._libraries: dict[tree.Document, Library] = {}
        self._defining: list[Declared] = []
        self._unfound: WeakKeyDictionary[Prototype, list[Target]] = WeakKeyDictionary()

    def with_budget(self, budget: Budget) -> Self:
        """A linker that shares the definitions found so far, and counts against another budget."""
        duplicate = copy.copy(self)
        duplicate._budget = budget
        duplicate.expander = Expander(budget)
        return duplicate

    def build(
        self, document: tree.Document, roots: FieldSpec = ROOTS, declared: dict[str, NodeType] | None = None
    ) -> Scene:
        """Typed nodes in the file's own dialect, with PROTOs expanded. Inlines are not followed."""
        scene = build(document, self._sink, self._budget.limits, self.expander, self._find_definition, roots, declared)
        restore_names(scene, document)
        self._report_undefined()
        return scene

    def _find_definition(self, external: Prototype, urls: tuple[str, ...]) -> Prototype | None:
        tried = [follow(self._documents.files.resolver, url, external.file) for url in urls if url.strip()]
        problems: list[str] = []
        hint = None
        for target in tried:
            if document := self._documents.linked(target, self._budget, problems):
                if document not in self._libraries:
                    self._libraries[document] = Library(document)
                library = self._libraries[document]
                if wanted := library.find(target.fragment):
                    return self._definition(library, wanted, external)
                problems.append(f"{quoted(target.url)} does not define such a PROTO")
                if not self._sink.is_full(UNUSABLE_FILE, external.file):
                    hint = did_you_mean(target.fragment, library.names)
        if problems:
            self._sink.report(UNUSABLE_FILE, external.place(), problems[0], hint=hint)
        else:
            self._unfound[external] = tried
        return None

    def _definition(self, library: Library, wanted: Declared, external: Prototype) -> Prototype | None:
        place = external.place()
        if wanted in self._defining:
            self._sink.report(RECURSION, place, f"the definition of {quoted(external.name)} relies on itself")
            return None
        self._budget.limits.check("file_depth", len(self._defining), place, "the depth of files within files")
        self._defining.append(wanted)
        try:
            return library.definition(wanted, self._build_statement)
        finally:
            self._defining.pop()

    def _build_statement(self, document: tree.Document, types: dict[str, NodeType]) -> Scene:
        scene = build(document, self._sink, self._budget.limits, self.expander, self._find_definition, declared=types)
        restore_names(scene, document)
        return scene

    def _report_undefined(self) -> None:
        """Report the EXTERNPROTOs that were used without a definition. An unused EXTERNPROTO is no loss."""
        for external in self.expander.undefined:
            place, name = external.place(), quoted(external.name)
            if tried := self._unfound.get(external):
                report_missing(self._sink, place, tried, lost=True)
            elif tried is not None:
                self._sink.report(MISSING_FILE, place, f"{name} has no URL", lost=True)
            elif not self._sink.mark_lost(place):
                self._sink.report(UNUSABLE_FILE, place, f"{name} has no usable definition", lost=True)
        self.expander.undefined.clear()
