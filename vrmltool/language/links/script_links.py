"""Programs that are only links, such as `javascript:window.open('note.html', 'notes')`. None of them is run.

Old pages and worlds used a `javascript:` URL or an event handler where a plain link could not size a window or aim at
a frame. Such a program is read here as the link that it stands for. A program that does anything more is no link.
One that asks which browser it runs in is a link if it opens the same URL whatever the answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from vrmltool.language.syntax.ecmascript import INLINE_SCHEME, Construct, ParsedProgram, parse_program
from vrmltool.language.syntax.script_schemes import ANY_SCRIPT_SCHEME

# Real links are a line long, and a few calls deep.
MOST_CHARACTERS = 4000
MOST_DEPTH = 40
MOST_CALLS = 4

SAME_WINDOW = frozenset({"window", "self", "document", "frames"})
# These name something other than a frame, or a window that only the old page's script knew.
NOT_FRAMES = frozenset({"opener", "location", "history", "navigator"})
CONSTANTS = frozenset({"true", "false", "null", "undefined", "number", "string"})
PATHS = frozenset({"identifier", "this", "member_expression"})
# A condition that holds nothing but these, and calls of the methods of a string, only looks at values.
INSPECTING = CONSTANTS | PATHS | {"property_identifier", "string_fragment", "arguments"}
OPERATIONS = frozenset({"parenthesized_expression", "binary_expression", "unary_expression"})
STRING_METHODS = frozenset({"indexOf", "charAt", "substring", "toLowerCase"})


@dataclass(frozen=True)
class ScriptLink:
    url: str  # As the program spells it. It is as untrusted as any other URL of the page or the world.
    target: str  # As in HTML: a frame's name, "_blank", "_parent" or "_top". It is empty for the program's own frame.
    opens_window: bool = field(default=False, compare=False)  # Whether it is a call of `window.open`.


def link_of_script(text: str, *, page_scripts: Sequence[str] = (), href: str | None = None) -> ScriptLink | None:
    """Return the link that a `javascript:` URL or an event handler stands for, or None if it does anything else.

    `page_scripts` are the programs of the page, whose functions the text may call, as in `popUp('note.html')`.
    `href` is what `this.href` means in the handler of a link.
    """
    if INLINE_SCHEME.match(text):
        text = unquote(text)  # Browsers decode the URL before they run it.
    if len(text) > MOST_CHARACTERS:
        return None
    program = parse_program(text)
    if not program.is_whole:
        return None
    reader = _Reader(program, {} if href is None else {"this.href": href}, page_scripts, MOST_CALLS)
    try:
        reader.statements(program.root)
    except _NotALinkError:
        return None
    if reader.link is None or not reader.link.url or _is_program(reader.link.url):
        return None
    return reader.link


def _is_program(url: str) -> bool:
    # Browsers pass over control characters in a scheme.
    return ANY_SCRIPT_SCHEME.match("".join(character for character in url if character >= " ")) is not None


class _NotALinkError(Exception):
    """The program does something that a link cannot."""


class _Reader:
    """Reads the statements of a program, or of one function, and keeps the one link that they follow."""

    def __init__(
        self, program: ParsedProgram, variables: dict[str, str], page_scripts: Sequence[str], calls_left: int
    ) -> None:
        self.link: ScriptLink | None = None
        self._program = program
        self._variables = variables
        self._page_scripts = page_scripts
        self._calls_left = calls_left

    def statements(self, block: Construct) -> None:
        if block.end - block.start > MOST_CHARACTERS or _depth(block) > MOST_DEPTH:
            raise _NotALinkError
        for statement in block.children:
            self._statement(statement)
            if statement.kind == "return_statement":
                return

    def _statement(self, statement: Construct) -> None:
        if statement.kind in ("expression_statement", "return_statement"):
            for expression in statement.children:
                self._effect(expression)
        elif statement.kind in ("variable_declaration", "lexical_declaration"):
            for declarator in statement.children:
                if value := declarator.child("value"):
                    self._store(_part(declarator, "name"), value)
        elif statement.kind in ("statement_block", "else_clause"):
            for inner in statement.children:
                self._statement(inner)
        elif statement.kind == "if_statement":
            self._choice(statement)
        elif statement.kind != "empty_statement":
            raise _NotALinkError

    def _choice(self, statement: Construct) -> None:
        """Read an `if` whose branches open the same URL, or none. No test of the time names a browser of today."""
        returns_early = any(part.kind == "return_statement" for part in statement.walk())
        if returns_early or not all(map(self._only_inspects, _part(statement, "condition").walk())):
            raise _NotALinkError
        if_true = self._branch(_part(statement, "consequence"))
        if_false = self._branch(statement.child("alternative"))
        if (if_true.link and if_true.link.url) != (if_false.link and if_false.link.url):
            raise _NotALinkError
        self._variables = dict(if_true._variables.items() & if_false._variables.items())
        if link := if_false.link:
            self._follow(link.url, link.target, opens_window=link.opens_window)

    def _branch(self, statement: Construct | None) -> "_Reader":
        reader = _Reader(self._program, dict(self._variables), self._page_scripts, self._calls_left)
        if statement is not None:
            reader._statement(statement)
        return reader

    def _only_inspects(self, part: Construct) -> bool:
        if part.kind != "call_expression":
            return part.kind in INSPECTING or part.kind in OPERATIONS
        method = _part(part, "function").child("property")
        return method is not None and self._program.spelling(method) in STRING_METHODS

    def _effect(self, expression: Construct) -> None:
        """Read an expression whose value is not needed."""
        is_void = expression.kind == "unary_expression" and expression.operator == "void"
        if is_void or expression.kind in ("parenthesized_expression", "sequence_expression"):
            for part in expression.children:
                self._effect(part)
        elif expression.kind == "assignment_expression":
            self._assignment(_part(expression, "left"), _part(expression, "right"))
        elif expression.kind == "call_expression":
            self._call(_part(expression, "function"), _part(expression, "arguments").children)
        elif expression.kind not in CONSTANTS:
            raise _NotALinkError

    def _assignment(self, left: Construct, right: Construct) -> None:
        match self._names(left):
            case [*window, "location"] | [*window, "location", "href"]:
                self._follow(self._text(right), _target_of(window))
            case [_, "opener"]:  # Netscape 2 did not tell a new window which one had opened it.
                self._names(right)
            case [_]:
                self._store(left, right)
            case _:
                raise _NotALinkError

    def _store(self, variable: Construct, value: Construct) -> None:
        """Read `url = 'a.html'`, or `popup = window.open(...)`."""
        name = self._program.spelling(variable)
        if value.kind == "call_expression":
            self._variables.pop(name, None)
            self._effect(value)
        elif value.kind in PATHS and self._program.spelling(value) not in self._variables:
            self._names(value)
            self._variables.pop(name, None)  # The value is unknown, so no URL can be made of it.
        else:
            self._variables[name] = self._text(value)

    def _call(self, function: Construct, arguments: list[Construct]) -> None:
        owner = function.child("object")
        member = function.child("property")
        if owner and member and self._program.spelling(member) == "focus" and not arguments:
            if owner.kind == "call_expression":
                self._effect(owner)
            else:
                self._names(owner)
            return
        match self._names(function), arguments:
            case [*window, "location", "replace" | "assign"], [url]:
                self._follow(self._text(url), _target_of(window))
            case [*window, "open"], [url, *others] if "document" not in window:
                name = self._text(others[0]) if others else ""
                self._follow(self._text(url), name or "_blank", opens_window=True)
                if any(part.kind == "call_expression" for features in others for part in features.walk()):
                    raise _NotALinkError
            case [name], _:
                self._call_in_page(name, arguments)
            case _:
                raise _NotALinkError

    def _call_in_page(self, name: str, arguments: list[Construct]) -> None:
        if self._calls_left == 0:
            raise _NotALinkError
        program, function = self._declaration_of(name)
        parameters = [program.spelling(parameter) for parameter in _part(function, "parameters").children]
        variables = dict(zip(parameters, map(self._text, arguments), strict=False))
        reader = _Reader(program, variables, self._page_scripts, self._calls_left - 1)
        reader.statements(_part(function, "body"))
        if reader.link is None:
            raise _NotALinkError
        self._follow(reader.link.url, reader.link.target, opens_window=reader.link.opens_window)

    def _declaration_of(self, name: str) -> tuple[ParsedProgram, Construct]:
        """Find a function of the page. As in a browser, the last declaration counts."""
        for script in reversed(self._page_scripts):
            if name in script:
                program = parse_program(script)
                declarations = program.function_declarations(name)
                if declarations and (function := declarations[-1].construct.parent):
                    return program, function
        raise _NotALinkError

    def _follow(self, url: str, target: str, *, opens_window: bool = False) -> None:
        if self.link is not None:  # One link cannot change two frames.
            raise _NotALinkError
        self.link = ScriptLink(url.strip(), target, opens_window)

    def _names(self, expression: Construct) -> list[str]:
        """Return the names in a path: `parent.frames['notes'].location` has parent, frames, notes and location."""
        if expression.kind in ("identifier", "this"):
            return [self._program.spelling(expression)]
        if expression.kind == "member_expression":
            return [*self._names(_part(expression, "object")), self._program.spelling(_part(expression, "property"))]
        if expression.kind == "subscript_expression":
            return [*self._names(_part(expression, "object")), self._text(_part(expression, "index"))]
        raise _NotALinkError

    def _text(self, expression: Construct) -> str:
        """Return the value of a literal, of a known variable, or of strings that are joined with `+`."""
        spelling = self._program.spelling(expression)
        if expression.kind == "string":
            return next(literal.value for literal in self._program.strings if literal.construct is expression)
        if expression.kind == "number":
            return spelling
        if expression.kind == "parenthesized_expression" and len(expression.children) == 1:
            return self._text(expression.children[0])
        if expression.kind == "binary_expression" and expression.operator == "+":
            left = self._text(_part(expression, "left"))
            right = self._text(_part(expression, "right"))
            may_be_a_sum = left.isdigit() and right.isdigit()
            if not may_be_a_sum and len(left) + len(right) <= MOST_CHARACTERS:
                return left + right
        if spelling in self._variables:
            return self._variables[spelling]
        raise _NotALinkError


def _target_of(window: list[str]) -> str:
    """Return HTML's target for the path to a window. A frame's name is enough, as browsers look for it everywhere."""
    target = ""
    for name in window:
        if name in NOT_FRAMES or name.isdigit():  # A link cannot aim at a frame by its number.
            raise _NotALinkError
        if name == "top" or (name == "parent" and target in ("_parent", "_top")):
            target = "_top"
        elif name == "parent":
            target = "_parent"
        elif name not in SAME_WINDOW and name != "this":
            target = name
    return target


def _part(construct: Construct, role: str) -> Construct:
    part = construct.child(role)
    if part is None:
        raise _NotALinkError
    return part


def _depth(construct: Construct) -> int:
    depth = 0
    level = [construct]
    while level:
        depth += 1
        level = [child for parent in level for child in parent.children]
    return depth
