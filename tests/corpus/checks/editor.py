"""The language server answers on every world, and its idea of a name's scope is the builder's."""

import random
from collections import Counter

from tests.corpus.check import SKIPPED, Check, Result
from tests.fuzz.editing import URI, exercise
from tests.support import as_written
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.source import Source, edited
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.language.scene.symbols import Namespace
from vrmltool.language.syntax import tree
from vrmltool.lsp.analysis import Analysis
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.completion import complete
from vrmltool.tools.lint.renaming import renaming_edits

LARGEST = 300_000  # characters
WORDS_TRIED = 20


def graph(text):
    """The nodes with what they hold, and the ROUTEs, by number and not by name; and the number of faults."""
    sink = Sink()
    scopes = as_written(Source("a.wrl", text), sink).source_scopes()
    number = {node: index for index, node in enumerate(node for scope in scopes for node in scope.nodes)}
    nodes = [(node.kind.role, len(node.values), [number.get(each) for each in node.held()]) for node in number]
    routes = [(number[each.source], number[each.target]) for scope in scopes for each in scope.routes]
    return nodes, routes, Counter(each.code for each in sink.diagnostics)


def unoffered(buffer, items, chance):
    """The types, fields and names that the world has in some places, but which completion does not offer there."""
    for item in chance.sample(items, min(len(items), WORDS_TRIED)):
        if isinstance(item, tree.Use):
            word, end = item.name, item.end
        elif isinstance(item, tree.Route):
            word, end = item.to_node.text, item.to_node.end
        else:
            word, end = item.type if isinstance(item, tree.Node) else item.name, tree.name_span(item)[1]
        if word not in [each.label for each in complete(buffer, buffer.position(end)).items]:
            yield f"{word} at {buffer.position(end).line + 1}"


def run(world, folder, scratch):
    try:
        text = read_input(world, ReadOptions()).text
        before = graph(text) if len(text) <= LARGEST else None
    except WorldError:
        before = None
    if before is None:
        return Result(SKIPPED)
    buffer, chance = Buffer(URI, text, version=1), random.Random(len(text))
    exercise(buffer, [buffer.position(chance.randrange(len(text)))])
    if before[2].keys() - {"missing-file", "encoding"}:
        return Result("answered")

    analysis = Analysis(buffer.source, Limits())
    with deep_recursion(Limits()):
        # Every definition gets a name of its own, so a use that went to the wrong one would change the graph.
        symbols = [
            each
            for each in analysis.symbols.all
            if each.namespace is not Namespace.FIELD or type(each.owner) is tree.Proto
        ]
        edits = sorted(edit for number, each in enumerate(symbols) for edit in renaming_edits(each, f"N{number}"))
        if graph(edited(text, edits)) != before:
            return Result("renaming changed the world", failed=True)
    items = [
        each
        for each in tree.walk(analysis.document.items)
        if isinstance(each, tree.Node | tree.Field | tree.Use | tree.Route)
    ]
    if missed := list(unoffered(buffer, items, chance)):
        return Result("completion lacks a word", ", ".join(missed[:3]))
    return Result("renamed and completed")


CHECK = Check("language server", run, quick=False)
