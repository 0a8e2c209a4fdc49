"""One page that holds the player, a world and its files, and so plays from disk or from an e-mail.

It takes a world's path and the options that choose its parts and its view. It plans a site for that world alone, and
puts what the world's page would load into the page itself. The page and its frame are those of a site, and confine the
world in the same way. The file has no other world, no original and no hidden part.
"""

from vrmltool.web.one_file.exporting import check_look, export_page, exported_page

__all__ = ["check_look", "export_page", "exported_page"]
