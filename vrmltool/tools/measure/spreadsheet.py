"""Writes measurements as CSV (RFC 4180) that a spreadsheet opens rightly and safely."""

import codecs
import csv
import io
import re
from collections.abc import Iterable
from dataclasses import astuple, fields

from vrmltool.tools.measure.rows import Measurement

FORMULA_START = re.compile(r"[\t\r\n]|\s*[=+\-@]")


def as_csv(rows: Iterable[Measurement], *, for_terminal: bool = False) -> bytes:
    """UTF-8 with a byte order mark, without which Excel reads the file in the machine's own code page."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n" if for_terminal else "\r\n")
    writer.writerow(column.name for column in fields(Measurement))
    writer.writerows(map(_cell, astuple(row)) for row in rows)
    return (b"" if for_terminal else codecs.BOM_UTF8) + text.getvalue().encode(errors="backslashreplace")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return value
    # Where the decimal mark is a comma, a spreadsheet starts a new cell after each semicolon.
    return ";".join(f"'{piece}" if FORMULA_START.match(piece) else piece for piece in value.split(";"))
