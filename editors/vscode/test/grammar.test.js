// The grammar, read by the same two libraries as in VS Code.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { before, test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const VRML97 = "#VRML V2.0 utf8\n";
let grammar;

before(async () => {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const loadGrammar = async () => require("../syntaxes/vrml.tmLanguage.json");
  grammar = await new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar }).loadGrammar("source.vrml");
});

/** Return the scopes of the token that holds the last occurrence of `part`. The token must hold all of it. */
function scopesOf(text, part) {
  let state = textmate.INITIAL;
  let found;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    const start = line.lastIndexOf(part);
    if (start >= 0) found = tokens.find((token) => token.startIndex <= start && start + part.length <= token.endIndex);
    state = ruleStack;
  }
  assert.ok(found, `no token holds ${part} in ${text}`);
  return found.scopes;
}

function assertScopes(text, expected) {
  for (const [part, scope] of Object.entries(expected)) {
    const innermost = scopesOf(text, part).at(-1);
    assert.ok(innermost.startsWith(scope), `${part} is ${innermost}, not ${scope}`);
  }
}

test("VRML97", () => {
  const text = `${VRML97}PROTO Lamp [ exposedField SFColor tint -1.5e-3 0x1F 1.#INF ] { Group { } }
    DEF Door-2 Madeup { on TRUE colour IS shade children USE Knob url "a#b.wrl" } # note
    Shape
    { } lower{ USEFUL 7 }
    ROUTE Clock.time TO Hinge.set_angle`;
  assertScopes(text, {
    "#VRML V2.0 utf8": "keyword.other.header",
    PROTO: "keyword",
    Lamp: "entity.name.type",
    exposedField: "storage.modifier",
    SFColor: "storage.type",
    tint: "variable.other.property",
    "-1.5e-3": "constant.numeric",
    "0x1F": "constant.numeric",
    "1.#INF": "constant.numeric",
    Group: "entity.name.type",
    "Door-2": "variable.other.constant",
    Madeup: "entity.name.type",
    TRUE: "constant.language",
    shade: "variable.other.property",
    Knob: "variable.other.constant",
    "a#b.wrl": "string",
    "# note": "comment",
    Shape: "entity.name.type",
    lower: "entity.name.type",
    USEFUL: "constant.language",
    Hinge: "variable.other.constant",
    set_angle: "variable.other.property",
  });
});

for (const header of ["#VRML V1.0 ascii", "#Inventor V2.1 ascii"]) {
  test(header, () => {
    assertScopes(`${header}\nDEF Leg+0 Cylinder { parts (SIDES|TOP) radius 2 ~ fields [ MFLong ids ] }`, {
      [header]: "keyword.other.header",
      "Leg+0": "variable.other.constant",
      Cylinder: "entity.name.type",
      SIDES: "constant.language",
      TOP: "constant.language",
      "~": "constant.language",
      MFLong: "storage.type",
    });
  });
}

test("only X3D has block comments and a PROFILE", () => {
  const body = "PROFILE Full\n#/* one\nBox { } */# Cone { inputOnly SFBool go }";
  assertScopes(`#X3D V3.3 utf8\n${body}`, {
    PROFILE: "keyword",
    Box: "comment.block",
    Cone: "entity.name.type",
    inputOnly: "storage.modifier",
  });
  assertScopes(VRML97 + body, { PROFILE: "constant", Box: "entity.name.type", Cone: "comment.line" });
});

for (const scheme of ["javascript:", "vrmlscript:", "ecmascript:", "\n  JavaScript:"]) {
  test(`a program after ${JSON.stringify(scheme)}`, () => {
    const program = String.raw`function go(v) { // why
      if (v > 12) print(\"a \\\" # b\", 'c', /x'y/, after); }`;
    assertScopes(`${VRML97}Script { url "${scheme} ${program}" }`, {
      function: "storage.type.js",
      go: "entity.name.function.js",
      why: "comment.line.double-slash.js",
      if: "keyword.control.js",
      12: "constant.numeric.js",
      "# b": "string.quoted.double.js",
      "x'y": "string.regexp.js",
      after: "variable.other.js",
    });
  });
}

test("a scheme later in a string starts no program", () => {
  assertScopes(`${VRML97}WorldInfo { title "On\njavascript: function" }`, { function: "string.quoted.double.vrml" });
});

test("a program ends exactly where its string does, whatever it holds", () => {
  const pieces = ["", "//", "/*", "*/", "'", "`", "=/", "{", "#", "\n", '\\"', "\\\\", "\\n", "\\\n", "\\'"];
  const programs = pieces.flatMap((a) => pieces.flatMap((b) => pieces.map((c) => a + b + c)));
  for (const program of programs) {
    const open = `${VRML97}Script { url "javascript:${program}`;
    assert.ok(scopesOf(`${open}@"`, "@").includes("meta.embedded.block.javascript"), program);
    assert.deepEqual(scopesOf(`${open}" } Box { }`, "Box"), ["source.vrml", "entity.name.type.vrml"], program);
  }
});
