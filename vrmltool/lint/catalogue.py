"""Every code of the package, wherever it is defined."""

import importlib
import re
from functools import cache
from pathlib import Path

from vrmltool.diagnostics import CATALOGUE, CallError, Code, did_you_mean, quoted

PACKAGE = Path(__file__).parent.parent
DEFINITION = re.compile(r"^\w+ = Code\(", re.MULTILINE)


@cache
def all_codes() -> dict[str, Code]:
    """By name. Only the modules that define a code are imported, and none of those needs OpenGL."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if DEFINITION.search(path.read_text(encoding="utf-8")):
            parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
    return dict(sorted(CATALOGUE.items()))


def find_code(name: str) -> Code | None:
    return CATALOGUE.get(name) or all_codes().get(name)


def code_named(name: str) -> Code:
    """Raises CallError if there is none."""
    if code := find_code(name):
        return code
    hint = did_you_mean(name, all_codes()) or "`vrml explain` lists them"
    raise CallError(f"there is no code {quoted(name)}; {hint}")
