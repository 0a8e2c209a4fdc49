"""The one way from a file to its syntax tree.

Every command, the Python API and the language server get a file's tree here, so this is where a new dialect is
recognised and handed to its parser. `parser.parse` is for text whose dialect is known, such as a Script's string.
"""

from pathlib import Path

from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input, report_storage
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.header import is_x3d_in_xml, read_header
from vrmltool.language.syntax.parser import check_regular_expressions, parse


def read_document(path: Path, sink: Sink, options: ReadOptions) -> tree.Document:
    """Read a file and parse it. Raises WorldError if the file is unreadable, is not VRML or is past a limit."""
    return parse_file(read_input(path, options), sink, options.limits)


def parse_file(source: Source, sink: Sink, limits: Limits) -> tree.Document:
    """The tree of a whole file as it is written, in the dialect that its header names.

    Syntax errors are reported and repaired. Raises WorldError if the file is not VRML, nests too deeply, or is
    XML that is not well-formed.
    """
    check_regular_expressions()
    if is_x3d_in_xml(source):
        from vrmltool.language.syntax.x3d.xml_reader import read_xml

        report_storage(source, sink, is_xml=True)
        return read_xml(source, sink, limits)
    dialect, header = read_header(source, sink)
    report_storage(source, sink)
    return parse(source, sink, limits, dialect, header)


def dialect_of(source: Source) -> Dialect:
    """The dialect in which `parse_file` would read the file. Raises WorldError if the file is not VRML."""
    dialect, _ = read_header(source, Sink())
    return dialect
