"""Reading the header line, which says which dialect a file is in, and recognising files that are not VRML."""

import re

from vrmltool.common.diagnostics import Edit, Sink, WorldError
from vrmltool.common.diagnostics.catalogue.syntax import HEADER, HEADER_NOT_FIRST, NOT_VRML
from vrmltool.common.source import Source
from vrmltool.language.schema import VRML1, VRML97, Dialect
from vrmltool.language.syntax import patterns
from vrmltool.language.syntax.tree import Word

HEAD_LENGTH = 4096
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
OTHER_FORMATS = {
    r"\s*\Z": "empty",
    r"\s*#Inventor": "an Open Inventor file",
    r"\s*#\s*X3D": "X3D with no version in its header",
    r"\s*#VRML_SIM": "a Webots world",
    r"(?is)\s*<.*?<X3D": "a page or other XML with X3D inside; save the X3D element as a file of its own",
    r"(?is)\s*(<.*?)?<(!doctype html|html|head|body)": "an HTML page, perhaps the error page of a failed download",
    r"\s*<": "XML",
    r"\s*solid\b": "an STL mesh",
    r"ply\s": "a PLY mesh",
    r"(\s*+#.*+)*+\s*+(mtllib|v\s+[-.0-9])": "a Wavefront OBJ mesh",
    r"version https://git-lfs": "a Git LFS pointer; run `git lfs pull` to get the file itself",
    r"PK\x03\x04": "a zip archive, which stands for a folder if its name ends in .zip",
    r"WARC/\d": "a WARC archive, which stands for a folder if its name ends in .warc or .warc.gz",
    r"(?s).*\x00": "binary data",
}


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
    head = source.text[:HEAD_LENGTH]
    other = next((name for pattern, name in OTHER_FORMATS.items() if re.match(pattern, head)), None)
    statement = FIRST_STATEMENT.match(source.text, first_token)
    if other is None and statement and (statement[1] is None or statement[1] in VRML1.keys() | VRML97.keys()):
        types = set(re.findall(r"\b(\w+)\s*\{", source.text[first_token : first_token + 16 * HEAD_LENGTH]))
        return Dialect.VRML1 if len(types & VRML1.keys()) > len(types & VRML97.keys()) else Dialect.VRML97
    message = f"the file is not VRML: it is {other}" if other else "the file is not VRML: it has no #VRML header"
    raise WorldError.at(NOT_VRML, Source(source.name).place(), message)
