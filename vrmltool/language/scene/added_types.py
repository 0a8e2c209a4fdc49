"""Node types that Python code adds. A world can name one, but can never cause code to be looked for."""

from functools import cache

from vrmltool.common.diagnostics import CallError
from vrmltool.language.schema import NodeType

ENTRY_POINT_GROUP = "vrmltool.nodes"
URN = "urn:vrmltool:"

ADDED: dict[str, NodeType] = {}


def added_type(name: str) -> NodeType | None:
    """The type that Python code has registered under a name, if any."""
    if name not in ADDED:
        _import_installed()
    return ADDED.get(name)


def added_name(kind: NodeType) -> str | None:
    """The name under which a type was registered, if it was."""
    return next((name for name, added in ADDED.items() if added is kind), None)


@cache
def _import_installed() -> None:
    """Import the modules that installed packages name as entry points, which register their types."""
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:
            raise CallError(f"the node types in {entry.value} cannot be loaded: {error!r}") from error
