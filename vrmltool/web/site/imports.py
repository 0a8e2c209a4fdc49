"""The faults of X3D's IMPORT. They lie between files, so the upgrade of one file cannot find them."""

from contextlib import suppress
from dataclasses import replace

from vrmltool.common.diagnostics import Diagnostic, Sink, WorldError
from vrmltool.files.folders import is_x3d_or_inventor_name
from vrmltool.files.reading import read_input
from vrmltool.language.schema import Dialect
from vrmltool.model.loading import load_world
from vrmltool.model.loading.imported_routes import report_unexported
from vrmltool.tools.inventory.inventory import Inventory


def faults_of_imports(inventory: Inventory) -> list[Diagnostic]:
    sink = Sink()
    options = replace(inventory.options, texts={})  # A text that has lost its hidden parts has no IMPORT or EXPORT.
    for path, contents in inventory.worlds.items():
        if contents.dialect is not Dialect.X3D and not is_x3d_or_inventor_name(path.name):
            continue
        shown = inventory.shown(path)
        with suppress(WorldError):  # The world's page says why it is refused.
            if "IMPORT" in read_input(shown, options).text:
                report_unexported(load_world(shown, Sink(), options).scene, sink)
    return sink.diagnostics
