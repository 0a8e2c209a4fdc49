// Answers a Script's requests from X_ITE's scene, as scripting/bridge.py does from a simulation.

import { urlOf, worldAddress } from "../addresses.js";
import { activeLayer, browser } from "../browser.js";
import { namedNode } from "../fields.js";
import { followLink } from "../links.js";
import { castRay } from "../rays.js";
import { Vector3, X3D } from "../x3d.js";
import { BINDABLE, nodesOfType } from "./browser_node.js";
import { post } from "./events.js";
import { checkDeclared, contactTypes, findField, typeOf } from "./interfaces.js";

const MOST_LOADS = 5000; // The Scripts of a world may be waiting for this many files at one time.
const NO_HIT_INFO = { hitTexCoord: [0, 0], hitInfo: [] };

const handleOf = (node) => X3D.SFNodeCache.get(node);
const folderOf = (url) => new URL(".", url).pathname;

function root() {
  const group = activeLayer().groupNode;
  contactTypes.set(group, "Scene");
  return group;
}

/** The service NAME is the method `serve_NAME`, and its error is thrown in the script. */
export class Bridge {
  #script;
  #node;
  #world;
  #codec;

  /** @param {{node: any, report(message: string): void}} script */
  constructor(script, world) {
    this.#script = script;
    this.#node = script.node;
    this.#world = world;
    this.#codec = world.codec;
  }

  /** Run a service, and return [failure, answer]. */
  answer([, service, ...values]) {
    try {
      return [null, this[`serve_${service}`](...values) ?? null];
    } catch (error) {
      return [error.message, null];
    }
  }

  serve_find(number, word, side) {
    return findField(this.#codec.node(number), String(word), side);
  }

  serve_read(number, name) {
    const node = this.#codec.node(number);
    checkDeclared(node, name);
    const type = contactTypes.get(node);
    if (type === "RayHitInfo") return node.read(name);
    return this.#codec.encode(type === "Browser" ? this.#world.browserNode.read(name) : node.getField(name));
  }

  /** An EXTERNPROTO whose file is missing still has the interface that it declares. */
  serve_known() {
    return true;
  }

  serve_spell(number) {
    const node = this.#codec.node(number);
    return contactTypes.has(node) ? `${typeOf(node)} { }` : handleOf(node).toVRMLString();
  }

  serve_about(what) {
    if (what === "frameRate") return Math.min(browser.getCurrentFrameRate(), 1000);
    const name = { speed: "walkSpeed", url: "worldUrl" }[what] ?? what;
    return this.#codec.encode(this.#world.browserNode.read(name));
  }

  /** A fault in the text is reported, and the script goes on. */
  serve_create(text) {
    const node = this.#node;
    const asCaller = { getScriptNode: { value: () => node }, currentScene: { value: node.getExecutionContext() } };
    try {
      // X_ITE asks its browser object which Script is calling, so it gets one that names this Script.
      const roots = Object.create(browser, asCaller).createVrmlFromString(String(text));
      if (this.#world.quickjs.isOutOfTime) throw new Error("its nodes take too long to make");
      return this.#codec.encode(roots);
    } catch (error) {
      this.#script.report(`createVrmlFromString: ${error.message}`);
      return [];
    }
  }

  serve_fetch(urls, number, word) {
    const target = this.#codec.node(number);
    const spec = findField(target, String(word), "in");
    if (spec?.[2] !== "MFNode") throw new Error(`'${typeOf(target)}' has no MFNode eventIn '${word}'`);
    const { loaders } = this.#world;
    if (loaders.size >= MOST_LOADS) throw new Error(`${MOST_LOADS} files are already on their way`);
    const candidates = urls.map(String);
    const loader = new X3D.FileLoader(this.#node);
    loaders.add(loader);
    browser.addLoadingObject(loader);
    loader.createX3DFromURL(candidates, null, (scene) => {
      loaders.delete(loader);
      browser.removeLoadingObject(loader);
      if (!scene) return;
      scene.setLive(true);
      post(target, target.getField(spec[0]), [...scene.rootNodes.getValue()].map((item) => item.getValue()));
    });
  }

  serve_add_route(...ends) {
    this.#changeRoute(true, ends);
  }

  serve_delete_route(...ends) {
    this.#changeRoute(false, ends);
  }

  #changeRoute(isAdding, ends) {
    const [sourceNumber, eventOut, targetNumber, eventIn] = ends;
    const source = this.#codec.node(sourceNumber);
    const target = this.#codec.node(targetNumber);
    const sent = findField(source, String(eventOut), "out");
    const received = findField(target, String(eventIn), "in");
    if (!sent || sent[1] === "field") throw new Error(`'${typeOf(source)}' has no eventOut '${eventOut}'`);
    if (!received) throw new Error(`'${typeOf(target)}' has no eventIn '${eventIn}'`);
    if (sent[2] !== received[2]) throw new Error(`'${eventOut}' sends ${sent[2]}, but '${eventIn}' takes ${received[2]}`);
    const outgoing = source.getField(sent[0]).getOutputRoutes();
    const incoming = target.getField(received[0]).getInputRoutes();
    this.#world.afterCascade(() => {
      const route = [...outgoing].find((known) => incoming.has(known));
      if (route && !isAdding) route.getExecutionContext().deleteRoute(route);
      if (!route && isAdding) this.#node.getExecutionContext().addRoute(source, sent[0], target, received[0]);
    });
  }

  serve_replace_world(numbers) {
    const nodes = this.#codec.decode(numbers, "MFNode");
    this.#world.afterCascade(() => {
      const roots = browser.currentScene.rootNodes;
      roots.setValue(nodes);
      for (const kind of BINDABLE) {
        for (const bound of activeLayer()[`get${kind}Stack`]().get().slice(1)) post(bound, bound._set_bind, false);
        const [first] = nodesOfType(kind, roots);
        if (first) post(first, first._set_bind, true);
      }
    });
  }

  serve_load_url(urls, parameters) {
    followLink(urls.map(String), parameters.map(String), this.#node.getExecutionContext().getBaseURL());
  }

  serve_describe(text) {
    browser.setDescription(String(text));
  }

  // These two serve X3D's scripting interface.

  /** A DEF name is looked up in the Script's own scope, and then in those around it. */
  serve_named(name) {
    let scope = this.#node.getExecutionContext();
    while (!scope.namedNodes.get(name) && scope.getOuterNode()) scope = scope.getOuterNode().getExecutionContext();
    const node = scope.namedNodes.get(name) ?? namedNode(browser.currentScene, name);
    return this.#codec.number(node?.getValue());
  }

  /** The classic encoding may lack its header. X_ITE's own method of this name gives only a promise. */
  serve_create_x3d(text) {
    const written = String(text).trimStart();
    const whole = /^(<|#X3D)/.test(written) ? written : `#X3D V3.3 utf8\nPROFILE Immersive\n${written}`;
    const scene = new X3D.FileLoader(this.#node).createX3DFromString(this.#node.getExecutionContext().getBaseURL(), whole);
    if (this.#world.quickjs.isOutOfTime) throw new Error("its nodes take too long to make");
    scene.setLive(true);
    return this.#codec.encode(scene.rootNodes);
  }

  // The rest serve what blaxxun Contact added to ECMAScript.

  serve_type(number) {
    return typeOf(this.#codec.node(number));
  }

  serve_name(number) {
    const node = this.#codec.node(number);
    return contactTypes.has(node) ? "" : node.getName();
  }

  serve_copy(number) {
    const node = this.#codec.node(number);
    if (contactTypes.has(node)) throw new Error(`the ${typeOf(node)} cannot be copied`);
    const twin = node.create(node.getExecutionContext());
    for (const field of node.getUserDefinedFields()) {
      twin.addUserDefinedField(field.getAccessType(), field.getName(), field.copy());
    }
    for (const field of node.getPredefinedFields()) {
      if (field.isInitializable()) twin.getField(field.getName()).assign(field);
    }
    twin.setup();
    return this.#codec.number(twin);
  }

  serve_browser() {
    return this.#codec.number(this.#world.browserNode.node);
  }

  serve_root() {
    return this.#codec.number(root());
  }

  /** The folder of the Script's file, relative to the world's. */
  serve_base_url() {
    const from = folderOf(urlOf(worldAddress)).split("/");
    const to = folderOf(this.#node.getExecutionContext().getBaseURL()).split("/");
    while (from.length > 1 && to.length > 1 && from[0] === to[0]) {
      from.shift();
      to.shift();
    }
    return "../".repeat(from.length - 1) + unescape(to.join("/"));
  }

  serve_bounds(number) {
    const node = X3D.X3DCast(X3D.X3DConstants.X3DNode, this.#codec.node(number));
    const box = node?.getBBox?.(new X3D.Box3());
    if (!box || box.isEmpty()) return [];
    const low = new Vector3();
    const high = new Vector3();
    box.getExtents(low, high);
    return [...low, ...high];
  }

  serve_ray_hit(start, end, within) {
    if (![...start, ...end].every(Number.isFinite)) return null;
    const top = within === null ? root() : this.#codec.node(within);
    const isWholeWorld = top === root();
    const roots = isWholeWorld ? browser.currentScene.rootNodes : [handleOf(top)];
    /** @type {Record<string, any> | null} */
    const hit = castRay(new Vector3(...start), new Vector3(...end), roots);
    if (!hit) return null;
    const path = [...hit.path.map((handle) => handle.getValue()), hit.geometry];
    if (isWholeWorld) path.unshift(top);
    const values = {
      ...NO_HIT_INFO,
      hitPoint: [...hit.point],
      hitNormal: [...hit.normal],
      hitPointLocal: [...hit.matrix.copy().inverse().multVecMatrix(hit.point.copy())],
      hitNormalLocal: [...hit.matrix.multMatrixDir(hit.normal.copy()).normalize()],
      hitMatrixValues: [...hit.matrix],
    };
    // Worlds cast rays at every frame, and a node of X_ITE is slow to make.
    const info = { read: (name) => (name === "hitPath" ? path.map((node) => this.#codec.number(node)) : values[name]) };
    contactTypes.set(info, "RayHitInfo");
    return this.#codec.number(info);
  }

  /** `validate` and `trace` report a name that has no value. A visitor could do nothing about it. */
  serve_warn() {}
}
