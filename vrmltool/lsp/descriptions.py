"""Node types and fields in words, for hovers and for the details of completions."""

import re

from vrmltool.common.diagnostics import printable
from vrmltool.language.scene.literals import literal
from vrmltool.language.schema import CHILD, Element, FieldSpec, NodeType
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
    """A built-in field's default as it would be written."""
    kind = spec.type
    if kind.element is Element.NODE:
        return "[ ]" if kind.many else "NULL"
    if kind.element is Element.ENUM:
        return str(spec.default)
    if kind.element is Element.FLAGS:
        return " | ".join(sorted(spec.default))
    value = literal(spec.default, kind)
    items = value.items if isinstance(value, tree.List) else [value]
    words = [each.spelling if isinstance(each, tree.Numbers) else atom(each) or "" for each in items]
    return " ".join(["[", *words, "]"] if isinstance(value, tree.List) else words)


def choices_of(kind: NodeType | None, spec: FieldSpec) -> tuple[str, ...]:
    """The names or strings that the field takes, or that every browser knows."""
    return spec.choices or KNOWN_NAMES.get((kind.name if kind else "", spec.name), ())


def declaration_of(spec: FieldSpec, default: str | None, vrml1: bool = False) -> str:
    """The field as a line of an interface. VRML 1.0 has no events, and calls its integers Long."""
    type_name = spec.type.name.replace("Int32", "Long") if vrml1 else spec.type.name
    words = ("" if vrml1 else spec.access, type_name, shortened(spec.name), default if spec.holds_value else None)
    return " ".join(filter(None, words))


def facts_about(kind: NodeType | None, spec: FieldSpec) -> list[str]:
    """Sentences on which values a built-in field takes."""
    facts = []
    if spec.range:
        facts.append(f"{'Each number' if spec.type.many or spec.type.width > 1 else 'It'} is {spec.range}.")
    if choices := choices_of(kind, spec):
        facts.append(f"{'It takes' if spec.choices else 'Every browser knows'} {', '.join(choices)}.")
    if spec.accepts:
        facts.append(f"It takes {'children' if spec.accepts == CHILD else spec.accepts} nodes.")
    return facts


def interface_of(head: str, lines: list[str], marks: str) -> str:
    """A type with its declarations, between the two `marks`."""
    shown = lines if len(lines) <= MOST_FIELDS else [*lines[:MOST_FIELDS], f"# and {len(lines) - MOST_FIELDS:,} more"]
    return "\n".join([f"{head} {marks[0]}", *(f"  {line}" for line in shown), marks[1]])


def as_markdown(code: str, sentences: list[str]) -> str:
    """The world's own text goes only into `code`, inside a fence that it cannot close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return "\n\n".join([f"{fence}vrml\n{code}\n{fence}", *sentences])
