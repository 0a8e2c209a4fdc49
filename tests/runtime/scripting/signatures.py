"""Java declarations in one form, whether they come from javap or from the text of annex B.

signatures.txt is the annex's B.9 and B.10 in that form. Given the annex as text, this prints it again:

    python -m tests.runtime.scripting.signatures vrml97-java.txt | diff - tests/runtime/scripting/signatures.txt
"""

import re
import sys
from pathlib import Path

COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
CLASS = re.compile(r"(public [\w. ]*class [\w., ]+?)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
MEMBER = re.compile(r"((?:public|protected) [\w .\[\]]+)\(([^)]*)\)(\s*throws [\w.]+)?")
PACKAGE = re.compile(r"\b(?:java\.lang|vrml\.field|vrml\.node|vrml)\.")


def parameter_type(parameter):
    """`float values[]` and `float[]` both give `float[]`."""
    return re.match(r"\w+", parameter.strip())[0] + "[]" * parameter.count("[")


def declarations(text):
    """The members of each class, by its heading."""
    classes = {}
    for heading, body in CLASS.findall(PACKAGE.sub("", COMMENT.sub("", text))):
        classes[" ".join(heading.split())] = {
            f"{head.strip()}({','.join(parameter_type(text) for text in parameters.split(',') if text)}) "
            f"{' '.join(throws.split())}".strip()
            for head, parameters, throws in MEMBER.findall(body)
        }
    return classes


def recorded():
    lines = Path(__file__).with_suffix(".txt").read_text().splitlines()
    return {heading: set(members) for heading, *members in (line.split("; ") for line in lines)}


if __name__ == "__main__":
    annex = Path(sys.argv[1]).read_text().rpartition("B.9.2.1 vrml package")[2]
    for heading, members in sorted(declarations(annex).items()):
        print("; ".join([heading, *sorted(members)]))
