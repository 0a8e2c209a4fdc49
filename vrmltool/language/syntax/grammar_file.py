"""The text of vrml.lark, and the form of the table that is made from it."""

import zlib
from pathlib import Path
from typing import TypeAlias

# A table has a row for each state, from the first. A state either shifts, and its row maps symbols to the numbers of
# states, or it reduces, and its row is the symbol made, the name of its builder and the length of the rule.
Table: TypeAlias = list[dict[str, int] | tuple[str, str | None, int]]


def grammar_with_checksum() -> tuple[str, int]:
    grammar = Path(__file__).with_name("vrml.lark").read_text(encoding="utf-8")
    return grammar, zlib.crc32(grammar.encode())
