"""Node types and fields in words, for hovers and for the details of completions."""

import re

from vrmltool.common.diagnostics import printable
from vrmltool.language.scene.literals import literal
from vrmltool.language.schema import CHILD, Dialect, Element, FieldSpec, NodeType
from vrmltool.language.schema.x3d import ACCESS_TYPES
from vrmltool.language.schema.x3d_types import AddedField
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.printer import atom
from vrmltool.tools.lint.rules.values import KNOWN_NAMES

LONGEST_VALUE = 80
MOST_FIELDS = 60


def shortened(text: str) -> str:
    """A piece of a world's text on one short line."""
    words = " ".join(text[: 10 * LONGEST_VALUE].split())
    return printable(words if len(words) <= LONGEST_VALUE else f"{words[: LONGEST_VALUE - 3]}...")


def default_of(spec: FieldSpec) -> str:
    """A built-in field's default as it would be written, or nothing if we do not know it."""
    kind = spec.type
    if isinstance(spec, AddedField):
        return ""
    if kind.element is Element.NODE:
        return "[ ]" if kind.many else "NULL"
    if kind.element is Element.ENUM:
        return str(spec.default)
    if kind.element is Element.FLAGS:
        return " | ".join(sorted(spec.default))
    value = literal(spec.default, kind)
    items = value.items if isinstance(value, tree.List) else [value]
    words = []
    for item in items:
        if isinstance(item, tree.Numbers):
            words.append(item.spelling)
        else:
            words.append(atom(item) or "")
    if isinstance(value, tree.List):
        words = ["[", *words, "]"]
    return " ".join(words)


def choices_of(kind: NodeType | None, spec: FieldSpec) -> tuple[str, ...]:
    """The names or strings that the field takes, or that every browser knows."""
    return spec.choices or KNOWN_NAMES.get((kind.name if kind else "", spec.name), ())


def declaration_of(spec: FieldSpec, default: str | None, dialect: Dialect = Dialect.VRML97) -> str:
    """The field as a line of an interface. VRML 1.0 has no events, and calls its integers Long."""
    access = ACCESS_TYPES[spec.access] if dialect is Dialect.X3D else spec.access
    words = [spec.type.name.replace("Int32", "Long")] if dialect.is_like_vrml1 else [access, spec.type.name]
    if name := shortened(spec.name):
        words.append(name)
    if default and spec.holds_value:
        words.append(default)
    return " ".join(words)


def allowed_values(kind: NodeType | None, spec: FieldSpec) -> list[str]:
    """Sentences on which values a built-in field takes."""
    sentences = []
    if spec.range:
        subject = "Each number" if spec.type.many or spec.type.width > 1 else "It"
        sentences.append(f"{subject} is {spec.range}.")
    if choices := choices_of(kind, spec):
        opening = "It takes" if spec.choices else "Every browser knows"
        sentences.append(f"{opening} {', '.join(choices)}.")
    if spec.accepts:
        role = "children" if spec.accepts == CHILD else spec.accepts
        sentences.append(f"It takes {role} nodes.")
    return sentences


def interface_of(head: str, lines: list[str], opener: str, closer: str) -> str:
    """A type with its declarations, between braces or brackets."""
    shown = lines[:MOST_FIELDS]
    if len(lines) > MOST_FIELDS:
        shown.append(f"# and {len(lines) - MOST_FIELDS:,} more")
    indented = [f"  {line}" for line in shown]
    return "\n".join([f"{head} {opener}", *indented, closer])


def as_markdown(code: str, sentences: list[str]) -> str:
    """The world's own text goes only into `code`, inside a fence that it cannot close."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return "\n\n".join([f"{fence}vrml\n{code}\n{fence}", *sentences])
