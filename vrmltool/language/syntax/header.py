"""Reading the header line, which says which dialect a file is in."""

import re
from pathlib import PurePath

from vrmltool.common.diagnostics import Edit, Sink, WorldError
from vrmltool.common.diagnostics.catalogue.syntax import HEADER, HEADER_NOT_FIRST, NOT_VRML
from vrmltool.common.source import Source
from vrmltool.language.schema import VRML1, VRML97, Dialect
from vrmltool.language.syntax import patterns
from vrmltool.language.syntax.other_formats import format_by_content, format_by_name
from vrmltool.language.syntax.tree import Word

GUESS_LENGTH = 65536  # The node types in this many characters tell the dialect of a file without a header.
HEADER_LINE = re.compile(
    r"#[ \t]*VRML[ \t]*(?P<draft>Draft[ \t]*#?\d*[ \t]*)?V?[ \t]*(?P<major>[12]|97)(?:\.\d)?"
    r"(?:[ \t]*(?P<encoding>utf-?8|ascii))?(?P<rest>[^\r\n]*)",
    re.IGNORECASE,
)
INVENTOR_HEADER_LINE = re.compile(r"#Inventor[ \t]+V(?P<version>\d\.\d)[ \t]+(?:ascii|utf-?8)[^\r\n]*", re.IGNORECASE)
X3D_HEADER_LINE = re.compile(
    r"#[ \t]*(?:X3D|VRML(?=[ \t]+V[34]))[ \t]*V?[ \t]*(?P<version>\d++\.\d++)(?:[ \t]*utf-?8)?(?P<rest>[^\r\n]*)",
    re.IGNORECASE,
)
# This matches up to the root element, past the XML declaration, comments and a DOCTYPE with its own declarations.
X3D_IN_XML = re.compile(
    r"""(?:\s++|<\?.*?\?>|<!--.*?-->|<![A-Za-z](?:"[^"]*+"|'[^']*+'|[^"'\[>])*+[\[>]|%\w++;|\]\s*+>)*+"""
    r"<(?:[\w.-]++:)?X3D(?![\w:.-])",
    re.DOTALL,
)
LEADING_GAP = re.compile(patterns.GAP)
FIRST_STATEMENT = re.compile(rf"(?:EXTERN)?PROTO\s+\S+\s*\[|(?:DEF\s+\S+\s+)?(\w+){patterns.GAP}\{{")


def is_x3d_in_xml(source: Source) -> bool:
    return X3D_IN_XML.match(source.text) is not None


def x3d_version(header: Word) -> Word:
    """The version in a header line of X3D's classic encoding."""
    line = X3D_HEADER_LINE.match(header.text)
    assert line
    return Word(line["version"], header.start + line.start("version"), header.start + line.end("version"))


def read_header(source: Source, sink: Sink) -> tuple[Dialect, Word]:
    """The file's dialect and its header line, with any fault reported. Raises WorldError if it is not VRML."""
    text = source.text
    if is_x3d_in_xml(source):
        return Dialect.X3D, Word(Dialect.X3D.header, 0, 0)
    first_token = LEADING_GAP.match(text).end()  # type: ignore[union-attr]
    line = HEADER_LINE.search(text, 0, first_token)
    inventor = INVENTOR_HEADER_LINE.search(text, 0, line.start() if line else first_token)
    if inventor:
        return Dialect.INVENTOR, Word(inventor.group().rstrip(" \t"), *inventor.span())
    is_x3d = False
    if x3d_line := X3D_HEADER_LINE.search(text, 0, first_token):
        is_x3d = line is None or x3d_line.start() < line.start()
        line = x3d_line if is_x3d else line
    if line is None or (line.start() and text[line.start() - 1] not in " \t\r\n"):
        dialect = _dialect_without_header(source, first_token)
        fix = [Edit(0, 0, dialect.header + "\n")]
        sink.report(HEADER, source.place(), "the file has no header", hint=f"start it with {dialect.header}", fix=fix)
        return dialect, Word(dialect.header, 0, 0)

    if text[: line.start()].strip():
        sink.report(HEADER, source.place(*line.span()), "the header is not the first line", hint="move it to the top")
    elif line.start():
        fix = [Edit(0, line.start(), "")]
        sink.report(HEADER_NOT_FIRST, source.place(line.start()), "blank space stands before the header", fix=fix)

    header = Word(line.group().rstrip(" \t"), *line.span())
    if is_x3d:
        dialect = Dialect.X3D
        proper = f"#X3D V{line['version']} utf8"
    else:
        dialect = Dialect.VRML1 if line["major"] == "1" else Dialect.VRML97
        proper = dialect.header
        if line["draft"] or (dialect is Dialect.VRML97 and line["encoding"] == "ascii"):
            return Dialect.DRAFT, header
    is_joined_to_rest = bool(line["rest"][:1].strip())
    lacks_space = dialect is not Dialect.VRML1 and is_joined_to_rest  # VRML 1.0 ignores whatever follows the header.
    if text[line.start() : line.start("rest")] != proper or lacks_space:
        span = line.start(), line.start("rest")
        fix = [Edit(*span, proper + (" " if is_joined_to_rest else ""))]
        hint = "a space or the end of the line comes after utf8" if lacks_space else None
        sink.report(HEADER, source.place(*span), f"the header should read {proper}", hint=hint, fix=fix)
    return dialect, header


def _dialect_without_header(source: Source, first_token: int) -> Dialect:
    """Guess the dialect from the node types at the start of the text. Raises WorldError if it is not VRML."""
    other = format_by_content(source)
    statement = FIRST_STATEMENT.match(source.text, first_token)
    is_named_x3d = ".x3dv" in PurePath(source.name.lower()).suffixes
    if other is None and (source.text.startswith("PROFILE ", first_token) or (statement and is_named_x3d)):
        return Dialect.X3D
    if other is None and statement and (statement[1] is None or statement[1] in VRML1.keys() | VRML97.keys()):
        types = set(re.findall(r"\b(\w+)\s*\{", source.text[first_token : first_token + GUESS_LENGTH]))
        return Dialect.VRML1 if len(types & VRML1.keys()) > len(types & VRML97.keys()) else Dialect.VRML97
    place = Source(source.name).place()
    if other := other or format_by_name(source):
        raise WorldError.at(NOT_VRML, place, f"the file is not VRML: it is {other.description}", other.hint)
    raise WorldError.at(NOT_VRML, place, "the file is not VRML: it has no #VRML header")
