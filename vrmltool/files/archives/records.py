"""Reading the records of a WARC file (ISO 28500) that answer a URL."""

import gzip
import logging
import re
import zlib
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader, ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.timeutils import timestamp_to_iso_date

from vrmltool.common.diagnostics import quoted
from vrmltool.common.unpacked import Capture
from vrmltool.files.archives.unpacking import Unpacking
from vrmltool.files.mirrors import path_in_mirror
from vrmltool.files.reading import CHUNK, GZIP_MAGIC
from vrmltool.files.writing import PACKED_SUFFIXES

WHOLE_ANSWERS = ("200", "203")
NOT_MODIFIED = "304"  # In a revisit, this answer stands for the earlier capture too.
REDIRECTS = ("301", "302", "303", "307", "308")
CONTENT_ENCODINGS = {"gzip": "gzip", "x-gzip": "gzip", "deflate": "deflate"}  # with warcio's names
LONGEST_HEADERS = 1 << 20
MOST_BLANK_LINES = 4  # Some servers sent these before the status line.
STATUS_LINE = re.compile(rb"\s*HTTP[/ ]\d", re.IGNORECASE)
# The Wayback Machine's address of a capture has its time, a mode such as `id_`, and the original URL.
WAYBACK = re.compile(r"(?:https?://web\.archive\.org)?/web/(\d{14})(?:[a-z]{2}_)?/(?:(https?|ftp):/+)?(.+)")

# Without a handler, warcio's warning about a URL with blanks would put the archive's raw text on the terminal.
logging.getLogger("warcio").addHandler(logging.NullHandler())


@dataclass
class Answer:
    """What one record says of a URL. It has a payload, or a location, or it repeats another record."""

    capture: Capture
    name: PurePosixPath  # The URL's place in a mirror.
    payload: Path | None = None
    location: str | None = None  # Where a redirect leads.
    media_type: str = ""
    digest: str | None = None
    repeated_url: str | None = None  # The URL of the record that a revisit repeats.
    damage: str | None = None  # Why the payload is not whole.


class _Stream:
    """The bytes of a WARC for warcio, which takes a damaged gzip stream for its end, and reads lines of any length."""

    def __init__(self, stream: BufferedIOBase, unpacking: Unpacking) -> None:
        self.is_damaged = False
        self.headers_start: int | None = 0  # This is None within a record's content.
        self._stream = stream
        self._unpacking = unpacking
        self._position = 0

    def read(self, size: int) -> bytes:
        try:
            data = b"" if self.is_damaged else self._stream.read1(size)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            self.is_damaged = True
            return b""
        self._position += len(data)
        self._unpacking.check_size(self._position)
        if self.headers_start is not None and self._position - self.headers_start > LONGEST_HEADERS:
            raise ArchiveLoadFailed("the headers do not end")
        return data

    def tell(self) -> int:
        return self._position


def read_answers(unpacking: Unpacking) -> list[Answer]:
    """The answers in the order of the file, with their payloads spooled. Raises WorldError."""
    answers = []
    count = 0
    with unpacking.file.open("rb") as file:
        is_packed = file.peek(len(GZIP_MAGIC)).startswith(GZIP_MAGIC)
        stream = _Stream(gzip.GzipFile(fileobj=file) if is_packed else file, unpacking)
        records = WARCIterator(stream, no_record_parse=True)
        records.reader.set_decomp(None)
        records.INC_RECORD = ""  # warcio would print this for a record of the wrong length. It counts those too.
        try:
            for record in records:
                count += 1
                unpacking.check_entries(count)
                if not record.rec_headers.get_header("Content-Length", "").isdecimal():
                    raise ArchiveLoadFailed("the record has no length")
                url = record.rec_headers.get_header("WARC-Target-URI", "")
                start_of_body = _read_http_headers(record, url, records.loader)
                stream.headers_start = None
                if answer := _answer_in(record, url, start_of_body, unpacking):
                    answers.append(answer)
                _skip_rest(record)
                stream.is_damaged |= record.raw_stream.limit > 0
                stream.headers_start = stream.tell()
        except (ArchiveLoadFailed, EOFError):
            stream.is_damaged = True
    if count == 0:
        raise unpacking.refusal("this is no WARC file, or its start is damaged")
    if stream.is_damaged:
        unpacking.report_damage(f"the archive is cut short or damaged, and nothing after record {count:,} is read")
    elif records.err_count:
        unpacking.report_damage("a record is longer than its header says, so a file may lack its end")
    return answers


def _read_http_headers(record: Any, url: str, loader: Any) -> bytes:
    """Give the record its `http_headers`. An answer in HTTP/0.9 has none, so what was read of its body is returned."""
    stream = record.raw_stream
    if record.rec_type == "revisit":
        record.http_headers = loader.load_http_headers(record.rec_type, url, stream, record.length)
    if record.rec_type != "response" or not record.length or not url.startswith(loader.HTTP_SCHEMES):
        return b""
    start: bytes = stream.readline(CHUNK)
    for _ in range(MOST_BLANK_LINES):
        if start.isspace():
            start += stream.readline(CHUNK)
    if not STATUS_LINE.match(start):
        return start
    record.http_headers = loader.http_parser.parse(stream, start.lstrip())
    return b""


def original_url(url: str) -> str:
    """The URL itself, or the one that an address of the Wayback Machine shows."""
    wayback = WAYBACK.fullmatch(url)
    return f"{wayback[2] or 'http'}://{wayback[3]}" if wayback else url


def _capture(url: str, date: str) -> Capture:
    if wayback := WAYBACK.fullmatch(url):
        return Capture(original_url(url), timestamp_to_iso_date(wayback[1]))
    return Capture(url, date)


def _answer_in(record: Any, url: str, start_of_body: bytes, unpacking: Unpacking) -> Answer | None:
    """None for a record that holds no file of the site, such as a request, a crawler's log or a 404."""
    headers = record.rec_headers
    capture = _capture(url, headers.get_header("WARC-Date", ""))
    name = path_in_mirror(capture.url)
    if name is None or record.rec_type not in ("response", "resource", "revisit"):
        return None
    http = record.http_headers
    status = http.get_statuscode() if http else "200"
    if status in REDIRECTS and http.get_header("Location"):
        return Answer(capture, name, location=original_url(http.get_header("Location")))
    is_unchanged = status == NOT_MODIFIED and record.rec_type == "revisit"
    if status not in WHOLE_ANSWERS and not is_unchanged:
        return None
    media_type = (http or headers).get_header("Content-Type", "").partition(";")[0].strip().lower()
    answer = Answer(capture, name, media_type=media_type, digest=headers.get_header("WARC-Payload-Digest"))
    if record.rec_type == "revisit":
        answer.repeated_url = original_url(headers.get_header("WARC-Refers-To-Target-URI", url))
    else:
        _spool_payload(record, start_of_body, answer, unpacking)
    return answer


def _spool_payload(record: Any, start_of_body: bytes, answer: Answer, unpacking: Unpacking) -> None:
    """Give the answer the bytes that the server had on its disk, and note if they are not all there."""
    http = record.http_headers

    def http_header(name: str) -> str:
        return str(http.get_header(name, "")).strip().lower() if http else ""

    # 1. Undo the chunks and the compression. In one step, as `content_stream` does it, a chunk is unpacked whole.
    stream = record.raw_stream
    stored_length = stream.limit
    is_chunked = http_header("Transfer-Encoding") == "chunked"
    if is_chunked:
        stream = ChunkedDataReader(stream)
    encoding = http_header("Content-Encoding")
    if encoding not in ("", "identity", "none", *CONTENT_ENCODINGS):
        answer.damage = f"its Content-Encoding is {quoted(encoding)}, which cannot be read"
        return
    decoder = None
    if encoding in CONTENT_ENCODINGS and not answer.name.name.lower().endswith(PACKED_SUFFIXES):
        stream = decoder = BufferedReader(stream, decomp_type=CONTENT_ENCODINGS[encoding])
    chunks = iter(partial(stream.read, CHUNK), b"")
    answer.payload = unpacking.spooled(chain([start_of_body], chunks))

    # 2. See whether the crawler, the server or the end of the archive has cut it short.
    _skip_rest(record)
    promised = http_header("Content-Length")
    is_short = not is_chunked and re.fullmatch(r"[0-9]{1,18}", promised) and stored_length < int(promised)
    is_unfinished = decoder and decoder.decompressor and stored_length and not decoder.decompressor.eof
    if is_short or is_unfinished or record.raw_stream.limit or record.rec_headers.get_header("WARC-Truncated"):
        answer.damage = "its capture is cut short"


def _skip_rest(record: Any) -> None:
    while record.raw_stream.read(CHUNK):
        pass
