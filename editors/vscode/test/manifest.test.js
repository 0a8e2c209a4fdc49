// The extension is released together with the program.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");

const manifest = require("../package.json");

test("the extension has the version of the Python package", () => {
  const project = fs.readFileSync(require.resolve("../../../pyproject.toml"), "utf-8");
  assert.equal(manifest.version, project.match(/^version = "(.*)"/m)[1]);
});
