"""X3D's access types and field types, in PROTOs and Scripts, become VRML97's."""

from vrmltool.language.dialects.x3d.scope import Scope, fields_of
from vrmltool.language.schema import x3d
from vrmltool.language.syntax import tree


def translate_values(scope: Scope) -> None:
    """Respell the values of the types that VRML97 lacks. The declarations must still have X3D's types."""
    for declaration in scope.declarations:
        declaration.value = _respelt(declaration.value, declaration.type)
    for instance, proto in scope.instances.items():
        declared = tree.declarations(proto.interface.items)
        for item in fields_of(instance):
            if item.name in declared:
                item.value = _respelt(item.value, declared[item.name].type)


def drop_external_metadata(scope: Scope) -> None:
    """Every X3D node has `metadata`, so an EXTERNPROTO may declare it although the definition does not."""
    for external in scope.types.maps[0].values():
        if isinstance(external, tree.ExternProto):
            metadata = tree.declarations(external.interface.items).get("metadata")
            if metadata and metadata.type == "SFNode":
                external.interface.items.remove(metadata)


def translate_declarations(scope: Scope) -> None:
    for declaration in scope.declarations:
        declaration.access = x3d.ACCESS_BY_NAME.get(declaration.access, declaration.access)
        if declaration.type in x3d.NEAREST_TYPES:
            declaration.type = x3d.NEAREST_TYPES[declaration.type]


def _respelt(value: tree.Value | None, type_name: str | None) -> tree.Value | None:
    if value is None or isinstance(value, tree.Is) or type_name is None:
        return value
    if type_name == "MFBool":
        words = [entry.text for entry in tree.entries(value) if isinstance(entry, tree.Word)]
        numbers = " ".join("1" if word.upper() == "TRUE" else "0" for word in words)
        return tree.List([tree.Numbers.of(numbers)] if words else [], value.start, value.end)
    if isinstance(value, tree.Numbers) and x3d.NEAREST_TYPES.get(type_name, "").startswith("MF"):
        return tree.List([value])
    return value
