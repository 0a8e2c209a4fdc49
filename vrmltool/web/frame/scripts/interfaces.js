// The fields and events that a Script finds on a node. They are VRML97's, although X_ITE's nodes have X3D's.

import { X3D } from "../x3d.js";
import { CONTACT_TYPES, STANDARD_TYPES, X3D_NAMES } from "./bindings.js";

const { initializeOnly, inputOnly, inputOutput, outputOnly } = X3D.X3DConstants;
const ACCESS = { [initializeOnly]: "field", [inputOnly]: "eventIn", [outputOnly]: "eventOut", [inputOutput]: "exposedField" };

/** The names of the types that Contact added, by the nodes that stand for them. */
export const contactTypes = new WeakMap();

export const typeOf = (node) => contactTypes.get(node) ?? node.getTypeName();
export const isInstance = (node) => node instanceof X3D.X3DPrototypeInstance;

/** A field of X_ITE as [name, access, type]. */
export const described = (field) => [field.getName(), ACCESS[field.getAccessType()], field.getTypeName()];

/** X_ITE gives VRML97's names only to the nodes of a VRML97 file, and a Script may make nodes from X3D. */
function addVrml97Name(node, name) {
  const x3dName = isInstance(node) ? undefined : X3D_NAMES[node.getTypeName()]?.[name];
  if (typeof x3dName === "string" && !node.getField(name, false)) node.addAlias(name, node.getField(x3dName));
}

function declared(node, name) {
  const isNamed = (spec) => spec[0] === name;
  if (contactTypes.has(node)) return CONTACT_TYPES[contactTypes.get(node)].find(isNamed);
  addVrml97Name(node, name);
  const field = node.getField(name, false);
  if (!field) return undefined;
  const standard = isInstance(node) ? undefined : STANDARD_TYPES[node.getTypeName()];
  if (standard && !node.getUserDefinedFields().has(name)) return standard.find(isNamed);
  return field.getName() === name ? described(field) : undefined;
}

/** A script can tamper with the names that its side writes, and must not reach X3D's fields that way. */
export function checkDeclared(node, name) {
  if (!declared(node, name)) throw new Error(`'${typeOf(node)}' has no field '${name}'`);
}

/** The field that a word names as an event going "in" or "out", or as a "plain" field to assign, or null. */
export function findField(node, word, side) {
  const spec = declared(node, word);
  if (side === "plain") {
    const isStandard = !contactTypes.has(node) && !isInstance(node) && typeOf(node) !== "Script";
    return isStandard && spec?.[1] === "field" && !spec[2].endsWith("Node") ? spec : null;
  }
  const fits = side === "in" ? ["eventIn", "exposedField"] : ["eventOut", "exposedField", "field"];
  if (fits.includes(spec?.[1])) return spec;
  const bare = declared(node, word.replace(side === "in" ? /^set_/ : /_changed$/, ""));
  if (fits.includes(bare?.[1]) && bare[1] !== "field") return bare;
  // The set_ or _changed of a plain event may be left out too (4.10.2).
  const full = declared(node, side === "in" ? `set_${word}` : `${word}_changed`);
  return full?.[1] === fits[0] ? full : null;
}
