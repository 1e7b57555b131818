/** @fileoverview Lets the user choose a folder to move or copy into. */

import * as api from './api.js';
import {crumbsOf, drawCrumbs} from './crumbs.js';
import {CANCEL, Dialog} from './dialogs.js';
import {button, element} from './dom.js';
import {folderName, quoted, shown} from './format.js';
import {BY_NAME, Listing} from './listing.js';
import {newFolder} from './naming.js';

// It stops at either, and offers to go on.
const STEP_FOLDERS = 200;
const STEP_ITEMS = 20_000;

/**
 * @param {Object} options
 * @param {string} options.title
 * @param {string} options.verb
 * @param {string} options.start The folder that it shows first.
 * @param {api.Item[]} options.without What cannot be chosen.
 * @return {Promise<?string>} Null if the user cancelled.
 */
export async function pickFolder({title, verb, start, without}) {
  const excluded = new Set(without.map((item) => item.key));
  const nav = element('nav.crumbs', {'aria-label': 'Chosen folder'});
  const list = element(
      'div.folders',
      {'role': 'group', 'aria-label': 'Folders', 'tabindex': -1});
  let chosen = start;

  async function fill(listing, skipped) {
    const folders = () => listing.items.filter(
        (item) => item.folder && item.may.read && !excluded.has(item.key));
    const end = skipped + STEP_FOLDERS;
    const enoughItems = listing.items.length + STEP_ITEMS;
    await listing.load(
        () => folders().length > end || listing.items.length >= enoughItems);
    if (listing.error) throw listing.error;

    const found = folders();
    const page = found.slice(skipped, end);
    const entry = ({name, path}) => button({
      label: shown(name),
      icon: 'folder',
      look: 'quiet',
      run: () => go(path)
    });
    list.replaceChildren(...page.map(entry));
    if (found.length > end || !(listing.complete || listing.full)) {
      const run = () =>
          dialog.attempt(() => fill(listing, skipped + page.length));
      list.append(button({label: 'Look further…', look: 'quiet', run}));
    } else if (page.length === 0) {
      list.append(element('p.hint', {}, 'No folders in here.'));
    }
    list.scrollTop = 0;
    list.focus();
  }

  const go = (path) => dialog.attempt(async () => {
    await fill(new Listing((from) => api.list(path, from), BY_NAME), 0);
    chosen = path;
    drawCrumbs(nav, crumbsOf(path), (above, label) => {
      return element('button', {type: 'button', click: () => go(above)}, label);
    });
  });

  async function create() {
    const folder = await newFolder(chosen);
    if (folder) go(folder.path);
  }

  const dialog = new Dialog({
    title,
    content: [
      nav,
      list,
      button(
          {label: 'New folder', icon: 'newFolder', look: 'quiet', run: create}),
    ],
    buttons: [CANCEL, {label: verb, value: 'yes', look: 'primary'}],
    submit: async () => {
      if ((await api.stat(chosen)).may.write) return;
      throw new Error(`You may not add to ${quoted(folderName(chosen))}.`);
    },
  });
  go(start);
  return await dialog.closed ? chosen : null;
}
