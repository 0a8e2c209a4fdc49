"""Small worlds for tests. A text that does not start with `#VRML` gets the VRML97 header."""

from pathlib import Path

from click.testing import CliRunner

from vrmltool.cli import main
from vrmltool.diagnostics import Sink
from vrmltool.loading import Loader
from vrmltool.source.text import Source

VRML97 = "#VRML V2.0 utf8\n"
VRML1 = "#VRML V1.0 ascii\n"
SAMPLES = Path(__file__).parent.parent / "samples"


def with_header(text):
    return text if text.startswith("#VRML") else VRML97 + text


def write_world(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(with_header(text).encode())
    return path


def load(text, options=None):
    """The World of a text, or of a file if given a Path. Its diagnostics are in `world.loader.sink`."""
    if isinstance(text, Path):
        return Loader(text, Sink(), options).world()
    return Loader(None, Sink(), options).world(Source("test.wrl", with_header(text)))


def codes(world):
    return [diagnostic.code for diagnostic in world.loader.sink.diagnostics]


def vrml(*arguments, stdin=None):
    """Run the command line in this process. An exception that would be a traceback is raised."""
    return CliRunner().invoke(main, [str(each) for each in arguments], input=stdin, catch_exceptions=False)
