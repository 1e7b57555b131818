/** @fileoverview Paths in the store, such as "/" and "/a/b", and names. */

export const SHARED_NAME = 'Shared with me';
export const SHARED = `/${SHARED_NAME}`;

/** @type {function(string): string[]} */
export const namesOf = (path) => path.split('/').filter(Boolean);

/** @type {function(string[]): string} */
export const pathOf = (names) => `/${names.join('/')}`;

/** @type {function(string, string): string} */
export const join = (folder, name) => `${folder === '/' ? '' : folder}/${name}`;

/** @type {function(string): string} */
export const parentOf = (path) => path.slice(0, path.lastIndexOf('/')) || '/';

/** @type {function(string): string} */
export const nameOf = (path) => path.slice(path.lastIndexOf('/') + 1);

/**
 * The store takes two spellings of a path for one if their keys are equal.
 * @type {function(string): string}
 */
export const keyOf = (path) => path.normalize('NFC');

/**
 * Whether the path is the folder or lies below it.
 * @type {function(string, string): boolean}
 */
export const isWithin = (path, folder) =>
    keyOf(`${path}/`).startsWith(keyOf(join(folder, '')));

/**
 * The path as the end of a URL.
 * @type {function(string): string}
 */
export const encodePath = (path) =>
    namesOf(path).map((name) => `/${encodeURIComponent(name)}`).join('');

/**
 * Whether this is one of the files that macOS leaves for its own use.
 * @type {function(string): boolean}
 */
export const isHidden = (name) => name.startsWith('._') || name === '.DS_Store';

/**
 * @param {string} name
 * @return {string} Such as ".txt" or ".tar.gz"; or empty.
 */
export function extensionOf(name) {
  return /^.+?((?:\.tar)?\.[a-z0-9]{1,10})$/is.exec(name)?.[1] ?? '';
}
