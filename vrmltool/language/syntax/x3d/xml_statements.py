"""The root element of an X3D file in XML and its `head`, and the checks that every statement of XML shares."""

from collections.abc import Iterator

from vrmltool.common.diagnostics import Sink, did_you_mean, quoted
from vrmltool.common.diagnostics.catalogue.syntax import HEADER, XML
from vrmltool.common.source import Source
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.x3d.elements import Element, Markup
from vrmltool.language.syntax.x3d.head_statements import LATEST_OF_X3D_3, component_of, unit_of, version_of
from vrmltool.language.syntax.x3d_head import Meta, Profile, X3dHead

HTML_ATTRIBUTES = ("class", "id", "style")  # X3D 4 allows these everywhere. They mean nothing to a scene.
META_ATTRIBUTES = ("name", "content", "http-equiv", "dir", "lang", "scheme")


def is_for_xml_itself(attribute: str) -> bool:
    """Whether an attribute declares a namespace, names a schema or gives a language."""
    return attribute.startswith(("xmlns", "xml:")) or attribute.lower().endswith("schemalocation")


class Statements:
    """Reads the elements that are not nodes, and reports whatever they hold that X3D does not define."""

    def __init__(self, source: Source, markup: Markup, sink: Sink) -> None:
        self._source = source
        self._markup = markup
        self._sink = sink
        self._prefix = markup.root.tag.removesuffix("X3D")  # A namespace may give X3D's elements a prefix.

    def tag(self, element: Element) -> str:
        return element.tag.removeprefix(self._prefix)

    def report(self, element: Element, message: str, *, hint: str | None = None, lost: bool = True) -> None:
        self._sink.report(XML, self._source.place(*element.tag_span), message, hint=hint, lost=lost)

    def word(self, element: Element, name: str) -> tree.Word | None:
        """The value of an attribute that holds a name. None if it is absent or blank."""
        attribute = element.attributes.get(name)
        text = self._markup.value(attribute).text.strip() if attribute else ""
        return tree.Word(text, attribute.value_start, attribute.value_end) if attribute and text else None

    def words(self, element: Element, required: str, optional: str = "") -> list[tree.Word] | None:
        """Check a statement's attributes, and return the required ones. None if one of those is missing."""
        self.check(element, *required.split(), *optional.split())
        words = []
        for name in required.split():
            word = self.word(element, name)
            if word is None:
                self.report(element, f"{quoted(element.tag)} needs the attribute {quoted(name)}")
                return None
            words.append(word)
        return words

    def check(self, element: Element, *allowed: str) -> None:
        """Report an element's text, and its attributes other than the allowed ones."""
        self.check_no_text(element)
        for name, attribute in element.attributes.items():
            if name not in allowed and name not in HTML_ATTRIBUTES and not is_for_xml_itself(name):
                place = self._source.place(attribute.start, attribute.start + len(name))
                message = f"{quoted(element.tag)} has no attribute {quoted(name)}"
                self._sink.report(XML, place, message, hint=did_you_mean(name, allowed))

    def check_no_text(self, element: Element) -> None:
        for passage in element.text:
            if passage.text.strip():
                place = self._source.place(*passage.stripped().span)
                self._sink.report(XML, place, f"text cannot stand in {quoted(element.tag)}")
                return

    def children(self, element: Element, *tags: str) -> Iterator[tuple[str, Element]]:
        """The children that have one of the tags, each after its tag. Any other is reported."""
        for child in element.children:
            if self.tag(child) in tags:
                yield self.tag(child), child
            else:
                message = f"{quoted(child.tag)} cannot stand in {quoted(element.tag)}"
                self.report(child, message, hint=did_you_mean(child.tag, tags), lost=self.tag(element) != "head")

    def check_no_children(self, element: Element) -> None:
        for child in element.children:
            self.report(child, f"{quoted(child.tag)} cannot stand in {quoted(element.tag)}")

    def head_of_root(self) -> X3dHead:
        root = self._markup.root
        self.check(root, "version", "profile")
        head = X3dHead(is_xml=True, version=LATEST_OF_X3D_3)
        if version := self.word(root, "version"):
            head.version = version_of(version, self._source, self._sink)
        else:
            self._sink.report(HEADER, self._source.place(*root.tag_span), "the file names no version; 3.3 is assumed")
        if profile := self.word(root, "profile"):
            head.profile = Profile(profile.text, profile.start, profile.end)
        return head

    def read_head(self, element: Element, head: X3dHead) -> None:
        self.check(element)
        for tag, child in self.children(element, "component", "unit", "meta"):
            self.check_no_children(child)
            place = self._source.place(child.start, child.end)
            if tag == "meta":
                self.check(child, *META_ATTRIBUTES)
                name = self.word(child, "name") or self.word(child, "http-equiv")
                content = child.attributes.get("content")
                text = self._markup.value(content).text if content else ""
                head.meta.append(Meta(name.text if name else "", text, child.start, child.end))
            elif tag == "unit":
                if words := self.words(child, "category name conversionFactor"):
                    head.units += unit_of(words[0].text, words[1].text, words[2].text, place, self._sink)
            elif words := self.words(child, "name", "level"):
                level = self.word(child, "level")
                head.components += component_of(words[0].text, level.text if level else "1", place, self._sink)
