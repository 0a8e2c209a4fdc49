// QuickJS as WebAssembly, with our bindings in it. This takes the place of ecmascript/worker.py.
// Only text and lists of numbers pass in or out, so a script can get hold of no object of the frame.
// The package's C interface is called directly, because its wrapper makes several objects for each call.

import { PLAYER } from "../files.js";
import { FIRST_LINE, LIMITS, PRELUDE } from "./bindings.js";

const PAGE_BYTES = 65536;
const FIRST_BYTES = 2 ** 24; // The module asks for this much at the start.
const RESERVE_BYTES = 2 ** 20; // This is freed when memory runs out, so that the Script can still be dropped.
const STACK_BYTES = 160_000; // QuickJS has to stop a recursion before the web browser's own stack is full.
const COMPILE_ONLY = 1 << 5;
const [ASK, PACK, UNPACK] = [1, 2, 3];
const START = `(function (host, pack, unpack) {
  const { parse } = JSON;
  const collect = () => {}; // This build has no call to collect garbage, so only reference counts free a node's object.
  globalThis.packing = { pack, unpack: (name) => parse(unpack(name)) };
  return ${PRELUDE};
})`;

/** A call went past a limit, or broke the bindings. The message says which. */
export class Overrun extends Error {}

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

async function compile() {
  const response = await fetch(`${PLAYER}/assets/lib/quickjs.wasm`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Each world gets an instance of its own, so that nothing of one is left for the next. */
export async function startQuickJS() {
  compiled ??= compile();
  const maximum = Math.ceil((FIRST_BYTES + LIMITS.bytes) / PAGE_BYTES);
  const wasmMemory = new WebAssembly.Memory({ initial: FIRST_BYTES / PAGE_BYTES, maximum });
  const module = await compiled.catch((error) => {
    compiled = undefined; // The next world tries again.
    throw error;
  });
  const library = await new Promise((resolve, reject) => {
    const instantiateWasm = (imports, done) => WebAssembly.instantiate(module, imports).then(done, reject);
    window.QuickJSRaw({ wasmMemory, instantiateWasm }).then(resolve, reject);
  });
  return new QuickJS(library);
}

export class QuickJS {
  /** The lists of numbers that the last call has handed over. A message names one by its index, as a string. */
  packed = [];
  #c;
  #context;
  #entry;
  #reserve;
  #argumentList;
  #packedBytes = 0;
  #deadline = Infinity;
  /** @type {(question: any[]) => unknown} */
  #answer;

  constructor(library) {
    const c = library;
    this.#c = c;
    c.callbacks = {
      callFunction: (_, context, receiver, count, values, which) => this.#serve(which, count, values),
      shouldInterrupt: () => Number(this.isOutOfTime),
      freeHostRef() {},
    };
    const runtime = c._QTS_NewRuntime();
    c._QTS_RuntimeSetMaxStackSize(runtime, STACK_BYTES);
    c._QTS_RuntimeEnableInterruptHandler(runtime);
    this.#context = c._QTS_NewContext(runtime, 0);
    this.#argumentList = c._malloc(3 * 4);
    const newFunction = (which) => this.#withText("host", (name) => c._QTS_NewFunction(this.#context, name, 1, 0, which));
    this.#entry = this.#call(this.#evaluate(START, 0), [ASK, PACK, UNPACK].map(newFunction));
  }

  /** Whether a call is running that has used up its time. */
  get isOutOfTime() {
    return performance.now() > this.#deadline;
  }

  /** The syntax error in a program, or null. None of the program is run. */
  syntaxError(text) {
    try {
      this.#free(this.#evaluate(`;${"\n".repeat(FIRST_LINE - 1)}${text}`, COMPILE_ONLY));
      return null;
    } catch (error) {
      return error.message;
    }
  }

  /**
   * Send a message to the Script with this number, and return the outcome. Throws Overrun.
   * @param {(question: any[]) => unknown} answer This serves the requests that the Script makes meanwhile.
   */
  request(number, message, milliseconds, answer) {
    const c = this.#c;
    this.packed.length = 0;
    this.#packedBytes = 0;
    this.#answer = answer;
    this.#deadline = performance.now() + milliseconds;
    try {
      const values = [c._QTS_NewFloat64(this.#context, number), this.#newString(JSON.stringify(message))];
      const outcome = this.#call(this.#entry, values);
      const text = this.#textOf(outcome);
      this.#free(outcome);
      this.#reserve ||= c._malloc(RESERVE_BYTES);
      return JSON.parse(text);
    } catch (error) {
      c._free(this.#reserve);
      this.#reserve = 0;
      if (this.isOutOfTime) throw new Overrun(`it ran for more than ${milliseconds} ms`);
      const isOutOfMemory = /^null$|^$|out of memory/.test(error.message);
      throw new Overrun(isOutOfMemory ? "it used too much memory" : error.message);
    } finally {
      this.#deadline = Infinity;
    }
  }

  /** A script can tamper with what the bindings send, so any fault here only gives it `undefined`. */
  #serve(which, count, values) {
    const c = this.#c;
    if (count < 1) return 0;
    const value = c._QTS_ArgvGetJSValueConstPointer(values, 0);
    try {
      if (which === PACK) return this.#newString(String(this.packed.push(this.#numbersOf(value)) - 1));
      const text = this.#textOf(value);
      if (which === UNPACK) return this.#newString(JSON.stringify(Array.from(this.packed[Number(text)])));
      // QuickJS looks at the time only after many steps, and each of those may be a slow request.
      const reply = this.isOutOfTime ? ["out of time", null] : this.#answer(JSON.parse(text));
      return this.#newString(JSON.stringify(reply));
    } catch {
      return 0;
    }
  }

  #numbersOf(buffer) {
    const c = this.#c;
    const length = c._QTS_GetArrayBufferLength(this.#context, buffer);
    if (!length) return new Float64Array();
    // The copies lie in the frame's memory, which the limit on QuickJS's does not cover.
    this.#packedBytes += length;
    if (this.#packedBytes > LIMITS.bytes) throw new Error("out of memory");
    const start = c._QTS_GetArrayBuffer(this.#context, buffer);
    if (!start) throw new Error("out of memory");
    const numbers = new Float64Array(c.HEAPU8.buffer.slice(start, start + length));
    c._free(start);
    return numbers;
  }

  #withText(text, use) {
    const c = this.#c;
    const length = c.lengthBytesUTF8(text);
    const start = c._malloc(length + 1);
    if (!start) throw new Error("out of memory");
    c.stringToUTF8(text, start, length + 1);
    const result = use(start, length);
    c._free(start);
    return result;
  }

  #newString(text) {
    return this.#withText(text, (start) => this.#c._QTS_NewString(this.#context, start));
  }

  #textOf(value) {
    const start = this.#c._QTS_GetString(this.#context, value);
    const text = this.#c.UTF8ToString(start);
    this.#c._QTS_FreeCString(this.#context, start);
    return text;
  }

  #free(value) {
    this.#c._QTS_FreeValuePointer(this.#context, value);
  }

  #evaluate(source, flags) {
    const evaluate = (name) => (start, length) => this.#c._QTS_Eval(this.#context, start, length, name, 0, flags);
    return this.#checked(this.#withText("<input>", (name) => this.#withText(source, evaluate(name))));
  }

  /** Call a function of QuickJS, and free its arguments. */
  #call(callee, values) {
    const c = this.#c;
    new Uint32Array(c.HEAPU8.buffer, this.#argumentList, values.length).set(values);
    const result = c._QTS_Call(this.#context, callee, c._QTS_GetUndefined(), values.length, this.#argumentList);
    for (const value of values) this.#free(value);
    return this.#checked(result);
  }

  #checked(result) {
    const thrown = this.#c._QTS_ResolveException(this.#context, result);
    if (!thrown) return result;
    const message = this.#textOf(thrown);
    this.#free(thrown);
    this.#free(result);
    throw new Error(message);
  }
}
