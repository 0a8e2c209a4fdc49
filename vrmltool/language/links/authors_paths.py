"""Telling the user that paths on the author's machine have been followed by their endings, which is a guess."""

import re
from pathlib import Path

from vrmltool.common.diagnostics import Sink, plural, quoted
from vrmltool.common.diagnostics.catalogue.reading import UNPORTABLE_URL
from vrmltool.files.folders import relative_path
from vrmltool.files.urls import Resolver, Target, url_of
from vrmltool.language.links.finding import links_of
from vrmltool.language.syntax import tree

# The links of a file need not be collected unless a string starts with a slash, or has a colon that no host follows.
MAY_HOLD_A_PATH = re.compile(r"""["']\s*+(?:[/\\]|file:|[\w ]{1,64}+[:|](?!//))""", re.IGNORECASE)


def report_authors_paths(document: tree.Document, resolver: Resolver, sink: Sink) -> None:
    """Give one warning for a file, however many such paths it has. Call it under `deep_recursion`."""
    source = document.source
    if '"' not in source.text or not MAY_HOLD_A_PATH.search(source.text):
        return
    links = [link for link in links_of(document) if link.resource]
    guessed = [link for link in links if link.file is source and resolver.resolve(link.url, source.path).by_ending]
    if guessed:
        message = what_was_taken(resolver.resolve(guessed[0].url, source.path), source.path)
        if len(guessed) > 1:
            message += f" (and {plural(len(guessed) - 1, 'more URL')} of this kind in the file)"
        sink.report(UNPORTABLE_URL, guessed[0].place, message)


def what_was_taken(target: Target, base: Path | None) -> str:
    assert target.path
    taken = url_of(relative_path(target.path, base.parent if base else Path()))
    return f"{quoted(target.url)} is a path on another machine, and is taken to mean {quoted(taken)}"
