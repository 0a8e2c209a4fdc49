// The extension and its language client against the real `vrml`, which must be on PATH.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, beforeEach, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");

const { editor, fileUri, vscode } = require("./editor.js");
const extension = require("../src/extension.js");

const TEXT = "#VRML V2.0 utf8\nShape { appearance Appearance { material Material { difuseColor 1 0 0 } } }\n";
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "vrml-"));
const world = path.join(folder, "-a b; $(c) 'é' &.wrl");
const document = { uri: fileUri(world), languageId: "vrml", version: 1, getText: () => TEXT };
const context = { subscriptions: [] };
let diagnostics;

before(async () => {
  fs.writeFileSync(world, TEXT);
  editor.folder = folder;
  vscode.workspace.textDocuments.push(document);
  diagnostics = once(editor, "diagnostics");
  await extension.activate(context);
  assert.deepEqual(editor.errors, []);
});

beforeEach(() => {
  editor.errors = [];
  editor.setting = "";
});

after(async () => {
  await extension.deactivate();
  for (const subscription of context.subscriptions) subscription.dispose();
  fs.rmSync(folder, { recursive: true });
});

async function view(file) {
  const opened = once(editor, "opened");
  await editor.commands["vrml.view"](fileUri(file));
  assert.deepEqual(editor.errors, []);
  return (await opened)[0];
}

test("a fault is marked", async () => {
  const [[fault]] = await diagnostics;
  assert.match(fault.message, /no field 'difuseColor'/);
  assert.deepEqual(fault.range.start, { line: 1, character: TEXT.split("\n")[1].indexOf("difuse") });
});

test("fields are completed", async () => {
  const { token } = new vscode.CancellationTokenSource();
  const list = await editor.completer.provideCompletionItems(document, { line: 1, character: 8 }, token, {});
  assert.ok(list.items.some((item) => item.label === "geometry"));
});

test("a world with any name is served, by one process", async () => {
  const address = await view(world);
  assert.match(address, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  assert.equal((await fetch(address)).status, 200);
  assert.equal(await view(world), address);
});

test("a failure of vrml view is shown, with no link that the file has chosen", async () => {
  await editor.commands["vrml.view"](fileUri(path.join(folder, "[gone](command:x).wrl")));
  assert.match(editor.errors[0], /\[gone\] \(command:x\)\.wrl/);
});

test("the server of a view ends with an editor that is killed", async () => {
  const script = `
    const { Views } = require("../src/views.js");
    const { findProgram } = require("../src/program.js");
    new Views(() => {}).addressOf(findProgram(""), process.argv[1]).then(console.log);`;
  const host = spawn(process.execPath, ["-e", script, world], { cwd: __dirname });
  const address = String(await once(host.stdout, "data"));
  const isServed = () => fetch(address).then(Boolean, () => false);
  assert.ok(await isServed());
  host.kill("SIGKILL");
  for (let tries = 0; await isServed(); tries++) {
    assert.ok(tries < 100, "the server still runs");
    await sleep(100);
  }
});

test("a wrong setting is named, and a restart recovers from it", async () => {
  editor.setting = path.join(folder, "vrml");
  await editor.commands["vrml.restart"]();
  assert.match(editor.errors[0], /vrml\.path must be the full path/);

  editor.setting = "";
  await editor.commands["vrml.restart"]();
  const [found] = await once(editor, "diagnostics");
  assert.match(found[0].message, /difuseColor/);
});

test("the server's own messages hold no link either", async () => {
  fs.writeFileSync(path.join(folder, "vrml.toml"), '"[go](command:x)" = 1\n');
  await editor.commands["vrml.restart"]();
  await once(editor, "diagnostics");
  assert.match(editor.errors[0], /\[go\] \(command:x\)/);
});
