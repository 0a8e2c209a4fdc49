"""Reads and writes Wavefront OBJ and MTL. statements.py parses the text, and reader.py makes surfaces of the result.

trimesh's reader is not used: it fans concave faces, counts negative indices from the end of the whole file, and drops
lines. OBJ's lists and indices are nearly those of VRML, so they are taken as they stand.
"""
