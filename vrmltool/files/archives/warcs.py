"""Laying out a WARC file as wget lays out a mirror: a folder for each host, and a file for each URL."""

import filecmp
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import urljoin

from vrmltool.common.numbering import Numbering
from vrmltool.common.unpacked import Unpacked
from vrmltool.files.archives.records import Answer, read_answers
from vrmltool.files.archives.unpacking import Unpacking
from vrmltool.files.mirrors import DEFAULT_PAGE, path_in_mirror
from vrmltool.files.reading import CHUNK

Answers = dict[PurePosixPath, Answer]
Redirects = dict[PurePosixPath, PurePosixPath]

CRAWLERS_FILES = ("robots.txt", "favicon.ico", "sitemap.xml")  # A crawler asks every host for these, unprompted.
MOST_REDIRECTS = 20  # Browsers give up after as many.
WORLD_TYPES = ("model/vrml", "x-world/x-vrml")


def unpack_warc(unpacking: Unpacking) -> Unpacked:
    """Raises WorldError if the file is no WARC, or is past a limit."""
    answers = read_answers(unpacking)
    answers.sort(key=lambda answer: answer.capture.date)
    files = _latest_files(_with_revisits_filled(answers), unpacking)
    redirects = _redirects(answers, files)
    redirects |= _drop_repeated_front_pages(files)
    redirects |= _rename_misnamed(files)

    # Each URL of one payload needs a file of its own, so the last of them takes the payload and the others copy it.
    last_users = {answer.payload: name for name, answer in files.items()}
    for name, answer in files.items():
        assert answer.payload
        is_last = last_users[answer.payload] == name
        unpacking.place(answer.payload if is_last else unpacking.spooled(_chunks_of(answer.payload)), name)

    top = unpacking.top
    captures = {top / name: files[name].capture for name in unpacking.files}
    ends = {top / name: top / end for name in redirects if (end := _end_of_redirects(name, redirects)) in files}
    return Unpacked(unpacking.file, top, top / _common_folder(unpacking.files), captures, ends)


def _with_revisits_filled(answers: list[Answer]) -> Iterator[Answer]:
    """The answers that are no redirects. A revisit gets the payload that has its digest, or else its URL's."""
    originals = [answer for answer in answers if answer.payload and not answer.damage]
    by_digest = {answer.digest: answer for answer in originals if answer.digest}
    by_url = {answer.capture.url: answer for answer in originals}
    for answer in answers:
        if answer.repeated_url:
            original = by_digest.get(answer.digest or "") or by_url.get(answer.repeated_url)
            if original:
                yield replace(answer, payload=original.payload, media_type=original.media_type)
            else:
                yield replace(answer, damage="its record only refers to a capture in another archive")
        elif not answer.location:
            yield answer


def _latest_files(answers: Iterable[Answer], unpacking: Unpacking) -> Answers:
    """The latest whole capture of each URL. One that is cut short counts only if there is no other."""
    latest: Answers = {}
    for answer in sorted(answers, key=lambda answer: (answer.payload is not None, answer.damage is None)):
        latest[answer.name] = answer
    for name, answer in latest.items():
        if answer.damage and answer.payload:
            unpacking.report_damage(f"the file is not whole, because {answer.damage}", name)
        elif answer.damage:
            unpacking.lose(name, answer.damage)
    return {name: answer for name, answer in sorted(latest.items()) if answer.payload}


def _redirects(answers: list[Answer], files: Answers) -> Redirects:
    """The latest redirect of each URL that never gave a file."""
    redirects = {}
    for answer in answers:
        if answer.location and answer.name not in files:
            with suppress(ValueError):  # The location is no URL.
                target = path_in_mirror(urljoin(answer.capture.url, answer.location))
                if target and target != answer.name:  # A redirect to https leads to the same place.
                    redirects[answer.name] = target
    return redirects


def _end_of_redirects(name: PurePosixPath, redirects: Redirects) -> PurePosixPath:
    for _ in range(MOST_REDIRECTS):
        name = redirects.get(name, name)
    return name


def _drop_repeated_front_pages(files: Answers) -> Redirects:
    """Remove the answer for a folder if it repeats a file there, such as index.htm, and redirect to that file."""
    by_folder = defaultdict(list)
    for name in files:
        if name.name != DEFAULT_PAGE:
            by_folder[name.parent].append(name)
    redirects = {}
    for folder, names in by_folder.items():
        front = files.get(folder / DEFAULT_PAGE)
        if front is None or not front.capture.url.endswith("/"):
            continue
        for name in names:
            if filecmp.cmp(str(front.payload), str(files[name].payload), shallow=False):
                del files[front.name]
                redirects[front.name] = name
                break
    return redirects


def _rename_misnamed(files: Answers) -> Redirects:
    """Move each file whose URL does not make a usable name, and redirect to it. It stays in its folder."""
    folders: set[PurePosixPath] = set()
    for name in files:
        folders.update(name.parents)
    redirects = {}
    numbering = Numbering(".")
    for name, answer in list(files.items()):
        stem, suffix = name.name, ""
        if answer.media_type == "text/html" and not _has_suffix_of_a_file(name):
            suffix = ".html"  # So does `wget -E`.
        elif answer.media_type in WORLD_TYPES and name.name == DEFAULT_PAGE:
            stem, suffix = name.stem, ".wrl"
        elif name not in folders:
            continue

        def is_taken(path: str, suffix: str = suffix) -> bool:
            return PurePosixPath(path + suffix) in files or PurePosixPath(path + suffix) in folders

        new_name = PurePosixPath(numbering.free_name(str(name.with_name(stem)), is_taken) + suffix)
        files[new_name] = files.pop(name)
        redirects[name] = new_name
    return redirects


def _has_suffix_of_a_file(name: PurePosixPath) -> bool:
    """Whether the name says what the file is. That counts for more than the media type, which servers got wrong."""
    programs = (".cgi", ".pl", ".php", ".php3", ".asp", ".aspx", ".jsp", ".cfm")
    suffix = name.suffix.lower()
    return suffix[1:].isalnum() and suffix not in programs


def _chunks_of(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while chunk := stream.read(CHUNK):
            yield chunk


def _common_folder(names: list[PurePosixPath]) -> PurePosixPath:
    """The deepest folder that holds the whole site. With several hosts, that is the mirror itself."""
    folders = [name.parent for name in names if not (len(name.parts) == 2 and name.name in CRAWLERS_FILES)]
    return PurePosixPath(posixpath.commonpath(folders) if folders else "")
