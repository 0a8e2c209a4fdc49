"""URLs, and the files that they lead to. No file outside the world's root is looked at."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from vrmltool.common.diagnostics import Code, Edit, Place, Severity, did_you_mean, quoted
from vrmltool.common.diagnostics.catalogue.reading import MISSING_FILE, UNPORTABLE_URL, UNUSABLE_FILE
from vrmltool.common.diagnostics.catalogue.scene import RECURSION
from vrmltool.common.source import Source
from vrmltool.files.reading import count_unpacked
from vrmltool.files.urls import Target, UrlStatus
from vrmltool.language.links.authors_paths import what_was_taken
from vrmltool.language.scene import Node
from vrmltool.language.schema import VRML1, VRML97, Resource, Trait, types_with
from vrmltool.language.syntax import tree
from vrmltool.model.loading.url_targets import DataTarget, File, failure, file_of, target
from vrmltool.runtime.scripting.programs import is_inline
from vrmltool.tools.lint.inlines import InlineReference, LinkedFile
from vrmltool.tools.lint.rules.examples import BOX, textured
from vrmltool.tools.lint.survey import Survey, string_place

_DOOR = "DEF Hall Viewpoint { }\nAnchor { %s children " + BOX + " }"

REMOTE_URL = Code(
    "remote-url",
    Severity.WARNING,
    "Part of the world lies on a network",
    """Nothing is fetched, so the file can be neither checked nor drawn, and it is gone when the site is. Put a
    local copy first in the list, or map the site with `--url-map PREFIX=DIR`. Anchors may lead anywhere.""",
    wrong=textured('ImageTexture { url "http://example.com/brick.png" }'),
    right=textured("PixelTexture { image 1 1 3 0xB22222 }"),
)
URL_CASE = Code(
    "url-case",
    Severity.WARNING,
    "A URL finds its file only if letter case is ignored",
    """`Brick.PNG` for `brick.png` works on Windows, and fails on Linux and on most web servers.
    vrmltool finds the file all the same.""",
)
UNKNOWN_VIEWPOINT = Code(
    "unknown-viewpoint",
    Severity.WARNING,
    "An Anchor leads to a Viewpoint that the file does not have, or has twice",
    """A URL of the form `#Name` binds the Viewpoint with that DEF name. If there is none, a click does
    nothing; if there are several, the result is undefined (6.2).""",
    wrong=_DOOR % 'url "#Hal"',
    right=_DOOR % 'url "#Hall"',
)
BAD_PARAMETER = Code(
    "bad-parameter",
    Severity.ERROR,
    "An Anchor's parameter is not keyword=value",
    """Each string in `parameter` shall consist of "keyword=value" pairs (6.2).""",
    wrong=_DOOR % 'url "#Hall" parameter "_blank"',
    right=_DOOR % 'url "#Hall" parameter "target=_blank"',
)

INLINE_CODES = (RECURSION, UNUSABLE_FILE)
OTHER_JAVA_SUFFIX = {"class": "java", "java": "class"}  # A run takes whichever of the two files is there.
OTHER_LANGUAGE = re.compile(r"\s*\w{2,}:(?![/\\])\s*\S+\s")  # This matches a custom protocol (4.5.4) and a program.


def url_lists(survey: Survey, *resources: Resource) -> Iterator[tuple[Node, str, list[Target]]]:
    """Each field that names files of these kinds, and where they lead."""
    for kind, field in _url_fields(resources):
        for node in survey.every(kind):
            value = node.values.get(field)
            if not value:
                continue
            host = node.notes.host if node.notes else None
            if not survey.is_unvisited(str(resources), value, node.syntax, host, node in survey.in_definitions):
                continue
            if survey.is_invalid(node, field):
                continue
            written = [value] if isinstance(value, str) else value
            urls = [url for url in dict.fromkeys(written) if url.strip()]
            # URLs after one that holds its own script are never tried.
            first_inline = next((index for index, url in enumerate(urls) if _holds_its_content(node, url)), None)
            tried = [_target(survey, node, field, url) for url in urls[:first_inline]]
            if tried and (first_inline is None or any(map(file_of, tried))):
                yield node, field, tried


@cache
def _url_fields(resources: tuple[Resource, ...]) -> list[tuple[str, str]]:
    """The names of the node type and of the field, for each standard field that names such files."""
    fields = []
    for kind in {**VRML1, **VRML97}.values():
        for name, spec in kind.fields.items():
            if spec.resource in resources:
                fields.append((kind.name, name))
    return fields


def _holds_its_content(node: Node, url: str) -> bool:
    return is_inline(url) or (Trait.SCRIPT in node.kind.traits and bool(OTHER_LANGUAGE.match(url)))


def _target(survey: Survey, node: Node, field: str, url: str) -> Target:
    found = target(survey.files.resolver, node, field, url)
    stem, _, suffix = url.rpartition(".")
    other_suffix = OTHER_JAVA_SUFFIX.get(suffix.lower())
    if other_suffix and not file_of(found) and Trait.SCRIPT in node.kind.traits:
        alternative = target(survey.files.resolver, node, field, f"{stem}.{other_suffix}")
        return replace(alternative, url=url) if alternative.path else found
    return found


def files(survey: Survey) -> None:
    """Report URLs that lead to no file, or that are spelt in a way that works only on some machines."""
    all_but_pages = [resource for resource in Resource if resource is not Resource.PAGE]
    for node, field, tried in url_lists(survey, *all_but_pages):
        _check(survey, node, field, tried)
    for node, field, tried in url_lists(survey, Resource.PAGE):
        # An Anchor to a site, a folder or a path from the server's root may well work where it is published.
        is_local = all(candidate.status in (UrlStatus.FOUND, UrlStatus.MISSING) for candidate in _as_written(tried))
        if is_local and not any(candidate.url.lstrip().startswith(("#", "/", "?")) for candidate in tried):
            _check(survey, node, field, tried)
    for scope in survey.source_scopes:
        for external in scope.prototypes:
            if isinstance(external.syntax, tree.ExternProto) and external.definition:
                _check_external(survey, external.syntax, external.place())


def _as_written(tried: list[Target]) -> list[Target]:
    """The targets without our guesses at paths on the author's machine, which other programs do not make."""
    return [candidate.as_written or candidate for candidate in tried]


def _check_external(survey: Survey, syntax: tree.ExternProto, place: Place[Source]) -> None:
    """Check the spelling of an EXTERNPROTO's URL. The loader has already reported one that leads nowhere."""
    source = survey.document.source
    guessed = None
    for item in tree.walk([syntax.value] if syntax.value else []):
        if not isinstance(item, tree.String):
            continue
        found = survey.files.resolver.resolve(item.value, source.path)
        if found.by_ending:
            guessed = guessed or found
        elif found.path:
            _check_spelling(survey, found, source.place(item.start, item.end))
            return
    if guessed and guessed.as_written:
        survey.report(MISSING_FILE, place, guessed.as_written.problem, hint=what_was_taken(guessed, source.path))


def _check(survey: Survey, node: Node, field: str, tried: list[Target]) -> None:
    if found := next(filter(file_of, _as_written(tried)), None):
        if isinstance(found, DataTarget):
            if node.kind.fields[field].resource is Resource.WORLD:  # Other Inlines are checked as files of their own.
                survey.loader.load_linked(tried, node, string_place(node, field, found.url))
        elif found.wrong_case or found.wrong_encoding or found.absolute or "\\" in found.url:
            _check_spelling(survey, found, string_place(node, field, found.url))
        return
    failed, message = failure(_as_written(tried))
    place = string_place(node, field, failed.url)
    hint = "an absolute path is not portable: write it relative to the world" if failed.absolute else failed.hint
    if guessed := next(filter(file_of, tried), None):
        hint = what_was_taken(guessed, place.file.path)
    code = REMOTE_URL if failed.status is UrlStatus.REMOTE else MISSING_FILE
    survey.report(code, place, message, hint=hint)


def _check_spelling(survey: Survey, found: Target, place: Place[Source]) -> None:
    proper = found.proper_url
    is_string = place.file.text[place.start : place.start + 1] == '"'
    fix = [Edit(place.start, place.end, tree.String.of(proper).spelling)] if proper and is_string else []
    hint = proper and f"write {quoted(proper)}"
    if found.wrong_case:
        survey.report(URL_CASE, place, f"{quoted(found.url)} is in the wrong letter case", hint=hint, fix=fix)
    elif found.wrong_encoding:
        message = f"{quoted(found.url)} finds its file only if the file's name is read in another encoding"
        survey.report(UNPORTABLE_URL, place, message, hint=hint, fix=fix)
    elif found.absolute:
        message = f"{quoted(found.url)} is an absolute path"
        survey.report(UNPORTABLE_URL, place, message, hint="write it relative to the world")
    elif "\\" in found.url:
        survey.report(UNPORTABLE_URL, place, f"{quoted(found.url)} has backslashes", hint=hint, fix=fix)


def images(survey: Survey) -> None:
    """Report textures whose files are not usable images. Only their headers are read."""
    problems: dict[File, str | None] = {}
    for node, field, tried in url_lists(survey, Resource.IMAGE):
        found = []
        for candidate in tried:
            if file := file_of(candidate):
                found.append((candidate.url, file))
                if file not in problems:
                    problems[file] = _image_problem(file)
        if found and all(problems[file] for _, file in found):
            url, file = found[0]
            survey.report(UNUSABLE_FILE, string_place(node, field, url), f"{quoted(url)} {problems[file]}")


def _image_problem(file: File) -> str | None:
    from vrmltool.model.snapshot.images import UnusableImage, open_image

    try:
        open_image(file).close()
    except UnusableImage as error:
        return str(error)
    return None


def gzipped_inlines(survey: Survey) -> None:
    """Count the gzipped files that the world inlines against its budget. Raises WorldError, as loading it would.

    Each file is checked later with a budget of its own, which would not show that they are too large together.
    """
    real_paths: dict[Path, None] = {}
    for _, _, tried in url_lists(survey, Resource.WORLD):
        for candidate in tried:
            if candidate.path:
                real_paths[candidate.path.resolve()] = None
                break
    for path in real_paths:
        count_unpacked(path, survey.files.shown_name(path), survey.budget)


def anchors(survey: Survey) -> None:
    """Report Anchors that name a missing or ambiguous Viewpoint, or that have a malformed parameter."""
    nodes = survey.every(*types_with(Trait.ANCHOR))
    if not nodes:
        return
    viewpoints = Counter(node.name for node in survey.scene.nodes if node.name and Trait.VIEWPOINT in node.kind.traits)
    # A name may also be that of an instance, or of a node whose type is not known.
    names: dict[str, None] = {}
    for kind, of_kind in survey.by_kind.items():
        if kind.name == "Viewpoint" or kind.name not in VRML97:
            names.update((node.name, None) for node in of_kind if node.name)
    for node in nodes:
        urls = node.values.get("url", ())
        in_use = node not in survey.in_definitions and survey.is_unvisited("viewpoints", urls)
        if urls and in_use and all(url.startswith("#") and url[1:] and url[1:] not in names for url in urls):
            place = string_place(node, "url", urls[0])
            hint = None if survey.findings.is_full(UNKNOWN_VIEWPOINT, place.file) else did_you_mean(urls[0][1:], names)
            survey.report(UNKNOWN_VIEWPOINT, place, f"no Viewpoint is named {quoted(urls[0][1:])}", hint=hint)
        elif urls and in_use and urls[0].startswith("#") and viewpoints[urls[0][1:]] > 1:
            name = urls[0][1:]
            message = f"{viewpoints[name]:,} Viewpoints are named {quoted(name)}"
            survey.report(UNKNOWN_VIEWPOINT, string_place(node, "url", urls[0]), message)
        parameters = node["parameter"] if survey.is_unvisited("parameters", node["parameter"]) else ()
        wrong = next((parameter for parameter in parameters if parameter.strip() and "=" not in parameter), None)
        if wrong and not survey.is_invalid(node, "parameter"):
            message = f"the parameter {quoted(wrong)} is not of the form keyword=value"
            survey.report(BAD_PARAMETER, string_place(node, "parameter", wrong), message)


def inlines_in(survey: Survey) -> list[InlineReference]:
    """The Inlines that lead to local files, for the run to check next. Of those with the same files, one is kept."""
    found: dict[object, InlineReference] = {}
    for node, field, tried in url_lists(survey, Resource.WORLD):
        if reached := [(candidate.url, candidate.path) for candidate in tried if candidate.path]:
            place = string_place(node, field, reached[0][0])
            wanted = frozenset(code.name for code in INLINE_CODES if survey.findings.is_wanted(code, place))
            drawn = node not in survey.in_definitions
            key = (wanted, drawn, *reached)
            if key not in found:
                choices = tuple(
                    LinkedFile(url, survey.files.shown_name(path), path, path.resolve()) for url, path in reached
                )
                found[key] = InlineReference(choices, place.locate(), survey.findings.subject_of(place), wanted, drawn)
    return list(found.values())
