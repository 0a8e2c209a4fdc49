// One other visitor's avatar: the plain figure or the avatar's own file, with a name above it.
// It moves in metres and with +Y up, inside a Transform that fits those to the world.

import { urlOf } from "../addresses.js";
import { browser } from "../browser.js";
import { setup } from "../channel.js";
import { fieldOf } from "../fields.js";
import { X3D } from "../x3d.js";
import { toUpright, upright } from "./upright.js";
import { sendEvent } from "./values.js";

const SAME_PLACE = 0.6;
const TOP_OF_FIGURE = 0.13;
const LABEL_ABOVE = 0.2;
const LETTER_WIDTH = 0.1;
const GOLDEN_RATIO = 0.618; // Its multiples spread the hues of similar names far apart.
const SECONDS_TO_CATCH_UP = 0.1; // Moves come ten times a second, and are smoothed over about that time.
const LONGEST_STEP = 10; // Someone who is farther than this from where they were has jumped to a viewpoint.

function colourOf(name) {
  let sum = 0;
  for (const letter of name) sum += letter.codePointAt(0);
  const hue = ((sum * GOLDEN_RATIO) % 1) * 2 * Math.PI;
  const colour = new X3D.SFColor();
  colour.setHSV(hue, 0.7, 0.8);
  return colour;
}

function topOf(scene) {
  const box = new X3D.Box3();
  for (const node of scene.rootNodes) {
    const bounded = X3D.X3DCast(X3D.X3DConstants.X3DBoundedObject, node);
    if (bounded) box.add(bounded.getBBox(new X3D.Box3()));
  }
  return box.center.y + box.size.y / 2;
}

export class Avatar {
  #figureScene;
  #bodyTransform;
  #bodyScene = null; // This is the scene of the avatar's file.
  #address = "";
  #name;
  #shown;
  #target;

  constructor({ name, position, heading }) {
    const [figure] = browser.createVrmlFromString(setup.figure);
    this.#figureScene = figure.getValue().getExecutionContext();
    this.#bodyTransform = this.#figureScene.createNode("Transform");
    const { rotation, metre } = upright();
    this.group = this.#figureScene.createNode("Transform");
    this.group.rotation = new X3D.SFRotation(rotation.x, rotation.y, rotation.z, rotation.angle);
    this.group.scale = new X3D.SFVec3f(metre, metre, metre);
    this.group.children = [figure, this.#bodyTransform];
    this.#name = name;
    const colour = colourOf(name);
    this.#part("Colour").diffuseColor = colour;
    this.#part("Colour").emissiveColor = new X3D.SFColor(colour.r / 4, colour.g / 4, colour.b / 4);
    this.#part("Name").string = [name];
    this.#part("Plate").scale = new X3D.SFVec3f(LETTER_WIDTH * ([...name].length + 1.5), 1, 1);
    this.moveTo({ position, heading });
  }

  /** Show the file at an address. If there is none, or it cannot be read, show the plain figure. */
  async loadBody(address) {
    this.#address = address;
    let body = null;
    if (address) body = await browser.createX3DFromURL(new X3D.MFString(urlOf(address))).catch(() => null);
    const isOutdated = this.#address !== address;
    if (isOutdated) {
      body?.setLive(false);
      return;
    }
    this.#bodyScene?.setLive(false);
    this.#bodyScene = body;
    this.#bodyTransform.children = body?.rootNodes ?? [];
    this.#bodyTransform.translation = new X3D.SFVec3f();
    this.#bodyTransform.rotation = new X3D.SFRotation();
    this.#part("Figure").whichChoice = body ? -1 : 0;
    const top = body ? topOf(body) : TOP_OF_FIGURE;
    this.#part("Label").translation = new X3D.SFVec3f(0, top + LABEL_ABOVE, 0);
    if (!body) return;
    this.sendEvent("isPilot", true);
    this.sendEvent("nickname", this.#name);
    this.#place();
  }

  sendEvent(name, value) {
    sendEvent(this.#avatarNode, name, value);
  }

  moveTo({ position, heading }) {
    this.#target = { position: toUpright(position), heading };
    if (!this.#shown || this.#shown.position.distance(this.#target.position) > LONGEST_STEP) {
      this.#shown = { position: this.#target.position.copy(), heading };
      this.#place();
    }
    browser.addBrowserEvent();
  }

  advance(seconds) {
    const shown = this.#shown;
    const target = this.#target;
    const difference = target.heading - shown.heading;
    const shortestTurn = Math.atan2(Math.sin(difference), Math.cos(difference));
    if (shown.position.distance(target.position) + Math.abs(shortestTurn) < 0.001) return;
    const fraction = 1 - Math.exp(-seconds / SECONDS_TO_CATCH_UP);
    shown.position.lerp(target.position, fraction);
    shown.heading += shortestTurn * fraction;
    this.#place();
    browser.addBrowserEvent();
  }

  isSeenFrom(position) {
    return this.#shown.position.distance(toUpright(position)) >= SAME_PLACE;
  }

  remove() {
    this.loadBody("");
  }

  #part(name) {
    return this.#figureScene.getNamedNode(name);
  }

  /** The instance of blaxxun's Avatar PROTO that the file holds, if any. That node moves itself. */
  get #avatarNode() {
    const rootNodes = [...(this.#bodyScene?.rootNodes ?? [])];
    return rootNodes.find((node) => node?.getNodeTypeName() === "Avatar" && fieldOf(node, "set_position"));
  }

  #place() {
    const [x, y, z] = this.#shown.position;
    const angle = this.#shown.heading + Math.PI; // An avatar faces +Z, and a camera -Z.
    const transforms = [this.#part("Visitor")];
    if (!this.#avatarNode) transforms.push(this.#bodyTransform);
    for (const transform of transforms) {
      transform.translation = new X3D.SFVec3f(x, y, z);
      transform.rotation = new X3D.SFRotation(0, 1, 0, angle);
    }
    this.sendEvent("set_position", [x, y, z]);
    this.sendEvent("rotation", [0, 1, 0, angle]);
  }
}
