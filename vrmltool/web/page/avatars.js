// The site's avatars. The site may be published again while the page is open, so the list is read again when in doubt.

const MOST_ATTEMPTS = 10;
const ATTEMPTS_FOR_ALL_FILES = 4; // After these an avatar is shown without the textures that do not arrive.
const FIRST_PAUSE = 500; // This is in milliseconds, and doubles with each attempt.
const LONGEST_PAUSE = 30000;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Avatars {
  #player;
  #rules;
  #fetchRules;
  #wanted = new Set(); // These avatars are in the frame, or are on their way there.
  #reading = null;

  /**
   * @param {import("./player.js").Player} player
   * @param {{avatars: Record<string, any>}} rules The room has this object too, so its `avatars` are kept up to date.
   * @param {() => Promise<any>} fetchRules
   */
  constructor(player, rules, fetchRules) {
    this.#player = player;
    this.#rules = rules;
    this.#fetchRules = fetchRules;
  }

  /** @param {string} address */
  has(address) {
    return Object.hasOwn(this.#rules.avatars, address);
  }

  /** Bring the list up to date, and return it. If the site does not answer, the list stays as it was. */
  async readAgain() {
    this.#reading ??= this.#fetchRules().catch(() => this.#rules);
    const { avatars } = await this.#reading;
    this.#reading = null;
    this.#rules.avatars = avatars;
    return avatars;
  }

  /** Hand an avatar to the frame once its files are here. Until then, whoever wears it is the plain figure. */
  async provide(address) {
    if (this.#wanted.has(address)) return;
    this.#wanted.add(address);
    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt += 1) {
      if (attempt > 1 || !this.has(address)) await this.readAgain();
      if (await this.#tryToProvide(address, attempt)) return;
      await pause(Math.min(FIRST_PAUSE * 2 ** (attempt - 1), LONGEST_PAUSE));
    }
    this.#wanted.delete(address);
  }

  async #tryToProvide(address, attempt) {
    if (!this.has(address)) return false;
    const avatar = this.#rules.avatars[address];
    const failed = await this.#player.preload(avatar.files);
    const isEnough = attempt < ATTEMPTS_FOR_ALL_FILES ? failed.length === 0 : !failed.includes(address);
    if (!isEnough) return false;
    this.#player.allow(avatar);
    this.#player.send("avatar", { address });
    return true;
  }
}
