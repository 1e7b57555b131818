/** @fileoverview Short messages in the corner, which screen readers say. */

import {button, byId, element} from './dom.js';

const MAX_NOTICES = 3;

function show(look, text, command) {
  const close = () => notice.remove();
  const run = (event) => {
    close();
    command.run(event);
  };
  const notice = element(
      `div.notice.${look}`, {}, element('p', {}, text),
      command && button({label: command.label, look: 'quiet', run}),
      look !== 'busy' && button({
        label: 'Dismiss',
        icon: 'close',
        look: 'quiet icon-only',
        run: close,
      }));
  const area = byId('notices');
  area.append(notice);
  const finished = [...area.querySelectorAll('.notice:not(.busy)')];
  for (const old of finished.slice(0, -MAX_NOTICES)) old.remove();
  return notice;
}

/** Takes away what `notify` said last. */
export function clearDone() {
  byId('notices').querySelector('.done')?.remove();
}

/**
 * Says that something is done. It stays until the user goes on.
 * @param {string} text
 * @param {import('./dom.js').Command=} command What the user may want next.
 */
export function notify(text, command) {
  clearDone();
  show('done', text, command);
}

/** @param {Error} error It stays until it is dismissed. */
export function notifyError(error) {
  show('failed', error.message).setAttribute('role', 'alert');
}

/**
 * Says that something is under way.
 * @param {string} text
 * @param {function()=} stop
 * @return {{count: function(string), close: function()}}
 */
export function notifyBusy(text, stop) {
  const notice = show('busy', text, stop && {label: 'Stop', run: stop});
  const counter = element('span', {'aria-live': 'off'});
  notice.firstChild.append(' ', counter);
  return {
    count: (progress) => counter.textContent = progress,
    close: () => notice.remove(),
  };
}
