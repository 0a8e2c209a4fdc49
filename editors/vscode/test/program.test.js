// Which program is run, and which folder it may read.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { afterEach, beforeEach, test } = require("node:test");

const manifest = require("../package.json");
const { findProgram } = require("../src/program.js");
const { holdsHome } = require("../src/views.js");

let home;

beforeEach(() => {
  home = fs.mkdtempSync(path.join(os.tmpdir(), "vrml-"));
  for (const name of ["PIPX_BIN_DIR", "UV_TOOL_BIN_DIR", "XDG_BIN_HOME", "XDG_DATA_HOME"]) delete process.env[name];
  Object.assign(process.env, { HOME: home, PATH: path.join(home, "on-path") });
  process.chdir(home);
});

afterEach(() => fs.rmSync(home, { recursive: true }));

function install(folder, mode = 0o755) {
  const program = path.join(home, folder, "vrml");
  fs.mkdirSync(path.dirname(program), { recursive: true });
  fs.writeFileSync(program, "", { mode });
  return program;
}

test("the setting wins over PATH, and PATH over the folders of pipx and uv", () => {
  assert.equal(install(".local/bin"), findProgram(""));
  process.env.UV_TOOL_BIN_DIR = path.join(home, "uv");
  assert.equal(install("uv"), findProgram(""));
  assert.equal(install("on-path"), findProgram(""));
  assert.equal(install("own"), findProgram("~/own/vrml"));
});

test("without a program, the user is told how to install it", () => {
  install("on-path", 0o644);
  assert.throws(() => findProgram(""), /"pipx install \." .* in a checkout/);
});

test("a workspace cannot choose the program", () => {
  install(".");
  install("bin");
  process.env.PATH = ["", ".", "bin"].join(path.delimiter);
  assert.throws(() => findProgram(""), /not found/);
  assert.throws(() => findProgram("bin/vrml"), /full path/);
  assert.equal(manifest.contributes.configuration.properties["vrml.path"].scope, "machine");
});

test("the home folder is too wide for a root under any name", () => {
  for (const folder of ["real/worlds", "other"]) fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync("real", "link");
  for (const homeName of ["real", "link"]) {
    process.env.HOME = path.join(home, homeName);
    const tooWide = [".", "real", "link", "link/worlds", "other"].filter((name) => holdsHome(path.join(home, name)));
    assert.deepEqual(tooWide, [".", "real", "link"]);
  }
});
