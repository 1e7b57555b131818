/**
 * @fileoverview Tells the listing what this page has changed, so that a large
 * folder need not be fetched again.
 */

/**
 * @typedef {Object} Change
 * @property {string=} gone The key of an item that is no more.
 * @property {import('./api.js').Item=} item One that is new or different.
 */

const listeners = [];

/** @param {function(Change)} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/** @param {Change} change */
export function announce(change) {
  for (const listener of listeners) listener(change);
}
