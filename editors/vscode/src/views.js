// Runs one `vrml view` for each world that is shown.

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");

const { workingFolder } = require("./program.js");

class Views {
  #running = new Map(); // The process and the promise of its address, by the world's path.
  #log;

  /** `log` gets the text that the processes write to standard error. */
  constructor(log) {
    this.#log = log;
  }

  /** Return the address of the world's page. `folder` is the workspace folder that holds the world, if one does. */
  addressOf(program, world, folder) {
    if (!this.#running.has(world)) this.#running.set(world, this.#start(program, world, folder));
    return this.#running.get(world).address;
  }

  dispose() {
    for (const { child } of this.#running.values()) child.stdin.end();
  }

  #start(program, world, folder) {
    // The language server takes the open folder as a root on the same condition.
    const root = folder && !holdsHome(folder) ? ["--root", folder] : [];
    // The system closes the input when the editor ends, even in a crash, so no server is left behind.
    const args = ["view", "--no-open", "--until-input-ends", ...root, "--", world];
    const env = { ...process.env, PYTHONIOENCODING: "utf-8" };
    const child = spawn(program, args, { cwd: workingFolder(program), env, windowsHide: true });

    const address = new Promise((resolve, reject) => {
      let errors = "";
      child.stderr.setEncoding("utf8").on("data", (text) => {
        errors += text;
        this.#log(text);
      });
      readline.createInterface(child.stdout).once("line", resolve);
      child.on("error", reject);
      child.on("close", () => {
        this.#running.delete(world);
        reject(new Error(`vrml view has ended. ${errors}`));
      });
    });
    return { child, address };
  }
}

/** Links are followed, since the home folder is often reached through one. */
function holdsHome(folder) {
  const way = path.relative(realPath(folder), realPath(os.homedir()));
  return !path.isAbsolute(way) && way.split(path.sep)[0] !== "..";
}

function realPath(folder) {
  return fs.existsSync(folder) ? fs.realpathSync.native(folder) : folder;
}

module.exports = { Views, holdsHome };
