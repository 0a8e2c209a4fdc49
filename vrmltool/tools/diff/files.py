"""What the URLs of a world lead to, in a form that can be compared with those of a world in another folder."""

import hashlib
import os
import posixpath
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from vrmltool.common.diagnostics import Place, WorldError, quoted
from vrmltool.common.diagnostics.catalogue.reading import UNREADABLE_FILE
from vrmltool.common.source import Source
from vrmltool.files.urls import Target, UrlStatus, is_relative
from vrmltool.language.scene import Node
from vrmltool.language.scene.writer import legal_name
from vrmltool.language.schema import Resource
from vrmltool.language.syntax.ecmascript.parsing import parse
from vrmltool.model.loading import World
from vrmltool.model.loading.data_urls import DataUrl
from vrmltool.model.loading.url_targets import File, file_of, follow, target
from vrmltool.model.snapshot.textures import Texture, TextureCache
from vrmltool.runtime.scripting.programs import data_program, file_program, inline_program, is_inline

# Between the names, numbers and strings of a program there are only marks, keywords and what this matches.
BLANK_OR_COMMENT = re.compile(r"\s+|/\*[\s\S]*?\*/|(?://|#|<!--)[^\n]*")


@dataclass(frozen=True)
class Linked:
    """What one URL leads to. A file that is read has `content` or `program`, and any other URL has an `address`."""

    url: str  # As it is shown to people.
    content: bytes | None = None  # A digest of its pixels or its bytes.
    program: str | None = None
    address: str | None = None  # The URL as it would be written in the world's own file.
    absolute: str | None = None  # The same from the root of the file system, for a local URL.

    @property
    def key(self) -> Hashable:
        """A key that is the same for most URLs that `is_same` takes for the same."""
        if self.program is not None:
            return "".join(self.program.split())
        return self.content or posixpath.basename(self.address or "")

    def is_same(self, other: "Linked") -> bool:
        if self.program is not None and other.program is not None:
            return self.program == other.program or _tokens(self.program) == _tokens(other.program)
        if self.address is not None and other.address is not None:
            return self.address == other.address or (self.absolute is not None and self.absolute == other.absolute)
        return self.content is not None and self.content == other.content


def are_same(old: Sequence[Linked], new: Sequence[Linked]) -> bool:
    return len(old) == len(new) and all(map(Linked.is_same, old, new))


def digest_of(*arrays: Any) -> bytes:
    """Return a short key for some arrays, of which any may be None."""
    digest = hashlib.sha256()
    for array in arrays:
        if array is not None:
            digest.update(f"{array.shape}{array.dtype}".encode())
            digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


class LinkedFiles:
    """Follows the URLs of one world.

    `unread` has an error for each file that is there and could not be read. Its key stands for the file's bytes, or
    for its path if it may not be opened: where both worlds have the same key, that file cannot differ.
    """

    def __init__(self, world: World, textures: TextureCache) -> None:
        self.unread: dict[Hashable, WorldError] = {}
        self._world = world
        self._textures = textures
        self._folder = _folder_of(world.source)
        self._digests: dict[File, bytes] = {}
        self._pixels_digest = cache(lambda texture: digest_of(texture.pixels))

    def of_field(self, node: Node, field: str, urls: Sequence[str]) -> tuple[Linked, ...]:
        """Return what a list of URLs leads to. Of those for an image, a movie or a sound, the first that is found."""
        resource = node.kind.fields[field].resource
        is_media = resource in (Resource.IMAGE, Resource.MOVIE, Resource.SOUND)
        place = node.place(field)
        targets = [target(self._world.files.resolver, node, field, url) for url in urls if url.strip()]
        if is_media and any(map(file_of, targets)):
            return (self._media(node, field, targets),)
        if resource is Resource.SCRIPT:
            return tuple(self._script(node, found, place) for found in targets)
        if resource is Resource.WORLD and any(map(file_of, targets)):
            return (self._unloaded_world(targets, place),)
        is_read = resource is not Resource.PAGE and not any(map(file_of, targets))
        return tuple(self._address(found, place, is_read=is_read) for found in targets)

    def of_urls(self, urls: Sequence[str], place: Place[Source]) -> tuple[Linked, ...]:
        """Return what the URLs of an EXTERNPROTO lead to, if its definition was not loaded."""
        targets = [follow(self._world.files.resolver, url, place.file) for url in urls]
        if any(map(file_of, targets)):
            return (self._unloaded_world(targets, place),)
        return tuple(self._address(found, place, is_read=True) for found in targets)

    def of_pixels(self, name: str, texture: Texture) -> Linked:
        return Linked(name, content=self._pixels_digest(texture))

    def _media(self, node: Node, field: str, targets: list[Target]) -> Linked:
        """Return the pixels of an image, or else the bytes of the first file that is there."""
        first = next(found for found in targets if file_of(found))
        place = node.place(field)
        linked = self._bytes(first, place)
        if node.kind.fields[field].resource is not Resource.IMAGE:
            return linked
        urls = tuple(found.url for found in targets)
        texture = self._textures.reference(node, field=field)._replace(source=urls).load()
        if texture is not None:
            return self.of_pixels(linked.url, texture)
        self._note_unread(linked.content, first, place, "is not an image that can be read")
        return linked

    def _unloaded_world(self, targets: list[Target], place: Place[Source]) -> Linked:
        """Return the bytes of a file that only a PROTO with no instance names, with the name after its `#`."""
        first = next(found for found in targets if file_of(found))
        linked = self._bytes(first, place)
        assert linked.content
        return replace(linked, content=linked.content + legal_name(first.fragment or "").encode())

    def _script(self, node: Node, found: Target, place: Place[Source]) -> Linked:
        if is_inline(found.url):
            return Linked("its program", program=inline_program(node, found.url).text)
        file = file_of(found)
        if file is None:
            return self._address(found, place, is_read=True)
        if isinstance(file, DataUrl):
            program = data_program(node, file)
        else:
            program = file_program(found, self._world.files.shown_name(file), self._world.budget)
        return Linked(_shown(found), program=program.text) if program else self._bytes(found, place)

    def _bytes(self, found: Target, place: Place[Source]) -> Linked:
        file = file_of(found)
        assert file
        if file not in self._digests:
            try:
                with file.open("rb") as stream:
                    self._digests[file] = hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]
            except OSError as error:
                self._note_unread(object(), found, place, f"cannot be read ({error.strerror})")
                self._digests[file] = b"unread"
        return Linked(_shown(found), content=self._digests[file])

    def _address(self, found: Target, place: Place[Source], *, is_read: bool) -> Linked:
        """Return a URL that is compared as a name. `is_read` says that its file would be a part of the world."""
        url = found.url.strip()
        if not is_relative(url):
            return Linked(url, address=url)
        before_fragment, mark, fragment = url.partition("#")
        written, question_mark, query = before_fragment.partition("?")
        path = found.path or _folder_of(place.file) / unquote(written.replace("\\", "/"))
        absolute = os.path.normpath(path)
        if is_read and found.status is UrlStatus.OUTSIDE:
            self._note_unread(absolute, found, place, found.status.value)
        try:
            relative = Path(os.path.relpath(absolute, self._folder)).as_posix()
        except ValueError:  # On Windows, the two may be on different drives.
            relative = absolute
        ending = question_mark + query
        if fragment:
            # `upgrade` may respell the name of a Viewpoint or a PROTO, but not a place in a page.
            is_page = written.lower().endswith((".htm", ".html"))
            ending += mark + (fragment if is_page else legal_name(fragment))
        return Linked(url, address=relative.casefold() + ending, absolute=absolute.casefold() + ending)

    def _note_unread(self, key: Hashable, found: Target, place: Place[Source], problem: str) -> None:
        message = f"{quoted(_shown(found))} {problem}, so it cannot be compared"
        self.unread.setdefault(key, WorldError.at(UNREADABLE_FILE, place, message, found.hint))


def _folder_of(source: Source) -> Path:
    return source.path.absolute().parent if source.path else Path.cwd()


def _shown(found: Target) -> str:
    return DataUrl.name if isinstance(file_of(found), DataUrl) else found.url


def _tokens(program: str) -> list[Hashable]:
    """Return a program without its layout and comments. One with a syntax error loses only its indentation."""
    root, is_whole = parse(program)
    if root is None or not is_whole:
        return [line.strip() for line in program.splitlines() if line.strip()]
    tokens: list[Hashable] = []
    position = 0
    for construct in root.walk():
        # The structure counts too, since the end of a line can end a statement.
        tokens.append((construct.kind, len(construct.children)))
        is_word = not construct.children and not program.startswith(("{", "(", "["), construct.start)
        if is_word and construct is not root:
            tokens.append(BLANK_OR_COMMENT.sub("", program[position : construct.start]))
            tokens.append(program[construct.start : construct.end])
            position = construct.end
    tokens.append(BLANK_OR_COMMENT.sub("", program[position:]))
    return tokens
