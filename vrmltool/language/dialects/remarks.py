"""Comments that an upgrade adds beside what it has changed. Like the author's, they are placed by offset."""

from vrmltool.common.diagnostics import Place, Sink, printable
from vrmltool.common.diagnostics.catalogue.upgrading import NOT_REPAIRED
from vrmltool.common.source import LINE_END, Source
from vrmltool.language.syntax import tree


def remark(document: tree.Document, offset: int, message: str) -> None:
    document.added_comments.append(tree.Word(f"# upgrade: {printable(message)}", offset, offset))


def report_unrepaired(sink: Sink, place: Place[Source], what: str, why: str) -> None:
    """Say that a fault stays. It gets no comment, because the text is still the author's."""
    sink.report(NOT_REPAIRED, place, f"{what}, because {why}")


def comment_out(document: tree.Document, item: tree.Item, why: str) -> None:
    """Keep the text of an item that the caller takes out of the tree."""
    if item.start != tree.NOWHERE:
        remark(document, item.start, why)
        lines = LINE_END.split(document.source.text[item.start : item.end].rstrip())
        texts = (printable(line.expandtabs().strip()) for line in lines)
        document.added_comments += [tree.Word(f"#   {text}", item.start, item.start) for text in texts if text]
