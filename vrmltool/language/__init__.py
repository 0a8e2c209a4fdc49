"""VRML as a language: what the standards define, and the way from a text to typed VRML97 nodes and back.

`schema` has the node types as data, `syntax` the tree, `links` the URLs in a tree, and `scene` the typed nodes.
`dialects` turns every other dialect into VRML97. Nothing here runs or draws a world.
"""
