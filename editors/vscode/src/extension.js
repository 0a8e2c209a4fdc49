// Joins VS Code to `vrml lsp` and `vrml view`.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const { findProgram, workingFolder } = require("./program.js");
const { Views } = require("./views.js");

const SETTING = "vrml.path";
const DOCUMENTS = [
  { language: "vrml", scheme: "file" },
  { language: "vrml", scheme: "untitled" },
];

let output;
let views;
let client;
let lastRestart = Promise.resolve();

function activate(context) {
  output = vscode.window.createOutputChannel("VRML");
  views = new Views((text) => output.append(text));
  context.subscriptions.push(
    output,
    views,
    vscode.commands.registerCommand("vrml.view", (uri) => viewWorld(uri).catch(showError)),
    vscode.commands.registerCommand("vrml.restart", restartServer),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SETTING) && restartServer()),
  );
  return restartServer();
}

function deactivate() {
  return lastRestart.then(stopServer);
}

/** Each restart waits for the one before it, so that two servers never run at once. */
function restartServer() {
  lastRestart = lastRestart.then(stopServer).then(startServer).catch(showError);
  return lastRestart;
}

async function startServer() {
  const command = locateProgram();
  if (!command) return;
  const server = { command, args: ["lsp"], options: { cwd: workingFolder(command) } };
  client = new LanguageClient("vrml", "VRML", server, { documentSelector: DOCUMENTS, outputChannel: output });
  client.onNotification("window/showMessage", showError); // The server sends only errors, which may quote a file.
  await client.start();
}

async function stopServer() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) await old.dispose();
}

/** Return the program's path, or else tell the user how to get it. */
function locateProgram() {
  try {
    // The setting has the scope "machine", so VS Code ignores a workspace's value for it.
    return findProgram(vscode.workspace.getConfiguration().get(SETTING));
  } catch (error) {
    vscode.window.showErrorMessage(error.message, "Try Again", "Open Setting").then((choice) => {
      if (choice === "Try Again") restartServer();
      if (choice === "Open Setting") vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
    });
    return undefined;
  }
}

async function viewWorld(uri = vscode.window.activeTextEditor?.document.uri) {
  if (uri?.scheme !== "file") throw new Error("Only a world that is saved in a file can be shown.");
  const program = locateProgram();
  if (!program) return;

  const document = await vscode.workspace.openTextDocument(uri);
  if (document.isDirty) {
    vscode.window.showInformationMessage("The page shows the saved file. Your changes will appear when you save.");
  }
  const folder = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  const progress = { location: vscode.ProgressLocation.Window, title: "Starting vrml view" };
  const address = await vscode.window.withProgress(progress, () => views.addressOf(program, uri.fsPath, folder));
  // In a remote window, this also forwards the port.
  await vscode.env.openExternal(vscode.Uri.parse(address));
}

function showError(error) {
  // A notification makes a link of [text](command:name), and a message may quote a file's name or text.
  vscode.window.showErrorMessage(error.message.replaceAll("](", "] ("));
}

module.exports = { activate, deactivate };
