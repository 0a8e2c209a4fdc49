"""The string literals of a program, with their values."""

import re
from dataclasses import dataclass, field

from vrmltool.language.syntax.ecmascript.parsing import Construct

ESCAPE = re.compile(
    r"\\(?:x(?P<byte>[0-9a-fA-F]{2})|u(?P<unit>[0-9a-fA-F]{4})|u\{(?P<point>10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\}"
    r"|(?P<octal>[0-3][0-7]{0,2}|[4-7][0-7]?)|(?P<other>\r\n|[\s\S]))"
)
CONTROL_CHARACTERS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
CONTINUATIONS = ("\n", "\r", "\r\n", "\u2028", "\u2029")


@dataclass(frozen=True)
class StringLiteral:
    """A quoted string, or one run of text in a template. `start` and `end` leave out the quotes."""

    value: str
    start: int
    end: int
    construct: Construct = field(repr=False, compare=False)


def find_strings(text: str, root: Construct) -> list[StringLiteral]:
    literals = []
    for construct in root.walk():
        if construct.kind not in ("string", "template_string"):
            continue
        quote = text[construct.start]
        is_closed = construct.end - construct.start > 1 and text[construct.end - 1] == quote
        substitutions = [child for child in construct.children if child.kind == "template_substitution"]
        starts = [construct.start + 1] + [substitution.end for substitution in substitutions]
        ends = [substitution.start for substitution in substitutions]
        ends.append(construct.end - 1 if is_closed else construct.end)
        for start, end in zip(starts, ends, strict=True):
            literals.append(StringLiteral(_decoded(text[start:end]), start, end, construct))
    return sorted(literals, key=lambda literal: literal.start)


def _decoded(spelling: str) -> str:
    if "\\" not in spelling:
        return spelling
    value = ESCAPE.sub(character_of, spelling)
    # Two escapes may be the halves of one character.
    return value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def character_of(escape: re.Match[str]) -> str:
    if digits := escape["byte"] or escape["unit"] or escape["point"]:
        return chr(int(digits, 16))
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    if escape["other"] in CONTINUATIONS:
        return ""
    return CONTROL_CHARACTERS.get(escape["other"], escape["other"])
