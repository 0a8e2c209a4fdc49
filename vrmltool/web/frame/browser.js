// X_ITE's browser. The patches that are imported here are in place before it is made.

import { X3D } from "./x3d.js";
import "./patches/interests.js";
import "./patches/components.js";
import "./patches/urls.js";
import "./patches/parser.js";
import "./patches/whitespace.js";
import "./patches/x3d_features.js";
import "./patches/textures.js";
import "./patches/movies.js";
import "./patches/lights.js";
import "./patches/sky.js";
import "./patches/faces.js";
import "./patches/vertices.js";
import "./patches/bindings.js";
import "./patches/flattening.js";
import "./patches/extrusions.js";
import "./patches/levels.js";
import "./patches/text.js";
import "./patches/protos.js";
import "./patches/externprotos.js";
import "./patches/failures.js";

export const browser = new X3D.X3DBrowser(document.getElementById("player"));
browser.setBrowserOption("SplashScreen", false);
browser.setBrowserOption("ContextMenu", false);
browser.setBrowserOption("TextureQuality", "HIGH"); // Distant textures are filtered as `render` filters them.
browser.setBrowserOption("Notifications", false);
browser.setBrowserOption("ContentScale", Math.min(devicePixelRatio, 2));

export const activeLayer = () => browser.getActiveLayer();
