"""Print vrmltool/nodes.pyi, from the schema. `make generated` runs this."""

from vrmltool.api.standard import HELPERS
from vrmltool.language.schema import VRML97, Element

HEAD = '''"""Generated from the schema by scripts/node_stubs.py."""

from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeAlias, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vrmltool.api.helpers import ShapeHelpers, TransformHelpers
from vrmltool.api.node import Node
from vrmltool.language.schema import Image

_Read = TypeVar("_Read")
_Written = TypeVar("_Written")

class _Field(Generic[_Read, _Written]):
    def __get__(self, node: Node, owner: type | None = None) -> _Read: ...
    def __set__(self, node: Node, value: _Written) -> None: ...

def _first(*, default: None, kw_only: bool) -> Any: ...

@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(_first,))
class _Standard(Node): ...
'''
PLAIN = {Element.BOOL: "bool", Element.INT: "int", Element.FLOAT: "float", Element.STRING: "str"}


def field_types(kind):
    """The types that a field is read as and written with."""
    if kind.element is Element.NODE:
        return ("list[Node]", "Node | Iterable[Node]") if kind.many else ("Node | None", "Node | None")
    if kind.element is Element.STRING and kind.many:
        return "tuple[str, ...]", "str | Iterable[str]"
    if kind.many:
        return f"NDArray[np.{'int32' if kind.element is Element.INT else 'float64'}]", "ArrayLike"
    if kind.width > 1:
        return f"tuple[{', '.join(['float'] * kind.width)}]", "Sequence[float] | NDArray[np.float64]"
    name = PLAIN.get(kind.element, "Image")
    return name, name


def annotation(spec):
    """A field that takes one type of node says which, so that `shape.appearance.material.` completes."""
    if spec.accepts in VRML97 and not spec.type.many and spec.accepts != "AudioClip":
        return f"_Field[{spec.accepts} | None, Node | None]"
    return f"_{spec.type.name}"


def stubs():
    fields = {kind: [spec for spec in kind.fields.values() if spec.holds_value] for kind in VRML97.values()}
    types = {spec.type.name: spec.type for specs in fields.values() for spec in specs}
    lines = [HEAD, *(f"_{name}: TypeAlias = _Field[{', '.join(field_types(types[name]))}]" for name in sorted(types))]
    for kind, specs in fields.items():
        bases = f"{HELPERS[kind.name].__name__}, _Standard" if kind.name in HELPERS else "_Standard"
        lines += ["", f"class {kind.name}({bases}):", "    name: str | None = _first(default=None, kw_only=False)"]
        lines += [f"    {spec.name}: {annotation(spec)} = ..." for spec in specs]
        for spec in kind.fields.values():
            if spec.sends and not spec.holds_value:
                lines += ["    @property", f"    def {spec.name}(self) -> {field_types(spec.type)[0]}: ..."]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(stubs(), end="")
