/** @fileoverview The dialog that tells how to connect a desktop by WebDAV. */

import {Dialog} from './dialogs.js';
import {element} from './dom.js';

/** @param {string} user */
export function showMountHelp(user) {
  const address = new URL('dav/', location.href).href;
  const field = element(
      'input', {value: address, readonly: true, focus: () => field.select()});
  const windowsCaveat = location.protocol === 'https:' ?
      '' :
      ' Windows signs in only to an https address: ask whoever runs this ' +
          'server for one.';
  const steps = {
    Mac: 'In Finder, choose Go, then Connect to Server, and paste the address.',
    Windows: 'In File Explorer, right-click This PC, choose Map network ' +
        `drive, and paste the address.${windowsCaveat}`,
    Linux: 'In Files, choose Other Locations, and enter ' +
        address.replace(/^http/, 'dav'),
  };
  const terms = Object.entries(steps).flatMap(([system, text]) => {
    return [element('dt', {}, system), element('dd', {}, text)];
  });
  new Dialog({
    title: 'Use your files on your desktop',
    content: [
      element(
          'p', {},
          'Your files can appear as a drive on your computer. Sign in there ' +
              `as ${user}, with the same password as here.`),
      element('label.field', {}, 'WebDAV address', field),
      element('dl', {}, ...terms),
    ],
    buttons: [{label: 'Close'}],
  });
}
