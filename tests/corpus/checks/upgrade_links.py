"""The folder is upgraded as a whole, and every link that worked in it still leads to the same file and node."""

import shutil

from tests.corpus.check import SKIPPED, Check, Result
from tests.support import load, vrml
from vrmltool.common.diagnostics import WorldError
from vrmltool.files.folders import files_under
from vrmltool.model.loading import ReadOptions
from vrmltool.model.loading.url_targets import targets


def upgraded_folder(report):
    return report.resolve() / "upgraded"


def prepare(folder, report):
    shutil.rmtree(new := upgraded_folder(report), ignore_errors=True)
    vrml("upgrade", folder, "-o", new, "--quiet")
    old_files, new_files = ({path.relative_to(top) for path in files_under(top)} for top in (folder, new))
    print(f"upgrade: {len(old_files & new_files):,} of {len(old_files):,} files are in the upgraded folder")
    return old_files <= new_files


def viewpoint_in(path, name, top):
    """The position of the Viewpoint that a fragment names, as its name may have changed."""
    try:
        node = load(path, ReadOptions(root=top)).scene.names.get(name)
    except WorldError:
        return None
    return tuple(round(each, 3) for each in node["position"]) if node and node.kind.name == "Viewpoint" else None


def working_links(path, top):
    """What the loader finds, which shares no code with the upgrade's own search for URLs."""
    world, found = load(path, ReadOptions(root=top)), set()
    for scope in world.scene.scopes():
        for node in scope.nodes:
            for field in (
                name for name in node.values if name.lower().endswith("url") and node.kind.fields[name].resource
            ):
                for target in targets(world.files.resolver, node, field):
                    address, _, name = target.url.partition("#")
                    file = target.path if address else path
                    if file and file.is_relative_to(top):
                        found.add((file.relative_to(top), viewpoint_in(file, name, top) if name else None))
        found |= {
            (each.definition.file.path.relative_to(top), each.definition.name)
            for each in scope.prototypes
            if each.definition and not each.body and each.definition.file.path.is_relative_to(top)
        }
    return found


def run(world, folder, scratch, report):
    try:
        before = working_links(world, folder)
    except WorldError:
        return Result(SKIPPED)
    new = upgraded_folder(report)
    after = working_links(new / world.relative_to(folder), new)
    files = {file for file, _ in after}
    if broken := [(file, node) for file, node in before - after if node is not None or file not in files]:
        return Result("link broken", f"{broken[0][0]} {broken[0][1] or ''}", failed=True)
    return Result("links kept" if before else "no links")


CHECK = Check("upgrade, links", run, quick=False, prepare=prepare)
