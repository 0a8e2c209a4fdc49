"""What `vrml print` does with one file: print it, compare it with the canonical layout, or rewrite it."""

import hashlib
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from vrmltool.common.diagnostics import CallError, Sink, printable
from vrmltool.common.diagnostics.catalogue.reading import ENCODING, UNREADABLE_FILE
from vrmltool.common.diagnostics.catalogue.syntax import SYNTAX, UNBALANCED
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.source import LINE_END, Source
from vrmltool.files.diffs import unified_diff
from vrmltool.files.options import ReadOptions
from vrmltool.files.outputs import rewrite_input
from vrmltool.files.reading import stored_form
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.numbers import chunks, words
from vrmltool.language.syntax.printing.dumps import as_json, outline
from vrmltool.language.syntax.printing.printer import atom, format_document, label
from vrmltool.language.syntax.reading import parse_file, read_document
from vrmltool.language.syntax.x3d.classic import head_statements


class Action(Enum):
    PRINT = auto()
    TREE = auto()
    JSON = auto()
    CHECK = auto()
    DIFF = auto()
    WRITE = auto()


class Printed(NamedTuple):
    output: str
    differs: bool  # Whether the file differs from the canonical layout. Only CHECK, DIFF and WRITE find out.


def reformat(action: Action, options: ReadOptions, path: Path, sink: Sink, *, force: bool = False) -> Printed:
    """Read a file and perform the action on it. Raises WorldError and CallError.

    A fault counts as a loss only if it kept the file from being read as written.
    """
    reading = Sink()
    losing_codes: set[str] = set()
    try:
        with deep_recursion(options.limits):
            document = read_document(path, reading, options)
            if not document.intact:
                losing_codes |= {SYNTAX.name, UNBALANCED.name, UNREADABLE_FILE.name}
            if not document.source.lossless:
                losing_codes.add(ENCODING.name)
            return Printed(*_perform(action, document, path, options.limits, force))
    finally:
        for diagnostic in reading.diagnostics:
            sink.add(replace(diagnostic, lost=diagnostic.code in losing_codes))


def _perform(action: Action, document: tree.Document, path: Path, limits: Limits, force: bool) -> tuple[str, bool]:
    if action is Action.TREE:
        return outline(document), False
    if action is Action.JSON:
        return as_json(document), False
    check_not_xml(document)
    if action is Action.PRINT:
        return format_document(document, limits), False
    source = document.source
    if not document.intact:
        return "", False
    text = canonical_text(document, limits)
    if text == source.text:
        return "", False
    if action is Action.WRITE:
        check_same_reading(document, text, limits)
        rewrite_input(path, stored_form(source, text), force=force)
    output = _diff(source, text) if action is Action.DIFF else ""
    return output, True


def check_not_xml(document: tree.Document) -> None:
    """Raises CallError for X3D in XML, which has no canonical layout."""
    if document.is_xml:
        name = printable(document.source.name)
        raise CallError(f"{name} is XML, which is not laid out or rewritten; `vrml upgrade` prints it as VRML97")


def canonical_text(document: tree.Document, limits: Limits) -> str:
    """The canonical layout, with the line ends that the file has."""
    text = format_document(document, limits)
    line_end = LINE_END.search(document.source.text)
    return text.replace("\n", line_end.group()) if line_end else text


def check_same_reading(document: tree.Document, text: str, limits: Limits) -> None:
    """Raises CallError if the text, which is to replace the document's, would be read differently."""
    name = document.source.name
    if fingerprint(parse_file(Source(name, text), Sink(), limits)) != fingerprint(document):
        raise CallError(f"{printable(name)} is left as it is: the new layout would not read the same")


def _diff(source: Source, text: str) -> str:
    return unified_diff(source.name, _with_line_feeds(source.text), _with_line_feeds(text))


def _with_line_feeds(text: str) -> str:
    """The text with a line feed at the end of every line, also of the last."""
    return LINE_END.sub("\n", text).removesuffix("\n") + "\n"


def fingerprint(document: tree.Document) -> bytes:
    """A digest that is equal for two documents if they have the same tree, spellings and comments."""
    digest = hashlib.sha256(ascii(document.header.text).encode())
    if document.x3d:
        digest.update(ascii([statement for _, statement in head_statements(document.x3d)]).encode())
    for item in tree.walk(document.items):
        if isinstance(item, tree.Numbers):
            for chunk in chunks(item):
                digest.update(" ".join([*words(chunk), ""]).encode())
            continue
        if isinstance(item, tree.Field | tree.Declaration):
            text: object = label(item)
        else:
            text = atom(item) or (getattr(item, "type", None), getattr(item, "name", None))
        digest.update(ascii((type(item).__name__, text, len(tree.parts(item)))).encode())
    digest.update(ascii([comment.text for comment in document.comments]).encode())
    return digest.digest()
