"""Takes an STL, PLY, OBJ or glTF file, and gives a VRML97 file with its textures beside it.

importer.py is the way in. Each format has a folder, whose reader.py gives the same plain model (model.py). tidying.py
and nodes.py turn that into nodes that pass `validate --strict`.

A reader accounts for its whole input: what it does not use, it reports. A mesh file is as untrusted as a world, so
readers get every byte through `MeshInput`, which keeps to the root and to the limits.
"""
