"""Rules that compare a Script's ECMAScript with its declarations. The program is parsed, and never run."""

from typing import TYPE_CHECKING

from vrmltool.common.diagnostics import Code, Severity, WorldError, did_you_mean, printable, quoted
from vrmltool.common.diagnostics.catalogue.running import SCRIPT_SYNTAX
from vrmltool.language.scene import Node
from vrmltool.language.schema import Access, Trait, types_with
from vrmltool.language.schema.x3d import ACCESS_TYPES
from vrmltool.language.syntax import tree
from vrmltool.model.loading.url_targets import DataTarget, target
from vrmltool.runtime.scripting.programs import Program, data_program, file_program, inline_program, is_inline
from vrmltool.tools.lint.survey import Survey

if TYPE_CHECKING:
    from vrmltool.runtime.scripting.ecmascript.syntax import Analysis

_GREETER = "Script {\n  eventIn SFTime touched\n  url \"javascript: function %s(time) { print('hello'); }\"\n}"

MISSING_FUNCTION = Code(
    "missing-function",
    Severity.WARNING,
    "A Script's eventIn has no function",
    """An event calls the function that has the eventIn's name (annex C.4.1). Without one, the event is dropped.""",
    wrong=_GREETER % "touch",
    right=_GREETER % "touched",
)
INPUTS = (Access.EVENT_IN, ACCESS_TYPES[Access.EVENT_IN])


def scripts(survey: Survey) -> None:
    # The copies of a PROTO's Script have the same type, and unless IS is involved the same URLs.
    distinct = {(node.kind, node["url"]): node for node in survey.every(*types_with(Trait.SCRIPT))}
    for node in distinct.values():
        if survey.is_invalid(node, "url"):
            continue
        program = _program(survey, node)
        if not program:
            continue
        from vrmltool.runtime.scripting.ecmascript.syntax import analyse  # The parser is slow to import.

        analysis = analyse(program)
        problems = [analysis.error] if analysis.error else analysis.repairs
        for problem in problems:
            survey.report(SCRIPT_SYNTAX, program.place(problem.offset), printable(problem.message))
        if analysis.error is None:
            _functions(survey, node, analysis)


def _program(survey: Survey, node: Node) -> Program | None:
    """The program of the first URL that leads to ECMAScript, if any."""
    for url in node["url"]:
        if is_inline(url):
            # An unpaired quote may have cut it short.
            return inline_program(node, url) if survey.document.intact or not node.faulty else None
        found = target(survey.files.resolver, node, "url", url)
        program = data_program(node, found.data) if isinstance(found, DataTarget) else None
        if program:
            return program
        if found.path:
            try:
                if program := file_program(found, survey.files.shown_name(found.path), survey.budget):
                    return program
            except WorldError as error:
                survey.findings.add(error.diagnostic)
    return None


def _functions(survey: Survey, node: Node, analysis: "Analysis") -> None:
    spare = sorted(analysis.functions - node.kind.fields.keys() - {"initialize", "shutdown", "eventsProcessed"})
    for item in node.syntax.items if node.syntax else ():
        if isinstance(item, tree.Declaration) and item.access in INPUTS and not analysis.defines(item.name):
            hint = None if survey.findings.is_full(MISSING_FUNCTION, node.file) else did_you_mean(item.name, spare)
            message = f"the program has no function {quoted(item.name)}, so such events are dropped"
            survey.report(MISSING_FUNCTION, node.file.place(*tree.name_span(item)), message, hint=hint)
