"""Converting runs of numbers to arrays, without making a Python object for each number."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.diagnostics import Edit
from vrmltool.language.syntax import patterns, tree

LARGEST_FLOAT = 3.4028236e38  # This is the largest single-precision float, rounded up as exporters print it.
INT32_LOW = -(2**31)
INT32_HIGH = 2**31 - 1
UINT32_HIGH = 2**32 - 1
MOST_EDITS = 100_000  # A field with more bad numbers gets no fix, as the edits would take much memory.
CHUNK = 1 << 16  # So many characters are converted at once, which is few enough to stay in the cache.

COMMENT = re.compile(patterns.COMMENT)
NUMBER_OR_COMMENT = re.compile(rf"(?:[^ \t\r\n,#]++|#{patterns.AFTER_MARK_OF_NAN})++|{patterns.COMMENT}")
SEPARATOR = re.compile(r"[ \t\r\n,]")
TO_SPACES = bytes.maketrans(b",\t\r\n", b"    ")
_CLASSES = {**dict.fromkeys(b"0123456789.", b"0"), **dict.fromkeys(b"+-, \t\r\n", b" "), **dict.fromkeys(b"eE", b"e")}
TO_CLASSES = b"".join(_CLASSES.get(byte, b"?") for byte in range(256))
HEXADECIMAL = re.compile(r"[-+]?0[xX][0-9a-fA-F]+")
OCTAL = re.compile(r"[-+]?0[0-7]+")
NOT_OCTAL = re.compile(r"[-+]?0[0-7]*[89]\d*")
# Fixed-width output leaves no space before a sign or a point; a C suffix is another common slip.
FUSED = re.compile(r"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?(?=[-+]|\.\d|[fF]?\Z)")
# In `1.0001.000`, nothing says where the first number ends. In `.5.25`, the writer left out each leading zero.
DIGITS_BETWEEN_POINTS = re.compile(r"(?<=\d\.)\d{2,}(?=\.)")
# Before 2.3, numpy reads an integer that it cannot parse as a float, and then casts it.
LOADTXT_CASTS = np.lib.NumpyVersion(np.__version__) < "2.3.0"
NOT_INT32 = re.compile(rb"[^-+0-9 ]|[0-9]{10}")


@dataclass
class BadNumbers:
    """What `convert` found wrong with the numbers of one field."""

    start: int = 0
    spelling: str = ""  # The spelling of the first bad number, which is at `start`.
    count: int = 0
    octal: bool = False  # A number is octal. That is no fault, but VRML97 would read it differently.
    padded: re.Match[str] | None = None  # A number such as 008, which shows that leading zeros do not mean octal.
    guessed: bool = False  # A number had no evident meaning, and was read as 0.
    # These edits respell numbers of evident meaning, as `10-1` to `10 -1`.
    edits: list[Edit] = field(default_factory=list)


@dataclass(frozen=True)
class NumberFormat:
    """How the numbers of a field are to be read."""

    integer: bool
    octal: bool = False
    high: float = LARGEST_FLOAT

    @cached_property
    def dtype(self) -> type[np.number[Any]]:
        if self.high == INT32_HIGH:
            return np.int32
        return np.int64 if self.integer else np.float64


def is_plain_run(text: str, start: int, end: int) -> bool:
    """Whether the text is all decimal numbers and blanks, so that patterns.NUMBERS would take the whole of it."""
    for at in range(start, end, CHUNK):
        classes = text[at : min(end, at + CHUNK + 1)].encode().translate(TO_CLASSES)
        if b"?" in classes or (b"e" in classes and (b" e" in classes or b"ee" in classes)):
            return False
    return True


def spellings(run: tree.Numbers) -> Iterator[re.Match[str]]:
    """Each number of a run, with its offsets."""
    return (match for match in NUMBER_OR_COMMENT.finditer(run.text, run.start, run.end) if match.group()[0] != "#")


def convert(runs: list[tree.Numbers], expected: NumberFormat, bad: BadNumbers) -> NDArray[Any]:
    """The numbers as float64 or int64. A faulty number is noted in `bad`, and its likely meaning or 0 stands in."""
    arrays = []
    for run in runs:
        for chunk in chunks(run):
            arrays.append(_convert_chunk(chunk, expected, bad))
    if len(arrays) == 1:
        return arrays[0]
    return np.concatenate(arrays) if arrays else np.zeros(0)


def chunks(run: tree.Numbers) -> Iterator[tree.Numbers]:
    """The run in parts of bounded length, cut between numbers and never inside a comment."""
    text = run.text
    start = run.start
    while run.end - start > CHUNK:
        cut = SEPARATOR.search(text, start + CHUNK, run.end)
        if cut is None:
            break
        end = cut.start()
        if text.find("#", start, end) >= 0:
            line_start = max(start, text.rfind("\n", start, end), text.rfind("\r", start, end))
            comment = COMMENT.search(text, line_start, end)
            whole_comment = COMMENT.match(text, comment.start()) if comment else None
            if whole_comment:
                end = min(run.end, whole_comment.end())
        yield tree.Numbers(text, start, end)
        start = end
    yield tree.Numbers(text, start, run.end)


def without_comments(spelling: str) -> str:
    return COMMENT.sub("", spelling) if "#" in spelling else spelling


def words(run: tree.Numbers) -> list[str]:
    """The numbers of a run, as they are spelt."""
    return without_comments(run.spelling).replace(",", " ").split()


def convert_plain(spelling: str, expected: NumberFormat) -> NDArray[Any] | None:
    """The numbers of a text with no comments, or None unless there are some, and all are decimal and in range."""
    line = spelling.encode().translate(TO_SPACES)
    if line.isspace() or not line or (expected.octal and _has_leading_zero(line)):
        return None
    if LOADTXT_CASTS and expected.integer and NOT_INT32.search(line):
        return None
    try:
        array: NDArray[Any] = np.loadtxt([line], expected.dtype, comments=None, ndmin=1, encoding="ascii")
    except (ValueError, OverflowError):
        return None
    if expected.dtype is np.int32:
        return array  # numpy has already refused any number that is out of range.
    return array if np.maximum.reduce(np.abs(array)) <= expected.high else None


def _convert_chunk(chunk: tree.Numbers, expected: NumberFormat, bad: BadNumbers) -> NDArray[Any]:
    spelling = without_comments(chunk.spelling)
    array = convert_plain(spelling, expected)
    if array is not None:
        return array
    bad.octal |= expected.octal and _has_leading_zero(spelling.encode())
    numbers: list[float] = []
    for match in spellings(chunk):
        numbers += _convert_one(match, expected, bad)
    return np.array(numbers, expected.dtype)


def _has_leading_zero(line: bytes) -> bool:
    """Whether a number starts with 0 and another digit. A regular expression takes four times as long."""
    digits = np.frombuffer(b" " + line, np.uint8) - ord("0")
    return bool(((digits[1:-1] == 0) & (digits[:-2] > 9) & (digits[2:] <= 9)).any())


def _is_ambiguous(spelling: str) -> bool:
    """Whether numbers that have run together could be parted in ways that give different values.

    In `2.5000.000`, the grammar parts them before the second point, and fixed-width columns after three decimals.
    Both give 2.5 and 0, since only zeros lie between.
    """
    decimals = len(spelling.rpartition(".")[2])
    for digits in DIGITS_BETWEEN_POINTS.findall(spelling):
        doubtful = digits[decimals:] or digits
        if doubtful.strip("0"):
            return True
    return False


def _convert_one(match: re.Match[str], expected: NumberFormat, bad: BadNumbers) -> list[float]:
    """The slow path for one spelling, which may turn out to be several numbers with no space between them."""
    spelling = match.group()

    # 1. Read the spelling as one number, which is enough if the number is in range.
    number: float = math.nan
    try:
        if expected.integer and HEXADECIMAL.fullmatch(spelling):
            number = int(spelling, 16)
            if expected.high < number <= UINT32_HIGH:  # A bit pattern becomes negative, as in C.
                number -= 2**32
        elif expected.integer:
            if expected.octal and not bad.padded and NOT_OCTAL.fullmatch(spelling):
                bad.padded = match
            number = int(spelling, 8 if expected.octal and OCTAL.fullmatch(spelling) else 10)
        else:
            number = float(spelling)
    except ValueError:
        pass
    low = INT32_LOW if expected.integer else -expected.high
    if low <= number <= expected.high:
        return [number]

    # 2. Note the fault.
    if not bad.count:
        bad.start = match.start()
        bad.spelling = spelling
    bad.count += 1

    # 3. Part the numbers that have run together, as in `10-1`. A spelling with no evident meaning is read as 0.
    parts = []
    if len(spelling) < 200 and not _is_ambiguous(spelling):
        parts = FUSED.findall(spelling)
    meant = [float(part) for part in parts]
    is_evident = bool(parts) and "".join(parts) == spelling.rstrip("fF")
    is_in_range = all(low <= value <= expected.high for value in meant)
    has_fraction = not all(value.is_integer() for value in meant)
    if not is_evident or not is_in_range or (expected.integer and has_fraction):
        bad.guessed = True
        return [0]
    if bad.count <= MOST_EDITS:
        if expected.integer:
            parts = [str(int(value)) for value in meant]
        bad.edits.append(Edit(*match.span(), " ".join(parts)))
    return meant
