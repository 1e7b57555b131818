/** @fileoverview Shows how the uploads are going, and what went wrong. */

import {button, element} from './dom.js';
import {counted, shown, size} from './format.js';
import {nameOf} from './paths.js';

const MAX_FAILURES_SHOWN = 50;

function outcome({counts, failed}) {
  const others = Object.entries({
    skipped: counts.skipped,
    cancelled: counts.cancelled,
    failed: failed.length,
  });
  return [
    `${counted(counts.uploaded, 'file')} uploaded`,
    ...others.filter(([, count]) => count > 0)
        .map(([word, count]) => `${count.toLocaleString()} ${word}`),
  ].join(', ');
}

function runningEntry({path, file, control}) {
  const name = shown(nameOf(path));
  return element(
      'li', {},
      element(
          'div', {}, element('bdi', {}, name),
          element('progress', {'max': file.size || 1, 'aria-label': name})),
      button({
        label: `Cancel ${name}`,
        icon: 'close',
        look: 'quiet icon-only',
        run: () => control.abort(),
      }));
}

function failedEntry({path, error}) {
  return element(
      'li', {},
      element(
          'div', {}, element('bdi', {title: shown(path)}, shown(nameOf(path))),
          element('small.error', {}, error.message)));
}

/** Gives the list an entry for each task, and keeps those that it has. */
function keepEntries(list, makeEntry) {
  const entries = new Map();
  return (tasks) => {
    for (const [task, entry] of entries) {
      if (tasks.includes(task)) continue;
      entry.remove();
      entries.delete(task);
    }
    for (const task of tasks.filter((task) => !entries.has(task))) {
      entries.set(task, list.appendChild(makeEntry(task)));
    }
    return entries;
  };
}

/**
 * @param {HTMLElement} panel
 * @param {import('./uploads.js').Uploads} uploads
 */
export function attachUploadPanel(panel, uploads) {
  const title = element('h2', {role: 'status'});
  const detail = element('small');
  const total = element('progress', {'aria-label': 'All uploads'});
  const list = element('ul.entries');
  const showRunning = keepEntries(list, runningEntry);
  const showFailed = keepEntries(list, failedEntry);
  const cancel = button(
      {label: 'Cancel all', look: 'quiet', run: () => uploads.cancelAll()});
  const retry =
      button({label: 'Try again', look: 'quiet', run: () => uploads.retry()});
  const dismiss = () => {
    uploads.clear();
    panel.hidden = true;
  };
  const close = button(
      {label: 'Close', icon: 'close', look: 'quiet icon-only', run: dismiss});
  panel.append(
      element(
          'header', {}, element('div', {}, title, detail), cancel, retry,
          close),
      total, list);

  function draw() {
    const {busy, counts, bytesDone, running, failed} = uploads;
    const heading =
        busy ? `Uploading ${counted(counts.files, 'file')}` : outcome(uploads);
    if (title.textContent !== heading) title.textContent = heading;
    detail.textContent = `${size(bytesDone)} of ${size(counts.bytes)}`;
    total.value = bytesDone / (counts.bytes || 1);
    total.hidden = detail.hidden = cancel.hidden = !busy;
    retry.hidden = busy || !uploads.retriable;
    close.hidden = busy;
    panel.hidden = false;

    const files = [...running].filter((task) => task.file);
    for (const [task, entry] of showRunning(files)) {
      entry.querySelector('progress').value = task.sent;
    }
    showFailed(failed.slice(0, MAX_FAILURES_SHOWN));
  }

  uploads.addEventListener('change', draw);
  addEventListener('beforeunload', (event) => {
    if (uploads.busy) event.preventDefault();
  });
}
