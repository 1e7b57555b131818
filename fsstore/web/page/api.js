/** @fileoverview The server's routes. Each change is announced. */

import {announce} from './changes.js';
import {encodePath, join, keyOf, nameOf, parentOf} from './paths.js';
import {goToLogin} from './place.js';

/**
 * A file or a folder.
 * @typedef {Object} Item
 * @property {string} key Tells it from the others of a listing.
 * @property {string} path
 * @property {string} name
 * @property {boolean} folder
 * @property {number} size
 * @property {number} modified Milliseconds since 1970, as are all times.
 * @property {boolean} shared
 * @property {{read: boolean, write: boolean, remove: boolean, share: boolean}}
 *     may
 */

/**
 * An item in the trash. Its `path` is where it lay.
 * @typedef {{key: string, path: string, name: string, folder: boolean,
 *     size: number, deleted: number, expires: number}} Trashed
 */

/**
 * @template T
 * @typedef {{items: T[], next: ?string}} Page
 */

const HEADERS = {
  'X-Requested-With': 'fsstore'
};

// A browser sends a whole body before it reads a refusal, so for a file above
// this size the server is asked first.
const ASK_FIRST_BYTES = 16 << 10;

/** A call that failed, with a sentence for the user. */
export class Failure extends Error {
  /**
   * @param {number} status 0 if no answer came.
   * @param {string=} body
   * @param {string[]=} paths Those that the user knows it to be about.
   */
  constructor(status, body = '', paths = []) {
    super(Failure.sentence_(status, body, paths));
    this.status = status;
  }

  static sentence_(status, body, paths) {
    if (status === 0) {
      return 'The server cannot be reached. Check the connection and try again.';
    }
    try {
      const {error} = JSON.parse(body);
      const known = paths.find((path) => error.startsWith(`${path}: `));
      const cause = known ? error.slice(`${known}: `.length) : error;
      return `${cause[0].toUpperCase()}${cause.slice(1)}.`;
    } catch {
      return `The server answered with error ${status}.`;
    }
  }
}

/** @type {function(Error): boolean} */
export const isCancelled = (error) => error.name === 'AbortError';

function refusal(status, body, paths) {
  if (status === 401) goToLogin();
  return new Failure(status, body, paths);
}

function url(route, parameters = {}) {
  const query =
      Object.entries(parameters)
          .filter(([, value]) => value)
          .map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
  return query.length ? `${route}?${query.join('&')}` : route;
}

/** @return {Promise<Response>} One that succeeded. */
async function send(method, address, {headers, paths, ...options} = {}) {
  let response;
  try {
    response = await fetch(
        address, {method, headers: {...HEADERS, ...headers}, ...options});
  } catch (error) {
    throw isCancelled(error) ? error : new Failure(0);
  }
  if (response.ok) return response;
  throw refusal(response.status, await response.text(), paths);
}

async function call(method, route, parameters, options) {
  const address = url(`api/${route}`, parameters);
  const paths = [parameters?.path, parameters?.to];
  return (await send(method, address, {...options, paths})).json();
}

const get = (route, parameters) => call('GET', route, parameters);
const post = (route, parameters) => call('POST', route, parameters);

/** @return {Item} */
function itemIn(folder, fields) {
  const path = join(folder, fields.name);
  return {...fields, path, key: keyOf(path)};
}

/** @return {Item} */
function changed(path, fields, gone) {
  const item = itemIn(parentOf(path), fields);
  announce({item, gone});
  return item;
}

/** @type {function(): Promise<string>} */
export const whoAmI = async () =>
    (await (await send('GET', 'whoami')).json()).user;

/** @type {function(): Promise} */
export const signOut = () => send('POST', 'logout');

/** @type {function(string): Promise<Item>} */
export const stat = async (path) =>
    itemIn(parentOf(path), await get('stat', {path}));

/**
 * @param {string} path
 * @param {string} from Empty, or a page's `next`.
 * @return {Promise<Page<Item>>}
 */
export async function list(path, from) {
  const {items, next} = await get('list', {path, from});
  return {items: items.map((fields) => itemIn(path, fields)), next};
}

/**
 * @param {string} path
 * @param {string} query
 * @return {Promise<{items: Item[], complete: boolean}>}
 */
export async function search(path, query) {
  const {items, complete} = await get('search', {path, query});
  return {items: items.map((fields) => itemIn(fields.in, fields)), complete};
}

/**
 * @param {string} path
 * @param {{version: string=, download: boolean=}=} options
 * @return {string}
 */
export function fileUrl(path, options) {
  return url(`api/file${encodePath(path)}`, options);
}

/**
 * @param {string} path Of a file that is not empty.
 * @param {number} bytes
 * @return {Promise<Uint8Array>} At most that many.
 */
export async function readStart(path, bytes) {
  const headers = {Range: `bytes=0-${bytes - 1}`};
  const response = await send('GET', fileUrl(path), {headers});
  return new Uint8Array(await response.arrayBuffer());
}

/**
 * @param {string} path A folder.
 * @param {Item[]=} items Below it. The default is all that it holds.
 * @return {Promise<string>}
 */
export async function zipUrl(path, items) {
  if (!items) return url('api/zip', {path});
  const start = join(path, '').length;
  const body = new Blob(items.map((item) => `${item.path.slice(start)}\0`));
  if (body.size > 1 << 20) {
    throw new Error(
        'That is too many for one zip. Select fewer, or download the folder.');
  }
  const {selection} = await call('POST', 'selection', {}, {body});
  return url('api/zip', {path, selection});
}

/**
 * @param {string} path
 * @param {File} file
 * @param {{replace: boolean, signal: AbortSignal,
 *     onProgress: function(number)}} options Progress is in bytes.
 * @return {Promise<Item>}
 */
export async function upload(path, file, {replace, signal, onProgress}) {
  if (file.size > ASK_FIRST_BYTES) {
    await call('POST', 'check-upload', {path, replace}, {signal});
  }
  signal.throwIfAborted();
  // Unlike fetch, this reports how much has been sent.
  const request = new XMLHttpRequest();
  request.open('PUT', url(fileUrl(path), {replace}));
  const headers = {...HEADERS, 'X-OC-Mtime': file.lastModified / 1000};
  for (const header of Object.entries(headers)) {
    request.setRequestHeader(...header);
  }
  request.upload.onprogress = (event) => onProgress(event.loaded);
  signal.addEventListener('abort', () => request.abort());
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  if (request.status === 0) signal.throwIfAborted();
  if (request.status !== 200) {
    onProgress(0);
    throw refusal(request.status, request.responseText, [path]);
  }
  return changed(path, JSON.parse(request.responseText));
}

/**
 * @param {string} path
 * @param {{merge: boolean=}=} options Whether a folder that exists will do.
 * @return {Promise<Item>}
 */
export async function makeFolder(path, {merge} = {}) {
  return changed(path, await post('folder', {path, merge}));
}

/** @type {function(Item, string, boolean=): Promise<Item>} */
export const move = async ({path, key}, to, replace) =>
    changed(to, await post('move', {path, to, replace}), key);

/** @type {function(Item, string, boolean=): Promise<Item>} */
export const copy = async ({path}, to, replace) =>
    changed(to, await post('copy', {path, to, replace}));

/** @param {Item} item */
export async function moveToTrash({path, key}) {
  await post('delete', {path});
  announce({gone: key});
}

/**
 * @param {string} from
 * @return {Promise<Page<Trashed>>}
 */
export async function listTrash(from) {
  const {items, next} = await get('trash', {from});
  const named = ({id, ...rest}) =>
      ({...rest, key: id, name: nameOf(rest.path)});
  return {items: items.map(named), next};
}

/**
 * @param {Trashed} item
 * @return {Promise<string>} Where it went.
 */
export async function restore({key}) {
  const {path} = await post('trash/restore', {id: key});
  announce({gone: key});
  return path;
}

/** @param {Trashed} item */
export async function purge({key}) {
  await post('trash/purge', {id: key});
  announce({gone: key});
}

/** @type {function(): Promise} */
export const emptyTrash = () => post('trash/empty');

/**
 * @typedef {{id: string, size: number, modified: number, author: string,
 *     current: boolean}} Version
 */

/** @type {function(string): Promise<Version[]>} */
export const listVersions = async (path) =>
    (await get('versions', {path})).items;

/** @type {function(string, string): Promise<Item>} */
export const restoreVersion = async (path, version) =>
    changed(path, await post('versions/restore', {path, version}));

/** @typedef {{user: string, access: ('read'|'write')}} Share */

/** @type {function(string): Promise<Share[]>} */
export const listShares = async (path) => (await get('shares', {path})).items;

/**
 * @param {string} path
 * @param {string} user
 * @param {'read'|'write'|'none'} access
 * @return {Promise<Item>}
 */
export async function share(path, user, access) {
  return changed(path, await post('shares', {path, user, access}));
}
