import numpy as np
from PIL import Image, ImageSequence

from vrmltool.tools.render.files.animations import FrameSequence, write_apng
from vrmltool.tools.render.files.destination import is_our_picture
from vrmltool.tools.render.files.stills import as_png


def test_frames_that_need_several_data_chunks_come_back_whole(tmp_path):
    noise = np.random.default_rng(1).integers(0, 256, (2, 200, 200, 3), np.uint8)
    images = [Image.fromarray(pixels) for pixels in noise]
    assert as_png(images[0]).count(b"IDAT") > 1
    write_apng(path := tmp_path / "noise.apng", FrameSequence(images, 2, (200, 200), 10))
    with Image.open(path) as animation:
        assert (np.array([np.asarray(frame) for frame in ImageSequence.Iterator(animation)]) == noise).all()
    assert is_our_picture(path)
