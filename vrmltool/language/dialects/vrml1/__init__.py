"""The translation of a VRML 1.0 scene into a VRML97 one.

`translator.translate` takes typed VRML 1.0 nodes and gives a Scene of VRML97 nodes that draws the same. It follows the
traversal state (`state`) through the graph, and hands each kind of node to the module of that name. New nodes keep
the place of the node that they come from, so diagnostics point into the user's file. Whatever VRML97 cannot express
gets the nearest form, a warning and a comment. A node that is USEd again in the same state is translated once.
"""
