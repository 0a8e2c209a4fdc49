"""What the frame needs of our own script engine, as a module, so that Scripts meet the same objects in both."""

import json
from importlib.metadata import version

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.limits import Limits
from vrmltool.language.schema import VRML97, NodeType
from vrmltool.language.schema.x3d import RENAMED
from vrmltool.runtime.scripting.ecmascript.engine import first_line, prelude
from vrmltool.runtime.scripting.remote import MOST_OVERRUNS, SHARE_AFTER_OVERRUN, SHARE_FOR_EACH_TICK
from vrmltool.runtime.simulation.scripts.browser_node import BROWSER
from vrmltool.runtime.simulation.scripts.scene_queries import RAY_HIT_INFO, SCENE

MODULE = "scripts/bindings.js"  # frame/scripts/bindings.d.ts describes what it exports.


def bindings_module() -> str:
    limits = Limits()
    exports = {
        "PRELUDE": prelude(),
        "FIRST_LINE": first_line(),
        "VERSION": version("vrmltool"),
        "LIMITS": {
            "milliseconds": limits.script_milliseconds,
            "millisecondsPerFrame": limits.script_milliseconds * SHARE_FOR_EACH_TICK,
            "millisecondsBehind": Budget(limits).allowed(Quantity.SCRIPT_TIME),
            "bytes": limits.script_bytes,
            "mostOverruns": MOST_OVERRUNS,
            "shareAfterOverrun": SHARE_AFTER_OVERRUN,
        },
        "STANDARD_TYPES": {name: _interface(kind) for name, kind in VRML97.items()},
        "X3D_NAMES": RENAMED,
        "CONTACT_TYPES": {kind.name: _interface(kind) for kind in (BROWSER, SCENE, RAY_HIT_INFO)},
        "BROWSER_DEFAULTS": {name: value for name, value in BROWSER.defaults.items() if isinstance(value, bool | str)},
    }
    return "".join(f"export const {name} = {json.dumps(value)};\n" for name, value in exports.items())


def _interface(kind: NodeType) -> list[list[str]]:
    return [[spec.name, spec.access, spec.type.name] for spec in kind.fields.values()]
