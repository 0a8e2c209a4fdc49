"""The names in OBJ and MTL statements, which may hold blanks and #, be in quotes, and have a comment after them."""

import re

QUOTED = re.compile(r'"([^"]*)"\s*(?:#.*)?')
COMMENT = re.compile(r"(?:^|\s)#")
# 3ds Max numbers its names as in "Material #25", so a # before a digit is taken to be a part of the name.
COMMENT_AFTER_NAME = re.compile(r"(?:^|\s)#(?!\d)")


def name_in(rest: str) -> str:
    """The likeliest name in the rest of a line."""
    if quoted := QUOTED.fullmatch(rest):
        return quoted[1]
    return " ".join(COMMENT_AFTER_NAME.split(rest, maxsplit=1)[0].split())


def possible_names(rest: str) -> list[str]:
    """What the rest of a line may name, from the longest. The caller takes the first that exists."""
    if quoted := QUOTED.fullmatch(rest):
        return [quoted[1]]
    before_any_comment = COMMENT.split(rest, maxsplit=1)[0].strip()
    return list(dict.fromkeys([rest, name_in(rest), before_any_comment]))
