"""`vrml import`: takes an STL, PLY, OBJ or glTF file, and gives a VRML97 file with its textures beside it.

importer.py is the way in. tidying.py and nodes.py turn a reader's model into nodes that pass `validate --strict`.
"""
