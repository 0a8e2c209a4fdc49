"""Every world renders, and none that has geometry and leaves the camera to us comes out empty."""

import re

from PIL import Image

from tests.corpus.check import Check, Result
from tests.support import load, vrml
from vrmltool.model.loading import ReadOptions
from vrmltool.runtime.scripting import simulate

SIZE = "160x120"
EMPTY = re.compile(r"warning\[empty-picture\]: (.*)")


def run(world, folder, scratch):
    picture = scratch / "picture.png"
    ran = vrml("render", world, "--root", folder, "--size", SIZE, "-o", picture)
    if ran.exit_code not in (0, 1):
        return Result(f"exit {ran.exit_code}", ran.stderr.strip()[-300:], failed=True)
    if not picture.exists():
        return Result("refused", failed=ran.exit_code == 0)
    said = EMPTY.search(ran.stderr)
    if said and "no geometry" in said[1]:
        return Result("no geometry")
    if said and "transparent or has no area" in said[1]:
        return Result("nothing that can show", "by the standard")
    if said is None and not is_one_colour(picture):
        return Result("drawn")
    if said and "viewpoint shows none" in said[1] and has_viewpoint(world, folder):
        return with_other_options("looks away", world, folder, picture, "--camera", "fit")
    if said and "colour of the background" in said[1]:
        return with_other_options("as its background", world, folder, picture, "--camera", "fit")
    if said is None and has_viewpoint(world, folder):
        return with_other_options("one surface fills it", world, folder, picture, "--camera", "fit")
    return Result("empty", said[1] if said else "the picture has one colour", failed=True)


def with_other_options(outcome, world, folder, picture, *options):
    """The picture that the standard prescribes is empty. The options that the warning names must show something."""
    vrml("render", world, "--root", folder, "--size", SIZE, "-o", picture, "--background", "#f0f", *options)
    return Result("empty", outcome, failed=True) if is_one_colour(picture) else Result(outcome, "by the standard")


def has_viewpoint(world, folder):
    with simulate(load(world, ReadOptions(root=folder))) as simulation:
        return simulation.bound.viewpoint is not None


def is_one_colour(picture):
    with Image.open(picture) as image:
        return image.getcolors(1) is not None


CHECK = Check("render", run)
