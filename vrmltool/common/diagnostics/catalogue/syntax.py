"""Faults in a file's header, grammar and values."""

from vrmltool.common.diagnostics.codes import Code, Severity

NOT_VRML = Code(
    "not-vrml",
    Severity.ERROR,
    "The file is not VRML, X3D or Open Inventor text",
    """The file is in another format, or empty, whatever its name says. Its text is not shown.""",
)
HEADER = Code(
    "header",
    Severity.ERROR,
    "The header is missing or misspelt",
    """The first line shall be `#VRML V2.0 utf8` (4.2.2) or `#VRML V1.0 ascii`, in that letter case and with
    single spaces. Most readers refuse anything else, such as X3D or Open Inventor in a file that is named .wrl.""",
    wrong="#VRML v2.0 utf8\nShape { geometry Box { } }",
    right="#VRML V2.0 utf8\nShape { geometry Box { } }",
)
HEADER_NOT_FIRST = Code(
    "header-not-first",
    Severity.WARNING,
    "Blank space stands before the header",
    """Readers look for `#VRML` in the very first bytes, and most refuse a file that starts otherwise.""",
)
SYNTAX = Code(
    "syntax",
    Severity.ERROR,
    "The text does not follow the grammar",
    """A word, a value or a mark stands where the grammar (annex A) has no place for it, or is missing.
    Reading goes on after it. `print --write` and `--fix` leave such a file alone.""",
    wrong="Shape { geometry Sphere { radius } }",
    right="Shape { geometry Sphere { radius 2 } }",
)
UNBALANCED = Code(
    "unbalanced",
    Severity.ERROR,
    "A brace, a bracket or a quote has no partner",
    """A missing or extra mark shows only much later in the text. The place reported is worked out
    from the indentation and from which fields belong to which node.""",
    wrong="Shape {\n  appearance Appearance {\n    material Material { }\n  geometry Box { }\n}",
    right="Shape {\n  appearance Appearance {\n    material Material { }\n  }\n  geometry Box { }\n}",
)
XML = Code(
    "xml",
    Severity.ERROR,
    "An X3D file breaks the rules of XML or of X3D's XML encoding",
    """XML that is not well-formed is not read at all. An element, an attribute or text that X3D has no place for is
    passed over. No DTD and no external entity is ever read.""",
)
STRING_QUOTES = Code(
    "string-quotes",
    Severity.WARNING,
    "A string in an XML attribute has the wrong quotes",
    """In X3D's XML encoding, each string of an MFString stands in double quotes inside the attribute's own, as in
    `url='"a.png" "b.png"'`, and an SFString has none. What was evidently meant is read, but browsers differ.""",
)
WRONG_VALUE = Code(
    "wrong-value",
    Severity.ERROR,
    "A value is not of the field's type",
    """Each field has one type, and clause 5 says how its values are written: three numbers for a vector,
    TRUE or FALSE for a boolean, quotes round a string, brackets round several values.""",
    wrong="Transform { translation 1 2 children Shape { geometry Box { } } }",
    right="Transform { translation 1 2 0 children Shape { geometry Box { } } }",
)
BAD_NUMBER = Code(
    "bad-number",
    Severity.ERROR,
    "A number is malformed or too large",
    """A float is finite and fits single precision; an integer is decimal or hexadecimal and fits 32 bits.
    `nan`, `inf` and `-1.#IND` come from a division by zero in the program that wrote the file; 0 is read in their
    place. In VRML 1.0 an integer with a leading 0 is octal.""",
    wrong="Transform { translation 0 nan 0 children Shape { geometry Box { } } }",
    right="Transform { translation 0 1 0 children Shape { geometry Box { } } }",
)
IMAGE_SIZE = Code(
    "image-size",
    Severity.ERROR,
    "An SFImage does not match its stated size",
    """An image is its width, its height and its number of components (1 to 4), and then one number
    for each pixel (5.5).""",
    wrong="Shape {\n  appearance Appearance { texture PixelTexture { image 2 2 1 0 255 255 } }\n  geometry Box { }\n}",
    right="Shape {\n  appearance Appearance { texture PixelTexture { image 2 2 1 0 255 255 0 } }\n"
    "  geometry Box { }\n}",
)
INNER_COMMA = Code(
    "inner-comma",
    Severity.WARNING,
    "A VRML 1.0 vector has commas between its numbers",
    """In VRML 1.0 the numbers of a vector, a colour or a matrix are separated by blank space ("Fields"), and readers
    built on Open Inventor stop at a comma. Only VRML97 made commas blank space.""",
    wrong="#VRML V1.0 ascii\nSeparator { Translation { translation 1, 2, 3 } Cube { } }",
    right="#VRML V1.0 ascii\nSeparator { Translation { translation 1 2 3 } Cube { } }",
)
