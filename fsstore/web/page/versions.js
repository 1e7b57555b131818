/** @fileoverview The dialog with a file's earlier contents. */

import * as api from './api.js';
import {Dialog} from './dialogs.js';
import {button, element} from './dom.js';
import {download} from './downloads.js';
import {moment, quoted, shown, size} from './format.js';

/** @param {api.Item} file */
export async function showVersions({name, path, may}) {
  const list = element('ul.entries', {tabindex: -1});
  const note = element('p.hint', {role: 'status'});

  async function restore(version) {
    await api.restoreVersion(path, version.id);
    await fill();
    note.textContent = `The version of ${moment(version.modified)} is the ` +
        'current one again. The one that it replaced is kept.';
    list.focus();
  }

  function entry(version) {
    const offer = (label, icon, work) => button(
        {label, icon, look: 'quiet compact', run: () => dialog.attempt(work)});
    return element(
        'li', {},
        element(
            'div', {}, moment(version.modified),
            version.current && element('span.badge', {}, 'Current'),
            element(
                'small', {},
                `${size(version.size)} · ${shown(version.author)}`)),
        may.write && !version.current &&
            offer('Restore', 'restore', () => restore(version)),
        offer('Download', 'download', () => download(path, version.id)));
  }

  async function fill() {
    const versions = await api.listVersions(path);
    list.replaceChildren(...versions.map(entry));
    note.textContent = versions.length > 1 ?
        'Restoring a version keeps the current one too.' :
        'When this file is replaced, its earlier contents show up here.';
  }

  await fill();
  const dialog = new Dialog({
    title: `Versions of ${quoted(name)}`,
    content: [list, note],
    buttons: [{label: 'Close'}],
  });
  await dialog.closed;
}
