"""What the page of a world says will not work, and which of its files are missing."""

from pathlib import Path

from vrmltool.language.dialects.extensions.translation import is_supplied
from vrmltool.language.schema import Resource
from vrmltool.web.selection import Selection
from vrmltool.web.site.files import SiteFiles
from vrmltool.web.site.links import found_links, script_urls_of

LONGEST_SCRIPT_URL = 200


def notes_on(files: SiteFiles, world: Path) -> list[str]:
    """What will not work in the browser, as sentences."""
    inventory = files.inventory
    worlds = [path for path in inventory.reached_from([world]) if path in inventory.worlds]
    languages: set[str] = set()
    for path in worlds:
        languages |= inventory.worlds[path].languages
    notes = [f"Its Scripts in {language} do not run." for language in sorted(languages - {"ECMAScript"})]
    for path in worlds:
        links = found_links(inventory, path)
        lists_that_play = {link.reference.choice for link in links if link.file in files.played_names}
        for link in links:
            if link.file in files.unconverted:
                notes.append(f"{link.file.name} may not play in every browser: {files.unconverted[link.file]}.")
            is_needed = link.reference.choice not in lists_that_play and link.reference.resource != Resource.PAGE
            if not is_needed or link.file is None:
                continue
            if link.file in files.obstacles:
                notes.append(f"{link.file.name} is left out: {files.obstacles[link.file]}.")
            elif link.file in inventory.refused:
                notes.append(f"{link.file.name} is left out: {inventory.refused[link.file].message}.")
        for link in inventory.links[path]:
            is_loaded = link.reference.resource is not Resource.PAGE and link.reference.choice not in lists_that_play
            if is_loaded and link.reference.resource and files.selection.left_out.is_target_of(link):
                notes.append(f"{link.reference.url.strip()} has been left out of this site.")
    for url in script_urls_of(inventory, world):
        if url.pattern is None:
            notes.append(note_on_script_url(url.text))
    return list(dict.fromkeys(notes))


def note_on_script_url(url: str) -> str:
    return f"The link {' '.join(url[:LONGEST_SCRIPT_URL].split())} needed the old page's script."


def left_out_urls(selection: Selection, world: Path) -> list[str]:
    """The URLs by which the world loads, or leads to, a world that the settings leave out."""
    urls = []
    for path in selection.inventory.reached_from([world]):
        links = selection.inventory.links.get(path, ())
        urls += [link.reference.url for link in links if selection.left_out.is_target_of(link)]
    return list(dict.fromkeys(urls))


def missing_urls(selection: Selection, world: Path) -> list[str]:
    """The URLs that the world needs and that lead to no file."""
    inventory = selection.inventory
    left_out = left_out_urls(selection, world)
    urls = []
    for path in inventory.reached_from([world]):
        for missing in inventory.missing_in(path):
            is_built_in = missing.resource is Resource.PROTOTYPE and is_supplied(missing.url)
            if not is_built_in and missing.resource is not Resource.PAGE and missing.url not in left_out:
                urls.append(missing.url)
    return list(dict.fromkeys(urls))
