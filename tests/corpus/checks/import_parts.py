"""Export and then import keeps each part's area, box and colours, and the result passes `validate --strict`.

Both steps take the file as a KiCad part. What is made of faces alone has to pass that profile too.
"""

from tests.corpus.check import SKIPPED, Check, Result
from tests.support import vrml
from tests.tools.import_mesh.measures import differences, measures

PART = ("--unit", "2.54mm", "--up", "z")
FORMATS = ("stl", "ply", "obj", "glb")


def run(world, folder, scratch):
    if "parts" not in (folder.name, *world.relative_to(folder).parts[:1]) and folder.parent.name != "parts":
        return Result(SKIPPED)
    for kind in FORMATS:
        original = measures(world, folder, textured=kind != "ply")
        mesh, imported = scratch / f"part.{kind}", scratch / f"{kind}.wrl"
        if vrml("export", world, "-o", mesh, "--root", folder, *PART).exit_code > 1:
            return Result("not exported", kind, failed=True)
        if not original.area and kind != "glb":  # The others hold no lines.
            continue
        if (ran := vrml("import", mesh, "-o", imported, *PART)).exit_code:
            return Result("not imported", f"{kind}: {ran.stderr[-300:]}", failed=True)
        result = measures(imported)
        if wrong := differences(original, result, has_colours=kind != "stl", has_lines=kind == "glb"):
            return Result("differs", f"{kind}: {wrong}", failed=True)
        profile = () if result.has_lines or "Texture" in imported.read_text() else ("--profile", "kicad")
        if (ran := vrml("validate", "--strict", *profile, imported)).exit_code:
            return Result("not valid", f"{kind}: {ran.output[:300]}", failed=True)
    return Result("kept" if original.area else "kept in glTF, as it has no faces")


CHECK = Check("import, parts", run, quick=False)
