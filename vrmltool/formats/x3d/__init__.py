"""Writes X3D 3.3 in the XML encoding (ISO/IEC 19776-1).

It takes the tree that `upgrade` makes, and does not run the world, so PROTOs, Scripts, ROUTEs, names and comments are
all kept. The result is always well-formed XML. It is valid by Web3D's schema if the world has no error.
"""
