"""X3D in both encodings, mutated, through all that `mutations` tries. Most mutations leave XML well-formed."""

import copy
import random
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from tests.fuzz import mutations
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.language.schema import x3d
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.language.syntax.reading import parse_file
from vrmltool.tools.upgrade.text import upgraded_tree

SEEDS = Path(__file__).with_name("seeds")
XML_TOKEN = re.compile(r"[\w.-]+|\s+|.")
XML_MARKS = [*"<>/&'\"=\\#\r\0é", "<!--", "-->", "<![CDATA[", "]]>", "&red;", "&none;", "&#10;", "&#49;", "<?a b?>"]
CLASSIC_MARKS = ["#/*", "*/#", "AS", "IMPORT", "EXPORT", "UNIT", "META", "PROFILE", "COMPONENT", "true", ":", *'{}[]".']
VALUES = ["", " ", "a b", "1a", "a.b", "}", "#", '"', "'a' 'b'", "a\nb", "NULL", "TO", "true", *mutations.NUMBERS]


@cache
def names():
    """The names of X3D's nodes, fields and types."""
    found = {*x3d.node_types(), *x3d.NEAREST_TYPES, *x3d.ACCESS_BY_NAME}
    for kind in x3d.node_types().values():
        found.update(kind.fields)
    return sorted(found)


def mutated(seed):
    chance = random.Random(seed)
    xml = (SEEDS / "everything.x3d").read_text(encoding="utf-8")
    match seed % 4:
        case 0:
            classic = (SEEDS / "everything.x3dv").read_text(encoding="utf-8")
            return with_changed_tokens(mutations.TOKEN.findall(classic), CLASSIC_MARKS, chance)
        case 1:
            return with_changed_tokens(XML_TOKEN.findall(xml), XML_MARKS, chance)
    return with_changed_elements(ElementTree.fromstring(xml), chance)


def with_changed_tokens(tokens, marks, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.choice([index for index, token in enumerate(tokens) if index and token.strip()])
        match chance.randrange(4):
            case 0:
                del tokens[at : at + chance.choice([1, 3, 10])]
            case 1:
                tokens.insert(at, chance.choice(marks) + " ")
            case _:
                tokens[at] = chance.choice(chance.choice([tokens, names(), mutations.NUMBERS]))
    return "".join(tokens)


def with_changed_elements(root, chance):
    for _ in range(chance.choice([1, 2, 3, 8])):
        elements = list(root.iter())
        element, other = chance.choices(elements[1:], k=2)
        attribute = chance.choice([*element.attrib, "DEF", "USE", "containerField", chance.choice(names())])
        match chance.randrange(8):
            case 0:
                element.tag = chance.choice([other.tag, chance.choice(names())])
            case 1:
                element.insert(chance.randrange(len(element) + 1), copy.deepcopy(other))
            case 2:
                del element[:1]
            case 3:
                element.attrib.pop(attribute, None)
            case 4:
                element.text = chance.choice(VALUES)
            case _:
                element.set(attribute, chance.choice(chance.choice([VALUES, names(), [*other.attrib.values(), ""]])))
    return ElementTree.tostring(root, encoding="unicode")


def exercise(text):
    mutations.exercise(text)
    source = Source("fuzz.x3d", text)
    with suppress(WorldError):
        document = parse_file(source, Sink(), mutations.LIMITS)
        if document.is_xml:  # XML can spell what VRML97 cannot, and none of that may reach an upgrade.
            upgraded = format_document(upgraded_tree(source, Sink(), ReadOptions())[0], mutations.LIMITS)
            sink = Sink()
            assert parse_file(Source("upgraded.wrl", upgraded), sink, mutations.LIMITS).intact, sink.diagnostics[0]


def failure(seed):
    return mutations.guarded(exercise, mutated(seed))
