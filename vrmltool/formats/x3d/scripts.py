"""A Script's programs, as an X3D browser needs them."""

import re
from collections.abc import Iterator

from vrmltool.common.diagnostics import Edit, Sink, quoted
from vrmltool.common.diagnostics.catalogue.output import NOT_EXPORTED
from vrmltool.formats.x3d.differences import RENAMED
from vrmltool.formats.x3d.markup import FORBIDDEN, xml_name
from vrmltool.language.scene import Node
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.ecmascript import INLINE_SCHEME, ParsedProgram
from vrmltool.language.syntax.script_code import EVENT_FORMS, ScriptCode
from vrmltool.language.syntax.script_schemes import MARKED_VRMLSCRIPT
from vrmltool.runtime.scripting.programs import is_inline, is_java

FORBIDDEN_BLANK = re.compile(r"[\f\v]")  # These are blank space to ECMAScript, and XML does not allow them.


def x3d_urls(script: Node, renamed_fields: set[str], sink: Sink) -> list[str]:
    """The Script's `url`, with each inline program as `ecmascript:` and with the names that the X3D file has.

    `renamed_fields` are the old names of the fields that X3D renames, as far as the file has nodes with them.
    """
    strings: list[tree.Item] = [tree.String.of(url) for url in script["url"]]
    code = ScriptCode(tree.Node("Script", None, [tree.Field("url", tree.List(strings))]))
    code.edit(_plain_blanks)
    for name in script.kind.fields:
        if xml_name(name) != name:
            code.rename(name, xml_name(name))
    for name in script.kind.node_fields:
        _follow_renamed_fields(code, name, script[name])
    code.write()
    _report_what_may_break(script, code, renamed_fields, sink)
    return [_as_ecmascript(url.value) for url in strings if isinstance(url, tree.String)]


def _report_what_may_break(script: Node, code: ScriptCode, renamed_fields: set[str], sink: Sink) -> None:
    """Report the old names that the edited code may still use, and a Script that has only Java."""
    properties: set[str] = set()
    for program in code.programs:
        properties.update(map(program.spelling, program.properties))
        # `node['choice']` and `Browser.addRoute` name a field in a string.
        properties.update(literal.value for literal in program.strings)
    for name in script.kind.fields:
        if xml_name(name) != name and name in properties:
            message = f"{quoted(name)} is {quoted(xml_name(name))} in X3D, but this Script may use the old name"
            sink.report(NOT_EXPORTED, script.place("url"), message)
    for name in sorted(renamed_fields) if script.kind.node_fields else ():
        if any(form.format(name) in properties for form in EVENT_FORMS):
            message = f"if this Script's {quoted(name)} is the field of a standard node, X3D has another name for it"
            sink.report(NOT_EXPORTED, script.place("url"), message, hint="docs/x3d.md lists the names")
    if any(map(is_java, script["url"])) and not any(map(is_inline, script["url"])):
        message = "X3D browsers have another Java interface than VRML97, and will not run this Script"
        sink.report(NOT_EXPORTED, script.place("url"), message)


def _follow_renamed_fields(code: ScriptCode, holder: str, held: Node | list[Node] | None) -> None:
    """Change `holder.choice` to `holder.children`, and so on, if the Script's field `holder` has such nodes."""
    nodes = [held] if isinstance(held, Node) else held or []
    new_names = {}
    for spec, new in RENAMED.items():
        if nodes and all(node.kind.fields.get(spec.name) is spec for node in nodes):
            new_names[spec.name] = new
    if new_names:
        code.rename_members(holder, new_names, of_elements=not isinstance(held, Node))


def _plain_blanks(program: ParsedProgram) -> Iterator[Edit]:
    blanks = {found.start() for found in FORBIDDEN_BLANK.finditer(program.text)}
    for construct in program.root.walk() if blanks else ():
        if construct.kind in ("string", "string_fragment", "regex"):
            blanks.difference_update(range(construct.start, construct.end))
    return (Edit(offset, offset + 1, " ") for offset in blanks)


def _as_ecmascript(url: str) -> str:
    """A character that XML forbids can only be in a literal or a comment, where an escape means the same."""
    if not (scheme := INLINE_SCHEME.match(url)):
        return url
    start = MARKED_VRMLSCRIPT if scheme[1].lower() == "vrml" else "ecmascript:"
    return start + FORBIDDEN.sub(lambda found: f"\\u{ord(found[0]):04x}", url[scheme.end() :])
