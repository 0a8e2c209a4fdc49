"""An X3D file has the box that X_ITE gives it, unless it needs a component that we lack.

X_ITE is the pinned player without our patches, and reads the original. Both sides measure the vertices of the shapes
that are shown, after Inlines have loaded and Scripts have started. What depends on a font, a viewer or a clock is held
still on both sides, so that no file is left out for it:

- A Text counts as the point at its origin, because the two programs have different fonts.
- A Billboard is not turned, and an LOD shows its first level.
- No TimeSensor runs, and no sensor sees a viewer.

X_ITE's boxes are kept in the report folder, and asked for again when a file or the question changes.
"""

import gzip
import hashlib
import json
import math
import re
import shutil
from functools import cache
from urllib.parse import quote

import numpy as np
from playwright.sync_api import Error as BrowserError

from tests.chromium import chromium, only_loopback, web_server
from tests.corpus.check import Check, Result
from tests.corpus.checks.site_in_x_ite import PAGE
from tests.corpus.upgrading import lacking
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.files.folders import files_under
from vrmltool.language.schema import NodeType, Trait, x3d
from vrmltool.model.loading import ReadOptions, load_world
from vrmltool.model.snapshot import Draws
from vrmltool.runtime.scripting.engines import Engines
from vrmltool.runtime.simulation import Simulation
from vrmltool.web.player import find_player

X3D_SUFFIXES = (".x3d", ".x3dv", ".x3dz", ".x3dvz")
LEAST_SAME = 0.95
LEAST_ANSWERED = 0.9
TOLERANCE = 0.01  # This share of the diagonal allows for round shapes that are cut into other faces.
# We lack these components, and they make or place shapes. A file is compared if it needs only others that we lack, such
# as Shaders, because those leave its box alone.
LACKING_COMPONENTS = {"DIS", "Geospatial", "Layout", "ParticleSystems", "RigidBodyPhysics", "VolumeRendering"}
# X_ITE's own component is no part of X3D, so our table lacks its nodes. This is the one of them that makes shapes.
X_ITES_OWN = "InstancedShape"
NODE_TYPE = re.compile(r"<([A-Z]\w*)|\b([A-Z]\w*)\s*\{")

MEASURE = """async url => {
  await X3D();
  const browser = X3D.getBrowser(), C = X3D.X3DConstants, pause = time => new Promise(done => setTimeout(done, time));
  browser.setBrowserOption("MaximumFrameRate", 20);
  browser.getConcreteNode("TimeSensor").prototype.initialize = () => {};
  const late = pause(20000).then(() => "it took too long");
  const scene = await Promise.race([browser.createX3DFromURL(new X3D.MFString(url)).catch(String), late]);
  if (typeof scene === "string") return { refusal: scene };
  await pause(150);
  for (let waited = 0; browser.getLoadingObjects().size && waited < 60; waited++) await pause(50);
  const prototypeOf = type => browser.getConcreteNode(type).prototype;
  prototypeOf("LOD").getShapes = function (shapes, matrix) {
    return X3D.X3DCast(C.X3DChildNode, this._children[0])?.getShapes(shapes, matrix);
  };
  const shapes = [], low = [Infinity, Infinity, Infinity], high = low.map(number => -number);
  const gather = node => {
    const child = X3D.X3DCast(C.X3DChildNode, node), layers = X3D.X3DCast(C.LayerSet, node);
    if (layers) for (const layer of layers._layers) for (const held of layer?.children ?? []) gather(held);
    else if (child && child._visible?.getValue() !== false) child.getShapes(shapes, new X3D.Matrix4());
  };
  for (const root of scene.rootNodes) gather(root);
  for (const { shapeNode, modelMatrix } of shapes) {
    const geometry = shapeNode.getGeometry(), vertices = geometry?.getVertices().getValue() ?? [];
    const isText = geometry?.getTypeName() === "Text" && [...geometry._string].some(line => line.trim());
    const numbers = isText ? [0, 0, 0, 1] : vertices.slice(0, geometry?.getVertices().length);
    for (let at = 0; at < numbers.length; at += 4) {
      const weight = numbers[at + 3];
      const point = new X3D.Vector3(numbers[at] / weight, numbers[at + 1] / weight, numbers[at + 2] / weight);
      [...modelMatrix.multVecMatrix(point)].forEach((number, axis) => {
        low[axis] = Math.min(low[axis], number);
        high[axis] = Math.max(high[axis], number);
      });
    }
  }
  scene.setLive(false);
  return { box: low[0] < Infinity ? [...low, ...high] : null };
}"""


def x3d_files(folder):
    return [file for file in files_under(folder) if file.name.lower().endswith(X3D_SUFFIXES)]


def lacking_components(file):
    """The components that we lack among those of the file's nodes, which are found without our reader."""
    data = file.read_bytes()
    text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("latin-1")
    names = {in_xml or classic for in_xml, classic in NODE_TYPE.findall(text)}
    needed = {x3d.node_types()[name].component for name in names & x3d.node_types().keys()}
    return (needed & LACKING_COMPONENTS) | ({"X_ITE"} if X_ITES_OWN in names else set())


def key_of(file):
    return hashlib.sha256(bytes(file) + file.read_bytes() + MEASURE.encode()).hexdigest()


def prepare(folder, report):
    """One browser answers for all the files, as Chromium takes longer to start than X_ITE does to read one."""
    stored = report / "x3d_boxes.json"
    answers = json.loads(stored.read_text()) if stored.exists() else {}
    unanswered = [file for file in x3d_files(folder) if "box" not in answers.get(key_of(file), {})]
    wanted = [file for file in unanswered if not lacking_components(file)]
    if not wanted:
        return True
    top = report.resolve() / "x3d_boxes"
    shutil.copytree(find_player(None), top / "x_ite", dirs_exist_ok=True)
    (top / "x_ite.html").write_text(PAGE)
    (top / "files").unlink(missing_ok=True)
    (top / "files").symlink_to(folder)
    with web_server(top) as server, chromium(shell=True) as browser:
        page = browser.new_page()
        only_loopback(page)
        page.goto(f"{server.url}/x_ite.html")
        for file in wanted:
            try:
                answer = page.evaluate(MEASURE, f"{server.url}/files/{quote(file.relative_to(folder).as_posix())}")
            except BrowserError as error:
                answer = {"refusal": error.message}
            # A file that never finishes loading would make each later one wait.
            if "refusal" in answer or page.evaluate("X3D.getBrowser().getLoadingObjects().size"):
                page.goto(f"{server.url}/x_ite.html")
            answers[key_of(file)] = answer
            stored.write_text(json.dumps(answers))
    return True


@cache
def stored_answers(report):
    return json.loads((report / "x3d_boxes.json").read_text())


def hold_still(scene):
    for scope in scene.scopes():
        for node in scope.nodes:
            kind = node.kind
            if kind.name == "TimeSensor" or Trait.REGION_SENSOR in kind.traits:
                node.store("enabled", False)
            elif Trait.BILLBOARD in kind.traits:
                node.kind = NodeType("Group", kind.role, *kind.fields.values(), traits=[Trait.GROUP])


def our_box(file, folder):
    world = load_world(file, Sink(), ReadOptions(root=folder))
    hold_still(world.scene)
    with Simulation(world, engines=Engines()) as simulation:
        draws = simulation.view(simulation.views.for_measuring(simulation.camera())).draws
    points = [draw.matrix[:3, 3] for draw in draws if draw.geometry.kind.name == "Text"]
    if others := Draws(draw for draw in draws if draw.geometry.kind.name != "Text"):
        points += list(others.bounds)
    return [*np.min(points, axis=0), *np.max(points, axis=0)] if points else None


def are_alike(ours, theirs):
    if ours is None or theirs is None:
        return ours is theirs
    allowed = TOLERANCE * math.dist(theirs[:3], theirs[3:]) + 1e-5
    return bool(np.abs(np.subtract(ours, theirs)).max() <= allowed)


def spelt(box):
    return " ".join(f"{number:.4g}" for number in box) if box else "nothing"


def run(file, folder, scratch, report):
    if lacking_components(file):
        return Result("needs a component that we lack")
    answer = stored_answers(report)[key_of(file)]
    if "refusal" in answer:
        return Result("X_ITE cannot read it", " ".join(answer["refusal"].split())[:200])
    try:
        ours = our_box(file, folder)
    except WorldError as error:
        return Result("different", f"we refuse it: {error.diagnostic.message}")
    if not are_alike(ours, answer["box"]):
        return Result("different", f"{spelt(ours)} against {spelt(answer['box'])}")
    return Result("same" if ours else "both empty")


def conclude(results, report):
    """A file in which neither program finds a shape shows nothing of our reader, so it does not count."""
    outcomes = [result.outcome for result in results.values()]
    same, different, unread = map(outcomes.count, ("same", "different", "X_ITE cannot read it"))
    compared = same + different
    if compared:
        print(f"{CHECK.name}: {same} of {compared} agree, which is {same / compared:.1%}")
    return same >= LEAST_SAME * compared and compared >= LEAST_ANSWERED * (compared + unread)


CHECK = Check(
    "X3D, by X_ITE",
    run,
    quick=False,
    needs=lambda: lacking("chromium", "npm"),
    prepare=prepare,
    conclude=conclude,
    files=x3d_files,
)
