"""Validating files."""

from pathlib import Path

from vrmltool.diagnostics import Diagnostic, Sink, WorldError
from vrmltool.loading import Loader, ReadOptions
from vrmltool.source.limits import tree_work


def validate(path: Path, reading: ReadOptions | None = None) -> list[Diagnostic]:
    sink = Sink()
    loader = Loader(path, sink, reading)
    try:
        with tree_work(loader.limits):
            loader.as_written(loader.parse(loader.read()))
    except WorldError as error:
        sink.add(error.diagnostic)
    return sink.diagnostics
