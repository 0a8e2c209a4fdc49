"""Text to tokens. A token is a match of one pattern: its last group is its kind, and its groups give its ranges.

Each token costs time, so some span several words: `DEF Name Type {`, `name 1 2 3`, and a whole run of numbers.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from vrmltool.language.schema import Dialect
from vrmltool.language.schema.x3d import ACCESS_BY_NAME
from vrmltool.language.syntax.folding import foldable_body
from vrmltool.language.syntax.numbers import is_plain_run
from vrmltool.language.syntax.patterns import (
    CURLY_STRING,
    END_OF_WORD,
    GAP,
    NAME,
    NAME_CHAR,
    NOT_FINITE,
    NUMBERS,
    STRING,
    WRONGLY_QUOTED,
)

Token: TypeAlias = re.Match[str]

_ANY_NAME = rf"{NAME_CHAR}++"
_DEF_NAME = rf'(?:"[^"\r\n]*+"|{NAME_CHAR}(?:{NAME_CHAR}|\#(?={NAME_CHAR}))*+)'  # Box#2 is illegal, but one name.
# X3D's access types are ordinary names in VRML97, so they count as keywords only before a field type and a name.
# The pattern is flat because an alternative that starts with a letter costs next to nothing.
_X3D_ACCESS = "|".join(rf"{access}(?={GAP}[SM]F\w++{GAP}{NAME_CHAR})" for access in ACCESS_BY_NAME)
_RARE_KEYWORD = (
    rf"(?:USE|IS|ROUTE|PROTO|EXTERNPROTO|field|exposedField|eventIn|eventOut|DEF|{_X3D_ACCESS}){END_OF_WORD}"
)
_CONSTANT = rf"(?:TRUE|FALSE|NULL){END_OF_WORD}"
_X3D_ONLY = rf"| (?P<x3d_boolean>true|false){END_OF_WORD}"
_VRML1_ONLY = rf"""
    | (?P<text_field>filename|name|description|string)[ \t]++(?!{CURLY_STRING}|[-+.0-9]++[\s,])
      (?P<unquoted>[^\x00-\x20",\#\[\]{{}}][^\x00-\x20,{{}}]*+)
    | (?P<flags>\((?:{GAP}[\w|]++)*+{GAP}\))
    | (?P<word_list>\[(?:{GAP}{STRING})*+{GAP}(?!{NOT_FINITE}|{CURLY_STRING}){NAME}
      (?:{GAP}(?:{STRING}|{NAME}))*+{GAP}\])
"""
# The fields of a Calculator include A to H. Any other word in upper case before the mark is a value.
_CONNECTION = rf"""
    | (?:(?P<connected_field>[a-z]\w*+|[A-H]){GAP})?(?P<connection>=)(?={GAP}(?:(?:USE|DEF)\s|\w++{GAP}\{{))
    | (?P<output_mark>\.){GAP}(?P<output>[A-Za-z_]\w*+)
"""
_IGNORE_FLAG = rf"| (?:(?P<ignored_field>[a-z]\w*+){GAP})?(?P<ignore_flag>~)(?![/\w])"


@cache
def _token_pattern(dialect: Dialect) -> re.Pattern[str]:
    """The pattern for one token of a dialect. The last group that matches names the kind of token."""
    vrml1 = dialect.is_like_vrml1
    folded = foldable_body(dialect)
    name = rf"(?![-+.0-9(])(?:(?!\(){NAME_CHAR})++" if vrml1 else NAME
    return re.compile(
        rf"""{GAP}(?:
          (?P<rbrace>\}})
        | (?P<def>DEF){END_OF_WORD}{GAP}(?P<def_name>{_DEF_NAME}){GAP}(?P<def_type>{NAME}){GAP}(?P<def_open>\{{)
          (?P<def_folded>{folded})?
        | (?P<keyword>{_RARE_KEYWORD})
        | (?P<constant>{_CONSTANT})
        {_CONNECTION if dialect is Dialect.INVENTOR else ""}
        | (?P<numbers>{NUMBERS})
        | (?P<wrongly_quoted>{CURLY_STRING if vrml1 else WRONGLY_QUOTED})
        {_IGNORE_FLAG if dialect is Dialect.INVENTOR else ""}
        {_X3D_ONLY if dialect is Dialect.X3D else ""}
        {_VRML1_ONLY if vrml1 else ""}
        | (?P<name>{name})(?:{GAP}(?:(?P<open>\{{)(?P<folded>{folded})?|(?P<field_numbers>{NUMBERS})))?
        | (?P<lbracket>\[) | (?P<rbracket>\])
        | (?P<string>{STRING})
        | (?P<lbrace>\{{)
        | (?P<end>\Z)
        | (?P<other>[\x00-\x1f\x7f]++|.)
        )""",
        re.VERBOSE,
    )


# These patterns match what may follow a keyword.
_ROUTE_END = rf"({NAME_CHAR}+?){GAP}\.{GAP}((?:(?!\.){NAME_CHAR})++){END_OF_WORD}(?!{GAP}\.)"
ROUTE = re.compile(rf"{GAP}{_ROUTE_END}{GAP}TO{END_OF_WORD}{GAP}{_ROUTE_END}")
NEXT_NAME = re.compile(rf"{GAP}(?!{_RARE_KEYWORD})({_DEF_NAME})")
DECLARED = re.compile(rf"{GAP}(?:({NAME}){GAP}(?!IS{END_OF_WORD}))?({_ANY_NAME})")
IS_NAME = re.compile(rf"{GAP}(IS){END_OF_WORD}{GAP}({_ANY_NAME})")
LONG_RUN_START = re.compile(r"[ \t\r\n]*+([-+.0-9][-+.0-9eE, \t\r\n]{200})")


class Lexer:
    """A position in a text. After `take` or `take_long_run` has moved it, `tokens` has to be called anew."""

    def __init__(self, text: str, dialect: Dialect, position: int) -> None:
        self.text = text
        self.position = position
        self._pattern = _token_pattern(dialect)

    def tokens(self) -> Iterator[Token]:
        """The tokens from the position up to the token `end`. For speed, this does not update the position."""
        return self._pattern.finditer(self.text, self.position)

    def take(self, pattern: re.Pattern[str]) -> Token | None:
        """Move past the pattern, if it matches at the position."""
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def take_long_run(self, after_bracket: int) -> tuple[int, int] | None:
        """Move past a long list of numbers after a `[`, and return its range. None if there is no such list.

        Searching for the `]` is many times as fast as matching the digits.
        """
        text = self.text
        start = LONG_RUN_START.match(text, after_bracket)
        if start is None:
            return None
        next_list = text.find("[", after_bracket)
        end = text.find("]", after_bracket, len(text) if next_list < 0 else next_list)
        if end < 0 or not is_plain_run(text, after_bracket, end):
            return None
        self.position = end
        return start.start(1), end
