// Loading one Script and calling its functions (C.4, C.5.1). The result of this file is the entry point.

const evaluate = eval;
const ownSlots = new Map();
const shadowedFunctions = new Map();

function expose(slot) {
  defineProperty(global, slot.name, {
    configurable: true,
    get: () => slot.value,
    set: (value) => slot.assign(value),
  });
}

const COMMANDS = {
  load(settings) {
    ({ directOutput, seed } = settings);
    for (const [name, access, type, value] of settings.fields) {
      const slot = new Slot(null, name, access, type);
      slot.hold(slot.type.read(value));
      ownSlots.set(name, slot);
      if (!["NaN", "Infinity", "undefined"].includes(name)) expose(slot);
    }
    try {
      // Lines up to `firstLine` are ours, which is how a stack trace is told apart from the script's.
      evaluate("\n".repeat(settings.firstLine - 1) + settings.text);
    } finally {
      for (const slot of ownSlots.values()) {
        if (typeof global[slot.name] != "function") continue;
        shadowedFunctions.set(slot.name, global[slot.name]);
        expose(slot);
      }
    }
  },

  // Many worlds declare initialize(time), although the annex gives it no parameter.
  call(name, ...given) {
    const handler = shadowedFunctions.get(name) ?? global[name];
    if (typeof handler == "function") handler(...given, now);
  },

  receive(name, type, json) {
    const value = TYPES[type].read(json);
    const exposed = ownSlots.get(name);
    if (exposed) {
      exposed.hold(TYPES[type].convert(value));
      COMMANDS.call(`set_${name}`, value);
    }
    COMMANDS.call(name, value);
  },
};

return (request) => {
  const [command, timestamp, ...given] = parse(request);
  let error = null;
  now = timestamp;
  try {
    COMMANDS[command](...given);
  } catch (thrown) {
    // QuickJS throws null when there is no room even for the error.
    if (thrown === null || thrown?.message === "out of memory") throw thrown;
    error = [String(thrown), String(thrown?.stack ?? "")];
  }
  const outcome = ["done", Array.from(changedSlots, (slot) => slot.change), printed, error];
  changedSlots.clear();
  forgetReads();
  printed = [];
  return stringify(outcome);
};
