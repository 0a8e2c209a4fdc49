// A field that `--share` names.

import { cause, send } from "./messages.js";
import { assign, sameJson, toJson } from "./values.js";

export class SharedField {
  /** How many of this visitor's values the room has not yet sent back. */
  unconfirmed = 0;
  #name;
  #field;
  #latest;

  constructor(name, field) {
    this.#name = name;
    this.#field = field;
    field.addFieldCallback(this, () => this.#sendChange());
  }

  /** One of this visitor's values has come back, or never will. It may be from before a welcome reset the count. */
  settleOwnChange() {
    this.unconfirmed = Math.max(this.unconfirmed - 1, 0);
  }

  receive({ value }, isOwn) {
    if (isOwn) this.settleOwnChange();
    const isEventOut = !this.#field.isInitializable();
    if (isEventOut) {
      if (!isOwn) assign(this.#field, value);
      return;
    }
    if (this.unconfirmed) return;
    this.#latest = value;
    if (!sameJson(toJson(this.#field), value)) assign(this.#field, value);
  }

  #sendChange() {
    if (cause?.type === "field") return;
    const value = toJson(this.#field);
    if (this.#field.isInitializable() && sameJson(value, this.#latest)) return;
    this.#latest = value;
    this.unconfirmed += 1;
    send({ type: "field", name: this.#name, value });
  }
}
