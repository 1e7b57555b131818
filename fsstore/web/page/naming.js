/** @fileoverview Asks for a name: of a new folder, or a new one for an item. */

import * as api from './api.js';
import {CANCEL, Dialog} from './dialogs.js';
import {element} from './dom.js';
import {quoted} from './format.js';
import {extensionOf, isHidden, join, parentOf} from './paths.js';

/** The server checks the rest. */
function check(name) {
  if (name === '') throw new Error('Type a name.');
  if (name.includes('/')) throw new Error('A name cannot hold a slash.');
  if (name === '.') throw new Error('A name cannot be just a dot.');
  if (isHidden(name)) {
    throw new Error('macOS uses such names for itself, so it would be hidden.');
  }
}

/** @return {Promise<api.Item|undefined>} What `use` made of the name. */
async function askName({title, verb, name = '', selected = 0, use}) {
  const field = element('input', {
    value: name,
    dir: 'auto',
    autocomplete: 'off',
    spellcheck: 'false',
  });
  let item;
  const dialog = new Dialog({
    title,
    content: [element('label.field', {}, 'Name', field)],
    buttons: [CANCEL, {label: verb, value: 'yes', look: 'primary'}],
    submit: async () => {
      if (name && field.value === name) return;
      const typed = field.value.trim();
      check(typed);
      item = await use(typed);
    },
  });
  field.setSelectionRange(0, selected);
  await dialog.closed;
  return item;
}

/**
 * @param {string} parent
 * @return {Promise<api.Item|undefined>}
 */
export function newFolder(parent) {
  return askName({
    title: 'New folder',
    verb: 'Create',
    use: (name) => api.makeFolder(join(parent, name)),
  });
}

/**
 * @param {api.Item} item
 * @return {Promise<api.Item|undefined>}
 */
export function rename(item) {
  const extension = item.folder ? '' : extensionOf(item.name);
  return askName({
    title: `Rename ${quoted(item.name)}`,
    verb: 'Rename',
    name: item.name,
    selected: item.name.length - extension.length,
    use: (name) => api.move(item, join(parentOf(item.path), name)),
  });
}
