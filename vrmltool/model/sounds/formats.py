"""The formats of sounds, and how each is known by its bytes."""

import re
from typing import IO, NamedTuple

from vrmltool.model.sounds import mpeg

SIGNATURE_BYTES = 16384  # This leaves room for padding and two frames of MPEG audio.
ID3_HEADER_BYTES = 10


class SoundFormat(NamedTuple):
    name: str
    suffixes: tuple[str, ...]  # The usual one is first.
    demuxer: str  # ffmpeg's name for the reader of the format. It must be one that opens no other file.


class Container(NamedTuple):
    """A format that may hold a movie too. It is a sound if it has the mark of an audio stream and none of a video."""

    sound_format: SoundFormat
    audio_mark: bytes
    video_mark: bytes


MIDI = SoundFormat("MIDI", (".mid", ".midi", ".rmi", ".kar"), "")
PLAIN_WAV = SoundFormat("WAV", (".wav",), "wav")  # Its samples are integers or floats.
FLAC = SoundFormat("FLAC", (".flac",), "flac")
MP3 = SoundFormat("MP3", (".mp3",), "mp3")
AAC = SoundFormat("AAC", (".aac",), "aac")
PADDED_MP3 = MP3._replace(name="padded MP3")
MPEG_LAYERS = {1: SoundFormat("MP1", (".mp1", ".mpa"), "mp3"), 2: SoundFormat("MP2", (".mp2", ".mpa"), "mp3"), 3: MP3}

AAC_SIGNATURE = rb"\xff[\xf0\xf1\xf8\xf9]"
# MOD's mark follows its list of patterns. That has small numbers at its end, which no text would have.
MOD_SIGNATURE = rb".{1079}[\x00-\x08](?:M\.K\.|M!K!|FLT[48]|\dCHN|\d\dCH)"
# The keys are signatures, of which the first that matches counts.
SIGNATURES = {
    rb"MThd|RIFF....RMID": MIDI,
    rb"RIFF....WAVEfmt ....[\x01\x03]\x00": PLAIN_WAV,
    rb"RIFF....WAVE": SoundFormat("compressed WAV", (".wav",), "wav"),
    rb"RIFF....RMP3": SoundFormat("MP3 in RIFF", (".rmp",), "mp3"),
    rb"\.snd": SoundFormat("AU", (".au", ".snd"), "au"),
    rb"FORM....AIF[FC]": SoundFormat("AIFF", (".aif", ".aiff", ".aifc"), "aiff"),
    rb"FORM....(?:8SVX|16SV)": SoundFormat("8SVX", (".8svx", ".svx", ".iff"), "iff"),
    rb"Creative Voice File\x1a": SoundFormat("VOC", (".voc",), "voc"),
    rb"\.ra\xfd": SoundFormat("RealAudio", (".ra",), "rm"),
    rb"fLaC": FLAC,
    rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]": MP3,
    AAC_SIGNATURE: AAC,
    rb"Extended Module: .{20}\x1a": SoundFormat("XM", (".xm",), "libopenmpt"),
    rb"IMPM.{29}[\x00\x01]": SoundFormat("IT", (".it",), "libopenmpt"),
    rb".{29}\x10.{14}SCRM": SoundFormat("S3M", (".s3m",), "libopenmpt"),
    MOD_SIGNATURE: SoundFormat("MOD", (".mod",), "libopenmpt"),
}

ASF_SIGNATURE = rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11"
AVI_SIGNATURE = rb"RIFF....AVI "
WEBM_SIGNATURE = rb"\x1aE\xdf\xa3.{,40}webm"
QUICKTIME_SIGNATURE = rb"....(?:ftyp|moov|mdat|wide)"
REALMEDIA_SIGNATURE = rb"\.RMF"
CONTAINERS = {
    # The marks of ASF are the starts of the GUIDs of its stream types.
    ASF_SIGNATURE: Container(
        SoundFormat("WMA", (".wma", ".asf"), "asf"), rb"\x40\x9e\x69\xf8\x4d\x5b", rb"\xc0\xef\x19\xbc\x4d\x5b"
    ),
    AVI_SIGNATURE: Container(SoundFormat("AVI", (".avi",), "avi"), rb"strh....auds", rb"strh....(?:vids|iavs)"),
    WEBM_SIGNATURE: Container(
        SoundFormat("WebM", (".webm",), "matroska"), rb"A_(?:OPUS|VORBIS)", rb"V_(?:VP[89]|AV1|MPEG)"
    ),
    QUICKTIME_SIGNATURE: Container(SoundFormat("M4A", (".m4a",), "mov"), rb"hdlr.{8}soun", rb"hdlr.{8}vide"),
    REALMEDIA_SIGNATURE: Container(SoundFormat("RealAudio", (".ra", ".rm"), "rm"), rb"\.ra\xfd", rb"VIDORV"),
    rb"OggS": Container(SoundFormat("Ogg", (".ogg", ".oga", ".opus"), "ogg"), rb"OggS", rb"\x80theora"),
    rb"\x00\x00\x01\xba": Container(
        SoundFormat("MPEG", (".mpa", ".mpg"), "mpeg"), rb"\x00\x00\x01[\xc0-\xdf]", rb"\x00\x00\x01[\xe0-\xef]"
    ),
}
SOUND_FORMATS = (
    *SIGNATURES.values(),
    *MPEG_LAYERS.values(),
    *(container.sound_format for container in CONTAINERS.values()),
)


def sound_format_of(file: IO[bytes]) -> SoundFormat | None:
    """None if the file is no sound. A movie with a sound track is none."""
    start = file.read(SIGNATURE_BYTES)
    if start.startswith(b"ID3"):
        file.seek(ID3_HEADER_BYTES + _id3_size(start))
        return _stream_format(file.read(SIGNATURE_BYTES)) or MP3
    for signature, sound_format in SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return sound_format
    for signature, container in CONTAINERS.items():
        if re.match(signature, start, re.DOTALL):
            return container.sound_format if _holds_only_sound(container, start, file) else None
    return _stream_format(start)


def _id3_size(header: bytes) -> int:
    size = 0
    for seven_bits in header[6:ID3_HEADER_BYTES]:
        size = size << 7 | seven_bits
    return size


def _stream_format(start: bytes) -> SoundFormat | None:
    """The format of a bare stream of frames, which encoders often put after some zeros."""
    frames = start.lstrip(b"\0")
    if layer := mpeg.layer_of(frames):
        return PADDED_MP3 if layer == 3 and frames != start else MPEG_LAYERS[layer]
    return AAC if re.match(AAC_SIGNATURE, start) else None


def _holds_only_sound(container: Container, start: bytes, rest: IO[bytes]) -> bool:
    if re.search(container.video_mark, start, re.DOTALL):
        return False
    whole = start + rest.read()  # QuickTime may list its streams at the end.
    has_video = re.search(container.video_mark, whole, re.DOTALL)
    return not has_video and bool(re.search(container.audio_mark, whole, re.DOTALL))
