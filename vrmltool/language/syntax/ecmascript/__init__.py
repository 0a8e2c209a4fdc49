"""Reads the ECMAScript or VRMLScript of a Script without running it. Whatever looks into a program uses this.

`parse_program` takes a program's text, with or without its `javascript:`, and gives a `ParsedProgram`. Every offset
counts characters of that text. Comments are not part of the result. It never raises: a faulty program gives what could
be read, and says that it is not whole, so that nobody takes the absence of a name for a proof.

The steps are `parsing` (tree-sitter's tree, as our own `Construct`s), `strings` and `scopes`.
"""

from vrmltool.language.syntax.ecmascript.parsing import Construct
from vrmltool.language.syntax.ecmascript.program import ParsedProgram, parse_program
from vrmltool.language.syntax.ecmascript.scopes import Identifier, stored_into
from vrmltool.language.syntax.ecmascript.strings import StringLiteral
from vrmltool.language.syntax.script_schemes import INLINE_SCHEME

__all__ = [
    "INLINE_SCHEME",
    "Construct",
    "Identifier",
    "ParsedProgram",
    "StringLiteral",
    "parse_program",
    "stored_into",
]
