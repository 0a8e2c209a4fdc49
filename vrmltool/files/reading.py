"""Reading files and streams as text, whatever their compression and encoding."""

import codecs
import gzip
import io
import re
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.diagnostics.catalogue.reading import ENCODING, UNREADABLE_FILE
from vrmltool.common.source import LEGACY_ENCODINGS, Source
from vrmltool.files.folders import STDIN
from vrmltool.files.options import ReadOptions
from vrmltool.files.writing import packed

AUTHORS_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", *LEGACY_ENCODINGS)
GZIP_MAGIC = b"\x1f\x8b"
BOM = "\ufeff"
CHUNK = 1 << 16
# Text compresses about 5 to 1. A stream far beyond that is refused long before it fills memory.
GZIP_RATIO = 200
# chardet misses a few accents among megabytes of numbers, so it gets only the lines that have them.
NON_ASCII_LINE = re.compile(rb"[\x80-\xff][^\x00-\x1f]*+")
CONTEXT = 24
XML_DECLARATION = re.compile(rb"""\s*+<\?xml\s[^>]{0,100}?encoding\s*+=\s*+["']([\w.:-]{1,40})["']""")


def read_input(path: Path, options: ReadOptions, budget: Budget | None = None) -> Source:
    """Read a file that the user named, or standard input for `-`. Without a `budget`, it gets one of its own."""
    budget = budget or Budget(options.limits)
    if path == STDIN:
        return read_stream(sys.stdin.buffer, "<stdin>", budget, options.encoding)
    return with_replaced_text(read_file(path, str(path), budget, options.encoding), options)


def with_replaced_text(source: Source, options: ReadOptions) -> Source:
    """The source of a file, with the text that the options have for it, if they have one."""
    if options.texts and source.path and source.path.resolve() in options.texts:
        source.text = options.texts[source.path.resolve()]
        source.lossless = False
    return source


def read_file(path: Path, name: str, budget: Budget, encoding: str | None = None) -> Source:
    try:
        size = path.stat().st_size
        budget.check(Quantity.TEXT, size, Source(name).place())
        with path.open("rb") as stream:
            return read_stream(stream, name, budget, encoding, path.absolute(), expected_size=size)
    except OSError as error:
        raise WorldError.at(UNREADABLE_FILE, Source(name).place(), f"cannot read the file: {error.strerror}") from None


def read_stream(
    stream: BinaryIO,
    name: str,
    budget: Budget,
    encoding: str | None = None,
    path: Path | None = None,
    *,
    expected_size: int = 0,
) -> Source:
    """The text of a stream, which counts against the budget for as long as the Source exists. Raises WorldError."""
    source = Source(name, path=path)
    # A read reserves as much memory as it asks for, so it asks only for what is expected.
    collected = io.BytesIO(stream.read(expected_size))
    collected.seek(0, io.SEEK_END)
    while chunk := stream.read(CHUNK):
        collected.write(chunk)
        budget.check(Quantity.TEXT, collected.tell(), source.place())
    data = collected.getvalue()
    if data.startswith(GZIP_MAGIC):
        source.gzipped = True
        data, source.damage = unpack(data, source, budget)
    budget.spend(Quantity.TEXT, len(data), source.place(), owner=source)

    source.encoding = codecs.lookup(encoding or declared_encoding(data) or guess_encoding(data)).name.removesuffix(
        "-sig"
    )
    if source.encoding == "utf-16":  # The byte order is kept, so that the same bytes can be written back.
        source.encoding = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    text = data.decode(source.encoding, errors="replace")
    source.bom = text.startswith(BOM)
    source.text = text.removeprefix(BOM)
    source.lossless = not source.damage and (data.isascii() or text.encode(source.encoding, "replace") == data)
    return source


def stored_form(source: Source, text: str) -> bytes:
    """`text` as bytes, stored the way that `source` was."""
    data = (BOM + text if source.bom else text).encode(source.encoding)
    return packed(data) if source.gzipped else data


def count_unpacked(path: Path, name: str, budget: Budget) -> None:
    """Count what a gzipped file unpacks beyond its size, without keeping it. Raises WorldError past the limit."""
    with suppress(OSError), path.open("rb") as stream:
        if stream.peek(len(GZIP_MAGIC)).startswith(GZIP_MAGIC):
            budget.check(Quantity.TEXT, path.stat().st_size, Source(name).place())
            unpack(stream.read(), Source(name), budget)


def unpack(data: bytes, source: Source, budget: Budget) -> tuple[bytes, str | None]:
    """The bytes that a gzip stream yields, and what is wrong with the stream if it is damaged."""
    unpacked = io.BytesIO()
    damage = None
    place = source.place()
    ordinary_size = len(data) * GZIP_RATIO
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while chunk := stream.read1(CHUNK):
                unpacked.write(chunk)
                budget.check(Quantity.TEXT, unpacked.tell(), place)
                budget.check(Quantity.GZIP_EXCESS, unpacked.tell() - ordinary_size, place)
    except (EOFError, OSError, zlib.error) as error:
        damage = str(error)
    # The excess has no owner, because unpacking took its time even if the file turns out not to be VRML.
    budget.spend(Quantity.GZIP_EXCESS, unpacked.tell() - ordinary_size, place)
    return unpacked.getvalue(), damage


def declared_encoding(data: bytes) -> str | None:
    """The encoding that an XML declaration names, if the bytes are in it."""
    if declaration := XML_DECLARATION.match(data):
        encoding = declaration[1].decode()
        with suppress(LookupError, ValueError):
            if declaration[0].decode(encoding) == declaration[0].decode() and (data.isascii() or data.decode(encoding)):
                return encoding
    return None


def guess_encoding(data: bytes, candidates: tuple[str, ...] = AUTHORS_ENCODINGS) -> str:
    if data.isascii():
        return "utf-8"
    import chardet  # This takes a tenth of a second, which a file in ASCII is spared.

    evidence = b"\n".join(_with_context(data, line) for line in NON_ASCII_LINE.finditer(data))
    guess = chardet.detect(evidence, include_encodings=candidates, max_bytes=len(evidence) + 1)
    return guess["encoding"] or "utf-8"


def _with_context(data: bytes, line: re.Match[bytes]) -> bytes:
    before = data[max(0, line.start() - CONTEXT) : line.start()]
    return re.split(rb"[\x00-\x1f]", before)[-1] + line.group()


def _declares_its_encoding(source: Source) -> bool:
    declared = declared_encoding(source.text[:CHUNK].encode("ascii", "replace"))
    return declared is not None and codecs.lookup(declared).name == source.encoding


def report_storage(source: Source, sink: Sink, *, is_xml: bool = False) -> None:
    """Report faults in how the file was saved. They quote its text, so call this once it is known to be VRML."""
    if source.damage:
        end = source.place(len(source.text))
        sink.report(UNREADABLE_FILE, end, f"the gzip stream is damaged: {source.damage}", lost=True)
    # XML may have any encoding that its byte order mark or its declaration names.
    if is_xml and source.lossless and (source.bom or _declares_its_encoding(source)):
        return
    if source.encoding == "utf-8":
        if source.bom and not is_xml:
            sink.report(ENCODING, source.place(), "the file starts with a byte order mark", hint="save it without one")
        offset = -1 if source.lossless else source.text.find("\ufffd")
        if offset >= 0:
            sink.report(ENCODING, source.place(offset), "these bytes are not UTF-8", hint="name it with --encoding")
    elif source.bom or not source.text.isascii():
        first = re.search(r"[^\x00-\x7f]", source.text)
        sink.report(
            ENCODING,
            source.place(first.start() if first and not source.bom else 0),
            f"the file is not UTF-8; it was read as {source.encoding}",
            hint="save it as UTF-8; if the guess is wrong, use --encoding",
        )
