/** @fileoverview Does one thing to many items, and reports what failed. */

import {Dialog} from './dialogs.js';
import {element} from './dom.js';
import {counted, described, quoted} from './format.js';
import {notifyBusy, notifyError} from './notices.js';

// After this many the cause is a common one, and the rest would fail too.
const MAX_FAILURES = 20;

const explanation = ({item, error}) => `${quoted(item.name)}: ${error.message}`;

function report(failures, untried) {
  const line = (failure) => element('li', {}, explanation(failure));
  new Dialog({
    title: `That did not work for ${counted(failures.length, 'item')}`,
    content: [
      element('ul.failures', {}, ...failures.map(line)),
      untried > 0 &&
          element('p', {}, `${counted(untried, 'other')} stayed untouched.`),
    ],
    buttons: [{label: 'Close'}],
  });
}

/**
 * @template T, R
 * @param {string} doing Such as "Moving".
 * @param {T[]} items
 * @param {function(T): Promise<?R>} work Null means that it was skipped.
 * @return {Promise<R[]>} The results of those that were done.
 */
export async function runBatch(doing, items, work) {
  let stopped = false;
  const stop = items.length > 1 ? () => stopped = true : undefined;
  const notice = notifyBusy(`${doing} ${described(items)}…`, stop);
  const results = [];
  const failures = [];
  let tried = 0;
  for (const item of items) {
    if (stopped || failures.length === MAX_FAILURES) break;
    try {
      const result = await work(item);
      if (result !== null) results.push(result);
    } catch (error) {
      failures.push({item, error});
    }
    notice.count(`${(++tried).toLocaleString()} done`);
  }
  notice.close();
  if (items.length === 1 && failures.length) {
    notifyError(new Error(explanation(failures[0])));
  } else if (failures.length) {
    report(failures, items.length - tried);
  }
  return results;
}
