/** @fileoverview The dialog that shares a file or folder with other users. */

import * as api from './api.js';
import {Dialog} from './dialogs.js';
import {button, element} from './dom.js';
import {quoted, shown} from './format.js';
import {SHARED_NAME} from './paths.js';

function accessChoice(label, access) {
  const select = element(
      'select', {'aria-label': label},
      element('option', {value: 'read'}, 'Can view'),
      element('option', {value: 'write'}, 'Can edit'));
  select.value = access;
  return select;
}

/** @param {api.Item} item */
export async function showSharing({name, path, folder}) {
  const list = element('ul.entries', {'aria-label': 'Shared with'});
  const user = element('input', {
    'aria-label': 'User name',
    'placeholder': 'User name',
    'autocomplete': 'off',
    'autocapitalize': 'none',
    'spellcheck': 'false',
  });
  const access = accessChoice('Access', 'read');

  /** @param {api.Share} share */
  function entry(share) {
    const who = shown(share.user);
    const choice = accessChoice(`Access of ${who}`, share.access);
    choice.addEventListener('change', async () => {
      const wanted = choice.value;
      if (await dialog.attempt(() => api.share(path, share.user, wanted))) {
        share.access = wanted;
      }
      choice.value = share.access;
    });
    const run = () => dialog.attempt(() => change(share.user, 'none'));
    const label = `Stop sharing with ${who}`;
    return element(
        'li', {}, element('div', {}, who), choice,
        button({label, icon: 'close', look: 'quiet icon-only', run}));
  }

  async function fill() {
    list.replaceChildren(...(await api.listShares(path)).map(entry));
  }

  async function change(who, wanted) {
    await api.share(path, who, wanted);
    await fill();
    user.focus();
  }

  async function addTyped() {
    if (!user.value.trim()) return;
    await change(user.value.trim(), access.value);
    user.value = '';
  }

  function onAdd(event) {
    event.preventDefault();
    dialog.attempt(addTyped);
  }

  const hint = `They will find it under “${SHARED_NAME}”.` +
      (folder ? '' : ' For editing in a desktop program, share its folder.');
  await fill();
  const add = element('button.primary', {click: onAdd}, 'Share');
  const dialog = new Dialog({
    title: `Share ${quoted(name)}`,
    content: [
      element('div.buttons.invite', {}, user, access, add),
      list,
      element('p.hint', {}, hint),
    ],
    buttons: [{label: 'Done', value: 'done'}],
    submit: addTyped,
  });
  await dialog.closed;
}
