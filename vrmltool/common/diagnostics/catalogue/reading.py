"""Faults in how a world's files are stored, found and bounded."""

from vrmltool.common.diagnostics.codes import Code, Severity

LIMIT = Code(
    "limit",
    Severity.ERROR,
    "The world asks for more than a limit allows",
    """A world is untrusted, so its size, its nesting and the work that it can cause are bounded.
    The limits sit above what real worlds need. `--limit NAME=VALUE` raises one; docs/limits.md lists them.""",
)
UNREADABLE_FILE = Code(
    "unreadable-file",
    Severity.ERROR,
    "A file cannot be read, or only in part",
    """The system refused the file, or its gzip stream or its archive is damaged or cut short.
    What can be unpacked is still read.""",
)
ARCHIVE_ENTRY = Code(
    "archive-entry",
    Severity.WARNING,
    "An entry of a zip file is not used",
    """Of several entries with one name, the last is taken, because packers append what is newer.
    A symbolic link is kept only if it leads to something in the archive.""",
)
ENCODING = Code(
    "encoding",
    Severity.WARNING,
    "The file is not plain UTF-8",
    """VRML97 is UTF-8 and starts with `#VRML` (4.2.2); VRML 1.0 is ASCII. A byte order mark or another
    encoding makes other readers refuse the file or garble its strings. The encoding is a guess:
    `--encoding NAME` overrides it, and `vrml upgrade` writes UTF-8.""",
)
MISSING_FILE = Code(
    "missing-file",
    Severity.WARNING,
    "No URL in a list leads to a file that may be read",
    """URLs are tried in order, relative to the file that holds them (4.5). Nothing is fetched from a network:
    `--url-map PREFIX=DIR` maps a site to a local copy. A world reads only under its root, which `--root` widens.""",
    wrong='Shape { appearance Appearance { texture ImageTexture { url "absent.png" } } geometry Box { } }',
    right="Shape { appearance Appearance { texture PixelTexture { image 1 1 1 128 } } geometry Box { } }",
)
UNPORTABLE_URL = Code(
    "unportable-url",
    Severity.WARNING,
    "A URL works only on the machine where it was written",
    """It is an absolute path, which breaks when the world moves, or it has backslashes, which only Windows takes
    for slashes, or the name of its file is not in UTF-8. Write it relative to the world, with `/` (4.5.3).
    A path on the author's machine is followed by its longest ending that names a file below the world's folder.
    That is a guess, which `vrml upgrade` writes into its copy. To `validate` the file is still missing.""",
)
UNUSABLE_FILE = Code(
    "unusable-file",
    Severity.WARNING,
    "A file that the world names is there, but is not what it should be",
    """An Inline names a world (6.25), an EXTERNPROTO a file with that PROTO in it (4.9.3),
    and a texture an image. What the node stands for is missing from the world.""",
)
