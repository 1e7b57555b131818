// Shows how far the counts are complete, and the rejected events.
import {get, Poller} from './api.js';
import {byId, element, setText, tableRow, update, whole} from './page.js';
import {localTime} from './view.js';

const SOURCES_SHOWN = 6;
const REJECTS_SHOWN = 5;
// A consumer notes every few seconds that it is there.
const SILENCE_MS = 30 * 1000;

/**
 * @param {string} mood "good", "wait" or "bad".
 * @param {string} text
 */
export function showBadge(mood, text) {
  byId('badge').className = `badge ${mood}`;
  setText('badge', text);
}

/**
 * @param {import('./api.js').Progress} progress
 * @param {string} zone
 * @return {string[]} A mood, a word and a sentence.
 */
function judge({now, completeness: {state, lag, as_of: asOf}}, zone) {
  if (state === 'incomplete') {
    return ['bad', 'Incomplete', 'Some events are missing from the counts.'];
  }
  if (!asOf) return ['good', 'Complete', 'All that was imported is counted.'];
  const then = localTime(asOf, zone);
  if (Date.parse(now) - Date.parse(asOf) > SILENCE_MS) {
    return ['wait', 'Not consuming', `A partition was last read at ${then}.`];
  }
  if (lag === 0) return ['good', 'Live', `Complete as of ${then}.`];
  return ['wait', `${whole(lag)} behind`, `Records were waiting at ${then}.`];
}

/** @param {import('./api.js').Source[]} sources */
function showSources(sources) {
  const worstFirst =
      [...sources].sort((a, b) => !!b.stopped - !!a.stopped || b.lag - a.lag);
  const shown = new Set(worstFirst.slice(0, SOURCES_SHOWN));
  const row = ({name, consumed, lag, stopped}) => tableRow(
      element('bdi', {title: name}, name), whole(consumed),
      stopped ? 'stopped' : whole(lag));
  update(byId('sources'), sources.filter((one) => shown.has(one)).map(row));
  const others = sources.length - shown.size;
  setText('sources-note', others ? `and ${whole(others)} more` : '');
}

// The names of the pages up to the one that is shown.
const pages = [''];
let nextPage = '';
let rejected = 0;

function showRejects({rejects, next_page: next}) {
  nextPage = next;
  const item = ({where, reason, record}) => element(
      'li', {}, element('strong', {}, where), `: ${reason}`,
      element('code', {}, record));
  update(byId('reject-list'), rejects.map(item));
  setText('rejects-note', '');
  byId('earlier').disabled = pages.length === 1;
  byId('later').disabled = !next;
}

const rejects = new Poller(
    (signal) =>
        get('/api/rejects', {page: pages.at(-1), limit: REJECTS_SHOWN}, signal),
    showRejects, (error) => setText('rejects-note', error.message));

byId('earlier').addEventListener('click', () => {
  if (pages.length > 1) pages.pop();
  rejects.restart();
});
byId('later').addEventListener('click', () => {
  if (nextPage !== pages.at(-1)) pages.push(nextPage);
  rejects.restart();
});

/**
 * @param {import('./api.js').Progress} progress
 * @param {string} zone
 */
export function showIntake(progress, zone) {
  const {gaps, lag, newest_event: newest} = progress.completeness;
  const [mood, word, sentence] = judge(progress, zone);
  showBadge(mood, word);
  setText(
      'completeness',
      newest ?
          `${sentence} The newest event is of ${localTime(newest, zone)}.` :
          sentence);
  byId('gaps').hidden = gaps.length === 0;
  update(byId('gap-list'), gaps.map((gap) => element('li', {}, gap)));
  for (const name of ['counted', 'ignored', 'rejected']) {
    setText(name, whole(progress[name]));
  }
  setText('lag', whole(lag));
  showSources(progress.sources);

  if (progress.rejected === 0) {
    rejects.stop();
    pages.length = 1;
  } else if (rejected === 0) {
    rejects.restart();
  }
  rejected = progress.rejected;
  byId('rejects').hidden = rejected === 0;
}
