// The frame's subjects. Each module registers for the messages of the page and the events of X_ITE that concern it.
// X_ITE calls its listeners in the order in which they were added, so keys act before gravity does.

import "./navigation/keyboard.js";
import "./patches/key_sensors.js";
import "./patches/links.js";
import "./patches/lines.js";
import "./patches/studio.js";
import "./patches/fog.js";
import "./patches/drags.js";
import "./patches/coplanar.js";
import "./patches/transparency.js";
import "./patches/bindables.js";
import "./patches/proximity.js";
import "./room/room.js";
import "./patches/scripts.js";
import "./navigation/gravity.js";
import "./loading.js";
