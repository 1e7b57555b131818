/** @fileoverview Hands files and zips to the browser to save. */

import * as api from './api.js';
import {element} from './dom.js';

function save(href) {
  element('a', {href, download: true}).click();
}

/**
 * Saves a file as it is, and a folder as a zip. The browser would give no
 * reason for a download that fails, so this looks first.
 * @param {string} path
 * @param {string=} version Of a file.
 */
export async function download(path, version) {
  const {folder} = await api.stat(path);
  save(
      folder ? await api.zipUrl(path) :
               api.fileUrl(path, {version, download: true}));
}

/**
 * @param {string} folder
 * @param {api.Item[]} items Below it.
 */
export async function downloadSelection(folder, items) {
  if (items.length === 1) return download(items[0].path);
  save(await api.zipUrl(folder, items));
}
