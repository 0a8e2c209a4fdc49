import base64
import shutil
import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image

from tests.support import codes, load, write_world
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits
from vrmltool.model.loading import ReadOptions
from vrmltool.model.snapshot import ViewBuilder
from vrmltool.model.snapshot.movies import Video

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


def textured(folder, urls, kind="ImageTexture", options=None):
    text = f"Shape {{ appearance Appearance {{ texture DEF T {kind} {{ url [ {urls} ] }} }} }}"
    world = load(write_world(folder / "world.wrl", text), options)
    return ViewBuilder(world).textures, world.scene.names["T"], world


def pixels_of(folder, urls):
    textures, node, _ = textured(folder, urls)
    return textures.reference(node).load().pixels


@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF", "BMP", "TIFF", "SGI", "PPM", "TGA"])
def test_each_format_is_read_by_content_with_the_bottom_row_first(tmp_path, form):
    image = Image.new("RGB", (16, 32), "red")
    image.paste("blue", (0, 16, 16, 32))
    image.save(tmp_path / "picture.dat", form)
    assert np.abs(pixels_of(tmp_path, '"picture.dat"')[[0, -1], 0] - np.array(((0, 0, 255), (255, 0, 0)))).max() < 4


def paletted(*palette):
    image = Image.new("P", (1, 1), 1)
    image.putpalette(palette)
    return image


@pytest.mark.parametrize(
    ("image", "settings", "pixel"),
    [
        (Image.new("1", (1, 1), 1), {}, [255]),
        (Image.new("L", (1, 1), 90), {}, [90]),
        (Image.new("L", (1, 1), 90), {"transparency": 90}, [90, 0]),
        (Image.new("I;16", (1, 1), 0x5A5A), {}, [90]),
        (Image.new("LA", (1, 1), (90, 40)), {}, [90, 40]),
        (Image.new("RGB", (1, 1), (9, 9, 9)), {}, [9, 9, 9]),
        (Image.new("RGBA", (1, 1), (1, 2, 3, 4)), {}, [1, 2, 3, 4]),
        (paletted(0, 0, 0, 7, 7, 7), {}, [7]),
        (paletted(0, 0, 0, 7, 7, 7), {"transparency": 0}, [7, 255]),
        (paletted(1, 0, 0, 7, 7, 7), {}, [7, 7, 7]),
        (paletted(1, 0, 0, 7, 7, 7), {"transparency": 1}, [7, 7, 7, 0]),
    ],
)
def test_components_are_as_4_6_11_2_says(tmp_path, image, settings, pixel):
    image.save(tmp_path / "a.png", **settings)
    assert pixels_of(tmp_path, '"a.png"').tolist() == [[pixel]]


@pytest.mark.parametrize(
    ("kind", "samples", "white_is_zero", "grey"),
    [
        ("<u4", [0, 2**31, 2**32 - 1], False, [0, 128, 255]),
        ("<i4", [-(2**31), 0, 2**31 - 1], False, [0, 128, 255]),
        ("<i2", [-32768, 0, 32767], False, [0, 128, 255]),
        ("<u2", [0, 0x4000, 0xFFFF], True, [255, 191, 0]),
        ("<f4", [-1, 0.2, 1], False, [0, 51, 255]),
    ],
)
def test_a_deep_grey_tiff_spans_its_range(tmp_path, kind, samples, white_is_zero, grey):
    data = np.array(samples, kind)
    tags = {256: 3, 257: 1, 258: data.itemsize * 8, 262: not white_is_zero, 273: 8, 279: data.nbytes}
    tags[339] = "uif".index(data.dtype.kind) + 1
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 3, 1, tags[tag]) for tag in tags)
    (tmp_path / "a.tif").write_bytes(
        b"II*\0" + struct.pack("<I", 8 + data.nbytes) + data.tobytes() + directory + bytes(4)
    )
    assert pixels_of(tmp_path, '"a.tif"').ravel().tolist() == grey


def test_urls_fall_through_to_a_windows_spelling(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\nrubbish")
    Image.new("L", (1, 1), 77).save(tmp_path / "maps" / "old wood.png")
    textures, node, world = textured(tmp_path, r'"absent.png" "broken.png" "MAPS\\Old%20Wood.PNG"')
    assert (textures.reference(node).load().pixels.item(), codes(world)) == (77, [])


@pytest.mark.parametrize(
    ("url", "code"), [("absent.png", "missing-file"), ("a.pcx", "unusable-file"), ("../a.png", "missing-file")]
)
def test_what_cannot_be_used_is_a_warning(tmp_path, url, code):
    (tmp_path / "in").mkdir()
    Image.new("L", (2, 2)).save(tmp_path / "in" / "a.pcx")
    Image.new("L", (2, 2)).save(tmp_path / "a.png")
    textures, node, world = textured(tmp_path / "in", f'"{url}"')
    assert (textures.reference(node).load(), codes(world), world.sink.lost) == (None, [code], False)


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    Image.new("L", (1, 1)).save(tmp_path / "a.png")
    png = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 10**6, 10**6) + png[24:29]
    (tmp_path / "a.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(WorldError, match="1000000 by 1000000"):
        pixels_of(tmp_path, '"a.png"')


def ten_images(folder):
    """Textures with room for two images, and a node for each of ten."""
    for number in range(10):
        Image.new("L", (10, 10), number).save(folder / f"{number}.png")
    text = "".join(
        f'Shape {{ appearance Appearance {{ texture ImageTexture {{ url "{n}.png" }} }} }}' for n in range(10)
    )
    world = load(write_world(folder / "world.wrl", text), ReadOptions(limits=Limits(pixels=100)))
    return ViewBuilder(world).textures, [shape["appearance"]["texture"] for shape in world.scene.roots]


def test_all_images_together_are_limited(tmp_path):
    textures, nodes = ten_images(tmp_path)
    assert [textures.reference(node).load().pixels[0, 0, 0] for node in nodes[:2]] == [0, 1]
    with pytest.raises(WorldError, match="all the world's images"):
        textures.reference(nodes[2]).load()


def test_a_slide_show_counts_only_the_image_that_it_shows(tmp_path):
    textures, (node, *_) = ten_images(tmp_path)
    for number in [*range(10), 0]:
        node.store("url", (f"{number}.png",))
        assert textures.reference(node).load().pixels[0, 0, 0] == number


def test_the_copies_of_a_pixel_texture_share_their_pixels():
    world = load(
        "PROTO P [ ] { PixelTexture { image 1 1 1 9 } }" + "Shape { appearance Appearance { texture P { } } }" * 2
    )
    textures = ViewBuilder(world).textures
    first, second = (textures.reference(shape["appearance"].node_at("texture")).load() for shape in world.scene.roots)
    assert first is second


def png_row(depth, colour_type, samples, key=None):
    """A PNG of two pixels in a row, written by hand because Pillow cannot write most depths."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    bits = "".join(f"{sample:0{depth}b}" for sample in samples).ljust(8, "0")
    chunks = [chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 1, depth, colour_type, 0, 0, 0))]
    chunks += [chunk(b"tRNS", struct.pack(f">{len(key)}H", *key))] if key else []
    chunks += [chunk(b"IDAT", zlib.compress(b"\0" + int(bits, 2).to_bytes(len(bits) // 8))), chunk(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def tga_row(image_type, bits, descriptor, *data):
    return struct.pack("<BBBHHBHHHHBB", 0, 0, image_type, 0, 0, 0, 0, 0, 2, 1, bits, descriptor) + bytes(data)


ROWS = {
    "tRNS, grey of 1 bit": (png_row(1, 0, [1, 0], [1]), [[255, 0], [0, 255]]),
    "tRNS, grey of 2 bits": (png_row(2, 0, [2, 1], [2]), [[170, 0], [85, 255]]),
    "tRNS, grey of 4 bits": (png_row(4, 0, [3, 15], [3]), [[51, 0], [255, 255]]),
    "tRNS, grey of 16 bits": (png_row(16, 0, [0x1234, 0x1235], [0x1234]), [[0x12, 0], [0x12, 255]]),
    "tRNS, colour of 8 bits": (png_row(8, 2, [1, 2, 3, 1, 2, 4], [1, 2, 3]), [[1, 2, 3, 0], [1, 2, 4, 255]]),
    "tRNS, colour of 16 bits": (
        png_row(16, 2, [0x101, 0x202, 0x303, 0x101, 0x202, 0x304], [0x101, 0x202, 0x303]),
        [[1, 2, 3, 0], [1, 2, 3, 255]],
    ),
    "grey and alpha of 16 bits": (png_row(16, 4, [0x1000, 0x2000, 0x3000, 0x4000]), [[16, 32], [48, 64]]),
    "PBM": (b"P1 2 1 0 1", [[255], [0]]),
    "PGM up to 15": (b"P2\n# a comment\n2 1 15 3 15", [[51], [255]]),
    "PGM of 16 bits": (b"P5 2 1 65535 \x40\x00\xff\xff", [[64], [255]]),
    "PPM as text": (b"P3 2 1 255 1 2 3 4 5 6", [[1, 2, 3], [4, 5, 6]]),
    "PPM of 16 bits": (b"P6 2 1 65535 " + bytes([255, 255, 0, 0, 0, 0] * 2), [[255, 0, 0]] * 2),
    "grey TGA": (tga_row(3, 8, 0, 5, 6), [[5], [6]]),
    "packed TGA": (tga_row(10, 24, 0, 0x81, 3, 2, 1), [[1, 2, 3]] * 2),
    "TGA with alpha": (tga_row(2, 32, 8, 3, 2, 1, 0, 3, 2, 1, 9), [[1, 2, 3, 0], [1, 2, 3, 9]]),
    "TGA with a spare byte": (tga_row(2, 32, 0, 3, 2, 1, 0, 3, 2, 1, 0), [[1, 2, 3]] * 2),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_samples_of_a_file(tmp_path, name):
    data, expected = ROWS[name]
    (tmp_path / "image").write_bytes(data)
    assert pixels_of(tmp_path, '"image"').tolist() == [expected]


@pytest.mark.parametrize(
    ("last", "expected"), [((90, 90, 90), [[30], [60], [90]]), ((90, 0, 0), [[30] * 3, [60] * 3, [90, 0, 0]])]
)
def test_a_gif_movie_is_grey_in_every_frame_or_in_none(tmp_path, last, expected):
    first, *rest = (Image.new("RGB", (2, 2), colour) for colour in ((30, 30, 30), (60, 60, 60), last))
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, duration=1000)
    textures, node, _ = textured(tmp_path, '"a.gif"', "MovieTexture")
    assert [textures.reference(node, time).load().pixels[0, 0].tolist() for time in (0, 1, 2)] == expected


def test_an_animated_gif_is_a_movie(tmp_path):
    first, *rest = (Image.new("RGB", (2, 2), colour) for colour in ("red", "lime", "blue"))
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, duration=[100, 300, 200])
    textures, node, _ = textured(tmp_path, '"a.gif"', "MovieTexture")
    assert textures.duration(node) == pytest.approx(0.6)
    assert [textures.reference(node, time).load().pixels[0, 0].argmax() for time in (0, 0.1, 0.39, 0.6, 0.05)] == [
        0,
        1,
        1,
        2,
        0,
    ]


def make_video(path, form, *options):
    """Ten frames at 25 a second, whose grey is 20 times their number."""
    frames = np.arange(0, 200, 20, dtype=np.uint8).repeat(32 * 32).tobytes()
    command = ["ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "gray", "-s", "32x32", "-r", "25", "-i", "-"]
    subprocess.run([*command, *options, "-q:v", "1", "-pix_fmt", "yuv420p", "-f", form, path], input=frames, check=True)


@needs_ffmpeg
@pytest.mark.parametrize("form", ["mpeg", "mpeg1video", "mp4"])
def test_a_video_gives_the_frame_of_a_time_forwards_and_back(tmp_path, form):
    make_video(tmp_path / "movie", form)
    textures, node, _ = textured(tmp_path, '"movie"', "MovieTexture")
    assert textures.duration(node) == pytest.approx(0.4)
    greys = [textures.reference(node, time).load().pixels.mean() for time in (0, 0.21, 0.4, 0.08)]
    assert greys == pytest.approx([0, 100, 180, 40], abs=5)


@needs_ffmpeg
def test_no_frame_of_a_video_with_uneven_times_is_repeated(tmp_path):
    make_video(tmp_path / "movie", "matroska", "-c:v", "mjpeg", "-strict", "-1", "-vf", "setpts=N*N")
    movie = Video(tmp_path / "movie", 10**6)
    assert [movie.frame(index).mean() for index in range(10)] == pytest.approx(range(0, 200, 20), abs=5)


@needs_ffmpeg
def test_a_video_is_read_by_an_ffmpeg_without_vsync_or_fps_mode(tmp_path, monkeypatch):
    make_video(tmp_path / "movie", "mpeg")
    wrapper = tmp_path / "ffmpeg"
    wrapper.write_text(
        f'#!/bin/sh\ncase "$*" in *-vsync*|*-fps_mode*) exit 8;; esac\nexec {shutil.which("ffmpeg")} "$@"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Video(tmp_path / "movie", 10**6).frame(5).mean() == pytest.approx(100, abs=5)


@needs_ffmpeg
def test_a_video_in_a_data_url(tmp_path):
    make_video(tmp_path / "movie", "mp4")
    url = "data:video/mp4;base64," + base64.b64encode((tmp_path / "movie").read_bytes()).decode()
    textures, node, _ = textured(tmp_path, f'"{url}"', "MovieTexture")
    assert textures.reference(node, 0.21).load().pixels.mean() == pytest.approx(100, abs=5)


@needs_ffmpeg
@pytest.mark.parametrize(
    "playlist",
    ["ffconcat version 1.0\nfile real.ts\n", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n#EXT-X-ENDLIST\n"],
)
def test_a_playlist_leads_ffmpeg_to_no_other_file(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    make_video(tmp_path / "real.ts", "mpegts")
    (tmp_path / "list.m3u8").write_text(playlist)
    textures, node, world = textured(tmp_path, '"list.m3u8"', "MovieTexture")
    assert (textures.reference(node).load(), textures.duration(node), codes(world)) == (None, -1, ["unusable-file"])


@pytest.mark.parametrize("packed", [False, True])
def test_sgi_intensity_with_alpha(tmp_path, packed):
    header = struct.pack(">HBBHHHH", 474, packed, 1, 3, 2, 1, 2).ljust(512, b"\0")
    runs = struct.pack(">4I", 528, 532, 4, 4) + bytes((0x82, 10, 20, 0, 0x82, 30, 40, 0))
    (tmp_path / "a.inta").write_bytes(header + (runs if packed else bytes((10, 20, 30, 40))))
    assert pixels_of(tmp_path, '"a.inta"').tolist() == [[[10, 30], [20, 40]]]


def noise(seed=0):
    """Grey, so that a GIF holds it exactly. It does not compress, so half of a file is half of the rows."""
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (64, 64), np.uint8))


def cut_short(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])


@pytest.mark.parametrize("form", ["JPEG", "GIF", "PNG"])
def test_a_truncated_image_gives_its_first_rows_and_a_warning(tmp_path, form):
    noise().save(tmp_path / "cut", form, interlace=False)
    with Image.open(tmp_path / "cut") as whole:
        expected = np.asarray(whole.convert("L"))
    cut_short(tmp_path / "cut", 0.6)
    textures, node, world = textured(tmp_path, '"absent", "cut"')
    assert (textures.reference(node).load().pixels[::-1, :, 0][:16] == expected[:16]).all()
    (warning,) = world.sink.diagnostics
    assert warning.code == "unusable-file" and "the part that can be read" in warning.message


def test_a_truncated_interlaced_gif_is_whole_but_coarser(tmp_path):
    noise().save(tmp_path / "cut.gif", interlace=True)
    cut_short(tmp_path / "cut.gif", 0.62)
    rows = pixels_of(tmp_path, '"cut.gif"')[::-1, :, 0]
    assert (rows[32:] == np.asarray(noise())[32::2].repeat(2, axis=0)).all()


def test_a_sound_image_is_preferred_to_a_damaged_one_before_it(tmp_path):
    noise().save(tmp_path / "cut.jpg")
    cut_short(tmp_path / "cut.jpg", 0.6)
    noise(1).save(tmp_path / "sound.png")
    assert (pixels_of(tmp_path, '"cut.jpg", "sound.png"')[::-1, :, 0] == noise(1)).all()


def test_an_image_that_ends_before_its_pixels_is_left_out(tmp_path):
    noise().save(tmp_path / "cut.png")
    cut_short(tmp_path / "cut.png", 0.0105)
    textures, node, world = textured(tmp_path, '"cut.png"')
    assert textures.reference(node).load() is None
    assert [diagnostic.message for diagnostic in world.sink.diagnostics] == ["'cut.png' is a damaged image"]


@pytest.mark.parametrize("form", ["GIF", "PNG"])
def test_a_truncated_animation_keeps_its_whole_frames(tmp_path, form):
    noise().save(tmp_path / "cut", form, save_all=True, append_images=[noise(1), noise(2)], duration=500)
    cut_short(tmp_path / "cut", 0.85)
    textures, node, world = textured(tmp_path, '"cut"', "MovieTexture")
    assert textures.duration(node) == 1
    for time, seed in ((0.7, 1), (0.2, 0)):
        assert (textures.reference(node, time).load().pixels[::-1, :, 0] == noise(seed)).all()
    assert [diagnostic.code for diagnostic in world.sink.diagnostics] == ["unusable-file"]
