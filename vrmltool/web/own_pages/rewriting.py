"""A new tree for an old page, made only of what is known to be harmless."""

from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vrmltool.language.links.pages import REFRESH
from vrmltool.web.own_pages import embeds
from vrmltool.web.own_pages.allowed import (
    DROPPED_ELEMENTS,
    EMBEDDING_ELEMENTS,
    PLACING_ATTRIBUTES,
    PLAIN_ATTRIBUTES,
    PLAIN_ELEMENTS,
    POLICY,
    PREFORMATTED_ELEMENTS,
)
from vrmltool.web.own_pages.forms import Forms, is_only_a_link
from vrmltool.web.own_pages.links import NOTE_STYLE, Links
from vrmltool.web.own_pages.markup import Element
from vrmltool.web.own_pages.parsing import attribute
from vrmltool.web.own_pages.references import Destination, DestinationOf, Kind, Role
from vrmltool.web.own_pages.sizes import MOST_STYLE_BYTES, check_bytes
from vrmltool.web.own_pages.styles import rewritten_declarations, rewritten_rules
from vrmltool.web.own_pages.urls import Urls, cleaned, last_name, names_no_file

# A link can stand in these, and so take the place of their `onclick`.
CLICKABLE_ELEMENTS = ("b", "div", "font", "li", "p", "span", "td", "th", "u")
LOSSES = {"script": "scripts", "svg": "drawings in SVG", "x3d": "X3D that is written in the page"}
KEPT_METAS = ("viewport", "description", "color-scheme", "robots")

# A writer gives the element that takes an old one's place, and the element that gets the old one's content.
Replacement = tuple[Element | None, Element | None]
NOTHING: Replacement = (None, None)
PARENT = Element("")  # This stands for the element that holds the old one.
ONLY_CONTENT: Replacement = (None, PARENT)


class PageRewriter:
    def __init__(self, tree: LexborHTMLParser, destination_of: DestinationOf) -> None:
        self._tree = tree
        base = tree.css_first("base[href]")
        self._urls = Urls(destination_of, attribute(base, "href") if base else "")
        self.links = Links(self._urls, [script.text() for script in tree.css("script")])
        self._forms = Forms(self.links)
        self._for_the_body: list[Element] = []  # These replace elements of the head, where they cannot stand.
        self.left_out: list[str] = []
        self._writers: dict[str, Callable[[LexborNode], Replacement]] = {
            "a": self._anchor,
            "area": self._anchor,
            "applet": self._applet,
            "audio": self._audio_or_video,
            "video": self._audio_or_video,
            "base": self._base,
            "bgsound": self._background_sound,
            "button": self._control,
            "input": self._control,
            "form": self._form,
            "frame": self._frame,
            "iframe": self._frame,
            "head": self._head,
            "img": self._image,
            "link": self._link,
            "meta": self._meta,
            "style": self._style,
            **dict.fromkeys(EMBEDDING_ELEMENTS, self._embed),
            **dict.fromkeys(PREFORMATTED_ELEMENTS, self._preformatted),
            **dict.fromkeys(PLAIN_ELEMENTS, self._plain),
            **dict.fromkeys(DROPPED_ELEMENTS, self._dropped),
        }

    def rewritten(self) -> Element:
        """The HTML element of the new page. The walk keeps a stack of its own, as old pages never close their FONTs."""
        assert self._tree.root is not None
        root = Element("html", self._attributes(self._tree.root))
        pending = [(child, root) for child in _children_last_first(self._tree.root)]
        while pending:
            node, parent = pending.pop()
            if node.is_text_node:
                parent.children.append(node.text_content or "")
            elif node.is_element_node:
                writer = self._writers.get(node.tag or "")
                replacement, holder = writer(node) if writer else ONLY_CONTENT
                if replacement is not None:
                    parent.children.append(replacement)
                if holder is not None:
                    holder = parent if holder is PARENT else holder
                    pending += [(child, holder) for child in _children_last_first(node)]
        body = next((part for part in root.children if isinstance(part, Element) and part.tag == "body"), None)
        if body is not None:
            body.children += [*self._for_the_body, *self.links.notes()]
        elif self._for_the_body:
            self.left_out.append("a frameset's background sound or refresh")
        return root

    def _attributes(self, node: LexborNode) -> dict[str, str]:
        attributes = {}
        for name, value in node.attributes.items():
            if name in PLAIN_ATTRIBUTES:
                attributes[name] = value or ""
            elif name == "style":
                attributes[name] = rewritten_declarations(value or "", self._urls)
            elif name == "background" and (url := self._urls.to_load(value or "", Role.IMAGE)):
                attributes[name] = url
            elif name.startswith("on"):
                self.left_out.append(LOSSES["script"])
        return attributes

    def _plain(self, node: LexborNode) -> Replacement:
        element = Element(node.tag or "", self._attributes(node))
        if node.tag in CLICKABLE_ELEMENTS and (link := self.links.for_handler(attribute(node, "onclick"))):
            anchor = Element("a", link | {"style": "color:inherit;text-decoration:inherit"})
            element.children.append(anchor)
            return element, anchor
        if node.tag == "select" and attribute(node, "onchange"):
            element.attributes["title"] = "This menu needed the old page's script."
        return _with_content(element)

    def _preformatted(self, node: LexborNode) -> Replacement:
        return _with_content(Element("pre", self._attributes(node)))

    def _dropped(self, node: LexborNode) -> Replacement:
        if node.tag in LOSSES:
            self.left_out.append(LOSSES[node.tag])
        return NOTHING

    def _head(self, _node: LexborNode) -> Replacement:
        """The policy comes first, because it governs only what follows it."""
        head = Element("head")
        head.children = [
            Element("meta", {"charset": "utf-8"}),
            Element("meta", {"http-equiv": "Content-Security-Policy", "content": POLICY}),
            Element("meta", {"http-equiv": "X-DNS-Prefetch-Control", "content": "off"}),
            Element("style", {}, [embeds.WORLD_STYLE + NOTE_STYLE]),
        ]
        return _with_content(head)

    def _base(self, node: LexborNode) -> Replacement:
        target = attribute(node, "target")
        return (Element("base", {"target": target}), None) if target else NOTHING

    def _meta(self, node: LexborNode) -> Replacement:
        name = attribute(node, "name").lower()
        content = attribute(node, "content")
        if name in KEPT_METAS:
            return Element("meta", {"name": name, "content": content}), None
        refresh = REFRESH.match(content)
        if attribute(node, "http-equiv").lower() != "refresh" or not refresh:
            return NOTHING
        seconds, url = refresh.groups()
        destination = self._urls.destination(url, Role.LINK)
        if destination is None:
            return NOTHING
        if destination.kind is Kind.OTHER_HOST:
            link = embeds.stand_in(url, destination, self._urls)
            self._for_the_body.append(Element("p", {}, ["This page led on to ", link]))
            return NOTHING
        return Element("meta", {"http-equiv": "refresh", "content": f"{seconds}; url={destination.url}"}), None

    def _link(self, node: LexborNode) -> Replacement:
        relations = attribute(node, "rel").lower().split()
        if "stylesheet" in relations and "alternate" not in relations:
            relation, role = "stylesheet", Role.STYLE_SHEET
        elif "icon" in relations:
            relation, role = "icon", Role.IMAGE
        else:
            return NOTHING
        url = self._urls.to_load(attribute(node, "href"), role)
        if url is None:
            return NOTHING
        return Element("link", {"rel": relation, "href": url, **_only(node, "media")}), None

    def _style(self, node: LexborNode) -> Replacement:
        check_bytes(node.text().encode(), MOST_STYLE_BYTES)
        rules = rewritten_rules(node.text(), self._urls)
        return Element("style", _only(node, "media", "type"), [rules]), None

    def _anchor(self, node: LexborNode) -> Replacement:
        attributes = self._attributes(node)
        onclick = attribute(node, "onclick")
        if "href" in node.attributes or onclick:
            attributes |= self.links.for_anchor(attribute(node, "href"), attribute(node, "target"), onclick)
        return _with_content(Element(node.tag or "", attributes))

    def _image(self, node: LexborNode) -> Replacement:
        attributes = self._attributes(node)
        if url := self._urls.to_load(attribute(node, "src"), Role.IMAGE):
            attributes["src"] = url
        else:
            attributes.setdefault("alt", last_name(attribute(node, "src")))
        _, mark, map_name = attribute(node, "usemap").partition("#")
        if mark:
            attributes["usemap"] = mark + map_name
        return _within_link(self.links.for_handler(attribute(node, "onclick")), Element("img", attributes)), None

    def _form(self, node: LexborNode) -> Replacement:
        if not is_only_a_link(node):
            self.left_out.append("forms")
        return _with_content(self._forms.form(node, self._attributes(node)))

    def _control(self, node: LexborNode) -> Replacement:
        control_type = attribute(node, "type").lower()
        if control_type == "hidden":
            return NOTHING
        control = Element(node.tag or "", self._attributes(node))
        link = self._forms.link_of_button(node)
        if control_type == "image" and (url := self._urls.to_load(attribute(node, "src"), Role.IMAGE)):
            control = Element("img", control.attributes | {"src": url})
        elif link:  # A button that submits would keep the click from the link.
            control.attributes["type"] = "button"
            control.attributes.setdefault("value", attribute(node, "alt") or "Submit")
        return _within_link(link, control), control

    def _frame(self, node: LexborNode) -> Replacement:
        frame = Element(node.tag or "", self._attributes(node))
        url = cleaned(attribute(node, "src"))
        if not url or names_no_file(url):
            return frame, None
        destination = self._urls.destination(url, Role.FRAME)
        if destination is None or destination.kind is Kind.OTHER_HOST:
            frame.attributes["src"] = embeds.stand_in_url(url, destination, self._urls)
            return frame, None
        frame.attributes["src"] = destination.url
        if destination.kind is Kind.WORLD:
            frame.attributes |= embeds.world_attributes(destination, frame.attributes)
        return frame, None

    def _embed(self, node: LexborNode) -> Replacement:
        """An OBJECT that plays hides its content, so that the EMBED within it does not give a second player."""
        parameters = embeds.parameters_of(node)
        placing = {name: value for name, value in self._attributes(node).items() if name in PLACING_ATTRIBUTES}
        placing["data-was"] = node.tag or ""
        urls = embeds.urls_in(parameters)
        unplayable: Destination | None = None
        for url in urls:
            destination = self._urls.destination(url, Role.EMBED)
            if destination and (player := embeds.player(destination, placing, parameters)):
                return player, None
            unplayable = unplayable or destination
        if _has_fallback(node) or not urls:
            return ONLY_CONTENT
        if embeds.is_hidden(parameters):
            return NOTHING
        return embeds.stand_in(urls[0], unplayable, self._urls), None

    def _applet(self, node: LexborNode) -> Replacement:
        self.left_out.append(f"the applet {last_name(attribute(node, 'code'))}")
        if _has_fallback(node):
            return ONLY_CONTENT
        return Element("span", {}, ["The old page had a Java applet here."]), None

    def _background_sound(self, node: LexborNode) -> Replacement:
        url = self._urls.to_load(attribute(node, "src"), Role.SOUND)
        if url is not None:
            playback = embeds.playback({"hidden": "true", **_only(node, "loop")})
            self._for_the_body.append(Element("audio", {"src": url, **playback}))
        return NOTHING

    def _audio_or_video(self, node: LexborNode) -> Replacement:
        role = Role.SOUND if node.tag == "audio" else Role.MOVIE
        player = Element(node.tag or "", self._attributes(node) | _only(node, "controls", "autoplay", "muted"))
        if poster := self._urls.to_load(attribute(node, "poster"), Role.IMAGE):
            player.attributes["poster"] = poster
        for source in (node, *(child for child in node.iter() if child.tag == "source")):
            if url := self._urls.to_load(attribute(source, "src"), role):
                player.children.append(Element("source", {"src": url}))
        return player, None


def _only(node: LexborNode, *names: str) -> dict[str, str]:
    return {name: value or "" for name, value in node.attributes.items() if name in names}


def _children_last_first(node: LexborNode) -> list[LexborNode]:
    return list(node.iter(include_text=True))[::-1]


def _with_content(element: Element) -> Replacement:
    return element, element


def _within_link(link: dict[str, str] | None, element: Element) -> Element:
    return Element("a", link, [element]) if link else element


def _has_fallback(node: LexborNode) -> bool:
    """Whether the element holds something for a browser that lacks the plug-in."""
    for child in node.iter(include_text=True):
        if (child.is_element_node and child.tag not in DROPPED_ELEMENTS) or (child.text_content or "").strip():
            return True
    return False
