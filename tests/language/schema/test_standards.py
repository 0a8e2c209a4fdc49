"""The node tables against the text of the standards. That text is not ours to carry, so these tests need a copy."""

import re
from pathlib import Path

import numpy as np
import pytest

from vrmltool.language.schema import VRML1, VRML97, Element

STANDARDS = Path(__file__).parents[4] / "shared" / "standards"
ACCESS = r"(?:field|exposedField|eventIn|eventOut)\b"

pytestmark = pytest.mark.skipif(not STANDARDS.is_dir(), reason="the standards are not in ../shared/standards")


def body_in(text, name):
    """The first block that shows the node, without its comments."""
    return re.sub(r"#.*", "", re.search(rf"(?ms)^ *{name} *\{{ *$(.*?)^ *\}}", text)[1])


def stated(text):
    """A default as the text writes it, as a list of numbers and words."""
    words = [word.strip('"') for word in re.findall(r'"[^"]*"|[^\s,\[\]]+', text)]
    return [float(word) if re.fullmatch(r"[-.0-9]+", word) else word for word in words]


def ours(spec):
    value, element = spec.default, spec.type.element
    if element is Element.NODE:
        return list(value) if spec.type.many else [value or "NULL"]
    if element is Element.IMAGE:
        return [value.width, value.height, value.components, *value.pixels]
    if element is Element.BOOL:
        return [str(value).upper()]
    return list(value) if isinstance(value, frozenset) else np.ravel(value).tolist()


@pytest.mark.parametrize("name", VRML97)
def test_vrml97_fields_and_defaults_are_those_of_clause_6(name):
    text = (STANDARDS / "vrml97-nodes.txt").read_text()
    body = body_in(text, name).partition("eventIn      eventType")[0]  # A Script's block ends with placeholders.
    found = re.findall(rf"(?s)({ACCESS})\s+([SM]F\w+)\s+(\w+)(.*?)(?={ACCESS}|\Z)", body)
    assert {
        spec.name: (spec.access, spec.type.name, ours(spec) if spec.holds_value else [])
        for spec in VRML97[name].fields.values()
    } == {field: (access, kind, stated(default)) for access, kind, field, default in found}


@pytest.mark.parametrize("name", VRML1)
def test_vrml1_fields_and_defaults_are_those_of_the_specification(name):
    body = body_in((STANDARDS / "vrml1.0.txt").read_text().partition("FILE FORMAT/DEFAULTS")[2], name)
    found = re.findall(r"(?ms)^ +([a-z]\w*)(.*?)(?=^ +[a-z]|\Z)", body)
    assert {spec.name: ours(spec) for spec in VRML1[name].fields.values() if not spec.holds_nodes} == {
        field: stated(default) for field, default in found
    }
