"""Takes an image, a sound or a movie, and gives the form of it that every browser plays.

`format_of` says what a file is by its bytes, and in `played_as` the suffix of that form, if it is not the file itself.
`why_unplayable` names the program that is missing to make the form, and `converted` makes it. The same file gives the
same bytes.
"""

from vrmltool.web.media.conversion import converted, why_unplayable
from vrmltool.web.media.formats import MEDIA, MEDIA_SUFFIXES, Format, format_of
from vrmltool.web.media.programs import NotConverted

__all__ = ["MEDIA", "MEDIA_SUFFIXES", "Format", "NotConverted", "converted", "format_of", "why_unplayable"]
