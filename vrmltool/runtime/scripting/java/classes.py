"""Finds the name of the class in a class file or in Java source."""

import re
import struct
from pathlib import Path

MAGIC = b"\xca\xfe\xba\xbe"
UTF8, CLASS, LONG, DOUBLE = 1, 7, 5, 6
# Bytes after the tag, for the constants of fixed size (JVM specification, 4.4).
CONSTANT_SIZES = {
    **dict.fromkeys((7, 8, 16, 19, 20), 2),
    15: 3,
    **dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4),
    **dict.fromkeys((5, 6), 8),
}
NOT_CODE = re.compile(r"""//[^\n\r]*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?""")
PACKAGE = re.compile(r"\bpackage\s+([\w.$]+)\s*;")
CLASS_OR_BRACE = re.compile(r"(\bpublic\s+(?:(?:final|abstract)\s+)?)?\bclass\s+([\w$]+)|[{}]")


def name_in_class_file(data: bytes) -> str | None:
    """Return the class's qualified name, or None if the data is not a class file."""
    if not data.startswith(MAGIC):
        return None
    constants: dict[int, bytes] = {}
    try:
        # 1. Read the strings and the classes of the constant pool.
        (count,) = struct.unpack_from(">H", data, 8)
        at, index = 10, 1
        while index < count:
            tag = data[at]
            size = 2 + struct.unpack_from(">H", data, at + 1)[0] if tag == UTF8 else CONSTANT_SIZES[tag]
            if tag in (UTF8, CLASS):
                constants[index] = data[at + 1 : at + 1 + size]
            at += 1 + size
            index += 2 if tag in (LONG, DOUBLE) else 1
        # 2. The access flags follow, and then the index of the class, which holds the index of its name.
        (this_class,) = struct.unpack_from(">H", data, at + 2)
        name_index = int.from_bytes(constants[this_class])
        name = constants[name_index][2:].decode()  # A string starts with two bytes for its length.
        return name.replace("/", ".")
    except (LookupError, struct.error, UnicodeDecodeError):
        return None


def code_of(text: str) -> str:
    """Return a source without its comments and strings."""
    return NOT_CODE.sub(" ", text)


def name_in_source(text: str, stem: str) -> str:
    """Return the qualified name of the public class, or else of the one named like the file, or else of the first."""
    code = code_of(text)
    depth = 0
    public: list[str] = []
    others: list[str] = []
    for found in CLASS_OR_BRACE.finditer(code):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if found[2] and depth == 0:
            names = public if found[1] else others
            names.append(found[2])
    if public:
        name = public[0]
    elif others and stem not in others:
        name = others[0]
    else:
        name = stem
    package = PACKAGE.search(code)
    package_parts = package[1].split(".") if package else []
    return ".".join(part for part in (*package_parts, name) if part)


def package_root(path: Path, name: str) -> Path:
    """Return the folder from which the class's package leads to it, or its own folder if the names do not match."""
    package = tuple(name.split(".")[:-1])
    return path.parents[len(package)] if package and path.parent.parts[-len(package) :] == package else path.parent
