"""What can go wrong with a Script's program, in either language."""

from vrmltool.diagnostics import Code, Severity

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
SCRIPT_NOT_RUN = Code(
    "script-not-run",
    Severity.WARNING,
    "A Script was not run, so its behaviour is missing",
    """None of its URLs leads to a program that can be run here. ECMAScript is inline or in a .js file. Java is
    a .class or a .java file; it is native code, so it needs `--allow-java`, and a JDK.""",
)


class Unusable(Exception):
    """Why one URL gives no engine, and what to do about it."""

    def __init__(self, why: str, hint: str | None = None) -> None:
        self.why, self.hint = why, hint
