"""What one file of a site names and uses, read from its text alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import deep_recursion
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.files.urls import is_data_url
from vrmltool.language.dialects.draft import respell
from vrmltool.language.dialects.vrml1.info import TITLE_NAME
from vrmltool.language.links.finding import Link, links_and_inline_urls_of
from vrmltool.language.links.pages import parts_of_page
from vrmltool.language.links.script_links import link_of_script
from vrmltool.language.links.script_urls import ScriptUrl, script_url, script_urls_in
from vrmltool.language.links.scripts import urls_in_script
from vrmltool.language.scene.writer import legal_name
from vrmltool.language.schema import Dialect, Resource, Trait, types_with
from vrmltool.language.schema.extensions import extension_nodes
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.ecmascript import parse_program
from vrmltool.language.syntax.passages import Passage
from vrmltool.language.syntax.reading import read_document
from vrmltool.language.syntax.versions import dialect_version_of
from vrmltool.runtime.scripting.programs import MAKES_NODES, is_inline, is_java, language_of

CAMERAS = {*types_with(Trait.VIEWPOINT), "PerspectiveCamera", "OrthographicCamera"}
SURROUNDINGS = types_with(Trait.BINDABLE, Trait.LIGHT)
# A script cannot hand a URL to the Browser or to a node unless one of its world's files has one of these.
PASSES_A_URL = re.compile(
    rf"""
    {MAKES_NODES.pattern}
    | \.\s*url\b | set_url | Url\b  # A ROUTE or a statement names the field, which may be a Background's.
    | ['"]url\\?['"]                # A script names it in a string, as for addRoute.
    | \burl\s+IS\b                  # A PROTO gives it another name.
    | \bwith\s*\(                   # A script needs no dot before it.
    """,
    re.VERBOSE,
)
# A file with none of these shows nothing.
SIGHTS = types_with(Trait.SHAPE, Trait.INLINE)
LOADS_URL = re.compile(r"\bloadURL\b")


class Reference(NamedTuple):
    """A URL as a file has it."""

    url: str
    resource: Resource | None  # None if the string only may be a URL, as one in a script may
    line: int = 1
    choice: int = 0  # References with the same number stand in one list, of which a browser takes the first that works.
    in_script: bool = False  # Whether it is a string in a program, and not the value of a field.


@dataclass
class Contents:
    """Plain data, which can come from a worker process. A script or a web page has no `dialect`."""

    references: list[Reference]
    dialect: Dialect | None = None
    title: str = ""
    credits: list[str] = field(default_factory=list)
    dialect_version: str | None = None
    extensions: set[str] = field(default_factory=set)
    languages: set[str] = field(default_factory=set)  # For each Script, the language that is most likely to run.
    only_defines: bool = False  # Whether it has PROTOs, and no node that shows anything.
    has_viewpoint: bool = False
    is_avatar: bool = False  # Whether it is an instance of blaxxun's Avatar PROTO and no more.
    may_show_shapes: bool = False  # Whether it has a Shape or an Inline, or a script that makes nodes.
    calls_load_url: bool = False
    syntax_errors: int = 0
    has_illegal_names: bool = False  # Whether an upgrade has to rename a node or a PROTO.
    may_make_urls: bool = False  # Whether it has the means to load a file whose name a script puts together.
    script_urls: list[ScriptUrl] = field(default_factory=list)  # The `javascript:` URLs that it may try to open.


def read_world(path: Path, sink: Sink, options: ReadOptions) -> Contents:
    """Raises WorldError if the file is not VRML or is past a limit."""
    with deep_recursion(options.limits):
        document = read_document(path, sink, options)
        dialect = document.dialect
        dialect_version = dialect_version_of(document)
        syntax_errors = 0 if document.intact else len(sink.diagnostics)
        respell(document, Sink(), quietly=True)
        links, inline_urls = links_and_inline_urls_of(document)
        references = _references(links, inline_urls)
    items = list(_outline(document.items))
    protos = {item.name for item in items if isinstance(item, tree.Proto)}
    names = (item.name for item in items if isinstance(item, tree.Node | tree.Proto))
    roots = [item for item in document.items if isinstance(item, tree.Node) and item.type != "WorldInfo"]
    programs = "\n".join(chain.from_iterable(_script_urls(items)))
    own_types = dialect.node_types.keys() if dialect is Dialect.INVENTOR else set()
    return Contents(
        references,
        dialect,
        *title_and_credits(document),
        dialect_version=dialect_version,
        extensions=(document.vocabulary & extension_nodes().keys()) - protos - own_types,
        languages=_languages(items),
        only_defines=bool(protos) and not roots,
        has_viewpoint=not CAMERAS.isdisjoint(document.vocabulary),
        is_avatar=[root.type for root in roots if root.type not in SURROUNDINGS] == ["Avatar"],
        may_show_shapes=not document.vocabulary.isdisjoint(SIGHTS) or bool(MAKES_NODES.search(programs)),
        calls_load_url=bool(LOADS_URL.search(programs)),
        syntax_errors=syntax_errors,
        has_illegal_names=any(name and legal_name(name) != name for name in names),
        may_make_urls=bool(PASSES_A_URL.search(document.source.text)),
        script_urls=_urls_for_page(links, inline_urls),
    )


def _references(links: list[Link], inline_urls: list[Link]) -> list[Reference]:
    """The world's URLs, except those that hold their files. An Anchor's program that is only a link counts as that."""
    references = []
    only_links = set()
    for inline in inline_urls:
        if inline.resource is Resource.PAGE and (opened := link_of_script(inline.url)):
            only_links.add(inline.string)
            line = inline.place.locate().line
            references.append(Reference(opened.url, Resource.PAGE, line, inline.choices.start, in_script=True))
    for link in links:
        if link.string not in only_links and not is_data_url(link.url.lstrip()):
            line = link.place.locate().line
            references.append(Reference(link.url, link.resource, line, link.choices.start, bool(link.in_script)))
    return references


def _urls_for_page(links: list[Link], inline_urls: list[Link]) -> list[ScriptUrl]:
    """The `javascript:` URLs that were meant for the page around the world, but for those that have a substitute."""
    lists_with_plain_url = {link.choices.start for link in links if not link.in_script}
    urls = []
    for inline in inline_urls:
        # A field of unknown meaning may also hold the program of a Script, which is made of functions.
        may_be_opened = inline.resource is None and "function_declaration" not in parse_program(inline.url).kinds
        if inline.resource is Resource.PAGE or may_be_opened:
            url = script_url(inline.url)
            if url.pattern or inline.choices.start not in lists_with_plain_url:
                urls.append(url)
        else:
            urls += script_urls_in(inline.url)
    return urls


def title_and_credits(document: tree.Document) -> tuple[str, list[str]]:
    """The first title among the world's WorldInfo or Info nodes, and their other strings."""
    titles = []
    credits = []
    outside_protos: list[tree.Item] = [item for item in document.items if not isinstance(item, tree.Proto)]
    for item in _outline(outside_protos):
        if not isinstance(item, tree.Node):
            continue
        if item.type == "WorldInfo":
            titles += _strings(item, "title")
            credits += _strings(item, "info")
        elif item.type == "Info" and item.name == TITLE_NAME:
            titles += _strings(item, "string")
        elif item.type == "Info" and item.name in ("SceneInfo", None):
            credits += _strings(item, "string")
    first_title = next((title for title in titles if title.strip()), "")
    stripped_credits = [credit.strip() for credit in credits if credit.strip()]
    return " ".join(first_title.split()), list(dict.fromkeys(stripped_credits))


def _outline(items: list[tree.Item]) -> Iterator[tree.Item]:
    """The items at any depth, in order. Folded nodes hold no strings, and are not opened."""
    waiting = items[::-1]
    while waiting:
        item = waiting.pop()
        yield item
        if not isinstance(item, tree.Node) or isinstance(item.body, list):
            waiting += reversed(tree.parts(item))


def _strings(node: tree.Node, name: str) -> list[str]:
    """The strings in a node's field."""
    strings = []
    for item in node.items:
        if isinstance(item, tree.Field) and item.name == name:
            strings += [entry.value for entry in tree.entries(item.value) if isinstance(entry, tree.String)]
    return strings


def _script_urls(items: list[tree.Item]) -> list[list[str]]:
    return [_strings(item, "url") for item in items if isinstance(item, tree.Node) and item.type == "Script"]


def _languages(items: list[tree.Item]) -> set[str]:
    languages = set()
    for urls in _script_urls(items):
        language = _language(urls)
        if language:
            languages.add(language)
    return languages


def _language(urls: list[str]) -> str | None:
    """The language that is most likely to run, for a Script with these URLs."""
    urls = [url for url in urls if url.strip()]
    if not urls:
        return None
    if any(is_inline(url) or not (is_java(url) or language_of(url)) for url in urls):
        return "ECMAScript"
    if any(map(is_java, urls)):
        return "Java"
    return language_of(urls[0])


def read_script(path: Path, options: ReadOptions) -> Contents:
    """Raises WorldError if the file cannot be read."""
    source = read_input(path, options)
    references = []
    for url in urls_in_script(Passage.whole(source.text)):
        references.append(Reference(url.text, None, source.line_number(url.span[0]), in_script=True))
    return Contents(
        references,
        may_show_shapes=bool(MAKES_NODES.search(source.text)),
        calls_load_url=bool(LOADS_URL.search(source.text)),
        may_make_urls=bool(PASSES_A_URL.search(source.text)),
        script_urls=script_urls_in(source.text),
    )


def read_page(path: Path, options: ReadOptions) -> Contents:
    """What an HTML page embeds and links to. Raises WorldError if the file cannot be read."""
    source = read_input(path, options)
    urls = [url for url in parts_of_page(source.text).urls if not url.text.startswith("#")]
    return Contents([Reference(url.text, Resource.PAGE, source.line_number(url.span[0])) for url in urls])
