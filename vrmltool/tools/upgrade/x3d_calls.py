"""Reports the Scripts of an X3D file that use X3D's scripting interface, which VRML97's browsers lack."""

import re

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.upgrading import X3D_SCRIPTING
from vrmltool.language.schema import x3d
from vrmltool.language.schema.fields import VRML97_TYPES
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.script_code import ScriptCode

# Every other call of that interface is reached through one of these names.
GLOBALS = ("X3DConstants", *sorted(x3d.NEAREST_TYPES.keys() - VRML97_TYPES))
PROPERTIES = re.compile(
    r"current(Scene|Speed|FrameRate)|createX3DFrom\w+|[gs]etBrowser(Option|Property)|getNode(Name|Type|TypeName)"
    r"|getFieldDefinitions|to(VRML|XML)String"
)


def report_x3d_calls(document: tree.Document, sink: Sink) -> None:
    if document.x3d is None or "Script" not in document.source.text:
        return
    for item in tree.walk(document.items):
        if isinstance(item, tree.Node) and item.type == "Script" and (names := _x3d_names(ScriptCode(item))):
            message = f"this Script uses X3D's {', '.join(map(quoted, names))}, which other VRML97 browsers lack"
            sink.report(X3D_SCRIPTING, document.source.place(item.start), message)


def _x3d_names(code: ScriptCode) -> list[str]:
    names = set(filter(code.uses, GLOBALS))
    for program in code.programs:
        names.update(filter(PROPERTIES.fullmatch, map(program.spelling, program.properties)))
    return sorted(names)
