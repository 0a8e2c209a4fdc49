"""The URLs in worlds, scripts and HTML pages.

`finding` gives the URLs of a syntax tree of any dialect, `scripts` those of a program and `pages` those of a page.
`script_links` reads a program that only opens a window or sets a location as a link.
`moving` keeps a tree's URLs valid when the file moves or its nodes are renamed. `walking` is the walk from file to
file, by which `inputs` finds all that a run reads. `following` takes a new name to the other files that link to it,
which `linkers` reads, and names the uses that cannot follow, which `name_uses` finds. Only the strings that hold URLs
are ever changed. No nodes are built, so this package is cheap enough to run over a whole site.
"""
