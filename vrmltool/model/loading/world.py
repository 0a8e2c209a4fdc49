"""A loaded world, and the call that loads one."""

from dataclasses import dataclass, replace
from pathlib import Path

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.files.world_files import Files
from vrmltool.language.dialects.extensions.translation import translate_extensions
from vrmltool.language.links.authors_paths import report_authors_paths
from vrmltool.language.scene import Scene
from vrmltool.language.scene.copying import copy_scene
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.versions import dialect_version_of
from vrmltool.model.loading.documents import Documents
from vrmltool.model.loading.loader import Loader


@dataclass(eq=False)
class World:
    """A world with one meaning, VRML97, whatever it was written in.

    Its PROTOs are expanded and its Inlines loaded. What is drawn has no cycle, and is within the limits on depth and
    instances.
    """

    scene: Scene
    source: Source
    dialect: Dialect  # The dialect that the world's own file was written in.
    files: Files
    sink: Sink
    budget: Budget
    loader: Loader  # This loads the files and texts that the world asks for while it runs.
    dialect_version: str | None = None  # The version of X3D or of Open Inventor that its file states.

    @property
    def limits(self) -> Limits:
        return self.budget.limits

    def copy(self) -> "World":
        """A world with nodes and a budget of its own. It shares the sink and the files that have been read."""
        budget = self.budget.copy()
        return replace(self, scene=copy_scene(self.scene), budget=budget, loader=self.loader.with_budget(budget))


def load_world(file: Path | Source, sink: Sink, options: ReadOptions | None = None) -> World:
    """Load a file, standard input (`-`) or a text. Raises WorldError if it is not VRML or is past a limit."""
    files = Files(file if isinstance(file, Path) else file.path, options)
    budget = Budget(files.options.limits)

    def prepare(document: tree.Document) -> None:
        if document.x3d:
            from vrmltool.language.dialects.x3d.translation import translate_x3d  # Only X3D needs these modules.

            translate_x3d(document, sink)
        report_authors_paths(document, files.resolver, sink)
        translate_extensions(document, sink, budget, files)

    documents = Documents(files, sink, prepare)
    loader = Loader(documents, sink, budget)
    with deep_recursion(budget.limits):
        document = documents.parse(files.read_world(budget) if isinstance(file, Path) else file)
        version = dialect_version_of(document)
        dialect = Dialect.X3D if document.x3d else document.dialect
        return World(loader.load(document), document.source, dialect, files, sink, budget, loader, version)
