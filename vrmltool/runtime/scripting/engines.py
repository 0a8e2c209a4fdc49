"""Chooses the engine for a Script from its URLs."""

from functools import cached_property
from typing import TYPE_CHECKING

from vrmltool.common.diagnostics import WorldError, quoted
from vrmltool.common.diagnostics.catalogue.running import SCRIPT_NOT_RUN
from vrmltool.files.folders import relative_path
from vrmltool.files.urls import Target, UrlStatus
from vrmltool.language.scene import Node
from vrmltool.model.loading.url_targets import DataTarget, target
from vrmltool.runtime.scripting.programs import (
    JAVA_SUFFIX,
    CannotRun,
    Program,
    data_program,
    file_program,
    inline_program,
    is_inline,
    is_java,
    language_of,
)
from vrmltool.runtime.simulation.scripts.browser import Browser
from vrmltool.runtime.simulation.scripts.interface import ScriptEngine

if TYPE_CHECKING:
    from vrmltool.runtime.scripting.ecmascript.engine import QuickJS
    from vrmltool.runtime.scripting.java.engine import Jvm
    from vrmltool.runtime.scripting.remote import ScriptContext


class Engines:
    """The engine factory of one simulation. A language is imported when a Script needs it."""

    _context: "ScriptContext"

    def __init__(self) -> None:
        self._files: dict[Target, Program | None] = {}

    def __call__(self, node: Node, browser: Browser) -> ScriptEngine | None:
        if not hasattr(self, "_context"):
            from vrmltool.runtime.scripting.remote import ScriptContext

            self._context = ScriptContext(browser)
        reasons = []
        for url in filter(str.strip, node["url"]):  # URLs are in order of preference (4.5.2).
            try:
                return self._engine(node, url)
            except CannotRun as error:
                reasons.append(error)
        if reasons:
            reason = next((candidate for candidate in reasons if candidate.hint), reasons[0])
            message = f"the Script is not run: {reason.why}"
            browser.world.sink.report(SCRIPT_NOT_RUN, node.place("url"), message, hint=reason.hint, lost=True)
        return None

    @cached_property
    def _quickjs(self) -> "QuickJS":
        from vrmltool.runtime.scripting.ecmascript.engine import QuickJS

        return QuickJS(self._context)

    @cached_property
    def _jvm(self) -> "Jvm":
        from vrmltool.runtime.scripting.java.engine import Jvm

        return Jvm(self._context)

    def _engine(self, node: Node, url: str) -> ScriptEngine | None:
        if is_inline(url):
            return self._quickjs.script(node, inline_program(node, url))
        found = target(self._context.world.files.resolver, node, "url", url)
        if isinstance(found, DataTarget):
            if program := data_program(node, found.data):
                return self._quickjs.script(node, program)
            raise CannotRun(f"{quoted(url)} does not hold ECMAScript")
        if is_java(url):
            return self._java(node, url)
        if found.status is not UrlStatus.FOUND:
            if language := language_of(url):
                raise CannotRun(f"the language {quoted(language)} is not ECMAScript or Java")
            raise CannotRun(found.problem, found.hint)
        if program := self._program(found):
            return self._quickjs.script(node, program)
        raise CannotRun(f"{quoted(url)} is not a .js, .class or .java file")

    def _java(self, node: Node, url: str) -> ScriptEngine | None:
        """Start Java from its class file if there is one, and else from its source, whichever the URL names."""
        spellings = [JAVA_SUFFIX.sub(suffix, url) for suffix in (".class", ".java")]
        tried = [target(self._context.world.files.resolver, node, "url", candidate) for candidate in spellings]
        found = next((candidate.path for candidate in tried if candidate.path), None)
        why = f"{quoted(url)} is Java"
        if found is None:
            why += f", and {tried[0].status.value}"
        if not self._context.browser.options.allow_java:
            hint = "Java is native code, and runs only with --allow-java; give that if you trust the world"
            raise CannotRun(why, hint)
        if found is None:
            raise CannotRun(why, tried[0].hint or "put the .class file, or its .java source, beside the world")
        return self._jvm.script(node, found)

    def _program(self, found: Target) -> Program | None:
        assert found.path
        if found not in self._files:
            try:
                self._files[found] = file_program(found, str(relative_path(found.path)), self._context.world.budget)
            except WorldError as error:
                raise CannotRun(f"{quoted(found.url)}: {error.diagnostic.message}", error.diagnostic.hint) from None
        return self._files[found]
