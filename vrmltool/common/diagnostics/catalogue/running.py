"""Faults that show when a world is run and its geometry is made."""

from vrmltool.common.diagnostics.codes import Code, Severity

MISSING_GEOMETRY = Code(
    "missing-geometry",
    Severity.ERROR,
    "Part of a shape cannot be drawn",
    """A face or a line names a point that the Coordinate does not have, an ElevationGrid is short of heights,
    or the shape reaches past the range of a 32-bit float. The rest is drawn, measured and exported.""",
)
MISSING_VALUES = Code(
    "missing-values",
    Severity.WARNING,
    "A shape is short of colours, normals or texture coordinates",
    """An index names a value that is not there, or there are too few indices or values. The whole shape is drawn:
    the last colour or texture coordinate stands in for those missing, and faulty normals are generated anew.""",
)
MISSING_GLYPH = Code(
    "missing-glyph",
    Severity.WARNING,
    "No font has a character of a Text",
    """The fonts that come with vrmltool cover Latin, Greek, Cyrillic, Armenian, Georgian, Hebrew, Arabic, Chinese,
    Japanese, Korean and many symbols. Any other character is left as the font's mark for a missing one.
    If the text should not hold such characters, the file may have been read in the wrong `--encoding`.""",
)
IDLE_INPUT = Code(
    "idle-input",
    Severity.WARNING,
    "A click or a drag did nothing",
    """The sensor was disabled at that time, the pixel shows nothing that a sensor watches, or a link names a
    viewpoint that is not there. `vrml info` lists what can be clicked.""",
)
NO_ENGINE = Code(
    "no-script-engine",
    Severity.WARNING,
    "A program simulated a world with a Script, and gave it no way to run one",
    """`vrmltool.simulate` and the command line run ECMAScript. A bare Simulation runs only the engines that it
    is given.""",
)
SCRIPT_SYNTAX = Code(
    "script-syntax",
    Severity.ERROR,
    "A Script's program has a syntax error",
    """The text after `javascript:` is ECMAScript (annex C). Inside the VRML string, write `'` or `\\"` for a
    quote. Such a Script is not run, unless the slip is a `#` comment or a line break inside a string.""",
    wrong='Script { url "javascript: function initialize() { print(1 +); }" }',
    right='Script { url "javascript: function initialize() { print(1 + 1); }" }',
)
SCRIPT_ERROR = Code(
    "script-error",
    Severity.ERROR,
    "A Script threw an exception",
    """The function stops there. The events that it had assigned are sent, the Script goes on receiving events,
    and the world goes on. Only commands that simulate the world report this; `vrml validate` runs no script.""",
)
SCRIPT_VALUE = Code(
    "script-value",
    Severity.WARNING,
    "A Script sent a value that its type cannot hold",
    """NaN or an infinity usually comes from a division by zero or from a variable that was never set.
    A single value is then not sent; in a list, 0 is sent in its place.""",
)
UNKNOWN_BROWSER_PROPERTY = Code(
    "unknown-browser-property",
    Severity.WARNING,
    "A Script used a property that the Browser does not have",
    """The Browser has the methods of annex C, and the methods and fields that blaxxun Contact added. Any other
    property is `undefined`, and assigning to it has no effect on the world. The name may be misspelt, or belong
    to another browser.""",
)
UNASSIGNED_VARIABLE = Code(
    "unassigned-variable",
    Severity.WARNING,
    "A VRMLScript program read a variable that has no value",
    """The name is no field of the Script, no parameter and no variable that has been assigned. A `vrmlscript:`
    program, or one that was written for blaxxun Contact, gets `undefined` and goes on, as it did there. In any
    other program this is a `script-error`.""",
)
SCRIPT_NOT_RUN = Code(
    "script-not-run",
    Severity.WARNING,
    "A Script was not run, so its behaviour is missing",
    """None of its URLs leads to a program that can be run here. ECMAScript is inline or in a .js file. Java is
    a .class or a .java file; it is native code, so it needs `--allow-java`, and a JDK.""",
)
NOT_SHARED = Code(
    "not-shared",
    Severity.WARNING,
    "A shared event or field did not reach the other visitors",
    """A room takes only finite numbers, and bounds the size of a value and of an event's name. The same message
    would be refused by `vrml serve`. docs/multi-user.md lists the limits.""",
)
