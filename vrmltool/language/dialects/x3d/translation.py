"""The steps that turn an X3D tree into a VRML97 tree, in their order."""

from vrmltool.common.diagnostics import Sink, printable
from vrmltool.common.source import LINE_END
from vrmltool.language.dialects.x3d.appearances import translate_appearances
from vrmltool.language.dialects.x3d.declarations import drop_external_metadata, translate_declarations, translate_values
from vrmltool.language.dialects.x3d.imports import take_out_imports
from vrmltool.language.dialects.x3d.leftovers import drop_leftovers
from vrmltool.language.dialects.x3d.lights import translate_lights
from vrmltool.language.dialects.x3d.nodes import translate_nodes
from vrmltool.language.dialects.x3d.primitives import translate_hollow_primitives
from vrmltool.language.dialects.x3d.relinking import Relinker
from vrmltool.language.dialects.x3d.scope import Scope, X3dFile
from vrmltool.language.dialects.x3d.units import UnitConverter
from vrmltool.language.schema import Dialect, x3d
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.x3d.export_marks import has_x3d_scripts
from vrmltool.language.syntax.x3d_head import X3dHead


def translate_x3d(document: tree.Document, sink: Sink, *, to_file: bool = False, for_page: bool = False) -> None:
    """Change an X3D tree in place, and leave any other as it is. Runs under `deep_recursion`.

    A file that is written `for_page` is read by our own player, which takes from the head what the loader does.
    """
    head = document.x3d
    if head is None or document.dialect is not Dialect.X3D:
        return
    file = X3dFile(document, head.version, sink, to_file, is_plain_vrml97=to_file and not for_page)
    scopes = Scope(file).with_inner()
    # 1. Convert the values, while the declarations still have X3D's types.
    factors = {unit.category: unit.factor for unit in head.units if unit.category in ("angle", "length")}
    converter = UnitConverter(factors)
    for scope in scopes:
        drop_external_metadata(scope)
        translate_values(scope)
        if any(factor != 1 for factor in factors.values()):
            converter.convert(scope)
    # 2. Translate the declarations and the nodes.
    for scope in scopes:
        original_types = {node: node.type for node in scope.nodes}
        translate_declarations(scope)
        translate_appearances(scope)
        translate_hollow_primitives(scope)
        translate_lights(scope)
        translate_nodes(scope)
        drop_leftovers(scope, original_types)
        take_out_imports(scope, head)
        _relink(scope)
    # 3. The tree is now VRML97 with extensions.
    if to_file:
        _keep_meta(document, head)
    else:
        document.source.tints_textures = head.version >= x3d.TINTS_TEXTURES_FROM
        document.source.has_x3d_scripts = has_x3d_scripts(head)
    document.dialect = Dialect.VRML97
    document.vocabulary.update(node.type for scope in scopes for node in scope.nodes)


def _relink(scope: Scope) -> None:
    relinker = Relinker(scope)
    if scope.proto:
        scope.proto.interface.items = relinker.items(scope.proto.interface.items)
        scope.proto.items = relinker.items(scope.proto.items) + relinker.last_items()
    else:
        document = scope.file.document
        translations = [(root, relinker.items([root])) for root in document.items]
        document.items = scope.file.stand_ins.declared_among(translations) + relinker.last_items()


def _keep_meta(document: tree.Document, head: X3dHead) -> None:
    """Each META statement becomes a comment."""
    for meta in head.meta:
        for line in LINE_END.split(f"{meta.name}: {meta.content}"):
            text = f"# {printable(line.expandtabs().strip())}"
            document.added_comments.append(tree.Word(text, meta.start, meta.start))
