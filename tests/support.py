"""Small worlds for tests. A text that does not start with `#VRML` gets the VRML97 header."""

from pathlib import Path

from click.testing import CliRunner

from vrmltool.cli import main
from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.files.world_files import Files
from vrmltool.model.loading import load_world
from vrmltool.model.loading.documents import Documents
from vrmltool.model.loading.prototypes import PrototypeLinker

VRML97 = "#VRML V2.0 utf8\n"
VRML1 = "#VRML V1.0 ascii\n"
SAMPLES = Path(__file__).parent.parent / "samples"


def with_header(text):
    return text if text.startswith(("#VRML", "#X3D")) else VRML97 + text


def write_world(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(with_header(text).encode())
    return path


def load(text, options=None):
    """The World of a text, or of a file if given a Path. Its diagnostics are in `world.sink`."""
    return load_world(text if isinstance(text, Path) else Source("test.wrl", with_header(text)), Sink(), options)


def as_written(source, sink=None):
    """The typed nodes of a Source or a Document in its own dialect."""
    sink = sink or Sink()
    documents = Documents(Files(source.path if isinstance(source, Source) else None), sink)
    document = documents.parse(source) if isinstance(source, Source) else source
    return PrototypeLinker(documents, sink, Budget(Limits())).build(document)


def codes(world):
    return [diagnostic.code for diagnostic in world.sink.diagnostics]


def vrml(*arguments, stdin=None):
    """Run the command line in this process. An exception that would be a traceback is raised."""
    return CliRunner().invoke(main, [str(each) for each in arguments], input=stdin, catch_exceptions=False)
