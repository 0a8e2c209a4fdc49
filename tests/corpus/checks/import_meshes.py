"""Each mesh file imports visibly, with the area and the colours that trimesh or assimp finds, or says what it lost.

The files are those of the folder meshes/, in the corpus folder or beside it. A loss, which gives exit 1, excuses a
difference, and an ordinary warning does not. Three things cannot be judged by the peers, and are listed as notes: a
pose and a texture's transform, which trimesh does not apply, and vertices without a colour among coloured ones.
"""

import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import trimesh

import vrmltool
from tests.corpus.check import SKIPPED, Check, Result
from tests.support import vrml
from tests.tools.import_mesh.measures import SIZE_TOLERANCE, measures

SUFFIXES = (".obj", ".ply", ".stl", ".gltf", ".glb")
COLOUR_TOLERANCE = 3 / 255  # trimesh keeps glTF's linear colours in eight bits.
GREY = (0.8, 0.8, 0.8)  # VRML's colour for a face that the file gives none.
UNNAMED = (None, "material", "DefaultMaterial")  # assimp makes these up for faces that have no material.
POSES = ("morph targets", "a skinned mesh")


def srgb(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def face_colours(mesh, is_linear):
    """The RGB of each face of a trimesh mesh. A texture is looked up at the face's middle."""
    visual = mesh.visual
    shown = srgb if is_linear else np.asarray
    if visual.kind == "vertex":
        return shown(visual.vertex_colors[mesh.faces, :3] / 255).mean(axis=1)
    if visual.kind == "face":
        return visual.face_colors[:, :3] / 255
    if visual.kind is None:
        return GREY
    material = visual.material
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    if image and visual.uv is not None and min(image.size) > 2:  # trimesh makes up an image of 2 by 2 where none is.
        pixels = np.asarray(image.convert("RGB"))[::-1] / 255
        columns, rows = (visual.uv[mesh.faces].mean(axis=1) % 1 * image.size).astype(int).T
        return pixels[rows % image.height, columns % image.width]
    if (material.main_color == trimesh.visual.color.DEFAULT_COLOR).all():
        # The file states no colour. For a glTF material of its own, the default is white.
        is_own = isinstance(material, trimesh.visual.material.PBRMaterial) and material.name not in UNNAMED
        return (1, 1, 1) if is_own else GREY
    factor = material.main_color[:3] / 255
    if "color" in visual.vertex_attributes:
        colours = trimesh.visual.to_rgba(visual.vertex_attributes["color"])
        return shown(factor * colours[mesh.faces, :3] / 255).mean(axis=1)
    return shown(factor)


def area_and_colour(path, is_linear):
    """The area of a file's faces by trimesh, and their mean colour by area."""
    total_area = 0
    weighted_colours = np.zeros(3)
    for mesh in trimesh.load_scene(path, process=False).dump():
        if isinstance(mesh, trimesh.Trimesh):
            total_area += mesh.area
            weighted_colours += (mesh.area_faces[:, None] * face_colours(mesh, is_linear)).sum(axis=0)
    return total_area, weighted_colours / (total_area or 1)


def peer_answers(mesh, scratch):
    """The area and the colour by each peer that can read the file. assimp's are taken from its conversion to glTF."""
    converted = scratch / "assimp.glb"
    steps = ("--triangulate", "--embed-textures", "--remove-redundant-materials")
    subprocess.run(["assimp", "export", mesh, converted, "-fglb2", *steps], capture_output=True, check=False)
    if converted.exists():  # trimesh would prefer this extension, which it converts roughly, to the plain colour.
        converted.write_bytes(converted.read_bytes().replace(b"pbrSpecularGlossiness", b"PBRSPECULARGLOSSINESS"))
    answers = []
    for path in (mesh, converted):
        try:
            answers.append(area_and_colour(path, is_linear=mesh.suffix.lower() in (".gltf", ".glb")))
        except Exception:  # trimesh has no one exception for a file that it cannot read.
            continue
    return answers


def is_visible(world):
    picture = np.asarray(vrmltool.render(world, size=(64, 64), background="transparent").convert("RGBA"))
    return picture[:, :, 3].any()


def judged(mesh, scratch):
    world = scratch / "imported.wrl"
    ran = vrml("import", mesh, "-o", world)
    answers = peer_answers(mesh, scratch)
    if not world.exists():
        has_faces = any(area for area, _ in answers)
        return Result("refused", ran.stderr.strip().splitlines()[-1], failed=has_faces or not answers)
    if vrml("validate", "--strict", world).exit_code:
        return Result("not valid", failed=True)
    if not is_visible(world):
        return Result("invisible", failed=True)
    if ran.exit_code:
        return Result("names a loss", ran.stderr.strip().splitlines()[-1])
    if not answers:
        return Result("no peer reads it", failed=True)

    ours = measures(world)
    areas = [area for area, _ in answers]
    if not np.isclose(areas, ours.area, rtol=SIZE_TOLERANCE, atol=0).any():
        is_posed = any(pose in ran.stderr for pose in POSES)
        outcome = "is posed" if is_posed else "area differs"
        return Result(
            outcome, f"the area is {ours.area:g}, and the peers find {np.round(areas, 6)}", failed=not is_posed
        )
    colours = np.array([colour for _, colour in answers])
    if np.abs(colours - ours.colours[:3]).max(axis=1).min() > COLOUR_TOLERANCE:
        detail = f"the mean colour is {ours.colours[:3].round(3)}, and the peers find {colours.round(3).tolist()}"
        if b"KHR_texture_transform" in mesh.read_bytes():
            return Result("has a texture's transform", detail)
        if "only some of the vertices have a colour" in ran.stderr:
            return Result("is partly coloured", detail)
        return Result("colours differ", detail, failed=True)
    return Result("agrees")


def prepare(folder, report):
    mesh_folder = folder / "meshes" if (folder / "meshes").is_dir() else folder.parent / "meshes"
    results = []
    for mesh in sorted(mesh_folder.rglob("*")):
        if mesh.suffix.lower() in SUFFIXES:
            with tempfile.TemporaryDirectory() as scratch:
                result = judged(mesh, Path(scratch))
            if result.outcome != "agrees":
                mark = "FAILED" if result.failed else "note"
                print(f"{mark} import, meshes: {mesh.relative_to(mesh_folder)}: {result.outcome}: {result.detail}")
            results.append(result)
    counts = Counter(result.outcome for result in results)
    print(f"import, meshes: {len(results)} files in {mesh_folder}: {dict(counts.most_common())}")
    return not any(result.failed for result in results)


CHECK = Check(
    "import, meshes",
    lambda *_: Result(SKIPPED),  # The work is on mesh files, and not on each world.
    quick=False,
    needs=lambda: None if shutil.which("assimp") else "assimp",
    prepare=prepare,
)
