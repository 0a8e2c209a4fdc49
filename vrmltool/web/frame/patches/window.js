// X_ITE expects an ordinary page. These changes to the frame's window are made before X_ITE runs.

import { localUrl, MISSING, PLAYER } from "../files.js";
import { override } from "./override.js";

const wantedUrls = new WeakMap(); // The URL that an image or a video was last given.

// The frame can reach no server, so each way in which X_ITE loads a file has to lead to the page.
override(window, "fetch", async (fetch, url) => {
  const local = await localUrl(String(url));
  return local === MISSING ? new Response(null, { status: 404 }) : fetch(local);
});

for (const { prototype } of [HTMLImageElement, HTMLVideoElement]) {
  // X_ITE loads textures and movies by setting this attribute.
  override(prototype, "setAttribute", function (setAttribute, name, value) {
    if (name !== "src") {
      setAttribute(name, value);
      return;
    }
    const wanted = String(value);
    wantedUrls.set(this, wanted);
    localUrl(wanted).then((url) => {
      if (wantedUrls.get(this) === wanted) this.src = url;
    });
  });
}

// X_ITE reads an animated GIF this way.
window.XMLHttpRequest = class extends XMLHttpRequest {
  #wantedUrl;

  open(method, url) {
    this.#wantedUrl = String(url);
  }

  async send() {
    super.open("GET", await localUrl(this.#wantedUrl));
    super.send();
  }
};

// A sandboxed frame has no storage, and a program that is evaluated has no URL. X_ITE expects both.
Object.defineProperty(window, "localStorage", { value: {} });
Object.defineProperty(document, "currentScript", { value: { src: `${PLAYER}/x_ite.min.js` } });

// X_ITE would also ask for a headset, and for the font of its menus, which are not shown.
Reflect.deleteProperty(Navigator.prototype, "xr");
Object.assign(window, { FontFace: class {} });
Object.assign(document.fonts, { add() {} });

// X_ITE formats its own statistics in the visitor's language, and cannot start if `Intl` refuses that, as it does "C".
Object.defineProperty(navigator, "language", { value: "en" });
