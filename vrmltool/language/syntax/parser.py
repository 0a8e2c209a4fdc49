"""Parsing a source into its syntax tree."""

from operator import attrgetter

from vrmltool.common.diagnostics import SetupError, Sink
from vrmltool.common.diagnostics.catalogue.syntax import UNBALANCED
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.source import Source
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.header import x3d_version
from vrmltool.language.syntax.lalr import LalrParser, TooDeepError
from vrmltool.language.syntax.patterns import MISMATCHES_POSSESSIVE_REPEATS
from vrmltool.language.syntax.recovery.errors import SyntaxErrors
from vrmltool.language.syntax.recovery.quotes import MissingQuote, missing_quote_candidates
from vrmltool.language.syntax.recovery.repairs import Recovery
from vrmltool.language.syntax.terminals import Terminals
from vrmltool.language.syntax.x3d.classic import without_block_comments
from vrmltool.language.syntax.x3d.head_statements import version_of
from vrmltool.language.syntax.x3d_head import X3dHead

VALUES_PER_LEVEL = 3  # Each level of nesting puts a node, its field and the field's list on the stack.


def check_regular_expressions() -> None:
    """Raise SetupError if this Python cannot be trusted with the patterns of the header and the lexer."""
    if MISMATCHES_POSSESSIVE_REPEATS:
        raise SetupError("this Python's regular expressions would misread VRML (gh-106052): use 3.11.5 or later")


def parse(
    source: Source, sink: Sink, limits: Limits, dialect: Dialect, header: tree.Word | None = None
) -> tree.Document:
    """The tree of a text in a known dialect, with every syntax error reported and repaired. For a file, see `reading`.

    After an error, the text is parsed again for each place where a quote may be missing, and the attempt with the
    fewest errors counts. Raises WorldError if the text nests too deeply.
    """
    check_regular_expressions()
    if header is None:
        header = tree.Word(dialect.header, 0, 0)
    text = source.text
    block_comments: list[tree.Word] = []
    version = None
    if dialect is Dialect.X3D:
        version = version_of(x3d_version(header), source, sink)
        text, block_comments = without_block_comments(text)

    def new_document() -> tree.Document:
        document = tree.Document(source, dialect, header, x3d=X3dHead(False, version) if version else None)
        document.plain_text = text
        return document

    with deep_recursion(limits):
        best = _attempt(new_document(), limits)
        candidates = missing_quote_candidates(text) if best.count else []
        for candidate in candidates:
            other = _attempt(new_document(), limits, candidate)
            # In a tie, a missing quote wins over the plain reading, and an earlier candidate over a later candidate.
            if other.count < best.count or (other.count == best.count and best.missing_quote is None):
                best = other
            if best.count == 1 and best.missing_quote:
                break
    for finding in best.findings:
        sink.record(finding)
    best.document.intact = source.lossless and not best.count
    if block_comments:
        best.document.comments = sorted([*best.document.comments, *block_comments], key=attrgetter("start"))
    return best.document


def _attempt(document: tree.Document, limits: Limits, quote: MissingQuote | None = None) -> SyntaxErrors:
    """Parse the text into `document`, assuming that `quote` is missing. The errors are returned, not reported."""
    errors = SyntaxErrors(document, quote)
    if quote:
        document.literal_spans.append((quote.start, quote.end))
        message = f"this string is never {'opened' if quote.opening else 'closed'}: a quote is missing"
        errors.report(UNBALANCED, quote.start, quote.end, message)
    parser = LalrParser(limits.depth * VALUES_PER_LEVEL + 1)
    parser.on_error = Recovery(parser, errors)
    try:
        parser.feed("BEGIN", tree.List(document.items))
        parser.run(Terminals(errors))
    except TooDeepError:
        deepest = next(value for value in reversed(parser.values) if value)
        raise limits.refusal("depth", document.source.place(deepest.start), "the depth of nesting") from None
    return errors
