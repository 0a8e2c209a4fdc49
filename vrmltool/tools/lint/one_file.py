"""Checking one file, and fixing it."""

import gc
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import CallError, Change, Diagnostic, Edit, Sink, WorldError, printable, quoted
from vrmltool.common.diagnostics.catalogue.scene import ILLEGAL_NAME
from vrmltool.common.diagnostics.catalogue.syntax import HEADER
from vrmltool.common.limits import deep_recursion
from vrmltool.common.source import Source
from vrmltool.files.diffs import unified_diff
from vrmltool.files.folders import is_vrml_name
from vrmltool.files.outputs import rewrite_input
from vrmltool.files.reading import BOM, read_file, stored_form
from vrmltool.files.settings import Settings
from vrmltool.files.world_files import Files
from vrmltool.language.links.following import NewName
from vrmltool.language.scene.graph import check_graph
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree
from vrmltool.model.loading import ReadOptions
from vrmltool.model.loading.documents import Documents
from vrmltool.model.loading.loader import Loader
from vrmltool.tools.lint.catalogue import all_codes
from vrmltool.tools.lint.findings import Findings
from vrmltool.tools.lint.fixing import Fix, apply_fixes
from vrmltool.tools.lint.inlines import InlineReference, LinkedFile
from vrmltool.tools.lint.renaming import Export, Fragment, Renamed, fragments_in, relinking_edits
from vrmltool.tools.lint.repairs import repairs
from vrmltool.tools.lint.rules import apply_rules
from vrmltool.tools.lint.rules.links import inlines_in
from vrmltool.tools.lint.survey import Survey

LARGE_TEXT = 10_000_000
MOST_PASSES = 8  # One fix can reveal another fault, as a corrected field name may reveal a wrong value.


class Fixing(Enum):
    """What becomes of a file's fixed text."""

    WRITE = auto()
    FORCE = auto()  # The text is written even if the file is read-only.
    DIFF = auto()
    TEXT = auto()  # The text is returned, for an editor.


@dataclass(frozen=True)
class CheckRequest:
    """All that a worker process needs to check one file."""

    file: Path | Source
    name: str
    world: Path | None  # The world whose root applies: the file itself, or the one that led to it.
    settings: Settings
    reading: ReadOptions
    exhaustive: bool = False  # See `Findings`.
    fixing: Fixing | None = None
    renamed: Renamed = field(default_factory=dict)  # The names that fixes have changed in other files.
    defers_names: bool = False  # Whether names are only listed in `wanted_names`, and not yet changed.
    kept_names: Mapping[str, str] = field(default_factory=dict)  # The illegal names to leave, each with the reason.
    texts: Mapping[Path, str] = field(default_factory=dict)  # See `Files`.


@dataclass
class CheckResult:
    diagnostics: list[Diagnostic] = field(default_factory=list)  # Some may be in a library or a script's file.
    refusal: Diagnostic | None = None  # why the file could not be checked to its end
    inlines: list[InlineReference] = field(default_factory=list)
    libraries: list[LinkedFile] = field(default_factory=list)

    # These are set only when fixing.
    fixed: list[Change] = field(default_factory=list)
    output: str = ""  # the diff or the text, if that was asked for and anything was fixed
    renamed: dict[Export, str] = field(default_factory=dict)
    wanted_names: list[NewName] = field(default_factory=list)
    imports: set[Export] = field(default_factory=set)  # The names in the file's `#fragment` links.
    problem: str | None = None  # why the fixes could not be written


class _Pass:
    """One run of the builder and all the rules over one text."""

    def __init__(self, request: CheckRequest, source: Source) -> None:
        self.request = request
        self.source = source
        self.findings = Findings(
            request.settings, all_codes(), fixing=bool(request.fixing), exhaustive=request.exhaustive
        )
        self.intact = False
        self.dialect = Dialect.VRML97
        self.result = CheckResult()
        self._repairs: dict[tuple[str, int], Fix] = {}
        self._fragments: list[Fragment] = []
        try:
            self._run(Files(request.world, request.reading, request.texts))
        except WorldError as error:
            self.result.refusal = error.diagnostic
            self.intact = False

    def _on_parse(self, document: tree.Document) -> None:
        self.findings.add_document(document)
        source = document.source
        if source is not self.source and source.path:
            self.result.libraries.append(LinkedFile(source.name, source.name, source.path, source.path.resolve()))

    def _run(self, files: Files) -> None:
        budget = Budget(files.options.limits)
        documents = Documents(files, self.findings, self._on_parse)
        loader = Loader(documents, self.findings, budget)
        document = documents.parse(self.source)
        self.intact = document.intact
        self.dialect = document.dialect
        self._check_name(document)
        if self.request.fixing and not document.is_xml:
            self._fragments = list(fragments_in(document, files.resolver))
            self.result.imports = {fragment.export for fragment in self._fragments}
        scene = loader.prototypes.build(document)
        # Without USE and PROTO the graph is the syntax tree, whose depth the builder has checked.
        if scene.prototypes or document.has_use:
            check_graph(scene.roots, self.findings, budget.limits)
        survey = Survey(scene, files, budget, loader, self.findings)
        apply_rules(survey, self.request.settings)
        self.result.inlines = inlines_in(survey)
        if self.intact:
            for fix in repairs(survey):
                self._offer(fix)

    def _check_name(self, document: tree.Document) -> None:
        """We read a file by its header, but a program that is given a .wrl file expects VRML."""
        if is_vrml_name(self.source.name) and not self.is_vrml:
            message = f"the file is {document.dialect.label}, but its name says that it is VRML"
            hint = "rename it, or convert it with `vrml upgrade`"
            self.findings.report(HEADER, self.source.place(), message, hint=hint)

    def _offer(self, fix: Fix) -> None:
        """Attach a repair to its finding, unless it changes a name that has to stay for now."""
        identity = fix.code, self.source, fix.place.start
        finding = self.findings.all[identity]
        if fix.new_name and self.request.defers_names and self.is_vrml:
            self.result.wanted_names.append(fix.new_name)
        elif fix.new_name and self.request.kept_names.get(fix.new_name.old):
            reason = self.request.kept_names[fix.new_name.old]
            self.findings.all[identity] = finding._replace(hint=f"--fix leaves the name, because {reason}")
        else:
            self._repairs[fix.code, fix.place.start] = fix
            self.findings.all[identity] = finding._replace(fix=fix.edits)

    @property
    def is_vrml(self) -> bool:
        """Fixes are spelt in VRML, so X3D and Inventor get none."""
        return self.dialect not in (Dialect.X3D, Dialect.INVENTOR)

    def fixes(self) -> list[Fix]:
        """The fixes for this pass. Links to renamed nodes come first, and are mended even after a syntax error."""
        if edits := relinking_edits(self._fragments, self.request.renamed):
            return [self._relinking_fix(edit) for edit in edits]
        if not (self.intact and self.is_vrml):
            return []
        fixes = []
        for finding in self.findings.wanted():
            if finding.fix and finding.place.file is self.source:
                repair = self._repairs.get((finding.code.name, finding.place.start))
                fixes.append(repair or Fix.of(finding))
        return fixes

    def _relinking_fix(self, edit: Edit) -> Fix:
        old_name = self.source.text[edit.start : edit.end]
        description = f"the link to {quoted(old_name)} follows it to {quoted(edit.text)}"
        return Fix(ILLEGAL_NAME.name, self.source.place(edit.start, edit.end), (edit,), description)

    def finished(self) -> CheckResult:
        # What can be fixed in a library is reported by the check of that file, which may be fixing it now.
        diagnostics = [
            diagnostic
            for diagnostic in self.findings.diagnostics
            if diagnostic.location.file == self.source.name or not diagnostic.fix
        ]
        problem = None
        if self.request.fixing and not self.is_vrml and any(diagnostic.fix for diagnostic in diagnostics):
            problem = f"{printable(self.source.name)} is {self.dialect.label}, which --fix does not rewrite"
            problem += "; `vrml upgrade` makes VRML97 of it, which can be fixed"
        if not (self.intact and self.is_vrml):
            diagnostics = [replace(diagnostic, fix=()) if diagnostic.fix else diagnostic for diagnostic in diagnostics]
        return replace(self.result, diagnostics=diagnostics, problem=problem)


class _Garbage:
    """Whether the last check left much garbage. Its cyclic text and arrays are too few objects to start the collector.

    A large file is collected before the next one is read, and not at once, because most runs then end.
    """

    is_large = False


def check_file(request: CheckRequest, _sink: Sink | None = None) -> CheckResult:
    """Check one file, and fix it if asked.

    Its faults are in the result and not in the sink, because the settings have to filter them.
    """
    if _Garbage.is_large:
        _Garbage.is_large = False
        gc.collect()
    limits = request.reading.limits
    if isinstance(request.file, Source):
        source = request.file
    else:
        try:
            source = read_file(request.file, request.name, Budget(limits), request.reading.encoding)
        except WorldError as error:
            return CheckResult(refusal=error.diagnostic)
    with deep_recursion(limits):
        checked = _fixed(_Pass(request, source)) if request.fixing else _Pass(request, source).finished()
    _Garbage.is_large = len(source.text) > LARGE_TEXT
    return checked


def _fixed(first: _Pass) -> CheckResult:
    """Fix and check the text in turns until nothing changes, and then deliver the fixed text."""
    request = first.request
    source = first.source
    last = first
    changes: list[Change] = []
    renamed: dict[Export, str] = {}
    for _ in range(MOST_PASSES):
        text, applied = apply_fixes(last.source.text, last.fixes())
        if text == last.source.text or not (source.lossless and _can_store(text, source.encoding)):
            break
        following = _Pass(request, replace(source, text=text))
        if last.intact and not following.intact:
            break
        for fix in applied:
            changes.append(fix.as_change(last.source.text))
            renamed |= fix.renamed or {}
        last = following
    try:
        if not last.result.imports.isdisjoint(request.renamed):
            raise CallError(
                f"{printable(source.name)} cannot be rewritten, so its links to renamed nodes are now broken"
            )
        output = deliver(request.fixing, source, last.source.text) if changes else ""
    except CallError as error:
        return replace(first.finished(), problem=str(error))
    return replace(last.finished(), fixed=changes, output=output, renamed=renamed)


def deliver(fixing: Fixing | None, source: Source, text: str) -> str:
    """Write a file's fixed text, or return it or its diff. Raises CallError."""
    if fixing is Fixing.DIFF:
        mark = BOM if source.bom else ""
        return unified_diff(Path(source.name).as_posix(), mark + source.text, mark + text)
    if fixing is Fixing.TEXT:
        return text
    rewrite_input(Path(source.name), stored_form(source, text), force=fixing is Fixing.FORCE)
    return ""


def _can_store(text: str, encoding: str) -> bool:
    try:
        text.encode(encoding)
    except UnicodeError:
        return False
    return True
