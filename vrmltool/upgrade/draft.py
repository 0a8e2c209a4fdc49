from vrmltool.diagnostics import Sink
from vrmltool.syntax import tree


def respell(document: tree.Document, sink: Sink) -> tree.Document:
    return document
