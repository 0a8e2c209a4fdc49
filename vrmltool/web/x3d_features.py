"""What an X3D file says that VRML97 cannot, as a comment after its upgrade. frame/patches/x3d_features.js reads it."""

import json

from vrmltool.language.schema import x3d
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.x3d_head import RouteEnd

MARK = "# vrmltool x3d 1: "  # The number is the version of this format.


def x3d_comment(document: tree.Document) -> str:
    """The comment for a tree that was upgraded for a page. It is empty if VRML97 has said everything."""
    head = document.x3d
    if head is None:
        return ""

    def new_name(name: str) -> str:
        return document.renamed.get(name, name)

    def end(route_end: RouteEnd) -> dict[str, str | None]:
        return {"node": new_name(route_end.node), "exported": route_end.exported, "event": route_end.event}

    features = {
        "tintsTextures": head.version >= x3d.TINTS_TEXTURES_FROM,
        "exports": [[exported, new_name(name)] for exported, name in head.exports.items()],
        "routes": [[end(route.source), end(route.target)] for route in head.imported_routes],
    }
    # JSON escapes every character that could end the comment.
    return f"\n{MARK}{json.dumps(features)}\n" if any(features.values()) else ""
