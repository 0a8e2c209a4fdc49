"""Checks an ECMAScript program, and finds its functions, without running it.

QuickJS has to run the program, so it is the judge of the syntax. All else is read from our own syntax tree.
"""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import _quickjs

from vrmltool.language.syntax.ecmascript import parse_program
from vrmltool.runtime.scripting.programs import Program, UnquotedSource, offset_of

POSITION = re.compile(r"<input>:(\d+):(\d+)")
STRING = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*+\1""", re.DOTALL)
BREAK_OR_ESCAPE = re.compile(r"(\\.)|\n", re.DOTALL)
QUOTATION = re.compile(r"(?<!^expecting):? ['\"].*", re.DOTALL)  # This matches where a message quotes the program.
MOST_REPAIRS = 200
MOST_REPARSED = 5_000_000  # In characters, because each repair costs one more pass over the text.
# QuickJS's parser takes quadratic time in the variables of one scope, and cannot be interrupted.
MOST_NAMES = 30_000
NAME = re.compile(r"(?<![\w$])(?:[^\W\d]|\$)[\w$]*")
PARSER_BYTES = 256_000_000

# Global code is parsed whole and its functions are declared before its first statement runs, and here
# that statement leaves. `new Function(text)` would not do: a text that closes the brace gets run.
CHECKER = """(function (global, names, stringify, evaluate) {
  const builtIn = new Map(names(global).map((name) => [name, global[name]]));
  const problemOf = (text) => {
    try {
      evaluate("throw 0;\\n" + JSON.parse(text));
    } catch (error) {
      return error === 0 ? null : [String(error?.message ?? "out of memory"), String(error?.stack)];
    }
  };
  return (text) => {
    const problem = problemOf(text);
    const declared = names(global).filter((name) => typeof global[name] == "function");
    return stringify([problem, declared.filter((name) => builtIn.get(name) !== global[name])]);
  };
})(globalThis, Object.getOwnPropertyNames, JSON.stringify, eval)"""


@dataclass(frozen=True)
class Problem:
    message: str
    offset: int  # An offset in the program's text, which `Program.place` maps to the file.


@dataclass(frozen=True)
class Analysis:
    error: Problem | None  # The first syntax error. If there is one, nothing is known about functions.
    repairs: tuple[Problem, ...]  # Syntax errors that have one evident meaning, and were repaired.
    functions: frozenset[str]  # The functions that are declared at the top level.
    text: str  # The text to run, which has the repairs and the same line numbers.

    def defines(self, name: str) -> bool:
        """Whether there may be a function `name` once the program has loaded: declared, or assigned."""
        return name in self.functions or name in self.assigned or not parse_program(self.text).is_whole

    @cached_property
    def assigned(self) -> frozenset[str]:
        """The global names that the program gives a value, or may give one as `this.name`."""
        program = parse_program(self.text)
        names = {variable.name for variable in program.identifiers if variable.is_global and variable.is_assigned}
        names.update(member for member in program.members_of_this if member)
        return frozenset(names)


def analyse(program: Program) -> Analysis:
    """Parse the program. None of it is run."""
    analysis = _analyse(program.text)
    if analysis.error and isinstance(program.origin.file, UnquotedSource):  # The file may be no program at all.
        return replace(analysis, error=replace(analysis.error, message=QUOTATION.sub("", analysis.error.message)))
    return analysis


@lru_cache(maxsize=64)  # Every instance of a PROTO has the same program.
def _analyse(written: str) -> Analysis:
    if len(written) > MOST_NAMES and len(set(NAME.findall(written))) > MOST_NAMES:
        problem = Problem(f"the program has more than {MOST_NAMES:,} different names", 0)
        return Analysis(problem, (), frozenset(), written)
    text = written
    repairs: list[Problem] = []
    first_error = None
    for _ in range(min(MOST_REPAIRS, MOST_REPARSED // (len(written) + 1)) + 1):
        # 1. Parse the text, with the repairs so far.
        failure, functions = _parse(text)
        if failure is None:
            return Analysis(None, tuple(repairs), frozenset(functions), text)
        # 2. Find the error's place in the text as it was written.
        message, stack = failure
        position = POSITION.match(stack.strip().removeprefix("at "))  # Any later frame is the checker's own.
        line, column = (int(position[1]) - 1, int(position[2])) if position else (1, 1)
        offset = min(offset_of(written, line, column), len(written.rstrip()))
        if message.endswith("in expression: ''"):
            message = "the program ends too soon; a bracket or a brace is not closed"
        first_error = first_error or Problem(message, offset)
        # 3. Repair the error and try again, or give up and report the first error.
        repaired = _repair(text, offset_of(text, line, column), message)
        if repaired is None:
            break
        text, mistake = repaired
        repairs.append(Problem(mistake, offset))
    return Analysis(first_error, (), frozenset(), written)


def _repair(text: str, offset: int, message: str) -> tuple[str, str] | None:
    """Repair one evident mistake, and return the new text and a description. Lines keep their numbers."""
    if text.startswith("#", offset):
        return f"{text[:offset]}//{text[offset + 1 :]}", "a comment in a script starts with //, not #"
    string = STRING.match(text, offset) if "end of string" in message else None
    if string:
        continued = BREAK_OR_ESCAPE.sub(lambda found: found[1] or "\\n\\\n", string[0])
        return text[:offset] + continued + text[string.end() :], "a string runs over the end of its line"
    return None


def _parse(text: str) -> tuple[list[str] | None, list[str]]:
    context = _quickjs.Context()
    context.set_memory_limit(PARSER_BYTES)
    try:
        problem, functions = json.loads(context.eval(CHECKER)(json.dumps(text)))
    except _quickjs.JSException:
        return ["the program is too large", ""], []
    return problem, functions
