"""Finds the first frame of MPEG audio, which has no signature of its own (ISO/IEC 11172-3 and 13818-3)."""

from typing import NamedTuple

HEADER_BYTES = 4
SYNC_WORD = 0x7FF
MPEG_1 = 3  # The other version codes are 2 for MPEG-2, and 0 for MPEG 2.5.
SAMPLE_RATES = {MPEG_1: (44100, 48000, 32000), 2: (22050, 24000, 16000), 0: (11025, 12000, 8000)}
# For each layer, the kilobits a second that the bit rate indices 1 to 14 stand for.
MPEG_1_BIT_RATES = {
    1: (32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448),
    2: (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    3: (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
}
MPEG_2_BIT_RATES = {
    1: (32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256),
    2: (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    3: (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}


class Frame(NamedTuple):
    layer: int
    size: int


def layer_of(stream: bytes) -> int | None:
    """The layer, from 1 to 3, if the bytes start with MPEG audio.

    One header proves little, since the byte order mark of UTF-16 looks like one. A second must follow in its place.
    """
    first = _frame_at(stream, 0)
    second = first and _frame_at(stream, first.size)
    return first.layer if first and second and first.layer == second.layer else None


def _frame_at(stream: bytes, offset: int) -> Frame | None:
    header = int.from_bytes(stream[offset : offset + HEADER_BYTES])
    version = header >> 19 & 3
    layer = 4 - (header >> 17 & 3)
    bit_rate_index = header >> 12 & 15
    sample_rate_index = header >> 10 & 3
    padding = header >> 9 & 1
    if header >> 21 != SYNC_WORD or version not in SAMPLE_RATES or layer not in MPEG_1_BIT_RATES:
        return None
    if bit_rate_index in (0, 15) or sample_rate_index == 3:
        return None

    bit_rates = MPEG_1_BIT_RATES if version == MPEG_1 else MPEG_2_BIT_RATES
    bit_rate = bit_rates[layer][bit_rate_index - 1] * 1000
    sample_rate = SAMPLE_RATES[version][sample_rate_index]
    if layer == 1:
        return Frame(layer, (12 * bit_rate // sample_rate + padding) * 4)
    samples = 576 if layer == 3 and version != MPEG_1 else 1152
    return Frame(layer, samples // 8 * bit_rate // sample_rate + padding)
