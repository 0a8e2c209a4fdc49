"""Absolute paths from the machine on which a world was written, and the endings that may lead to their files today."""

import posixpath
import re

# These start with a drive, with `file:` and a slash, or with a backslash. None can be a path on a web server.
DISK_PATH = re.compile(r"(?:file:)?[/\\]*[a-z][:|](?=[/\\])|file:(?=[/\\])|(?=\\)", re.IGNORECASE)
# Classic Mac OS put colons between the names, as a URN does. After only one colon, the first name has to be a disk's.
MAC_PATH = re.compile(r"(?!urn:)(?:[\w ]*HD|[\w ]+:[^:/\\]+)(?::[^:/\\]+)+(?<=\w)", re.IGNORECASE)
MOST_NAMES = 32  # A longer ending is not tried, so that the time for a path does not grow with its square.


def is_server_path(address: str) -> bool:
    """Whether a path may as well start at the root of a web site as at that of a Unix machine."""
    return address.startswith("/") and not address.startswith("//") and not DISK_PATH.match(address)


def endings_of(address: str) -> list[str]:
    """The relative paths in which an absolute one ends, longest first. Any other address has none."""
    if start := DISK_PATH.match(address):
        path = address[start.end() :].replace("\\", "/")
    elif is_server_path(address):
        path = address.replace("\\", "/")
    elif MAC_PATH.fullmatch(address):
        path = address.partition(":")[2].replace(":", "/")
    else:
        return []
    if path.endswith("/"):
        return []
    names = posixpath.normpath(f"/{path.lstrip('/')}").split("/")[1:][-MOST_NAMES:]
    # Every folder of a site may have an index, so that name alone does not tell which one is meant.
    is_index = is_server_path(address) and names[-1].lower().startswith("index.")
    count = len(names) - 1 if is_index else len(names)
    return ["/".join(names[first:]) for first in range(count)]
