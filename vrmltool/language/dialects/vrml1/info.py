"""Translating Info nodes, some of whose DEF names browsers gave a meaning, and VRML97 nodes in a VRML 1.0 file."""

from contextlib import suppress

from vrmltool.common.diagnostics import quoted
from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.scene import Node
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.values import ValueFault, decode

TITLE_NAME = "Title"
VIEWERS = {"walk": "WALK", "examiner": "EXAMINE", "examine": "EXAMINE", "fly": "FLY", "none": "NONE"}


class InfoTranslator:
    """Gathers the Background and NavigationInfo that Infos describe. They stand at the top of the world."""

    def __init__(self, factory: NodeFactory) -> None:
        self._factory = factory
        self._made: dict[str, Node] = {}

    @property
    def nodes(self) -> list[Node]:
        return list(self._made.values())

    def info(self, source: Node) -> list[Node]:
        """Translate an Info.

        Returns the WorldInfo that takes its place, unless it sets something for the whole world.
        """
        if self._apply_to_world(source):
            return []
        if source.name == TITLE_NAME:
            field = "title"
            value = source["string"]
        else:
            field = "info"
            value = _lines(source)
        made = self._factory.make("WorldInfo", source, {field: value}, source.name)
        copy_origin(made, field, source, "string")
        if source.name == "BackgroundImage":
            self._factory.approximate(source, made, "VRML97 has no flat backdrop; the picture is only named")
        return [made]

    def _apply_to_world(self, source: Node) -> bool:
        """Set the navigation or the background from an Info. Returns False if the Info describes neither."""
        text = source["string"]
        if source.name == "Viewer":
            if viewer := VIEWERS.get(text.strip().lower()):
                self._only("NavigationInfo", source).values["type"] = (viewer,)
            return bool(viewer)
        if source.name == "ViewerSpeed":
            if speed := _numbers(text, 1, 1e9):
                self._only("NavigationInfo", source).values["speed"] = speed[0]
            return bool(speed)
        if source.name == "BackgroundColor":
            if colour := _numbers(text, 3, 1):
                self._sky(source, colour)
            return bool(colour)
        return False

    def caligari(self, source: Node) -> None:
        """Take the background colour from the node in which Caligari trueSpace writes it."""
        colour = source.values.get("background")
        if isinstance(colour, tuple) and len(colour) == 3 and all(0 <= channel <= 1 for channel in colour):
            self._sky(source, list(colour))

    def _sky(self, source: Node, colour: list[float]) -> None:
        made = self._only("Background", source)
        made.values["skyColor"] = made.kind.fields["skyColor"].type.array(colour)

    def _only(self, kind: str, source: Node) -> Node:
        """The world's one node of a type, which is made on first use."""
        if kind not in self._made:
            self._made[kind] = self._factory.make(kind, source, {}, source.name)
        return self._made[kind]


def translate_vrml97_node(source: Node, factory: NodeFactory) -> Node:
    """The node for one of the VRML97 types that some browsers read in any file."""
    made = factory.make(source.kind.name, source, {} if source.syntax else source.values, source.name)
    for item in source.syntax.items if source.syntax else ():
        if isinstance(item, tree.Field) and item.value:
            spec = made.kind.fields.get(item.name)
            with suppress(ValueFault):
                if spec and spec.holds_value:
                    made.values[spec.name] = decode(item.value, spec, True)
                    continue
            factory.remark(made, f"{quoted(item.name)} is left out")
    return made


def _numbers(text: str, count: int, most: float) -> list[float] | None:
    """The numbers in a text, if there are `count` of them and all lie from 0 to `most`."""
    try:
        numbers = [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        return None
    return numbers if len(numbers) == count and all(0 <= number <= most for number in numbers) else None


def _lines(info: Node) -> tuple[str, ...]:
    """The strings of an Info. Some exporters repeat the field `string` for each line."""
    fields = [item for item in (info.syntax.items if info.syntax else ()) if isinstance(item, tree.Field)]
    lines = [item.value.value for item in fields if item.name == "string" and isinstance(item.value, tree.String)]
    if len(lines) > 1:
        return tuple(lines)
    return (info["string"],) if "string" in info.values else ()
