"""What X3D's classic encoding (ISO/IEC 19776-2) adds to VRML97's text: six statements, and block comments."""

import re
from collections import deque

from vrmltool.common.diagnostics import Sink
from vrmltool.common.diagnostics.catalogue.syntax import SYNTAX
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import COMMENT, END_OF_WORD, GAP, NAME_CHAR, STRING
from vrmltool.language.syntax.x3d.head_statements import component_of, unit_of
from vrmltool.language.syntax.x3d_head import Meta, Profile, X3dHead

_WORD = rf"{GAP}({NAME_CHAR}++)"
_ALIAS = rf"(?:{GAP}AS{END_OF_WORD}{_WORD})?"
# Each pattern matches what follows its keyword. It is compiled on use, as every command imports this module.
STATEMENTS = {
    "PROFILE": _WORD,
    "COMPONENT": rf"{GAP}([\w-]++){GAP}:{GAP}(\d++)",
    "UNIT": _WORD * 3,
    "META": rf"{GAP}({STRING}){GAP}({STRING})",
    "IMPORT": rf"{GAP}((?:(?!\.){NAME_CHAR})++){GAP}\.{_WORD}{_ALIAS}",
    "EXPORT": rf"{_WORD}{_ALIAS}",
}
BLOCK_CLOSER = "*/#"
# A string that is never closed takes the rest of the text, so that no later quote is tried again.
STRING_OR_COMMENT_START = re.compile(rf'{STRING}|"[\s\S]*+|(?P<block>\#/\*)|{COMMENT}')
NOT_LINE_END = re.compile(r"[^\r\n]")


def read_statement(
    keyword: str, start: int, rest: re.Match[str], document: tree.Document, sink: Sink
) -> tree.Import | tree.Export | None:
    """Return an IMPORT or an EXPORT, or enter any other statement in the document's head."""
    head = document.x3d
    assert head
    end = rest.end()
    place = document.source.place(start, end)
    words = [tree.Word(text, *rest.span(group)) for group, text in enumerate(rest.groups(), 1) if text]
    if keyword == "IMPORT":
        return tree.Import(words[0], words[1], words[2] if rest[3] else None, start, end)
    if keyword == "EXPORT":
        return tree.Export(words[0], words[1] if rest[2] else None, start, end)
    if keyword == "PROFILE" and head.profile:
        sink.report(SYNTAX, place, "a file has only one PROFILE")
    elif keyword == "PROFILE":
        head.profile = Profile(rest[1], start, end)
    elif keyword == "COMPONENT":
        head.components += component_of(rest[1], rest[2], place, sink)
    elif keyword == "UNIT":
        head.units += unit_of(rest[1], rest[2], rest[3], place, sink)
    else:
        head.meta.append(Meta(tree.String(rest[1]).value, tree.String(rest[2]).value, start, end))
    return None


def head_lines(document: tree.Document) -> tuple[list[str], int]:
    """The lines of the statements before an X3D scene with the comments among them, and the offset of the last."""
    statements = head_statements(document.x3d) if document.x3d else []
    end = max((start for start, _ in statements), default=0)
    if document.items:
        end = min(end, document.items[0].start)
    comments = deque(comment for comment in document.comments if comment.start < end)
    lines = []
    for start, statement in statements:
        while comments and comments[0].start < start:
            lines.append(comments.popleft().text)
        lines.append(statement)
    return lines, end


def head_statements(head: X3dHead) -> list[tuple[int, str]]:
    """Each statement of the head after its offset, in the order that the grammar asks for."""
    lines = [(head.profile.start, f"PROFILE {head.profile.name}")] if head.profile else []
    lines += [(component.start, f"COMPONENT {component.name} : {component.level}") for component in head.components]
    lines += [(unit.start, f"UNIT {unit.category} {unit.name} {unit.spelling}") for unit in head.units]
    for meta in head.meta:
        lines.append((meta.start, f"META {tree.String.of(meta.name).spelling} {tree.String.of(meta.content).spelling}"))
    return lines


def without_block_comments(text: str) -> tuple[str, list[tree.Word]]:
    """The text at the same offsets with blanks for each `#/* ... */#`, and those comments."""
    last_closer = text.rfind(BLOCK_CLOSER)
    pieces = []
    comments = []
    copied = position = 0
    while position < last_closer and (found := STRING_OR_COMMENT_START.search(text, position)):
        position = found.end()
        if found["block"] and position <= last_closer:
            position = text.index(BLOCK_CLOSER, position) + len(BLOCK_CLOSER)
            comment = text[found.start() : position]
            comments.append(tree.Word(comment.replace("\r\n", "\n").replace("\r", "\n"), found.start(), position))
            pieces += [text[copied : found.start()], NOT_LINE_END.sub(" ", comment)]
            copied = position
    return "".join([*pieces, text[copied:]]) if comments else text, comments
