"""A buffer's syntax tree and symbols, made once for each version of its text."""

from functools import cached_property
from weakref import WeakKeyDictionary

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.source import Source
from vrmltool.language.dialects.draft import respell
from vrmltool.language.scene.symbols import Symbols
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.reading import parse_file
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.workspace import Workspace


class Analysis:
    """A text that is not VRML, or that is past a limit, has an empty tree. Its diagnostic says why."""

    def __init__(self, source: Source, limits: Limits) -> None:
        self._limits = limits
        try:
            self.document = respell(parse_file(source, Sink(), limits), Sink())
        except WorldError:
            self.document = tree.Document(source, Dialect.VRML97, tree.Word("", 0, 0), intact=False)

    @cached_property
    def symbols(self) -> Symbols:
        with deep_recursion(self._limits):
            return Symbols(self.document)


_ANALYSES: WeakKeyDictionary[Buffer, Analysis] = WeakKeyDictionary()


def analysed(workspace: Workspace, buffer: Buffer) -> Analysis:
    if buffer not in _ANALYSES:
        _ANALYSES[buffer] = Analysis(buffer.source, workspace.options.limits)
    return _ANALYSES[buffer]
