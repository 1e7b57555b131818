/**
 * @fileoverview The ways to start an upload: dropping, and the file chooser.
 */

import {fromDrop, fromFiles} from './chosen.js';
import {byId} from './dom.js';
import {folderName, quoted} from './format.js';
import {notifyBusy, notifyError} from './notices.js';
import {attachUploadPanel} from './upload_panel.js';
import {Uploads} from './uploads.js';

const NOT_HERE = 'Open a folder that you may add to, and drop the files there.';

/** @param {'files'|'folder'} what */
export function chooseUpload(what) {
  byId(`choose-${what}`).click();
}

function acceptDrops(uploads, target) {
  const overlay = byId('drop');
  let depth = 0;  // Of the elements that the pointer has entered.
  const listen = (type, listener) => addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes('Files')) return;
    // Otherwise the browser would leave the page for the file.
    event.preventDefault();
    listener(event);
    overlay.hidden = depth <= 0;
  });
  listen('dragenter', () => {
    depth = Math.max(depth, 0) + 1;
    const folder = target();
    overlay.lastChild.textContent =
        folder ? `Drop to upload to ${quoted(folderName(folder))}` : NOT_HERE;
  });
  listen('dragover', (event) => event.dataTransfer.dropEffect = 'copy');
  listen('dragleave', () => --depth);
  listen('drop', async (event) => {
    depth = 0;
    const folder = target();
    if (!folder) return notifyError(new Error(NOT_HERE));
    const notice = notifyBusy('Reading what you dropped…');
    uploads.add(folder, await fromDrop(event.dataTransfer));
    notice.close();
  });
}

/** @param {function(): ?string} target The folder that takes uploads now. */
export function acceptUploads(target) {
  const uploads = new Uploads();
  attachUploadPanel(byId('uploads'), uploads);
  acceptDrops(uploads, target);
  for (const input of [byId('choose-files'), byId('choose-folder')]) {
    input.addEventListener('change', () => {
      const folder = target();
      if (folder && input.files.length) {
        uploads.add(folder, fromFiles(input.files));
      }
      input.value = '';
    });
  }
}
