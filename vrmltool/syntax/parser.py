"""A source to its tree."""

from vrmltool.diagnostics import Sink
from vrmltool.schema import Dialect
from vrmltool.source.limits import Limits, tree_work
from vrmltool.source.reading import report_storage
from vrmltool.source.text import Source
from vrmltool.syntax import tree
from vrmltool.syntax.damage import Damage
from vrmltool.syntax.header import read_header
from vrmltool.syntax.lexer import Lexer
from vrmltool.syntax.machine import Machine, TooDeepError
from vrmltool.syntax.recovery import Recovery

VALUES_PER_LEVEL = 3  # a node, its field and the field's list


def parse(source: Source, sink: Sink, limits: Limits, dialect: Dialect | None = None) -> tree.Document:
    """Read all that can be read. With a `dialect`, the text needs no header.

    Raises WorldError if the file is not VRML or nests too deeply.
    """
    if dialect is None:
        dialect, header = read_header(source, sink)
        report_storage(source, sink)
    else:
        header = tree.Word(dialect.header, 0, 0)
    document = tree.Document(source, dialect, header, intact=source.whole)
    damage = Damage(document, sink)
    machine = Machine(limits.depth * VALUES_PER_LEVEL + 1)
    machine.on_error = Recovery(machine, damage)
    with tree_work(limits):
        try:
            machine.feed("BEGIN", tree.List(document.items))
            machine.run(Lexer(document, damage).tokens())
        except TooDeepError:
            deepest = next(each for each in reversed(machine.values) if each)
            raise limits.refusal("depth", source.place(deepest.start), "the depth of nesting") from None
    return document
