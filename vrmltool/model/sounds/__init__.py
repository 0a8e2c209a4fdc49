"""Takes a sound file, and gives its format and its length, so that a simulation and a page agree on them.

A format is known by the file's bytes, never by its name. No format here is a playlist, so no sound leads to another
file.
"""
