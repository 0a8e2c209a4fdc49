"""The catalogue in words, for `vrml explain` and for docs/rules.md."""

import textwrap

from vrmltool.common.diagnostics import Code
from vrmltool.tools.lint.catalogue import all_codes

WIDTH = 100
INTRODUCTION = """# Codes

Every diagnostic has one of these codes; `vrml explain CODE` prints the same text. An *error* breaks the grammar or a
"shall" of the standard. A *warning* is undefined by the standard, or legal but probably not meant. Numbers in
parentheses are clauses of VRML97 (ISO/IEC 14772-1:1997), and quoted titles are sections of VRML 1.0. An example without
a header is VRML97. Codes without examples need a second file, or come from other commands.

`vrml explain --markdown > docs/rules.md` writes this page from the source, and the tests validate each example.
"""


def overview() -> str:
    codes = all_codes().values()
    width = max(len(code.name) for code in codes)
    return "\n".join(f"{code.name:<{width}}  {code.severity:<7}  {code.summary}" for code in codes)


def explanation(code: Code) -> str:
    parts = [f"{code.name} ({code.severity}): {code.summary}", _paragraph(code)]
    parts += [f"{title}:\n\n{textwrap.indent(text, '    ')}" for title, text in _examples(code)]
    return "\n\n".join(parts)


def markdown() -> str:
    codes = all_codes().values()
    rows = [f"| [`{code.name}`](#{code.name}) | {code.severity} | {code.summary} |" for code in codes]
    parts = [INTRODUCTION.rstrip(), "\n".join(["| Code | Severity | Meaning |", "|---|---|---|", *rows])]
    for code in codes:
        parts += [f"## {code.name}", f"**{code.severity.capitalize()}.** {code.summary}.", _paragraph(code)]
        parts += [f"{title}:\n\n```vrml\n{text}\n```" for title, text in _examples(code)]
    return "\n\n".join(parts)


def _paragraph(code: Code) -> str:
    return textwrap.fill(" ".join(code.explanation.split()), WIDTH, break_on_hyphens=False, break_long_words=False)


def _examples(code: Code) -> list[tuple[str, str]]:
    """The title and the text of each example that the code has."""
    examples = {"Wrong": code.wrong, "Right": code.right}
    return [(title, text.strip("\n")) for title, text in examples.items() if text]
