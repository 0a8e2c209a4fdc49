// The values that a room keeps for latecomers, as this visitor knows them. Each has a stamp, which is the server's time
// of its change, so that the newest wins when visitors give their values back after a restart or a dropped connection.

const NOBODY = 0; // The sender of a value that has been given back.

/** Whether the room keeps a message for those who come later. */
export function isKept(message) {
  return message.type === "field" || (message.type === "event" && message.name.startsWith("P_"));
}

export const keyOf = (message) => JSON.stringify([message.type, message.name, message.kind]);

const hasSameValue = (message, other) => JSON.stringify(message.value) === JSON.stringify(other?.value);

export class KeptValues {
  #most;
  #values = new Map(); // The latest change comes last.
  #ownChanges = new Map(); // This holds the last change of each value, until the room has sent all of them back.

  /** @param {number} most */
  constructor(most) {
    this.#most = most;
  }

  noteOwnChange(message) {
    const key = keyOf(message);
    const unconfirmed = (this.#ownChanges.get(key)?.unconfirmed ?? 0) + 1;
    this.#ownChanges.set(key, { message, unconfirmed, madeAt: Date.now() });
  }

  /** How many of this visitor's changes of a message's value have not come back yet. */
  countUnconfirmed(message) {
    return this.#ownChanges.get(keyOf(message))?.unconfirmed ?? 0;
  }

  /** One of this visitor's changes has come back, or never will. */
  settleOwnChange(message) {
    const change = this.#ownChanges.get(keyOf(message));
    if (!change) return;
    change.unconfirmed -= 1;
    if (change.unconfirmed === 0) this.#ownChanges.delete(keyOf(message));
  }

  /** Take a value from the room. Returns whether the world is to get it. */
  receive(message) {
    const known = this.#values.get(keyOf(message));
    const isGivenBack = message.visitor === NOBODY;
    if (isGivenBack && known && message.stamp < known.stamp) return false;
    this.#store(message);
    return !(isGivenBack && hasSameValue(message, known));
  }

  /**
   * Merge what the room has with what this visitor had when the connection dropped.
   * @param {{kept: any[], time: number}} welcome
   * @returns {{forWorld: any[], forRoom: any[]}} The values that each of them lacks.
   */
  rejoin({ kept, time }) {
    const inWorld = new Map(this.#values);

    // 1. Stamp the changes that may not have arrived. A world has its own fields at once, and its events from the room.
    for (const [key, { message, madeAt }] of this.#ownChanges) {
      const secondsAgo = Math.max(Date.now() - madeAt, 0) / 1000; // The clock may have been set back.
      const lastStamp = this.#values.get(key)?.stamp ?? 0;
      const stamp = Math.max(Math.round((time - secondsAgo) * 1e6), lastStamp + 1);
      this.#store({ ...message, stamp, visitor: NOBODY });
      if (message.type === "field") inWorld.set(key, message);
    }
    this.#ownChanges.clear();

    // 2. Take the room's values, except where this visitor knows a newer one.
    for (const message of kept) {
      const known = this.#values.get(keyOf(message));
      if (!known || message.stamp >= known.stamp) this.#store(message);
    }

    // 3. Leave out what the world has had, so that no event happens twice.
    const values = [...this.#values.values()];
    const inRoom = new Set(kept);
    return {
      forWorld: values.filter((message) => !hasSameValue(message, inWorld.get(keyOf(message)))),
      forRoom: values.filter((message) => !inRoom.has(message)),
    };
  }

  /** The site bounds the fields, but a world can make up any number of events. */
  #store(message) {
    const wasKnown = this.#values.delete(keyOf(message));
    const hasSpace = wasKnown || message.type === "field" || this.#values.size < this.#most;
    if (hasSpace) this.#values.set(keyOf(message), message);
  }
}
