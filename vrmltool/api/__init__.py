"""What `import vrmltool` offers. docs/python.md documents it.

It takes paths, texts and Python values, and gives worlds, nodes, pictures and diagnostics. The nodes that a program
gets are wrappers around the scene's own, and every value that it assigns is checked against the field's type and range.
Where the command line would exit 1 for a loss, the program gets the result and a `LossWarning`.
"""

from vrmltool.api.extending import PythonScript, node_type, script_type
from vrmltool.api.functions import (
    diff,
    dumps,
    export,
    import_mesh,
    load,
    loads,
    measure,
    parts,
    render,
    simulate,
    to_trimesh,
    upgrade,
    validate,
)
from vrmltool.api.geometry import Part
from vrmltool.api.node import Node, Route
from vrmltool.api.running import Simulation
from vrmltool.api.world import LossWarning, World
from vrmltool.common.diagnostics import CallError, Diagnostic, WorldError
from vrmltool.common.limits import Limits
from vrmltool.language.schema import Image as SFImage
from vrmltool.runtime.simulation import Click, Drag, Hover, Say, Send, Visitor, Waypoint
from vrmltool.tools.diff.changes import Change

__all__ = [
    "CallError",
    "Change",
    "Click",
    "Diagnostic",
    "Drag",
    "Hover",
    "Limits",
    "LossWarning",
    "Node",
    "Part",
    "PythonScript",
    "Route",
    "SFImage",
    "Say",
    "Send",
    "Simulation",
    "Visitor",
    "Waypoint",
    "World",
    "WorldError",
    "diff",
    "dumps",
    "export",
    "import_mesh",
    "load",
    "loads",
    "measure",
    "node_type",
    "parts",
    "render",
    "script_type",
    "simulate",
    "to_trimesh",
    "upgrade",
    "validate",
]
