// Before each number of a file, X_ITE's parser runs four regular expressions to pass the whitespace and count its
// lines. On a large mesh that takes several times as long as reading the numbers.

import { X3D } from "../x3d.js";

const [TAB, LINE_FEED, RETURN, SPACE, HASH, COMMA] = [..."\t\n\r #,"].map((character) => character.charCodeAt(0));

// This method is called too often to go through `override`.
X3D.VRMLParser.prototype.comments = function () {
  for (;;) {
    const code = this.input.charCodeAt(this.lastIndex);
    if (code === LINE_FEED) this.lineNumber += 1;
    if (code === SPACE || code === LINE_FEED || code === COMMA || code === TAB || code === RETURN) this.lastIndex += 1;
    else if (code !== HASH || !this.comment()) return;
  }
};
