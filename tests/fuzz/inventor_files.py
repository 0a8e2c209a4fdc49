"""An Open Inventor file, mutated, through all that `mutations` tries."""

import random
from pathlib import Path

from tests.fuzz import mutations
from vrmltool.language.schema.inventor_files import INVENTOR

SEED = Path(__file__).with_name("seeds") / "everything.iv"
TYPES = sorted(INVENTOR)
CHOICES = sorted({word for kind in INVENTOR.values() for spec in kind.fields.values() for word in spec.choices or ()})
FIELDS = sorted({name for kind in INVENTOR.values() for name in kind.fields})
MARKS = [*mutations.MARKS, "~", "=", "USE Kit", "USE Strip"]


def mutated(seed):
    """Most mutations put a word in the place of another of its kind, so that the file still reaches the translator."""
    chance = random.Random(seed)
    tokens = mutations.TOKEN.findall(SEED.read_text())
    for _ in range(chance.choice([1, 2, 4, 12])):
        at = chance.choice([index for index, token in enumerate(tokens) if index and token.strip()])
        match chance.randrange(10):
            case 0:
                del tokens[at : at + chance.choice([1, 3, 10])]
            case 1:
                tokens.insert(at, chance.choice(MARKS) + " ")
            case _ if mutations.NUMBER.match(tokens[at]):
                tokens[at] = chance.choice(mutations.NUMBERS)
            case _ if tokens[at] == "}":
                tokens[at] = f"}} {chance.choice(TYPES)} {{ }}"
            case _:
                words = next((words for words in (TYPES, CHOICES, FIELDS) if tokens[at] in words), [tokens[at]])
                tokens[at] = chance.choice(words)
    return "".join(tokens)


def failure(seed):
    return mutations.guarded(mutations.exercise, mutated(seed))
