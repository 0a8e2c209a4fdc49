"""Upgrading one world, in any dialect, to the tree or the text of a VRML97 file."""

from pathlib import Path

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import deep_recursion
from vrmltool.common.source import LINE_END, Source
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.files.world_files import Files
from vrmltool.language.dialects.draft import respell
from vrmltool.language.dialects.extensions.translation import translate_extensions
from vrmltool.language.dialects.vrml1.translator import translate
from vrmltool.language.dialects.x3d.translation import translate_x3d
from vrmltool.language.links.authors_paths import report_authors_paths
from vrmltool.language.links.moving import make_portable
from vrmltool.language.scene import Scene
from vrmltool.language.scene.builder import build
from vrmltool.language.scene.graph import check_graph
from vrmltool.language.scene.writer import to_document
from vrmltool.language.schema import Dialect, FieldSpec
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.header import HEADER_LINE
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.language.syntax.reading import parse_file
from vrmltool.tools.upgrade.conformance import conform
from vrmltool.tools.upgrade.losses import remark_on_losses
from vrmltool.tools.upgrade.new_names import new_names_of, report_for_one_world
from vrmltool.tools.upgrade.repairs import repair
from vrmltool.tools.upgrade.script_reach import ScriptReach
from vrmltool.tools.upgrade.x3d_calls import report_x3d_calls

UNICODE = ("utf-8", "utf-16-be", "utf-16-le")  # Any other encoding is a guess, which a comment in the output records.


def upgraded_text(path: Path, sink: Sink, options: ReadOptions | None = None) -> str:
    """The file as VRML97. Raises WorldError if it is not VRML, or is past a limit."""
    options = options or ReadOptions()
    with deep_recursion(options.limits):
        document, _ = upgraded_tree(read_input(path, options), sink, options)
        report_x3d_calls(document, sink)
        report_for_one_world(document, new_names_of(document), sink, options)
        return format_document(document, options.limits)


def upgraded_tree(
    source: Source, sink: Sink, options: ReadOptions, *, for_page: bool = False
) -> tuple[tree.Document, Dialect]:
    """The VRML97 tree, and the dialect that the source was in. Other files are looked for, but not read.

    `for_page` is as for `translate_x3d`.
    """
    limits = options.limits
    budget = Budget(options.limits)
    files = Files(source.path, options)
    with deep_recursion(limits):
        # 1. Read the text, with the draft's spellings and the extensions replaced.
        document = parse_file(source, sink, limits)
        dialect = document.dialect
        respell(document, sink, quietly=True)
        translate_x3d(document, sink, to_file=True, for_page=for_page)
        if source.path:
            report_authors_paths(document, files.resolver, sink)
        translate_extensions(document, sink, budget, files, to_file=True)
        scene = build(document, sink, limits)
        line = HEADER_LINE.match(document.header.text)
        preface = ""
        # 2. Translate a VRML 1.0 scene into a new tree, or repair a VRML97 tree in place.
        if dialect.is_like_vrml1:
            first = document.items[0].start if document.items else 0
            if document.has_use:  # Otherwise the graph is the syntax tree, whose depth the builder has checked.
                check_graph(scene.roots, sink, limits)
            # This frees the VRML 1.0 nodes before the next step.
            scene = translate(scene, sink, budget, files, to_file=True)
            has_urls = _has_url_fields(scene)
            document = to_document(scene, limits)
            preface = _take_preface(document, first)
            if document.remarks or "\\" in source.text:
                _normalise_strings_and_remarks(document)
        else:
            reach = ScriptReach(scene)
            repair(document, scene, reach, sink)
            conform(document, scene, reach, sink)
            has_urls = '"' in source.text
        # 3. Add comments on what was lost, and make the links portable.
        remark_on_losses(document, dialect, sink)
        document.dialect = Dialect.VRML97
        if source.path and has_urls:
            make_portable(document, files.resolver)
    # 4. Write the new header.
    if source.encoding not in UNICODE and not source.text.isascii():
        preface = f"\n\n# upgrade: the original's text was read as {source.encoding}{preface}"
    note = line["rest"].strip() if line else ""  # Exporters sign their files after the header.
    document.header.text = f"{Dialect.VRML97.header} {note}".rstrip() + preface
    return document, dialect


def _has_url_fields(scene: Scene) -> bool:
    specs: list[FieldSpec] = []
    for kind in {node.kind for node in scene.nodes}:
        specs += kind.fields.values()
    return any(spec.resource for spec in specs)


def _take_preface(document: tree.Document, end: int) -> str:
    """Detach and return the comments before `end`, the offset of the original's first node.

    These comments describe the file, so they stay at its top even if another node now comes first.
    """
    if not document.items or document.items[0].start == end or end <= document.header.end:
        return ""
    lines = LINE_END.split(document.source.text[document.header.end : end])
    if any(line.strip()[:1] not in "#" for line in lines):  # The text there is a syntax error, not a comment.
        return ""
    document.header.end = end
    comments = "\n".join(line.strip() for line in lines).strip()
    return f"\n\n{comments}" if comments else ""


def _normalise_strings_and_remarks(document: tree.Document) -> None:
    """Escape lone backslashes, which only VRML 1.0 allows (5.9), and move a value's remarks before its field."""
    for item in tree.walk(document.items):
        if isinstance(item, tree.String):
            item.spelling = tree.String.of(item.value).spelling
        elif isinstance(item, tree.Field) and item.value in document.remarks:
            document.remarks[item] = document.remarks.pop(item.value)
