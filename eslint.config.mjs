// Every JavaScript file gets ESLint's recommended rules. Each set of files adds an entry that says where it runs.

import js from "@eslint/js";
import globals from "globals";

const PRELUDE = "vrmltool/runtime/scripting/ecmascript/js";

export default [
  { ignores: [".venv/", "build/"] },
  js.configs.recommended,
  { linterOptions: { reportUnusedDisableDirectives: "error" } },
  {
    // QuickJS runs these files joined into one function (see engine.py), which takes the four globals as arguments.
    // A file's `global` comment lists what it takes from the others, and `exported` what only the others use.
    files: [`${PRELUDE}/*.js`],
    languageOptions: {
      sourceType: "script",
      parserOptions: { ecmaFeatures: { impliedStrict: true } },
      globals: { global: "readonly", host: "readonly", collect: "readonly", x3dFieldNames: "readonly" },
    },
    // The prelude keeps its own references to built-in objects, because a world's script may replace them.
    rules: { "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  {
    files: [`${PRELUDE}/script.js`],
    languageOptions: { parserOptions: { ecmaFeatures: { globalReturn: true } } },
  },
  {
    files: ["vrmltool/web/**/*.js"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["editors/vscode/**/*.js"],
    languageOptions: { globals: globals.node, sourceType: "commonjs" },
  },
  {
    files: ["tests/web/*.js", "tests/benchmarks/*.js"],
    languageOptions: { globals: globals.browser, sourceType: "script" },
  },
  {
    // Every change to X_ITE belongs in patches/. The frame can load no module once it has started (see boot.js).
    files: ["vrmltool/web/frame/**/*.js"],
    ignores: ["vrmltool/web/frame/patches/*.js", "vrmltool/web/frame/boot.js"],
    rules: {
      "no-restricted-imports": ["error", { patterns: ["**/override.js"] }],
      "no-restricted-properties": ["error", { property: "prototype", message: "Change X_ITE only in patches/." }],
      "no-restricted-syntax": ["error", "ImportExpression"],
    },
  },
];
