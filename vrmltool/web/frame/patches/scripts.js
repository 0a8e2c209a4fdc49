// X_ITE's own Script node would run a world's code in the frame itself, so its Scripting component is left out.
// This node only holds the fields, and hands their events to scripts/manager.js.

import { fileAddress } from "../addresses.js";
import { browser } from "../browser.js";
import { collides } from "../navigation/state.js";
import { scripts } from "../scripts/manager.js";
import { PROCESS_EVENTS, X3D } from "../x3d.js";
import { override } from "./override.js";
import { isLibrary } from "./waiting.js";

const { initializeOnly, inputOutput } = X3D.X3DConstants;

class Script extends X3D.X3DChildNode {
  #scripts = scripts; // A Script of a world that has been left never runs in the next.

  constructor(executionContext) {
    super(executionContext);
    this.addType(X3D.X3DConstants["Script"]);
  }

  canUserDefinedFields() {
    return true;
  }

  getExtendedEventHandling() {
    return false;
  }

  /** X_ITE's loader asks this of each node that loads a file. */
  getCache() {
    return true;
  }

  initialize() {
    super.initialize();
    if (isLibrary(this.getExecutionContext())) return; // Only the PROTOs of such a file are used (4.9.3).
    for (const field of this.getUserDefinedFields()) this.#listenTo(field);
    this._url.addInterest("restart", this);
    this.getLive().addInterest("followScene", this);
    this.#scripts.add(this);
  }

  /** In a copy of a PROTO, X_ITE sets a Script up as soon as a field USEs it, before it has added the later fields. */
  addUserDefinedField(accessType, name, field) {
    super.addUserDefinedField(accessType, name, field);
    if (this.isInitialized()) this.#listenTo(field);
  }

  #listenTo(field) {
    if (field.isInput()) field.addInterest("receive", this, field);
  }

  receive(field) {
    if (this.#scripts === scripts) scripts.receive(this, field);
  }

  restart() {
    this.#scripts.remove(this);
    this.#scripts.add(this);
  }

  /** A scene stops being live when it leaves the world, as an Inline's or an avatar's does. */
  followScene() {
    if (!this.getLive().getValue()) this.#scripts.remove(this);
    else if (!this.#scripts.has(this)) this.#scripts.add(this);
  }

  dispose() {
    this.#scripts.remove(this);
    super.dispose();
  }
}

const fieldDefinitions = new X3D.FieldDefinitionArray([
  new X3D.X3DFieldDefinition(inputOutput, "metadata", new X3D.SFNode()),
  new X3D.X3DFieldDefinition(inputOutput, "url", new X3D.MFString()),
  new X3D.X3DFieldDefinition(initializeOnly, "directOutput", new X3D.SFBool()),
  new X3D.X3DFieldDefinition(initializeOnly, "mustEvaluate", new X3D.SFBool()),
]);
Object.defineProperties(Script, {
  ...X3D.X3DNode.getStaticProperties("Script", "Scripting", 1, "children", "2.0"),
  fieldDefinitions: { value: fieldDefinitions, enumerable: true },
});
X3D.Components.add({ name: "Scripting", concreteNodes: [Script], abstractNodes: [] });

// X_ITE has no moment at which all the events of a cascade have been delivered, which eventsProcessed needs.
let isInCascade = false;
override(X3D.X3DBrowser.prototype, PROCESS_EVENTS, (drain) => {
  if (isInCascade) return;
  isInCascade = true;
  try {
    scripts.cascade(drain);
  } finally {
    isInCascade = false;
  }
});

// A few nested PROTOs can make billions of nodes in one request of a Script, which QuickJS cannot interrupt.
override(X3D.X3DPrototypeInstance.prototype, "realize", (realize) => {
  if (!scripts.quickjs?.isOutOfTime) realize();
});

// X_ITE has no switch for collision detection, which Contact's Browser has.
override(X3D.Layer.prototype, "constrainTranslation", (constrain, way, ...rest) => (collides ? constrain(way, ...rest) : way));

/** The scene around one that createVrmlFromString has made, or null. Such a scene has the URL of its Script's. */
function creatorOf(context) {
  const outer = context.isScene && context !== browser.currentScene ? context.getExecutionContext() : null;
  return outer && outer !== context && outer.getWorldURL() === context.getWorldURL() ? outer : null;
}

/** The URL of each file that holds a PROTO instance around a context, from the inside out. */
function* instanceFiles(innermost) {
  let context = innermost;
  while (context) {
    context = context.getOuterNode()?.getExecutionContext() ?? creatorOf(context);
    if (context) yield context.getBaseURL();
  }
}

// A script's URL is relative to its own file (4.5.3). Worlds also count on the file of the instance that gave it.
override(X3D.FileLoader.prototype, "loadDocumentAsync", function (load, url) {
  const isFromScript = this.node instanceof Script || (this.executionContext && creatorOf(this.executionContext));
  if (!isFromScript || !url.trim()) return load(url);
  const bases = [this.getBaseURL(), ...instanceFiles(this.executionContext)];
  const base = bases.find((candidate) => URL.canParse(url, candidate) && fileAddress(new URL(url, candidate)));
  return load(base ? new URL(url, base).href : url);
});
