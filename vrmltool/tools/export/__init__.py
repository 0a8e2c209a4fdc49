"""`vrml export`: takes a loaded world and RunOptions, runs the world, and writes it in another format.

exporter.py is the way in, and folders.py exports many worlds. A format that is a translation of the world's text runs
nothing, and is written by `upgrade` through translations.py.
"""
