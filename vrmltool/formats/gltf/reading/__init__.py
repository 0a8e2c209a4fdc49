"""Reads glTF 2.0, as .gltf or .glb.

trimesh's reader is not used: it rounds linear colours to eight bits, passes over sparse accessors, fans and the nodes
under a camera, and allocates whatever a file's counts ask for.
"""
