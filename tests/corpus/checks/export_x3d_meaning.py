"""X_ITE finds the same nodes, values and routes in a world's X3D export as in its upgrade, for a sample of worlds."""

import shutil
import zlib
from collections import Counter

from tests.chromium import chromium, only_loopback, web_server
from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.checks.site_in_x_ite import PAGE
from tests.corpus.checks.upgrade import errors_in
from tests.corpus.upgrading import dialect_of, lacking
from tests.support import vrml
from vrmltool.language.schema import VRML97
from vrmltool.web.player import find_player

ONE_IN = 8
LEAST_ANSWERED = 0.8
# VRML97's fields are compared, also by X3D's names.
FIELDS = {name: [each for each, spec in kind.fields.items() if spec.holds_value] for name, kind in VRML97.items()}
FIELDS = {name: [*fields, "children", "enabled"] for name, fields in FIELDS.items()}
# X_ITE gives a VRML97 file X3D's defaults for the first two, and the export may leave out the others.
NOT_COMPARED = {"NavigationInfo.type", "CylinderSensor.diskAngle", "bboxSize", "FontStyle.style"}
# This gives a line for each value. Timers and Scripts are not started, so that nothing moves, and no PROTO is fetched.
DESCRIBE = """async ([text, fields, skipped]) => {
  await X3D();
  const browser = X3D.getBrowser(), lines = [], numbers = new Map(), C = X3D.X3DConstants;
  browser.endUpdate();
  await browser.loadComponents(browser.getProfile("Immersive"));
  for (const type of ["TimeSensor", "Script"]) browser.getConcreteNode(type).prototype.initialize = () => {};
  X3D.X3DExternProtoDeclaration.prototype.requestImmediateLoad = async () => {};
  const late = new Promise(resolve => setTimeout(resolve, 20000, null));
  const scene = await Promise.race([browser.createX3DFromString(text).catch(() => null), late]);
  const rounded = text => text.replace(/-?[\\d.]+(e[-+]?\\d+)?/g, each => String(+(+each).toPrecision(4) || 0));
  const values = (holder, label, names) => {
    for (const field of holder.getFields()) {
      const name = field.getName(), place = `${label}.${name}`;
      for (const joined of field.getReferences()) lines.push(`${place} IS ${joined.getName()}`);
      const isOwn = !names || holder.getUserDefinedFields().has(name);
      if (!(isOwn || names.includes(name)) || skipped.includes(place) || skipped.includes(name)) continue;
      if (!field.isInitializable()) lines.push(place);
      else if (field.getType() === C.SFNode) visit(field.getValue(), place);
      else if (field.getType() === C.MFNode) for (const each of field) visit(each?.getValue(), place);
      else lines.push(`${place} ${rounded(field.toString().replace(/\\s*\\w+script\\s*:/gi, ""))}`);
    }
  };
  const visit = (node, place) => {
    const isNew = node && !numbers.has(node);
    if (isNew) numbers.set(node, numbers.size);
    lines.push(`${place} ${node?.getTypeName()} ${numbers.get(node)}`);
    if (isNew) values(node, node.getTypeName(), fields[node.getTypeName()]);
  };
  const scope = context => {
    for (const each of context.externprotos) values(each, each.getName());
    for (const each of context.protos) values(each, each.getName()), scope(each.getBody());
    for (const each of context.rootNodes) visit(each?.getValue(), "root");
    for (const each of context.routes) {
      const [from, to] = [each.getSourceNode(), each.getDestinationNode()];
      const [sent, received] = [from.getField(each.getSourceField()), to.getField(each.getDestinationField())];
      lines.push(`ROUTE ${numbers.get(from)}.${sent.getName()} TO ${numbers.get(to)}.${received.getName()}`);
    }
  };
  if (scene) scope(scene);
  scene?.setLive(false);
  return scene && lines;
}"""


def run(world, folder, scratch):
    if zlib.crc32(bytes(world.relative_to(folder))) % ONE_IN or dialect_of(world) is None or errors_in(world):
        return Result(SKIPPED)
    texts = vrml("upgrade", world).stdout, vrml("export", world, "--format", "x3d", "-o", "-").stdout
    return Result("sampled", data=texts)


def compared(page, texts):
    upgraded, exported = (page.evaluate(DESCRIBE, [text, FIELDS, sorted(NOT_COMPARED)]) for text in texts)
    if upgraded is None:
        return Result("upgrade refused")
    if exported is None:
        return Result("export refused", failed=True)
    for old, new in zip([*upgraded, "the end"], [*exported, "the end"], strict=False):
        if old != new:
            return Result("differs", f"{old[:150]!r} became {new[:150]!r}", failed=True)
    return Result("same")


def conclude(results, report):
    """One page does all the comparisons, as Chromium takes longer to start than X_ITE does to read a world."""
    shutil.copytree(find_player(None), report / "x3d" / "x_ite", dirs_exist_ok=True)
    (report / "x3d" / "x_ite.html").write_text(PAGE)
    with web_server(report.resolve() / "x3d") as server, chromium() as browser:
        page = browser.new_page()
        only_loopback(page)
        page.goto(f"{server.url}/x_ite.html")
        verdicts = {world: compared(page, result.data) for world, result in results.items() if result.data}
    for world, verdict in verdicts.items():
        if verdict.failed:
            print(f"FAILED {CHECK.name}: {world}: {verdict.outcome}: {verdict.detail}")
    counts = Counter(verdict.outcome for verdict in verdicts.values())
    print(f"{CHECK.name}: {dict(counts)}")
    return counts["same"] >= LEAST_ANSWERED * len(verdicts) and not any(each.failed for each in verdicts.values())


CHECK = Check("export, X3D in X_ITE", run, quick=False, needs=lambda: lacking("chromium", "npm"), conclude=conclude)
