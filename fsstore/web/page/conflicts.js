/** @fileoverview Settles with the user what to do when a name is taken. */

import * as api from './api.js';
import {Dialog} from './dialogs.js';
import {element} from './dom.js';
import {folderName, moment, quoted, size} from './format.js';
import {extensionOf, isHidden, join, nameOf, parentOf} from './paths.js';

const MAX_NUMBER = 1000;

/** Questions wait for each other, also those of different jobs. */
let lastQuestion = Promise.resolve();

/**
 * @return {Promise<api.Item>} What made a write to `path` fail. Throws the
 *     error again if it had another cause.
 */
async function obstacle(path, error) {
  if (error.status !== 409) throw error;
  return api.stat(path).catch(() => Promise.reject(error));
}

/**
 * Writes under the first free name like "report (2).txt".
 * @param {string} path
 * @param {boolean} folder Whether a folder is written.
 * @param {function(string): Promise<api.Item>} write
 * @return {Promise<api.Item>}
 */
export async function writeBeside(path, folder, write) {
  const name = nameOf(path);
  const extension = folder ? '' : extensionOf(name);
  const stem = name.slice(0, name.length - extension.length);
  for (let number = 2; number <= MAX_NUMBER; ++number) {
    const numbered = join(parentOf(path), `${stem} (${number})${extension}`);
    try {
      return await write(numbered);
    } catch (error) {
      await obstacle(numbered, error);
    }
  }
  throw new Error(`There are too many copies of ${quoted(name)} already.`);
}

/** For one job, such as one drop of files. */
export class Conflicts {
  several_;
  standingChoice_ = '';

  /** @param {number} count How many items the job has. */
  constructor(count) {
    this.several_ = count > 1;
  }

  /**
   * Only a file replaces a file, which keeps its content as a version.
   * @param {string} path
   * @param {boolean} folder Whether a folder is written.
   * @param {function(string, boolean=): Promise<api.Item>} write Takes the path
   *     and whether to replace.
   * @return {Promise<?api.Item>} Null if the user skipped it.
   */
  async write(path, folder, write) {
    let existing;
    try {
      return await write(path);
    } catch (error) {
      existing = await obstacle(path, error);
    }
    if (isHidden(existing.name)) return null;
    const replaceable = !folder && !existing.folder && existing.may.write;
    lastQuestion = lastQuestion.then(() => this.choose_(existing, replaceable));
    const choice = await lastQuestion;
    if (choice === 'replace') return write(path, true);
    return choice === 'both' ? writeBeside(path, folder, write) : null;
  }

  async choose_(existing, replaceable) {
    const standing = this.standingChoice_;
    if (standing && (replaceable || standing !== 'replace')) return standing;

    const always = element('input', {type: 'checkbox'});
    const where = quoted(folderName(parentOf(existing.path)));
    const what = existing.folder ?
        'a folder of that name' :
        `a file of that name (${size(existing.size)}; ${
            moment(existing.modified)})`;
    const dialog = new Dialog({
      title: `${quoted(existing.name)} is already there`,
      content: [
        element('p', {}, `${where} has ${what}.`),
        replaceable &&
            element(
                'p.hint', {},
                'If you replace it, you can get it back under “Versions”.'),
        this.several_ &&
            element('label.option', {}, always, 'Do the same for the rest'),
      ],
      buttons: [
        {label: 'Skip', value: 'skip'},
        replaceable && {label: 'Replace', value: 'replace'},
        {label: 'Keep both', value: 'both', look: 'primary'},
      ].filter(Boolean),
    });
    const choice = await dialog.closed;
    if (always.checked) this.standingChoice_ = choice;
    return choice;
  }
}
