// An interest is X_ITE's word for a listener. X_ITE copies all of an object's interests whenever it adds one, so that a
// notification that is under way does not reach the newcomer. Every shape listens to its scene, so the time to load a
// world would grow with the square of its shapes. Here the copy is made only while the object is notifying.

import { X3D } from "../x3d.js";

const { X3DObject } = X3D;
const { addInterest: addToCopy, processInterests: notify } = X3DObject.prototype;

const notifying = []; // The objects whose notifications are under way, the innermost last.

// An interest does not keep its listener alive, and a notification passes over those whose listeners are gone.
// Watching a listener to remove its interest is costly, so that is done only where such interests could pile up.
const MOST_UNWATCHED = 8;
const watchedListeners = new FinalizationRegistry(({ owner, id }) => {
  const interests = owner.deref()?.getInterests();
  const isGone = !interests?.get(id)?.weakRef.deref(); // X_ITE may have given the id to a new listener.
  if (isGone) interests?.delete(id);
});

// These methods are called too often to go through `override`.
X3DObject.prototype.processInterests = function () {
  notifying.push(this);
  try {
    notify.call(this);
  } finally {
    notifying.pop();
  }
};

X3DObject.prototype.addInterest = function (callbackName, listener, ...args) {
  const interests = this.getInterests();
  // A field may be reached through a proxy, so the objects are compared by their interests.
  if (notifying.some((object) => object.getInterests() === interests)) {
    addToCopy.call(this, callbackName, listener, ...args);
    return;
  }
  const callback = listener[callbackName];
  const id = X3DObject.getInterestId(callback, listener);
  interests.set(id, { callback, weakRef: new WeakRef(listener), args });
  if (interests.size > MOST_UNWATCHED) watchedListeners.register(listener, { owner: new WeakRef(this), id });
};
