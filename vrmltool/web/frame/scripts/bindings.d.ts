// web/bindings.py writes this module from our own script engine.

/** Each field or event has a name, an access such as "eventIn", and a type. */
type Interface = [string, string, string][];

/** The source of the objects that Scripts see. Its value is the function that takes calls. */
export const PRELUDE: string;
/** The line at which a Script's text starts in a stack trace. */
export const FIRST_LINE: number;
export const VERSION: string;
export const LIMITS: {
  milliseconds: number;
  millisecondsPerFrame: number;
  millisecondsBehind: number;
  bytes: number;
  mostOverruns: number;
  shareAfterOverrun: number;
};
export const STANDARD_TYPES: Record<string, Interface>;
export const CONTACT_TYPES: Record<string, Interface>;
export const BROWSER_DEFAULTS: Record<string, boolean | string>;
/** For each node type: X3D's name for a field, by VRML97's. */
export const X3D_NAMES: Record<string, Record<string, string>>;
