/**
 * @fileoverview Shows a file over the listing. What a user uploaded is only
 * ever an image, a PDF for the browser's viewer, or text; so none of it runs.
 */

import * as api from './api.js';
import {showModal} from './dialogs.js';
import {button, element} from './dom.js';
import {moment, shown, size} from './format.js';
import {icon} from './icons.js';
import {kindOf} from './kinds.js';
import {nameOf} from './paths.js';

const TEXT_BYTES = 256 << 10;
const NO_PREVIEW = 'This file has no preview. Download it to open it.';

function placeholder(picture, text) {
  return element('div.placeholder', {}, icon(picture), element('p', {}, text));
}

/**
 * @param {Uint8Array} bytes
 * @param {boolean} cut Whether they may end inside a character.
 * @return {?string} Null if they are not text.
 */
function decode(bytes, cut) {
  const as = (encoding, fatal = false) =>
      new TextDecoder(encoding, {fatal}).decode(bytes, {stream: cut});
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return as ('utf-16le');
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return as ('utf-16be');
  if (bytes.includes(0)) return null;
  try {
    return as ('utf-8', true);
  } catch {
    return as ('windows-1252');
  }
}

/** Of other kinds of file, those without an extension are often text. */
function mayBeText(file) {
  return kindOf(file) === 'text' || !file.name.slice(1).includes('.');
}

async function textOf(file) {
  const cut = file.size > TEXT_BYTES;
  const text = decode(await api.readStart(file.path, TEXT_BYTES), cut);
  if (text === null) return placeholder('file', NO_PREVIEW);
  const note =
      `This is the first ${size(TEXT_BYTES)}. Download it for the rest.`;
  return element(
      'div.text', {tabindex: 0}, cut && element('p.hint', {}, note),
      element('pre', {}, text));
}

function contentOf(file) {
  const src = api.fileUrl(file.path);
  const kind = kindOf(file);
  if (file.size === 0) return placeholder('file', 'This file is empty.');
  if (kind === 'image') {
    const error = () => image.replaceWith(placeholder(kind, NO_PREVIEW));
    const image = element('img', {src, alt: shown(file.name), error});
    return image;
  }
  if (kind === 'pdf' && navigator.pdfViewerEnabled !== false) {
    return element('iframe', {src, title: shown(file.name)});
  }
  return mayBeText(file) ? textOf(file) : placeholder(kind, NO_PREVIEW);
}

/**
 * @param {string} path
 * @return {{close: function(), dismissed: Promise<boolean>}} `dismissed` is
 *     whether the user closed it, rather than the caller.
 */
export function showPreview(path) {
  const name = shown(nameOf(path));
  const details = element('small');
  const stage = element('div.stage');
  const href = api.fileUrl(path, {download: true});
  const save = element(
      'a.button.compact', {href, download: true, hidden: true},
      icon('download'), element('span', {}, 'Download'));
  const run = () => dialog.close();
  const close =
      button({label: 'Close', icon: 'close', look: 'quiet icon-only', run});
  const dialog = element(
      'dialog.preview', {'aria-label': name},
      element(
          'header', {}, element('h2', {}, element('bdi', {}, name), details),
          save, close),
      stage);

  async function fill() {
    const file = await api.stat(path);
    details.textContent = `${size(file.size)} · ${moment(file.modified)}`;
    save.hidden = !file.may.read;
    stage.append(await contentOf(file));
  }
  fill().catch((error) => stage.append(placeholder('alert', error.message)));

  return {
    close: () => dialog.close('by caller'),
    dismissed: showModal(dialog).then((value) => value === ''),
  };
}
