"""What X3D's two encodings add to the syntax. The tree keeps X3D's own names for fields, types and access.

The classic encoding goes through VRML's own parser, with `classic` for its further statements and block comments.
XML goes through `elements` (expat), `attributes` (values) and `xml_reader` (the tree). Its items have offsets into
the XML, and hold what the classic encoding would have spelt.
"""
