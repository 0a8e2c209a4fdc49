"""The links that were alive in an original site. Nothing here uses vrmltool, whose work they are held against.

HTML is read by libxml2, and VRML by a scan of its tokens. A file is looked up by its path, in any letter case.
"""

import gzip
import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import lxml.html

PAGE_SUFFIXES = (".html", ".htm")
FOLDER_PAGES = ("index.html", "index.htm", "default.html", "default.htm", "index.wrl")
URL_ATTRIBUTES = ("href", "src", "data", "background")
# A site has no scripts, applets or forms. BASE names no file.
NOT_FOLLOWED = {"script", "applet", "form", "base"}
LINKING = {"a", "area", "meta"}
# A browser reads on after these tags, and libxml2 does not.
END_OF_PAGE = re.compile(rb"(?i)</(body|html)\s*>")
REFRESH_URL = re.compile(r"""(?i)url\s*=\s*['"]?([^'"]+)""")
STYLE_URL = re.compile(r"""(?i)url\(\s*['"]?([^'")]+)""")
VRML_TOKEN = re.compile(r'#[^\r\n]*|"(?:[^"\\]|\\.)*"|[{}]|\b[A-Za-z_]\w*', re.DOTALL)
ANCHOR_FIELDS = {("Anchor", "url"), ("WWWAnchor", "name")}
INLINE_FIELDS = {("Inline", "url"), ("WWWInline", "name")}


class Link(NamedTuple):
    url: str
    is_loaded: bool  # Otherwise it takes a click.


def links_in_html(path):
    data = END_OF_PAGE.sub(b"", path.read_bytes())
    if not data.strip():
        return []
    links = []
    for element in lxml.html.document_fromstring(data).iter("*"):
        if element.tag in NOT_FOLLOWED:
            continue
        urls = [element.get(name) for name in URL_ATTRIBUTES]
        if element.tag == "meta" and element.get("http-equiv", "").lower() == "refresh":
            urls += REFRESH_URL.findall(element.get("content", ""))
        if element.tag == "param" and element.get("name", "").lower() == "src":
            urls.append(element.get("value"))
        links += [Link(url.strip(), element.tag not in LINKING) for url in urls if url]
        style = (element.text or "") if element.tag == "style" else element.get("style", "")
        links += links_in_css(style)
    return links


def links_in_css(text):
    return [Link(url.strip(), True) for url in STYLE_URL.findall(text)]


def path_of(url, holder):
    """The path from the site's top that a URL in the file `holder` names, or None if it names no other file."""
    parts = urlsplit(url.replace("\\", "/"))
    if parts.scheme or parts.netloc or not parts.path:
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(holder), unquote(parts.path))).lstrip("/")


class Original:
    """Files are named by their paths from the site's top."""

    def __init__(self, folder):
        self.folder = folder
        names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        self._names = set(names)
        self._by_lower_case = {name.lower(): name for name in names}
        self._world_links = {}

    def find(self, url, holder):
        path = path_of(url, holder)
        if path is None or path in self._names:
            return path
        candidates = [path, *(posixpath.normpath(f"{path}/{page}") for page in FOLDER_PAGES)]
        return next(filter(None, (self._by_lower_case.get(name.lower()) for name in candidates)), None)

    def is_world(self, name):
        return self._content(name).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"#VRML")

    def pages(self):
        return sorted(name for name in self._names if name.lower().endswith(PAGE_SUFFIXES))

    def worlds_shown_by(self, page):
        return {file for link, file in self.alive_in_page(page) if link.is_loaded and self.is_world(file)}

    def alive_in_page(self, name):
        """Each living link of a page or a style sheet, with the file that it leads to."""
        path = self.folder / name
        is_sheet = name.lower().endswith(".css")
        links = links_in_css(path.read_text("latin-1")) if is_sheet else links_in_html(path)
        return [(link, file) for link in dict.fromkeys(links) if (file := self.find(link.url, name))]

    def alive_in_world(self, name):
        """Each living link of a world and of the worlds that it inlines, with the file that it leads to."""
        parts, alive = [name], {}
        for part in parts:
            for link, file in self._links_of_world(part):
                if not link.is_loaded:
                    alive[link, file] = None
                elif file not in parts and self.is_world(file):
                    parts.append(file)
        return [(link, file) for link, file in alive if file not in parts]

    def _links_of_world(self, name):
        if name not in self._world_links:
            links = dict.fromkeys(_links_in_vrml(self._content(name).decode("latin-1")))
            self._world_links[name] = [(link, file) for link in links if (file := self.find(link.url, name))]
        return self._world_links[name]

    def _content(self, name):
        data = (self.folder / name).read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def _links_in_vrml(text):
    """The URLs of Anchors and Inlines. The name of a page counts in any field, as a PROTO or a Script may open it."""
    node_types, word = [""], ""
    for token in VRML_TOKEN.findall(text):
        if token == "{":
            node_types.append(word)
        elif token == "}":
            node_types = node_types[:-1] or [""]
        elif token.startswith('"'):
            url, field = token[1:-1].strip(), (node_types[-1], word)
            if field in INLINE_FIELDS:
                yield Link(url, True)
            elif field in ANCHOR_FIELDS or (url.lower().endswith(PAGE_SUFFIXES) and node_types[-1] != "WorldInfo"):
                yield Link(url, False)
        elif not token.startswith("#"):
            word = token
