// A stand-in for the module "vscode", with enough of it for the extension and the real language client to run.

const { EventEmitter } = require("node:events");
const Module = require("node:module");
const { pathToFileURL } = require("node:url");

const manifest = require("../package.json");

/** What the tests set and look at. It emits "diagnostics" and "opened". */
const editor = Object.assign(new EventEmitter(), { setting: "", folder: undefined, commands: {}, errors: [] });

const disposable = () => ({ dispose() {} });
const codeActionKind = { append: () => codeActionKind };

/** Whatever `members` lacks is a class if it has a capital, and otherwise a function that registers nothing. */
function withDefaults(members) {
  const standIn = (name) => (/^[A-Z]/.test(name) ? class {} : disposable);
  return new Proxy(members, { get: (target, name) => (name in target ? target[name] : (target[name] = standIn(name))) });
}

function fileUri(path) {
  return { scheme: "file", fsPath: path, toString: () => pathToFileURL(path).href };
}

const vscode = withDefaults({
  version: manifest.engines.vscode.replace("^", ""),
  Uri: { parse: (text) => text },
  EventEmitter: class {
    event = disposable;
    fire() {}
    dispose() {}
  },
  CancellationTokenSource: class {
    token = { isCancellationRequested: false, onCancellationRequested: disposable };
    cancel() {}
  },
  CodeActionKind: withDefaults({ Empty: codeActionKind }),
  Diagnostic: class {
    constructor(range, message) {
      Object.assign(this, { range, message });
    }
  },
  Range: class {
    constructor(line, character) {
      this.start = { line, character };
    }
  },
  CompletionItem: class {
    constructor(label) {
      this.label = label;
    }
  },
  CompletionList: class {
    constructor(items) {
      this.items = items;
    }
  },
  env: { appName: "test", language: "en", openExternal: (address) => editor.emit("opened", address) },
  commands: {
    registerCommand(name, command) {
      editor.commands[name] = command;
      return disposable();
    },
  },
  languages: withDefaults({
    match: (selector, document) =>
      selector.some(({ language, scheme }) => language === document.languageId && scheme === document.uri.scheme),
    createDiagnosticCollection: () => ({ set: (_uri, found) => editor.emit("diagnostics", found), dispose() {} }),
    registerCompletionItemProvider(_selector, provider) {
      editor.completer = provider;
      return disposable();
    },
  }),
  window: withDefaults({
    tabGroups: withDefaults({ all: [] }),
    createOutputChannel: () => withDefaults({}),
    showErrorMessage: async (message) => void editor.errors.push(message),
    withProgress: (_options, task) => task(),
  }),
  workspace: withDefaults({
    textDocuments: [],
    notebookDocuments: [],
    workspaceFolders: undefined,
    rootPath: undefined,
    getConfiguration: () => ({ get: (name, fallback) => (name === "vrml.path" ? editor.setting : fallback) }),
    getWorkspaceFolder: () => editor.folder && { uri: fileUri(editor.folder) },
    createFileSystemWatcher: () => withDefaults({}),
  }),
});

const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));

module.exports = { editor, fileUri, vscode };
