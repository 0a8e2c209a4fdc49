"""Stamped names, as `wall.3fa9c2d1e0b7a465.png` is one.

A *stamp* is a digest of what a file holds or is made from. New content thus has a new name, and no cache can answer
with an old file, whatever headers the host sends.
"""

import hashlib
import posixpath
import re

DIGITS = 16
LONGEST_STEM = 40
STAMP = re.compile(rf"\.[0-9a-f]{{{DIGITS}}}(?=[./])")


def stamp_of(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:DIGITS]


def stamped_name(route: str, stamp: str, suffix: str) -> str:
    """A name that recalls the file's own, and that every host serves.

    Hosts treat names specially that start with `_` or have a second suffix such as `.php`, and some change letter case
    or accents. So only lower-case letters, digits and hyphens are kept.
    """
    stem = posixpath.basename(route).partition(".")[0]
    words = re.findall(r"[a-z0-9]+", stem.lower())
    plain_stem = "-".join(words)[:LONGEST_STEM] or "file"
    return f"{plain_stem}.{stamp}{suffix}"


def without_stamp(name: str) -> str:
    """What all versions of a file have in common."""
    return STAMP.sub("", name)
