"""Finding a missing quote, which turns every later string inside out."""

import re
from dataclasses import dataclass

from vrmltool.language.schema import VRML1, VRML97, Element
from vrmltool.language.syntax.patterns import COMMENT, CURLY_QUOTES, STRING
from vrmltool.language.syntax.script_schemes import LOOSE_SCRIPT_SCHEME, SCHEME_IN_TEXT

QUOTED = re.compile(f'{STRING}|{COMMENT}|"')
BEFORE_A_STRING = " \t\r\n,["
AFTER_A_STRING = " \t\r\n,]}#"
ONE_LINE = re.compile(r"[^\r\n]*?(?=[ \t,]*(?:[\]}\r\n\"]|\Z))")
LONGEST_LINE = 2000


def _string_fields() -> set[str]:
    """The names of the standards' fields that hold strings."""
    names: set[str] = set()
    for kind in (*VRML1.values(), *VRML97.values()):
        names.update(name for name, spec in kind.fields.items() if spec.type.element is Element.STRING)
    return names


LEAD_IN = re.compile(rf'(?s).*(?:[\r\n\[{{"]|\b(?:{"|".join(_string_fields())})\s|\b[SM]FString\s+\S+\s)[\s,\[]*')


@dataclass(frozen=True)
class MissingQuote:
    """`text[start:end]` is a string with only one of its quotes."""

    start: int
    end: int
    opening: bool  # Whether the opening quote is the missing one.

    def content(self, text: str) -> str:
        """The string's value. A curly quote in the place of the missing one is no part of it."""
        if self.opening:
            return text[self.start : self.end - 1].lstrip(CURLY_QUOTES)
        return text[self.start + 1 : self.end].rstrip(CURLY_QUOTES)

    def repaired(self, text: str) -> str:
        """A text of the same length, for the lexer only, in which the string is whole."""
        width = self.end - self.start
        blank_string = '"' + " " * (width - 2) + '"' if width > 1 else " "
        return text[: self.start] + blank_string + text[self.end :]


def missing_quote_candidates(text: str) -> list[MissingQuote]:
    """The places where a quote may be missing, judged by the first string that other text touches."""
    end = 0
    for match in QUOTED.finditer(text):
        previous = end
        start, end = match.span()
        if text[start] == "#":
            continue
        if script := SCHEME_IN_TEXT.search(text, previous, start):
            return [MissingQuote(script.start(), start + 1, opening=True)]
        follows_word = text[start - 1] not in BEFORE_A_STRING
        if end - start == 1 or text[end : end + 1] not in AFTER_A_STRING or follows_word:
            candidates = [*_never_closed(text, start, end), *_never_opened(text, start)]
            if follows_word:  # A quote right after a word more likely ends a string than starts one.
                candidates.reverse()
            return candidates
    return []


def _never_closed(text: str, start: int, reach: int) -> list[MissingQuote]:
    """Where the string that opens at `start` may have been meant to end."""
    if LOOSE_SCRIPT_SCHEME.match(text, start + 1):
        # A script's text probably ends at a brace after which its own braces are balanced.
        stop = reach if reach > start + 1 else len(text)
        braces = [brace.end() for brace in re.compile("}").finditer(text, start, stop)]
        balanced = [end for end in braces[-50:] if text.count("{", start, end) == text.count("}", start, end)]
        return [MissingQuote(start, end, opening=False) for end in balanced[-3:]]
    line = ONE_LINE.match(text, start + 1)
    return [MissingQuote(start, line.end() if line else start + 1, opening=False)]


def _never_opened(text: str, quote: int) -> list[MissingQuote]:
    """Where the string that ends at `quote` may have been meant to start."""
    lead_in = LEAD_IN.match(text, max(0, quote - LONGEST_LINE), quote)
    return [MissingQuote(lead_in.end() if lead_in else quote, quote + 1, opening=True)]
