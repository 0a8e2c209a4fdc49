"""Rewrites what the browsers of the time accepted, and strict ones refuse, in a form that the standard allows.

`conform` takes a VRML97 tree and the scene that was built from it, and changes the tree. Each rewrite keeps the meaning
that our own reader gives the original. A rewrite that a Script, a ROUTE or an IS could notice is not made,
and that is reported. An error with no evident meaning stays as it is.
"""

from vrmltool.common.diagnostics import Sink
from vrmltool.language.scene import Scene
from vrmltool.language.syntax import tree
from vrmltool.tools.upgrade.conformance.declarations import DeclarationRepairs
from vrmltool.tools.upgrade.conformance.interfaces import InterfaceRepairs
from vrmltool.tools.upgrade.conformance.lights import share_intensities
from vrmltool.tools.upgrade.conformance.placement import wrap_misplaced_nodes
from vrmltool.tools.upgrade.conformance.values import ValueRepairs
from vrmltool.tools.upgrade.script_reach import ScriptReach


def conform(document: tree.Document, scene: Scene, reach: ScriptReach, sink: Sink) -> None:
    scopes = scene.source_scopes()
    for scope in scopes:
        ValueRepairs(document, scope, reach, sink).run()
        share_intensities(document, scope, reach, sink)
    if sink.has_errors or scene.prototypes or document.x3d:
        declarations = DeclarationRepairs(document, scopes, reach, sink)
        for scope in scopes:
            declarations.run(scope)
            wrap_misplaced_nodes(document, scope, reach, sink)
        InterfaceRepairs(document, reach, sink).run(scene)
