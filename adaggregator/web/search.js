// The campaign field, which suggests as one types.
import {get} from './api.js';
import {byId, element} from './page.js';

const SHOWN = 10;

const field = byId('search');
const list = byId('matches');
/** @type {string[]} */
let matches = [];
let active = -1;
let request = new AbortController();

function activate(index) {
  active = index;
  list.querySelectorAll('[role=option]').forEach((option, at) => {
    option.setAttribute('aria-selected', at === index);
  });
  field.setAttribute('aria-activedescendant', index < 0 ? '' : `match${index}`);
}

/**
 * With neither campaigns nor a note, closes the list.
 * @param {string[]} campaigns
 * @param {string} note
 */
function show(campaigns = [], note = '') {
  request.abort();
  matches = campaigns;
  list.replaceChildren(...matches.map(
      (name, index) => element(
          'li', {id: `match${index}`, role: 'option'},
          element('bdi', {}, name))));
  if (note) list.append(element('li', {role: 'presentation'}, note));
  list.hidden = !list.firstChild;
  field.setAttribute('aria-expanded', !list.hidden);
  activate(-1);
}

async function suggest() {
  request.abort();
  request = new AbortController();
  const {signal} = request;
  activate(-1);
  try {
    const {campaigns} = await get(
        '/api/campaigns', {prefix: field.value, limit: SHOWN + 1}, signal);
    let note = campaigns.length ? '' : 'No campaign starts like that';
    if (campaigns.length > SHOWN) note = 'Type more to see others';
    if (!signal.aborted) show(campaigns.slice(0, SHOWN), note);
  } catch (error) {
    if (!signal.aborted) show([], error.message);
  }
}

/** @param {function(string): void} choose Takes a campaign; empty for all. */
export function startSearch(choose) {
  const pick = (campaign) => {
    show();
    choose(campaign);
  };
  field.addEventListener('focus', suggest);
  field.addEventListener('blur', () => show());
  field.addEventListener('input', () => {
    if (!field.value) choose('');
    suggest();
  });
  field.addEventListener('keydown', (event) => {
    if (event.isComposing) return;
    if (event.key === 'ArrowDown') {
      activate(Math.min(active + 1, matches.length - 1));
    } else if (event.key === 'ArrowUp') {
      activate(Math.max(active - 1, -1));
    } else if (event.key === 'Enter') {
      pick(matches[active] ?? field.value.trim());
    } else if (event.key === 'Escape') {
      show();
    } else {
      return;
    }
    event.preventDefault();
  });
  // The field would lose its focus, and the list close, before the click.
  list.addEventListener('mousedown', (event) => event.preventDefault());
  list.addEventListener('click', ({target}) => {
    const option = target.closest('[role=option]');
    if (option) pick(option.textContent);
  });
}
