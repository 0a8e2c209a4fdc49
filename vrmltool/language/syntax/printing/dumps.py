"""A tree as an outline for people, and as JSON for programs."""

import json
import sys

from vrmltool.common.diagnostics import plural, printable
from vrmltool.common.unpacked import with_known_paths
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.numbers import HEXADECIMAL, BadNumbers, NumberFormat, chunks, convert, spellings, words
from vrmltool.language.syntax.printing.printer import DEEPEST_INDENT, STEP, atom, label
from vrmltool.language.syntax.x3d.classic import head_statements

LONGEST_SHOWN = 60


def outline(document: tree.Document) -> str:
    """A line for each node, statement and field, with long values summed up."""
    lines = [f"{with_known_paths(document.source.name)} ({document.dialect.label})"]
    if document.x3d:
        lines += [STEP + statement for _, statement in head_statements(document.x3d)]
    waiting = [(item, STEP) for item in reversed(document.items)]
    while waiting:
        item, indent = waiting.pop()
        text, inside = _summary(item)
        lines.append(indent + text)
        deeper = indent + STEP if len(indent) < DEEPEST_INDENT else indent
        waiting += [(part, deeper) for part in reversed(inside)]
    return "".join(f"{printable(line)}\n" for line in lines)


def _summary(item: tree.Item) -> tuple[str, list[tree.Item]]:
    """The line for an item, and the items that get lines below it."""
    match item:
        case tree.Node():
            heading = f"DEF {item.name} {item.type}" if item.name else item.type
            return heading, item.items
        case tree.Proto():
            return f"PROTO {item.name}", item.interface.items + item.items
        case tree.ExternProto():
            urls = _summary(item.value)[0] if item.value else ""
            return f"EXTERNPROTO {item.name} {urls}", item.interface.items
        case tree.Field() | tree.Declaration():
            text, inside = _summary(item.value) if item.value else ("", [])
            return f"{label(item)} {text}".rstrip(), inside
        case tree.List():
            if not all(isinstance(entry, tree.Numbers | tree.String | tree.Word) for entry in item.items):
                return "", item.items
            text = " ".join(_summary(entry)[0] for entry in item.items)
            if len(text) > LONGEST_SHOWN:
                text = plural(len(item.items), "string")
            return f"[ {text} ]", []
        case tree.Numbers():
            count = sum(len(words(chunk)) for chunk in chunks(item))
            text = " ".join(words(item)) if count <= 4 else plural(count, "number")
            return text, []
    text = atom(item) or ""
    if len(text) > LONGEST_SHOWN and not isinstance(item, tree.Route):
        text = text[:LONGEST_SHOWN] + "..."
    return text, []


def as_json(document: tree.Document) -> str:
    """The tree as one line of JSON, as docs/print.md describes it.

    The text is put together by hand, because `json` cannot nest as deeply as a world can.
    """
    source = document.source
    comments = [{"line": source.line_number(comment.start), "text": comment.text} for comment in document.comments]
    head: dict[str, object] = {
        "file": with_known_paths(source.name),
        "version": document.dialect,
        "header": document.header.text,
        "comments": comments,
    }
    if document.x3d:
        head["statements"] = [statement for _, statement in head_statements(document.x3d)]
    out = [json.dumps(head)[:-1], ', "items": [']
    waiting: list[tree.Item | str] = ["]}\n", *_separated(document.items)]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            out.append(item)
        elif isinstance(item, tree.Numbers):
            out.append(f'{{"kind": "numbers", "values": [{_json_numbers(item)}]}}')
        else:
            plain, nested = _members(item)
            out.append(json.dumps({**plain, "line": source.line_number(item.start)})[:-1])
            waiting.append("}")
            for key, value in reversed(nested.items()):
                inner = ["]", *_separated(value), "["] if isinstance(value, list) else [value or "null"]
                waiting += [*inner, f', "{key}": ']
    return "".join(out)


def _separated(items: list[tree.Item]) -> list[tree.Item | str]:
    """The items with commas between them, in reverse order for a stack."""
    stack: list[tree.Item | str] = []
    for item in reversed(items):
        stack += (", ", item)
    return stack[1:]


def _members(item: tree.Item) -> tuple[dict[str, object], dict[str, list[tree.Item] | tree.Item | None]]:
    """The JSON members of an item: those that are plain data, and those that hold further items."""
    kind = type(item).__name__.lower()
    match item:
        case tree.Node():
            return {"kind": kind, "type": item.type, "name": item.name}, {"items": item.items}
        case tree.Field():
            return {"kind": kind, "name": item.name}, {"value": item.value}
        case tree.Declaration():
            return {"kind": kind, "access": item.access, "type": item.type, "name": item.name}, {"value": item.value}
        case tree.Proto():
            return {"kind": kind, "name": item.name}, {"interface": item.interface.items, "items": item.items}
        case tree.ExternProto():
            return {"kind": kind, "name": item.name}, {"interface": item.interface.items, "value": item.value}
        case tree.List():
            return {"kind": kind}, {"items": item.items}
        case tree.Route():
            ends = {"from": [item.from_node.text, item.from_event.text], "to": [item.to_node.text, item.to_event.text]}
            return {"kind": kind, **ends}, {}
        case tree.Import():
            return {"kind": kind, "inline": item.inline.text, "exported": item.exported.text, "name": item.name}, {}
        case tree.Export():
            return {"kind": kind, "local": item.local.text, "name": item.name}, {}
        case tree.String():
            return {"kind": kind, "value": item.value}, {}
        case tree.Word():
            return {"kind": kind, "value": item.text}, {}
        case tree.Flags():
            return {"kind": kind, "values": item.names}, {}
        case tree.Use() | tree.Is():
            return {"kind": kind, "name": item.name}, {}
    raise AssertionError(item)


def _json_numbers(run: tree.Numbers) -> str:
    texts = []
    for chunk in chunks(run):
        bad = BadNumbers()
        numbers = convert([chunk], NumberFormat(False, high=sys.float_info.max), bad).tolist()
        if bad.count:
            numbers = [_json_number(number.group()) for number in spellings(chunk)]
        if numbers:
            listed = json.dumps(numbers)[1:-1] + ","  # The added comma lets the last number lose its `.0` too.
            texts.append(listed.replace(".0,", ",")[:-1])
    return ", ".join(texts)


def _json_number(spelling: str) -> float | str:
    """The value of a spelling, or the spelling itself if it is not a finite number."""
    if HEXADECIMAL.fullmatch(spelling) and len(spelling) < LONGEST_SHOWN:
        return int(spelling, 16)
    try:
        return float(spelling) if abs(float(spelling)) <= sys.float_info.max else spelling
    except ValueError:
        return spelling
