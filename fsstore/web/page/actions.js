/** @fileoverview What can be done to files, folders and items in the trash. */

import * as api from './api.js';
import {runBatch} from './batch.js';
import {Conflicts, writeBeside} from './conflicts.js';
import {confirmed} from './dialogs.js';
import {download, downloadSelection} from './downloads.js';
import {counted, described, folderName, quoted, whereabouts} from './format.js';
import {rename} from './naming.js';
import {notify} from './notices.js';
import {isWithin, join, keyOf, nameOf, parentOf, SHARED} from './paths.js';
import {pickFolder} from './picker.js';
import {goTo} from './place.js';
import {showSharing} from './sharing.js';
import {showVersions} from './versions.js';

/**
 * @typedef {Object} Action
 * @property {string} label
 * @property {string} icon
 * @property {function(Object[]): boolean} fits
 * @property {function(Object[], import('./views.js').View): *} run
 * @property {string=} key As KeyboardEvent names it.
 * @property {boolean=} common Whether it has a button beside the selection.
 */

// So many are downloaded as their folder, if they are all that it holds.
const MANY = 1000;

const all = (right) => (items) => items.every((item) => item.may[right]);
const one = (test) => (items) => items.length === 1 && test(items[0]);

function showInFolder(path) {
  goTo({path: parentOf(path), show: nameOf(path)});
}

const offerToShow = (path) => ({label: 'Show', run: () => showInFolder(path)});

/** Leaves out what lies in another of the items, as search results may. */
function outermost(items) {
  const keys = new Set(items.map((item) => item.key));
  const isCovered = (key) =>
      key !== '/' && (keys.has(parentOf(key)) || isCovered(parentOf(key)));
  return items.filter((item) => !isCovered(item.key));
}

/** Asks for a folder, and moves or copies the items there. */
async function transfer(items, {verb, doing, done, write, inPlace}) {
  const folder = await pickFolder({
    title: `${verb} ${described(items)}`,
    verb: `${verb} here`,
    start: parentOf(items[0].path),
    without: items,
  });
  if (folder === null) return;
  const conflicts = new Conflicts(items.length);
  const results = await runBatch(doing, outermost(items), (item) => {
    const to = join(folder, item.name);
    if (keyOf(to) === item.key) return inPlace(item);
    return conflicts.write(
        to, item.folder, (path, replace) => write(item, path, replace));
  });
  if (results.length === 0) return;
  notify(
      `${done} ${described(results)} to ${quoted(folderName(folder))}.`,
      offerToShow(results[0].path));
}

const move = (items) => transfer(items, {
  verb: 'Move',
  doing: 'Moving',
  done: 'Moved',
  write: api.move,
  inPlace: () => null,
});

const copy = (items) => transfer(items, {
  verb: 'Copy',
  doing: 'Copying',
  done: 'Copied',
  write: api.copy,
  inPlace: (item) =>
      writeBeside(item.path, item.folder, (path) => api.copy(item, path)),
});

async function moveToTrash(items) {
  const foreign = items.some((item) => isWithin(item.path, SHARED));
  const consequence = foreign ?
      'It goes for everybody. Only its owner can get it back from the trash.' :
      'You can get them back from the trash.';
  if ((foreign || items.length > 1) &&
      !await confirmed(`Delete ${described(items)}?`, consequence, 'Delete')) {
    return;
  }
  const gone = await runBatch(
      'Deleting', outermost(items),
      (item) => api.moveToTrash(item).then(() => item));
  if (gone.length === 0) return;
  const openTrash = {label: 'Open trash', run: () => goTo({view: 'trash'})};
  notify(
      `Moved ${described(gone)} to ${foreign ? 'its owner’s' : 'the'} trash.`,
      foreign ? undefined : openTrash);
}

async function restore(items) {
  const results = await runBatch('Restoring', items, async (item) => {
    return {name: item.name, path: await api.restore(item)};
  });
  if (results.length === 0) return;
  const [{path}] = results;
  const folders = new Set(results.map((result) => parentOf(result.path)));
  const renamed = results.filter((it) => nameOf(it.path) !== it.name);
  const where = folders.size === 1 ? whereabouts(parentOf(path)) :
                                     counted(folders.size, 'folder');
  let text = `Restored ${described(results)} to ${where}.`;
  if (renamed.length === 1) {
    const [{name, path: now}] = renamed;
    text += ` The name ${quoted(name)} was taken, so it is now ${
        quoted(nameOf(now))}.`;
  } else if (renamed.length > 1) {
    text += ` ${renamed.length} names were taken, and now end in “(restored)”.`;
  }
  notify(text, offerToShow(path));
}

async function purge(items) {
  const title = `Delete ${described(items)} for good?`;
  if (await confirmed(title, 'This cannot be undone.', 'Delete for good')) {
    await runBatch('Deleting', items, api.purge);
  }
}

/** @type {Action[]} */
export const FILE_ACTIONS = [
  {
    label: 'Download',
    icon: 'download',
    common: true,
    fits: all('read'),
    run: (items, view) => items.length > MANY && view.isAll?.(items) ?
        download(view.path) :
        downloadSelection(view.path, outermost(items)),
  },
  {
    label: 'Share',
    icon: 'people',
    common: true,
    fits: one((item) => item.may.share),
    run: ([item]) => showSharing(item),
  },
  {
    label: 'Rename',
    icon: 'rename',
    key: 'F2',
    fits: one((item) => item.may.remove),
    run: ([item]) => rename(item),
  },
  {label: 'Move', icon: 'move', common: true, fits: all('remove'), run: move},
  {label: 'Copy', icon: 'copy', fits: all('read'), run: copy},
  {
    label: 'Versions',
    icon: 'history',
    fits: one((item) => !item.folder && item.may.read),
    run: ([item]) => showVersions(item),
  },
  {
    label: 'Delete',
    icon: 'trash',
    key: 'Delete',
    common: true,
    fits: all('remove'),
    run: moveToTrash,
  },
];

/** @type {Action} */
export const SHOW_IN_FOLDER = {
  label: 'Show in its folder',
  icon: 'folder',
  fits: one(() => true),
  run: ([item]) => showInFolder(item.path),
};

/** @type {Action[]} */
export const TRASH_ACTIONS = [
  {
    label: 'Restore',
    icon: 'restore',
    common: true,
    fits: () => true,
    run: restore,
  },
  {
    label: 'Delete for good',
    icon: 'trash',
    key: 'Delete',
    common: true,
    fits: () => true,
    run: purge,
  },
];
