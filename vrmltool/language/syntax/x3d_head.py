"""What an X3D file says of itself before its scene, in either encoding. Offsets are into the source."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Profile(NamedTuple):
    name: str
    start: int
    end: int


class Component(NamedTuple):
    name: str
    level: int
    start: int
    end: int


class Unit(NamedTuple):
    """A UNIT statement. A number of its category, times `factor`, is in radians, newtons, metres or kilograms."""

    category: str  # One of UNIT_CATEGORIES.
    name: str
    factor: float
    start: int
    end: int
    spelling: str = ""  # The factor as it is written.


class Meta(NamedTuple):
    name: str
    content: str
    start: int
    end: int


class RouteEnd(NamedTuple):
    node: str  # A DEF name. It is that of the Inline if the node is imported.
    exported: str | None  # The name under which the Inline's file exports the node.
    event: str


class ImportedRoute(NamedTuple):
    source: RouteEnd
    target: RouteEnd
    start: int
    end: int


UNIT_CATEGORIES = ("angle", "force", "length", "mass")


@dataclass
class X3dHead:
    is_xml: bool  # False for the classic encoding.
    version: tuple[int, int]
    profile: Profile | None = None
    components: list[Component] = field(default_factory=list)
    units: list[Unit] = field(default_factory=list)
    meta: list[Meta] = field(default_factory=list)
    # The translation to VRML97 takes these out of the tree, and leaves them here for the loader.
    exports: dict[str, str] = field(default_factory=dict)  # The DEF names, by the names that other files import.
    imported_routes: list[ImportedRoute] = field(default_factory=list)
