"""A folder of worlds taken as a whole: which file names which, and what each is for.

`contents.py` reads one file, `inventory.py` follows the links between files, and `summary.py` is what `vrml info` says
of a folder. Worlds are parsed but never built or run, so an inventory costs little more than reading the files.
"""
