"""What an X3D file says that VRML97 cannot, as a comment after its upgrade. frame/patches/x3d_features.js reads it."""

import json
from dataclasses import replace

from vrmltool.common.diagnostics import Sink
from vrmltool.files.folders import is_x3d_or_inventor_name
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.language.dialects.x3d.translation import translate_x3d
from vrmltool.language.schema import x3d
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.reading import parse_file
from vrmltool.language.syntax.x3d.export_marks import has_x3d_scripts
from vrmltool.language.syntax.x3d_head import RouteEnd, X3dHead

MARK = "# vrmltool x3d 1: "  # The number is the version of this format.


def x3d_comment(document: tree.Document, options: ReadOptions) -> str:
    """The comment for a tree that was upgraded for a page. It is empty if VRML97 has said everything."""
    head = document.x3d or _head_of_original(document, options)
    if head is None:
        return ""

    def new_name(name: str) -> str:
        return document.renamed.get(name, name)

    def end(route_end: RouteEnd) -> dict[str, str | None]:
        return {"node": new_name(route_end.node), "exported": route_end.exported, "event": route_end.event}

    exports = [(exported, new_name(name)) for exported, name in head.exports.items()]
    routes = [(end(route.source), end(route.target)) for route in head.imported_routes]
    if exports or routes:  # The name of a hidden part must not go online.
        defined = {item.name for item in tree.walk(document.items) if isinstance(item, tree.Node)}
        exports = [(exported, name) for exported, name in exports if name in defined]
        routes = [(source, target) for source, target in routes if {source["node"], target["node"]} <= defined]
    features = {"tintsTextures": head.version >= x3d.TINTS_TEXTURES_FROM, "exports": exports, "routes": routes}
    if has_x3d_scripts(head) and "Script" in document.vocabulary:
        features["hasX3dScripts"] = True
    # JSON escapes every character that could end the comment.
    return f"\n{MARK}{json.dumps(features)}\n" if any(features.values()) else ""


def _head_of_original(document: tree.Document, options: ReadOptions) -> X3dHead | None:
    """An X3D file that has lost its hidden parts is VRML97 already, so its head is read from the file itself."""
    path = document.source.path
    if not (path and path.resolve() in options.texts and is_x3d_or_inventor_name(path.name)):
        return None
    original = parse_file(read_input(path, replace(options, texts={})), Sink(), options.limits)
    translate_x3d(original, Sink(), to_file=True, for_page=True)
    return original.x3d
