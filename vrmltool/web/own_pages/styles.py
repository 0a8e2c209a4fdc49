"""CSS written again without its comments, its scripts and its URLs of other hosts."""

import re
from collections.abc import Sequence

import tinycss2
from tinycss2.ast import Node
from tinycss2.serializer import serialize_identifier, serialize_string_value

from vrmltool.web.own_pages.allowed import EMBEDDING_ELEMENTS
from vrmltool.web.own_pages.references import Role
from vrmltool.web.own_pages.urls import Urls

DEEPEST = 32  # Brackets within brackets. What lies deeper is left out.
RULES_WITH_A_BODY = {"media", "supports", "layer", "container", "keyframes", "-webkit-keyframes", "page"}
# These functions take a string as a URL.
IMAGE_FUNCTIONS = {"image-set", "-webkit-image-set", "image"}
# The first ran a script in Internet Explorer. The second takes a URL from anywhere.
REFUSED_FUNCTIONS = {"expression", "src"}
REFUSED_PROPERTIES = {"behavior", "-ms-behavior", "-moz-binding"}
BRACKETS = {"() block": ("(", ")"), "[] block": ("[", "]"), "{} block": ("{", "}")}
START_OF_A_TAG = re.compile(r"<(?=[A-Za-z/!?])")


class _Refused(Exception):
    """The declaration or rule that holds this value is left out."""


def rewritten_rules(css: str, urls: Urls) -> str:
    """A style sheet, in which nothing looks like a tag, so that it can stand in a STYLE element."""
    rules = tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)
    return START_OF_A_TAG.sub(r"\\3c ", _contents(rules, urls, 0))


def rewritten_declarations(css: str, urls: Urls) -> str:
    """The value of a `style` attribute."""
    contents = tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True)
    return _contents([item for item in contents if item.type == "declaration"], urls, 0)


def _contents(items: Sequence[Node], urls: Urls, depth: int) -> str:
    written = []
    for item in items:
        try:
            if item.type == "declaration":
                written.append(_declaration(item, urls, depth))
            elif item.type == "qualified-rule":
                written.append(_selectors(item.prelude, urls, depth) + _body(item.content, urls, depth))
            elif item.type == "at-rule":
                written.append(_at_rule(item, urls, depth))
        except _Refused:
            continue
    return "".join(written)


def _body(tokens: Sequence[Node], urls: Urls, depth: int) -> str:
    if depth > DEEPEST:
        raise _Refused
    items = tinycss2.parse_blocks_contents(tokens, skip_comments=True, skip_whitespace=True)
    return "{" + _contents(items, urls, depth + 1) + "}\n"


def _declaration(declaration: Node, urls: Urls, depth: int) -> str:
    if declaration.lower_name in REFUSED_PROPERTIES:
        raise _Refused
    value = _values(declaration.value, urls, depth).strip(" ")
    importance = " !important" if declaration.important else ""
    return f"{serialize_identifier(declaration.name)}:{value}{importance};"


def _at_rule(rule: Node, urls: Urls, depth: int) -> str:
    if rule.lower_at_keyword == "import":
        return _import(rule.prelude, urls, depth)
    if rule.lower_at_keyword not in RULES_WITH_A_BODY:
        raise _Refused
    body = ";" if rule.content is None else _body(rule.content, urls, depth)
    return f"@{rule.lower_at_keyword} {_values(rule.prelude, urls, depth)}{body}"


def _import(prelude: Sequence[Node], urls: Urls, depth: int) -> str:
    tokens = [token for token in prelude if token.type != "whitespace"]
    if not tokens:
        raise _Refused
    written = tokens[0].value if tokens[0].type == "string" else _url_in(tokens[0])
    url = urls.to_load(written or "", Role.STYLE_SHEET)
    if url is None:
        raise _Refused
    media = prelude[prelude.index(tokens[0]) + 1 :]
    return f"@import {_as_url(url)}{_values(media, urls, depth)};\n"


def _selectors(tokens: Sequence[Node], urls: Urls, depth: int) -> str:
    """The selectors of a rule. One that named EMBED or the like now names what took its place."""
    renamed: list[Node] = []
    for token in tokens:
        names_a_class = bool(renamed) and renamed[-1] in (".", ":")
        if token.type == "ident" and token.lower_value in EMBEDDING_ELEMENTS and not names_a_class:
            # This weighs as much as the name of an element did.
            renamed += tinycss2.parse_component_value_list(
                f":is(iframe,video,audio,img):where([data-was={token.lower_value}])"
            )
        else:
            renamed.append(token)
    return _values(renamed, urls, depth)


def _values(tokens: Sequence[Node], urls: Urls, depth: int, *, strings_are_urls: bool = False) -> str:
    if depth > DEEPEST:
        raise _Refused
    written = []
    plain: list[Node] = []  # tinycss2 writes a run of tokens so that no two of them merge into a third, such as `url(`.
    for token in tokens:
        url = token.value if strings_are_urls and token.type == "string" else _url_in(token)
        if token.type == "error":
            raise _Refused
        if url is None and token.type != "function" and token.type not in BRACKETS:
            plain.append(token)
            continue
        written.append(tinycss2.serialize(plain))
        if plain and _could_merge(plain[-1], token):
            written.append(" ")
        written.append(_bracketed(token, urls, depth) if url is None else _image(url, urls))
        plain = []
    written.append(tinycss2.serialize(plain))
    return "".join(written)


def _could_merge(before: Node, token: Node) -> bool:
    """Whether two tokens that only a comment parted would become one, as `url` and `(` do, or `-` and a name."""
    if token.type in ("[] block", "{} block") or before.type == "whitespace":
        return False
    return before.type != "literal" or before.value in ("-", "@", "#")


def _bracketed(token: Node, urls: Urls, depth: int) -> str:
    if token.type in BRACKETS:
        opening, closing = BRACKETS[token.type]
        return f"{opening}{_values(token.content, urls, depth + 1)}{closing}"
    if token.lower_name in REFUSED_FUNCTIONS:
        raise _Refused
    takes_urls = token.lower_name in IMAGE_FUNCTIONS
    if takes_urls and any(
        part.type == "function" and part.lower_name not in ("url", "type") for part in token.arguments
    ):
        raise _Refused  # var() could bring in a string that was never taken for a URL.
    arguments = _values(token.arguments, urls, depth + 1, strings_are_urls=takes_urls)
    return f"{serialize_identifier(token.name)}({arguments})"


def _url_in(token: Node) -> str | None:
    if token.type == "url":
        return str(token.value)
    if token.type == "function" and token.lower_name == "url":
        return next((str(part.value) for part in token.arguments if part.type == "string"), "")
    return None


def _image(written: str, urls: Urls) -> str:
    """With `none` for a picture that the site lacks, the rest of `background: navy url(sky.gif)` still holds."""
    url = urls.to_load(written, Role.IMAGE)
    return "none " if url is None else _as_url(url)


def _as_url(url: str) -> str:
    return f'url("{serialize_string_value(url)}")'
