/** @fileoverview What the page can list: a folder, a search, and the trash. */

import {FILE_ACTIONS, SHOW_IN_FOLDER, TRASH_ACTIONS} from './actions.js';
import * as api from './api.js';
import {crumbsOf} from './crumbs.js';
import {confirmed, showMenu} from './dialogs.js';
import {download} from './downloads.js';
import {folderName, moment, quoted, size, whereabouts} from './format.js';
import {BY_NAME, Listing} from './listing.js';
import {newFolder} from './naming.js';
import {isWithin, keyOf, namesOf, parentOf, SHARED} from './paths.js';
import {linkTo} from './place.js';
import {chooseUpload} from './upload_inputs.js';

/**
 * @typedef {Object} View
 * @property {string} title
 * @property {'files'|'shared'|'trash'} section
 * @property {string} path
 * @property {Array<import('./crumbs.js').Crumb>} crumbs
 * @property {Listing} listing
 * @property {Array<import('./rows.js').Column>} columns
 * @property {Array<import('./actions.js').Action>} actions
 * @property {function(): Array<import('./dom.js').Command>} tools
 * @property {function(): {icon: string, title: string, hint: string=}} empty
 * @property {function(import('./changes.js').Change)} follow
 * @property {function(): string=} remark Follows the number of items.
 * @property {function(): boolean=} takesUploads
 * @property {function(api.Item): string=} linkOf
 * @property {function(api.Item[]): boolean=} isAll Whether `path` holds no
 * more.
 */

const SIZE = {
  title: 'Size',
  look: 'size',
  field: 'size',
  text: (item) => item.folder ? '' : size(item.size),
};

const timeColumn = (title, field) =>
    ({title, look: 'time', field, text: (item) => moment(item[field])});

const folderColumn = (title) =>
    ({title, look: 'where', text: (item) => whereabouts(parentOf(item.path))});

const UPLOAD = {
  label: 'Upload',
  icon: 'upload',
  look: 'primary compact',
  run: ({currentTarget}) => showMenu(
      'Upload',
      [
        {label: 'Files', icon: 'file', run: () => chooseUpload('files')},
        {label: 'A folder', icon: 'folder', run: () => chooseUpload('folder')},
      ],
      currentTarget.getBoundingClientRect()),
};

/** What a folder and a search in it have in common. */
function viewBelow(place) {
  const {path} = place;
  const shared = isWithin(path, SHARED);
  return {
    section: shared ? 'shared' : 'files',
    path,
    crumbs: crumbsOf(path).slice(shared ? 1 : 0),
    linkOf: (item) => linkTo(
        item.folder ? {path: item.path} :
                      {...place, show: '', open: item.path}),
  };
}

/** @return {View} */
function folderView(place) {
  const {path} = place;
  let may = {};
  const listing = new Listing(async (from) => {
    try {
      const [page, folder] =
          await Promise.all([api.list(path, from), !from && api.stat(path)]);
      if (folder) may = folder.may;
      // It has its own place at the side.
      return {...page, items: page.items.filter((it) => it.path !== SHARED)};
    } catch (error) {
      if (path !== SHARED || error.status !== 404) throw error;
      return {items: [], next: null};
    }
  }, BY_NAME);

  const downloadAll = {
    label: 'Download all',
    icon: 'download',
    look: 'compact',
    run: () => download(path),
  };
  const create = {
    label: 'New folder',
    icon: 'newFolder',
    look: 'compact',
    run: () => newFolder(path),
  };
  const tools = () => {
    const reading = listing.items.length ? [downloadAll] : [];
    return may.write ? [...reading, create, UPLOAD] : reading;
  };
  const nothingShared = {
    icon: 'people',
    title: 'Nothing is shared with you',
    hint: 'Files and folders that others share with you show up here.',
  };
  return {
    ...viewBelow(place),
    title: folderName(path),
    listing,
    columns: [SIZE, timeColumn('Modified', 'modified')],
    actions: FILE_ACTIONS,
    tools,
    empty: () => path === SHARED ? nothingShared : {
      icon: 'folder',
      title: 'This folder is empty',
      hint: may.write ? 'Drop files here, or use the Upload button.' : '',
    },
    follow: ({gone, item}) => {
      const here = item && parentOf(item.key) === keyOf(path);
      listing.apply({gone, item: here ? item : undefined});
    },
    takesUploads: () => Boolean(may.write),
    isAll: (items) => listing.complete && items.length === listing.items.length,
  };
}

/** Results come from many depths, so those in a folder go where it goes. */
function followInResults(listing, searched, {gone, item}) {
  const from = gone ?? item.key;
  const depth = namesOf(from).length;
  for (const old of listing.items.filter(({key}) => isWithin(key, from))) {
    if (!item || !isWithin(item.path, searched)) {
      listing.apply({gone: old.key});
      continue;
    }
    const path = [item.path, ...namesOf(old.path).slice(depth)].join('/');
    const moved = old.key === from ? item : {...old, path, key: keyOf(path)};
    listing.apply({gone: old.key, item: moved});
  }
}

/** @return {View} */
function searchView(place) {
  const {path, query} = place;
  let complete = true;
  const listing = new Listing(async () => {
    const found = await api.search(path, query);
    complete = found.complete;
    return {items: found.items, next: null};
  }, BY_NAME);
  const below = viewBelow(place);
  const title = `Search for “${query}”`;
  const stoppedEarly = 'The search stopped early. Type more of the name, or ' +
      'search in a smaller folder.';
  return {
    ...below,
    title,
    crumbs: [...below.crumbs, {label: title}],
    listing,
    columns: [folderColumn('In'), SIZE, timeColumn('Modified', 'modified')],
    actions: [SHOW_IN_FOLDER, ...FILE_ACTIONS],
    tools: () => [],
    empty: () => ({
      icon: 'search',
      title: 'Nothing found',
      hint: complete ?
          `No name in ${quoted(folderName(path))} holds ${quoted(query)}.` :
          stoppedEarly,
    }),
    follow: (change) => followInResults(listing, path, change),
    remark: () => complete ? '' : stoppedEarly,
  };
}

/** @return {View} */
function trashView(reload) {
  const listing = new Listing(api.listTrash, null);
  const emptyTrash = async () => {
    const text =
        'All that it holds is deleted for good. This cannot be undone.';
    if (!await confirmed('Empty the trash?', text, 'Empty trash')) return;
    await api.emptyTrash().finally(reload);
  };
  const days = ({deleted, expires}) => Math.round((expires - deleted) / 864e5);
  return {
    title: 'Trash',
    section: 'trash',
    path: '/',
    crumbs: [{label: 'Trash'}],
    listing,
    columns: [folderColumn('Was in'), SIZE, timeColumn('Deleted', 'deleted')],
    actions: TRASH_ACTIONS,
    tools: () => listing.items.length ?
        [{label: 'Empty trash', icon: 'trash', run: emptyTrash}] :
        [],
    empty: () => ({
      icon: 'trash',
      title: 'The trash is empty',
      hint: 'What you delete waits here for a while, in case you want it back.',
    }),
    follow: ({gone}) => listing.apply({gone}),
    remark: () => {
      const kept = days(listing.items[0]);
      return kept > 1 ? `Each is deleted for good after ${kept} days.` : '';
    },
  };
}

/**
 * @param {import('./place.js').Place} place
 * @param {function()} reload Makes the view anew.
 * @return {View}
 */
export function viewOf(place, reload) {
  if (place.view === 'trash') return trashView(reload);
  return place.query ? searchView(place) : folderView(place);
}
