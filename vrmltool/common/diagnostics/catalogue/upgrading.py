"""What an upgrade has to change, or cannot carry over."""

from vrmltool.common.diagnostics.codes import Code, Severity

DRAFT = Code(
    "draft",
    Severity.ERROR,
    "The file is in the Moving Worlds draft of 1996",
    """The draft came between VRML 1.0 and VRML97, and today's readers refuse its header. It is read here as
    VRML97 with other spellings, and checked as that. `vrml upgrade` converts it.""",
    wrong="#VRML V2.0 ascii\nTransform { scaleFactor 2 2 2 children Shape { geometry Cube { } } }",
    right="Transform { scale 2 2 2 children Shape { geometry Box { } } }",
)
DRAFT_SPELLING = Code(
    "draft-spelling",
    Severity.ERROR,
    "A VRML97 file uses a spelling of the 1996 draft",
    """Cube, ClickSensor, scaleFactor, behavior, keys and the like were renamed before the standard was fixed.
    They are read as their successors. `vrml upgrade` respells them all, and `--fix` those that are one word.""",
    wrong="Transform { scaleFactor 2 2 2 children Shape { geometry Box { } } }",
    right="Transform { scale 2 2 2 children Shape { geometry Box { } } }",
)
APPROXIMATED = Code(
    "approximated",
    Severity.WARNING,
    "VRML97 cannot say exactly what a node of another dialect, or an extension, says",
    """The nearest form is used, and an upgrade has a comment beside it. docs/upgrade.md lists the approximations for
    VRML 1.0, and docs/x3d.md, docs/inventor.md and docs/extensions.md list the others.""",
)
NOT_REPAIRED = Code(
    "not-repaired",
    Severity.WARNING,
    "A fault stays in the upgrade, because its repair might change what the world does",
    """`vrml upgrade` repairs a fault only where no Script, ROUTE or IS can tell the result from the original. This
    one is left as it was written, so a strict browser may still refuse it. The message says what stands in the way.""",
)
X3D_SCRIPTING = Code(
    "x3d-scripting",
    Severity.WARNING,
    "An upgraded Script uses X3D's scripting interface",
    """Names such as `Browser.currentScene` and `SFMatrix4f` are not in VRML97. The program is kept. Here and on
    published pages it has the names that docs/scripts.md lists, but a browser that knows only VRML97 has none.""",
)
NOT_COPIED = Code(
    "not-copied",
    Severity.WARNING,
    "A file that a world uses was not copied with the archive",
    """`vrml upgrade FOLDER` copies only from inside that folder, and no hidden file, because a world is untrusted
    and the result is often published. If the world may read the file, the link is rewritten to lead to it.""",
)
URL_NOT_MOVED = Code(
    "url-not-moved",
    Severity.WARNING,
    "A script may build a URL that no longer leads to its file",
    """When a world is written to another folder, its relative URLs are rewritten. A name that a script puts together
    while it runs cannot be. Write the world beside the original, or upgrade the whole folder. A folder that
    is exported as X3D has its worlds under new names, which such a script does not know either.""",
)

NAME_NOT_FOLLOWED = Code(
    "name-not-followed",
    Severity.WARNING,
    "Something may still use a name that had to change",
    """A name that VRML97 or X3D forbids is replaced, and each link that spells it out follows, in the worlds, scripts
    and HTML pages of the folder. A script that puts such a name together, as in `'#' + name`, or that looks a node up
    by it, has to be changed by hand. When one world is converted on its own, no other file is changed.""",
)
