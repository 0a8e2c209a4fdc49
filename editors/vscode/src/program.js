// Finds the `vrml` program. Nothing that a workspace holds has a say in which program that is.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const FILE_NAME = process.platform === "win32" ? "vrml.exe" : "vrml";
const INSTALL_ADVICE =
  'The vrml program was not found. To install it, run "pipx install ." or "uv tool install ." in a checkout of ' +
  "vrmltool. If it is installed already, put its full path into the setting vrml.path.";

/** Return the full path of the program, or throw an Error that tells the user what to do. */
function findProgram(setting) {
  if (setting) {
    const chosen = setting.replace(/^~(?=[/\\])/, () => os.homedir());
    if (!isProgram(chosen)) {
      throw new Error(`The setting vrml.path must be the full path of the vrml program, but it is "${setting}".`);
    }
    return chosen;
  }
  const found = searchedFolders().map((folder) => path.join(folder, FILE_NAME)).find(isProgram);
  if (!found) throw new Error(INSTALL_ADVICE);
  return found;
}

/** An editor that is started from the desktop often lacks the folders of pipx and uv in its PATH. */
function searchedFolders() {
  const { PATH = "", PIPX_BIN_DIR, UV_TOOL_BIN_DIR, XDG_BIN_HOME, XDG_DATA_HOME } = process.env;
  const folders = [
    ...PATH.split(path.delimiter),
    PIPX_BIN_DIR,
    UV_TOOL_BIN_DIR,
    XDG_BIN_HOME,
    XDG_DATA_HOME && path.join(XDG_DATA_HOME, "..", "bin"),
    path.join(os.homedir(), ".local", "bin"),
  ];
  return folders.filter(Boolean);
}

/** A relative path never counts, because it could lead into the workspace. */
function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return path.isAbsolute(file) && fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The program must not run in the workspace, since Python and Windows look for code in the current folder. */
function workingFolder(program) {
  return path.dirname(program);
}

module.exports = { findProgram, workingFolder };
