"""Pieces of regular expressions. Repeats are possessive, so that no text makes matching slow."""

import re

# CPython before 3.11.5 matches possessive repeats wrongly. Debian 12's 3.11.2 has the fix, so the version is no guide.
MISMATCHES_POSSESSIVE_REPEATS = re.fullmatch("(?:xy?z)*+", "x") is not None

BLANK = r"[ \t\r\n,]"
# Microsoft's C library wrote 1.#INF, -1.#IND00 and 1.#QNAN. That mark starts no comment.
AFTER_MARK_OF_NAN = r"(?<=1\.\#)(?:INF|IND|[QS]NAN)(?![a-df-zA-Z])"
COMMENT = rf"\#(?!{AFTER_MARK_OF_NAN})[^\r\n]*+"
GAP = rf"{BLANK}*+(?:{COMMENT}{BLANK}*+)*+"
STRING = r'"[^"\\]*+(?:\\[\s\S][^"\\]*+)*+"'

# Names are matched more loosely than the standards allow, so a bad one is one token with one diagnostic.
NAME_CHAR = r'[^\x00-\x20\x7f",\#\[\]{}]'
NAME = rf"(?![-+.0-9]){NAME_CHAR}++"
END_OF_WORD = rf"(?!{NAME_CHAR})"

# A run of numbers is matched loosely; conversion finds what is wrong inside it.
NOT_FINITE = rf"(?i:nan|inf(?:inity)?){END_OF_WORD}"
_MICROSOFT_NAN = rf"\#{AFTER_MARK_OF_NAN}[eE]?"
_NUMBER_START = rf"(?:[-+.0-9]|{NOT_FINITE})"
_PLAIN = r"[-+.0-9 \t\r\n,]*+"
_LETTERS = rf"(?<=0)[xX][0-9a-fA-F]*+|(?<=[0-9.])[a-zA-Z](?![a-zA-Z_])|{NOT_FINITE}"
NUMBERS = rf"{_NUMBER_START}{_PLAIN}(?:(?:{_LETTERS}|{_MICROSOFT_NAN}|(?=\#){GAP}(?={_NUMBER_START})){_PLAIN})*+"

_DECLARING = {"eventIn", "eventOut", "exposedField", "field"}
KEYWORDS = {"DEF", "EXTERNPROTO", "FALSE", "IS", "NULL", "PROTO", "ROUTE", "TO", "TRUE", "USE", *_DECLARING}

# These patterns match what a name may not hold, by VRML97 4.3.1 and by "Language Basics" in VRML 1.0.
FORBIDDEN_IN_NAME = re.compile(r"""^[-+0-9]|[\x00-\x20\x7f"'#,.\[\]\\{}]""")
FORBIDDEN_IN_VRML1_NAME = re.compile(r"""^[0-9]|[\x00-\x20\x7f"'\\{}+.]""")
INSTANCE_SUFFIX = re.compile(r"\+\d+\Z")  # Open Inventor ends a name so, to tell nodes of one name apart.
IGNORE_FLAG = "~"  # In Open Inventor, this mark after a field's value, or in its place, says that the field is ignored.
CONNECTION_MARK = "="  # In Open Inventor, this mark leads to the engine or the node that drives a field.
OUTPUT_MARK = "."  # This mark follows that engine or node, and leads to the name of its output.

# These patterns match a string in typographic or single quotes. In VRML 1.0, an apostrophe counts as a letter.
CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb"
CURLY_STRING = rf'[{CURLY_QUOTES}][^"\r\n]{{0,500}}?[{CURLY_QUOTES}"]{END_OF_WORD}'
WRONGLY_QUOTED = rf"""(?:{CURLY_STRING}|'[^"\r\n]{{0,500}}?'{END_OF_WORD})"""
