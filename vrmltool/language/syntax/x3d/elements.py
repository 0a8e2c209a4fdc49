"""XML as elements that know their offsets. expat checks the text and finds its markup; it opens no other file."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers import expat

from vrmltool.common.diagnostics import Sink, WorldError, quoted
from vrmltool.common.diagnostics.catalogue.reading import LIMIT
from vrmltool.common.diagnostics.catalogue.syntax import HEADER_NOT_FIRST, XML
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.language.syntax.passages import Passage

ELEMENTS_PER_LEVEL = 3  # A level of nesting may take a ProtoDeclare, its ProtoInterface and a field.
MOST_FROM_ENTITIES = 4_000_000  # So many characters of one file may come from entities.
PREDEFINED_ENTITIES = {"amp": "&", "apos": "'", "gt": ">", "lt": "<", "quot": '"'}

# These patterns only find the parts of markup that expat has accepted.
BLANKS = re.compile(r"\s*+")
ATTRIBUTE = re.compile(r"""[ \t\r\n]++([^ \t\r\n=/>]++)[ \t\r\n]*+=[ \t\r\n]*+(['"])""")
REFERENCE = re.compile(r"&(\#?[^&;\s]++);")
ESCAPE_IN_TEXT = re.compile(rf"{REFERENCE.pattern}|\r\n?")
ESCAPE_IN_ATTRIBUTE = re.compile(rf"{REFERENCE.pattern}|\r\n|[\t\r\n]")
CARRIAGE_RETURN = re.compile(r"\r\n?")
END_OF_DECLARATIONS = re.compile(r"\]\s*+>")

# expat before 2.6 scans an unfinished attribute anew for each megabyte that Python hands it, which takes quadratic
# time. So it is not shown the long stretches of numbers or base64 after a quote, which can hold no markup.
_DATA_START = r"""['"](?:[ \t\r\n]*+[-+.0-9]|(?:&quot;)?data:)"""
_DATA = r"-+.,;:/=0-9a-zA-Z \t\r\n"
LONG_DATA = re.compile(rf"{_DATA_START}(?=[{_DATA}&#]{{1000}})([{_DATA}]{{2}}(?:[{_DATA}]++|&#1[03];)*+)")


class Attribute(NamedTuple):
    name: str
    start: int
    value_start: int  # The value is what stands between the quotes.
    value_end: int


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, Attribute]
    start: int  # The offset of `<`.
    end: int  # The offset after the end tag.
    children: "list[Element]" = field(default_factory=list)
    text: list[Passage] = field(default_factory=list)  # Character data and CDATA, from the first that is not blank.

    @property
    def tag_span(self) -> tuple[int, int]:
        return self.start + 1, self.start + 1 + len(self.tag)


class _Shortened:
    """The bytes that expat reads, and the way back from its positions to offsets in the text."""

    def __init__(self, text: str, start: int) -> None:
        pieces = []
        self._positions = [0]  # Where each piece starts in the shortened text.
        self._offsets = [start]  # Where it starts in the whole text.
        last_entity = text.rfind("<!ENTITY")
        declarations = END_OF_DECLARATIONS.search(text, last_entity) if last_entity >= 0 else None
        for data in LONG_DATA.finditer(text, declarations.end() if declarations else start):
            cut_end = data.end() - len("--")  # The data may end in the hyphens that close a comment.
            pieces.append(text[self._offsets[-1] : data.start(1)] + " ")
            self._positions.append(self._positions[-1] + len(pieces[-1]))
            self._offsets.append(cut_end)
        pieces.append(text[self._offsets[-1] :])
        self.data = "".join(pieces).encode(errors="replace")
        self._is_ascii = self.data.isascii()
        self._last_index = 0
        self._last_position = 0

    def offset(self, index: int) -> int:
        """The offset in the text of the byte at an index. Indices mostly rise, so counting goes on from the last."""
        position = index
        if not self._is_ascii:
            if index < self._last_index:
                self._last_index = self._last_position = 0
            position = self._last_position + len(self.data[self._last_index : index].decode(errors="ignore"))
            self._last_index = index
            self._last_position = position
        piece = bisect_right(self._positions, position) - 1
        return self._offsets[piece] + position - self._positions[piece]


class Markup:
    """The elements and comments of an XML text. Raises WorldError if the text is ill-formed or past a limit."""

    def __init__(self, source: Source, sink: Sink, limits: Limits) -> None:
        self.comments: list[tuple[int, int]] = []  # The offsets of what stands between `<!--` and `-->`.
        self._source = source
        self._text = source.text
        self._sink = sink
        self._limits = limits
        self._entities: dict[str, str] = {}  # Each internal entity's text, with its references unresolved.
        self._expansions = dict(PREDEFINED_ENTITIES)
        self._open = [Element("", {}, 0, 0)]  # The elements being read, after one that stands for the document.
        self._after_markup = 0  # The offset at which the last tag, comment or CDATA section ended.
        self._is_empty_tag = False

        start = BLANKS.match(self._text).end()  # type: ignore[union-attr]
        if start and self._text.startswith("<?xml", start):
            sink.report(HEADER_NOT_FIRST, source.place(start), "blank space stands before the XML declaration")
        self._shortened = _Shortened(self._text, start)
        self._parser = expat.ParserCreate("utf-8")  # The text has been decoded, whatever its declaration says.
        self._parse()
        self.root = self._open[0].children[0]

    def value(self, attribute: Attribute) -> Passage:
        """An attribute's value, with references resolved and each line end as a space (XML 1.0, 3.3.3)."""
        written = Passage.cut(self._text, attribute.value_start, attribute.value_end)
        return self._resolved(written, ESCAPE_IN_ATTRIBUTE, " ")

    def _parse(self) -> None:
        parser = self._parser
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_NEVER)
        parser.specified_attributes = True
        parser.StartElementHandler = self._start_element
        parser.EndElementHandler = self._end_element
        parser.CommentHandler = self._comment
        parser.ProcessingInstructionHandler = self._instruction
        parser.StartCdataSectionHandler = self._cdata
        parser.EntityDeclHandler = self._declare_entity
        parser.AttlistDeclHandler = self._declare_attribute
        parser.EndDoctypeDeclHandler = self._expand_entities
        try:
            parser.Parse(self._shortened.data, True)
        except expat.ExpatError as error:
            raise self._ill_formed(expat.ErrorString(error.code)) from None
        finally:
            del self._parser, self._shortened  # The handlers form a cycle, which would keep expat's buffer alive.

    def _ill_formed(self, cause: str) -> WorldError:
        offset = self._shortened.offset(max(0, self._parser.ErrorByteIndex))
        innermost = self._open[-1]
        hint = None
        if innermost.tag and cause in (expat.errors.XML_ERROR_TAG_MISMATCH, expat.errors.XML_ERROR_NO_ELEMENTS):
            cause = f"{quoted(innermost.tag)} of line {self._source.line_number(innermost.start)} is not closed"
        elif cause == expat.errors.XML_ERROR_INVALID_TOKEN:
            cause = "this character cannot stand here"
            hint = "check the quotes before it; in a value, write &amp; for & and &lt; for <"
        return WorldError.at(XML, self._source.place(offset), f"the XML is not well-formed: {cause}", hint)

    def _here(self) -> int:
        return self._shortened.offset(self._parser.CurrentByteIndex)

    def _markup_start(self) -> int:
        """The offset of the markup that expat has reached. The text before it goes to the open element."""
        start = self._here()
        element = self._open[-1]
        if element.tag and (element.text or not BLANKS.fullmatch(self._text, self._after_markup, start)):
            written = Passage.cut(self._text, self._after_markup, start)
            element.text.append(self._resolved(written, ESCAPE_IN_TEXT, "\n"))
        return start

    def _start_element(self, tag: str, _: object) -> None:
        text = self._text
        start = self._markup_start()
        position = start + 1 + len(tag)
        attributes = {}
        while found := ATTRIBUTE.match(text, position):
            value_end = text.index(found[2], found.end())
            attributes[found[1]] = Attribute(found[1], found.start(1), found.end(), value_end)
            position = value_end + 1
        self._after_markup = text.index(">", position) + 1
        self._is_empty_tag = text[self._after_markup - 2] == "/"
        element = Element(tag, attributes, start, self._after_markup)
        self._open[-1].children.append(element)
        self._open.append(element)
        if len(self._open) > (self._limits.depth + 2) * ELEMENTS_PER_LEVEL:
            raise self._limits.refusal("depth", self._source.place(*element.tag_span), "the depth of nesting")

    def _end_element(self, _: str) -> None:
        if not self._is_empty_tag:
            self._after_markup = self._text.index(">", self._markup_start()) + 1
        self._is_empty_tag = False
        self._open.pop().end = self._after_markup

    def _between(self, opener: str, closer: str) -> tuple[int, int]:
        """Move past the markup that expat has reached, and return the offsets of its inside."""
        start = self._markup_start() + len(opener)
        end = self._text.find(closer, start)
        if end < 0:  # expat goes on to report the section as unclosed.
            end = len(self._text)
        self._after_markup = end + len(closer)
        return start, end

    def _comment(self, _: str) -> None:
        self.comments.append(self._between("<!--", "-->"))

    def _instruction(self, *_: str) -> None:
        self._between("<?", "?>")

    def _cdata(self) -> None:
        written = Passage.cut(self._text, *self._between("<![CDATA[", "]]>"))
        self._open[-1].text.append(written.unescaped(CARRIAGE_RETURN, lambda _: "\n"))

    def _declare_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is not None and not is_parameter and name not in PREDEFINED_ENTITIES:
            self._entities[name] = value

    def _declare_attribute(self, tag: str, name: str, _: str, default: str | None, __: bool) -> None:
        if default is not None:
            message = f"the default that the DOCTYPE gives to {quoted(name)} of {quoted(tag)} is not used"
            self._sink.report(XML, self._source.place(self._here()), message, lost=True)

    def _expand_entities(self) -> None:
        """Work out each entity's text, and refuse the file before expat expands too much."""
        place = self._source.place(self._here())
        uses = Counter(REFERENCE.findall(self._text, place.start)) if self._entities else Counter()
        total = 0
        with_markup: set[str] = set()
        for name, value in self._entities.items():
            inner = REFERENCE.findall(value)
            if any(other in self._entities and other not in self._expansions for other in inner):
                message = f"the entity {quoted(name)} uses one that is not declared before it"
                raise WorldError.at(XML, place, message)
            total += (1 + uses[name]) * (len(value) + sum(len(self._expansions.get(other, "")) for other in inner))
            if total > MOST_FROM_ENTITIES:
                message = f"the text that entities stand for is past the limit of {MOST_FROM_ENTITIES:,} characters"
                raise WorldError.at(LIMIT, place, message)
            if "<" in value or not with_markup.isdisjoint(inner):
                with_markup.add(name)
                if uses[name]:
                    message = f"the entity {quoted(name)} holds markup, which is not read"
                    raise WorldError.at(XML, place, message, "`xmllint --noent` writes entities out")
            self._expansions[name] = REFERENCE.sub(lambda found: self._meaning(found[1], place.start), value)

    def _resolved(self, written: Passage, escape: re.Pattern[str], line_end: str) -> Passage:
        start = written.offsets[0]
        return written.unescaped(
            escape, lambda found: self._meaning(found[1], start + found.start()) if found[1] else line_end
        )

    def _meaning(self, reference: str, offset: int) -> str:
        """The text that `&reference;` stands for. One that is defined outside the file is reported."""
        if reference.startswith("#"):
            try:
                return chr(int(reference[2:], 16) if reference.startswith("#x") else int(reference[1:]))
            except (ValueError, OverflowError):  # expat has not checked the text of an entity that is never used.
                return ""
        if reference not in self._expansions:
            message = f"the entity {quoted(reference)} is not defined in this file, and no other file is read"
            self._sink.report(XML, self._source.place(offset, offset + len(reference) + 2), message, lost=True)
        return self._expansions.get(reference, "")
