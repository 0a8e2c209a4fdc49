"""How large an old page or style sheet may be. docs/limits.md states these bounds."""

import re
from collections import Counter

from vrmltool.common.diagnostics import WorldError
from vrmltool.common.diagnostics.catalogue.reading import LIMIT
from vrmltool.common.source import Source

MOST_PAGE_BYTES = 20_000_000
MOST_STYLE_BYTES = 2_000_000
MOST_TAGS = 100_000
MOST_REOPENED = 5_000_000
MOST_OPEN_BLOCKS = 10_000  # The parser looks through all of them at each further tag.
START_TAG = re.compile(r"<[A-Za-z]")
END_TAG = re.compile(r"</[A-Za-z]")
BLOCK_TAG = re.compile(r"<(/?)(blockquote|center|dir|div|dl|menu|ol|section|span|ul)\b", re.IGNORECASE)
# The parser opens each of these again in every later paragraph, until it is closed (HTML 13.2.4.3).
FORMATTING_TAG = re.compile(r"<(/?)(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)\b[^<>]*+", re.IGNORECASE)


def _refusal(cause: str) -> WorldError:
    """Only the bytes are known here, so the caller has to name the file."""
    return WorldError.at(LIMIT, Source("").place(), f"the page or style sheet {cause}")


def check_bytes(data: bytes, most: int) -> None:
    if len(data) > most:
        raise _refusal(f"has more than {most:,} bytes")


def check_tags(text: str) -> None:
    """This counts before the page is parsed, since the tree can grow with the square of the text."""
    tags = len(START_TAG.findall(text))
    if max(tags, len(END_TAG.findall(text))) > MOST_TAGS:
        raise _refusal(f"has more than {MOST_TAGS:,} tags")
    if _most_left_open(BLOCK_TAG, text) > MOST_OPEN_BLOCKS:
        raise _refusal(f"leaves more than {MOST_OPEN_BLOCKS:,} tags such as DIV open")
    opened = Counter(tag[0] for tag in FORMATTING_TAG.finditer(text) if not tag[1])
    different = sum(min(count, 3) for count in opened.values())  # The parser remembers three tags that are alike.
    if min(_most_left_open(FORMATTING_TAG, text), different) * tags > MOST_REOPENED:
        raise _refusal("leaves too many tags such as FONT open")


def _most_left_open(tags: re.Pattern[str], text: str) -> int:
    """An estimate from the text alone. The pattern's groups are the slash of an end tag, and the tag's name."""
    open_by_name: Counter[str] = Counter()
    left_open = most = 0
    for tag in tags.finditer(text):
        name = tag[2].lower()
        if not tag[1]:
            open_by_name[name] += 1
            left_open += 1
        elif open_by_name[name]:
            open_by_name[name] -= 1
            left_open -= 1
        most = max(most, left_open)
    return most
