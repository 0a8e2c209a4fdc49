// This folder holds every change that we make to X_ITE, each with its reason. The changes rely on X_ITE's internals,
// so tests/web/test_modules.py fails when the player's version changes, until someone has checked them again.

/**
 * Replace a method by one that gets the old method, bound, as its first argument.
 * @param {object} owner
 * @param {string | symbol} name
 * @param {(this: any, original: Function, ...values: any[]) => unknown} replacement
 */
export function override(owner, name, replacement) {
  const original = owner[name];
  const value = function (...values) {
    return replacement.call(this, original.bind(this), ...values);
  };
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}
