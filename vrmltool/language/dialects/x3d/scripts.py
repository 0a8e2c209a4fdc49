"""An X3D Script's programs get VRML97's scheme and its names of fields, and `prepareEvents` gets a clock."""

import re
from collections import defaultdict

from vrmltool.language.dialects.x3d.scope import EVENT_AFFIX, Scope, field_of, new_node
from vrmltool.language.schema import Access, x3d
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.script_code import ScriptCode
from vrmltool.language.syntax.script_schemes import MARKED_VRMLSCRIPT

ECMASCRIPT = re.compile(r'"\s*ecmascript:')
PREPARE_EVENTS = "prepareEvents"


def translate_script(scope: Scope, script: tree.Node) -> None:
    url = field_of(script, "url")
    if url is None:
        return
    code = ScriptCode(script)
    declared = tree.declarations(script.items)
    strings = [entry for entry in tree.entries(url.value) if isinstance(entry, tree.String)]
    # Most programs need no edit, and so are not parsed.
    is_mentioned = any(PREPARE_EVENTS in string.spelling for string in strings)
    if is_mentioned and PREPARE_EVENTS not in declared and code.declares_function(PREPARE_EVENTS):
        _call_at_every_tick(scope, script)
    has_edits = False
    for declaration in declared.values():
        if new_names := _vrml97_names(scope, declaration):
            code.rename_members(declaration.name, new_names, of_elements=declaration.type == "MFNode")
            has_edits = True
    if has_edits:
        code.write()
    for string in strings:
        if string.spelling.startswith(MARKED_VRMLSCRIPT, 1):
            string.spelling = string.spelling.replace(MARKED_VRMLSCRIPT, "vrmlscript:", 1)
        elif ECMASCRIPT.match(string.spelling):
            string.spelling = string.spelling.replace("ecmascript:", "javascript:", 1)


def properties_used_by_scripts(scope: Scope) -> dict[tree.Node, set[str]]:
    """For each node in a Script's field, the properties that the inline program names, without an event's affix."""
    used: dict[tree.Node, set[str]] = defaultdict(set)
    for script in scope.of_type("Script"):
        nodes: list[tree.Node] = []
        for declaration in tree.declarations(script.items).values():
            nodes += [node for node in _held_by(scope, declaration) if isinstance(node, tree.Node)]
        if not nodes:
            continue
        for program in ScriptCode(script).programs:
            names = {EVENT_AFFIX.sub("", program.spelling(member)) for member in program.properties}
            for node in nodes:
                used[node] |= names
    return used


def _held_by(scope: Scope, declaration: tree.Declaration) -> list[tree.Item | None]:
    entries = tree.entries(declaration.value)
    return [scope.used.get(entry) if isinstance(entry, tree.Use) else entry for entry in entries]


def _vrml97_names(scope: Scope, declaration: tree.Declaration) -> dict[str, str]:
    """VRML97's names for the fields that X3D renames, if the Script's field holds nodes of one standard type."""
    held = _held_by(scope, declaration)
    types = {node.type if isinstance(node, tree.Node) and node not in scope.instances else "" for node in held}
    renamed = x3d.RENAMED.get(types.pop(), {}) if len(types) == 1 else {}
    return {x3d_name: name for name, x3d_name in renamed.items()}


def _call_at_every_tick(scope: Scope, script: tree.Node) -> None:
    """The function becomes that of an eventIn, to which a TimeSensor sends the time."""
    clock = new_node("TimeSensor", loop=True)
    route = tree.Route(tree.Word(""), tree.Word("time"), tree.Word(""), tree.Word(PREPARE_EVENTS))
    scope.ends |= {route.from_node: clock, route.to_node: script}
    script.items += [
        tree.Declaration(Access.EVENT_IN, "SFTime", PREPARE_EVENTS),
        tree.Declaration(Access.FIELD, "SFNode", f"{PREPARE_EVENTS}Clock", clock),
        route,
    ]
