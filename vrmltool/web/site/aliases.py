"""The spellings under which web/frame/addresses.js looks for a URL that no upgrade has made relative.

Such a URL stands in a script's own file, or is put together while the world plays.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from vrmltool.files.mirrors import HOST_FOLDER, WebUrl, host_folders_above
from vrmltool.files.urls import FILE_SCHEME, is_relative
from vrmltool.tools.inventory.inventory import ResolvedLink
from vrmltool.web.addresses import Addresses, joined

OWN_HOST = "//"  # The alias of the host's folder in which the page's world lies.
DRIVE_LETTER = re.compile(r"\A/*[A-Za-z][:|]")


def alias_of(link: ResolvedLink, folder: str) -> str | None:
    """The spelling of a URL as it is written, in a file whose folder has this address.

    URL                                 spelling
    show.cgi?id=2                       FOLDER/show.cgi?id=2
    /tex/a.png                          tex/a.png
    http://www.a.org:8080/b/?c          //a.org:8080/b?c
    file:///C|/b.wrl                    ///b.wrl
    """
    address = link.reference.url.strip().partition("#")[0]
    path, mark, query = address.partition("?")
    path = path.replace("\\", "/")
    query = mark + _unescaped(query) if link.target.saved_name and query else ""
    if is_relative(path):
        return joined(folder, _unescaped(path)) + query
    if web_url := WebUrl.of(path):
        return _on_host(_host_alias(web_url.host, web_url.port), web_url.path_and_query) + query
    scheme = FILE_SCHEME.match(path)
    if scheme or DRIVE_LETTER.match(path):
        return _on_host("//", DRIVE_LETTER.sub("", path[scheme.end() if scheme else 0 :])) + query
    return joined("", _unescaped(path)) + query if path.startswith("/") else None


def host_aliases(files: Iterable[Path], folder: Path, addresses: Addresses) -> dict[str, str]:
    """The address of each host's folder that holds one of the files, by the host's spelling."""
    aliases = {}
    for parent in sorted({file.parent for file in files}):
        for host_folder in _hosts_within(folder, parent):
            name = HOST_FOLDER.fullmatch(host_folder.name.lower())
            assert name
            aliases[_host_alias(name["host"], name["port"])] = addresses.of_folder(host_folder)
    return aliases


def own_host_alias(world: Path, folder: Path, addresses: Addresses) -> dict[str, str]:
    hosts = _hosts_within(folder, world.parent)
    return {OWN_HOST: addresses.of_folder(hosts[0])} if hosts else {}


def _hosts_within(folder: Path, parent: Path) -> list[Path]:
    """The name of a folder above the published one must not go online."""
    return [host for host in host_folders_above(parent) if host.is_relative_to(folder)]


def _host_alias(host: str, port: int | str | None) -> str:
    return f"//{host.removeprefix('www.')}" + (f":{port}" if port else "")


def _on_host(host: str, path: str) -> str:
    return f"{host}/{joined('', _unescaped(path).lstrip('/'))}"


def _unescaped(text: str) -> str:
    return unquote(text, errors="surrogateescape")
