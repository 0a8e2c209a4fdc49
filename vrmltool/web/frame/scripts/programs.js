// Finding the program at a Script's url.

import { reportFailure } from "../failures.js";
import { X3D } from "../x3d.js";

const SCHEME = /^\s*(java|vrml|ecma)script\s*:/i;
const NOT_ECMASCRIPT = /^\s*$|\.(class|java)\s*$|^\s*(?!https?:|ftp:|file:|data:)[a-z][\w+.-]+:/i;
const COMMENT_OR_STRING = /\/\*[^]*?\*\/|\/\/.*|#.*|"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'/g;

function programOf(written, url = "") {
  const scheme = SCHEME.exec(written);
  const text = written.slice(scheme?.[0].length ?? 0).replace(/\r\n?/g, "\n");
  return { text, isVrmlScript: scheme ? scheme[1].toLowerCase() === "vrml" : /\.vs$/i.test(url) };
}

/** Call a function with the first usable program of a Script, if it has one. An inline program comes at once. */
export function findProgram(node, urls, use) {
  const [url, ...others] = urls;
  if (url === undefined) {
    const files = [...node._url].filter((tried) => !NOT_ECMASCRIPT.test(tried));
    reportFailure(files, node.getExecutionContext().getBaseURL(), "its program cannot be read");
    return;
  }
  if (SCHEME.test(url)) {
    use(programOf(url));
  } else if (NOT_ECMASCRIPT.test(url)) {
    findProgram(node, others, use);
  } else {
    const loader = new X3D.FileLoader(node);
    node.getScene().addLoadingObject(loader);
    loader.loadDocument([url], (data) => {
      if (data === null) findProgram(node, others, use);
      else use(programOf(typeof data === "string" ? data : new TextDecoder().decode(data), url));
      node.getScene().removeLoadingObject(loader);
    });
  }
}

/** Repair a comment that starts with #, and a string that runs over the end of its line, as ecmascript/syntax.py does. */
export function repaired(text) {
  return text.replace(COMMENT_OR_STRING, (token) => {
    if (token.startsWith("#")) return `//${token.slice(1)}`;
    if (token.startsWith("/")) return token;
    return token.replace(/(\\[^])|\n/g, (_, escaped) => escaped ?? "\\n\\\n");
  });
}
