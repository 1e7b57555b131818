// Keeps the page in step with the chosen view and with the server.
import {address, ApiError, get, logOut, Poller} from './api.js';
import {showBadge, showIntake} from './intake.js';
import * as page from './page.js';
import {startSearch} from './search.js';
import {drawTimeline} from './timeline.js';
import * as views from './view.js';

const {byId, element, notify, percent, setText, whole} = page;

const TOP_SHOWN = 10;
// Up to this many days, the chart starts on hours; up to that many, it can.
const HOURS_BY_DEFAULT = 7;
const HOURS_AT_MOST = 93;
const PROGRESS_TIMEOUT_MS = 10 * 1000;

/** @type {import('./api.js').Progress} */
let progress;
/** @type {import('./view.js').View} */
let view;
/** @type {import('./view.js').View} */
let defaults;

/** @param {Partial<import('./view.js').View>} changes */
function choose(changes) {
  const wanted = views.addressOf({...view, ...changes});
  if (wanted === views.addressOf(view)) return;
  history.pushState(null, '', wanted);
  showView();
}

function press(name, value) {
  for (const button of document.querySelectorAll(`[data-${name}]`)) {
    button.setAttribute('aria-pressed', button.dataset[name] === value);
  }
}

/** An open range is first read by day, which tells how long it is. */
async function loadTimeline(signal) {
  const range = views.rangeOf(view, progress);
  const subject = view.campaign ? {campaign: view.campaign} : {sum: true};
  const load = (by) => get('/api/report', {...subject, ...range, by}, signal);
  let days = (Date.parse(range.to) - Date.parse(range.from)) / views.DAY_MS;
  if (days <= 0) throw new ApiError('the last day is before the first', 400);
  const daily = isNaN(days) ? await load('day') : null;
  if (daily) days = daily.rows.length;
  const most = view.by === 'hour' ? HOURS_AT_MOST : HOURS_BY_DEFAULT;
  const hourly = view.by !== 'day' && days <= most;
  const report = hourly ? await load('hour') : daily ?? await load('day');
  return {report, range, days};
}

function showTimeline({report: {by, rows, total}, range, days}) {
  notify('refusal', '');
  byId('report').hidden = byId('ranking').hidden = false;
  byId('report').removeAttribute('aria-busy');
  setText('impressions', whole(total.impressions));
  setText('clicks', whole(total.clicks));
  setText('ctr', percent(total.ctr));
  press('by', by);
  document.querySelector('[data-by=hour]').disabled = days > HOURS_AT_MOST;
  byId('no-events').hidden = total.impressions + total.clicks > 0;
  byId('all-time').hidden = view.range === 'all';
  byId('download').href = address(
      '/api/report',
      {campaign: view.campaign, ...range, by, format: 'csv', download: true});
  drawTimeline(rows, views.localTime(progress.now, view.zone));
}

/**
 * Through an outage, the last numbers stay if they are of this view.
 * @param {ApiError} error
 */
function showRefusal(error) {
  const explained = !byId('outage').hidden;
  if (explained && !byId('report').hasAttribute('aria-busy')) return;
  notify('refusal', explained ? '' : error.message);
  byId('report').hidden = byId('ranking').hidden = true;
}

/** @param {import('./api.js').Report} report */
function showTop({rows}) {
  const row = (counts) => {
    const {campaign} = counts;
    const link = element(
        'a', {
          'href': views.addressOf({...view, campaign}),
          'title': campaign,
          'aria-current': campaign === view.campaign,
        },
        element('bdi', {}, campaign));
    const share = element('span', {class: 'share'});
    share.style.width =
        `${100 * counts[view.rank] / (rows[0][view.rank] || 1)}%`;
    return page.tableRow(
        element('div', {}, link, share), whole(counts.impressions),
        whole(counts.clicks), percent(counts.ctr));
  };
  page.update(byId('top'), rows.map(row));
  byId('top').removeAttribute('aria-busy');
  setText(
      'top-note', rows.length ? '' : 'No campaign has events in this range.');
}

const timeline = new Poller(loadTimeline, showTimeline, showRefusal);
const ranking = new Poller(
    (signal) =>
        get('/api/report',
            {top: TOP_SHOWN, rank: view.rank, ...views.rangeOf(view, progress)},
            signal),
    showTop, (error) => setText('top-note', error.message));

function showView() {
  view = views.viewInAddress(defaults);
  const subject = view.campaign || 'All campaigns';
  document.title = `${subject} – Ad reports`;
  setText('subject', subject);
  const zones = new Set([
    view.zone, defaults.zone, progress.time_zone,
    ...Intl.supportedValuesOf('timeZone')
  ]);
  page.update(
      byId('zone'), [...zones].map((zone) => element('option', {}, zone)));
  byId('search').value = view.campaign;
  for (const name of ['range', 'zone', 'first', 'last']) {
    if (byId(name).value !== view[name]) byId(name).value = view[name];
  }
  for (const field of document.querySelectorAll('.dates')) {
    field.hidden = view.range !== 'dates';
  }
  press('rank', view.rank);
  byId('download').removeAttribute('href');
  for (const id of ['report', 'top']) byId(id).setAttribute('aria-busy', true);
  timeline.restart();
  ranking.restart();
}

/** @param {import('./api.js').Progress} fresh */
function showProgress(fresh) {
  progress = fresh;
  notify('outage', '');
  byId('welcome').hidden = true;
  if (byId('content').hidden) {
    byId('content').hidden = false;
    defaults = views.defaultView(progress);
    showView();
  }
  showIntake(progress, view.zone);
}

/** @param {ApiError} error */
function showOutage(error) {
  const nothingYet = error.status === 404;
  const refused = error.status === 401 || error.status === 403;
  byId('welcome').hidden = !nothingYet;
  if (nothingYet || refused) {
    byId('content').hidden = byId('gaps').hidden = true;
    timeline.stop();
    ranking.stop();
    notify('outage', refused ? error.message : '');
    showBadge(refused ? 'bad' : '', refused ? 'No access' : 'Waiting');
  } else {
    notify('outage', `${error.message}. Trying again`);
    showBadge('bad', 'Offline');
  }
}

function listen() {
  const on = (id, type, act) => byId(id).addEventListener(type, act);
  startSearch((campaign) => choose({campaign}));
  on('controls', 'submit', (event) => event.preventDefault());
  on('range', 'change', ({target: {value: range}}) => {
    const days = range === 'dates' ? views.daysOf(view, progress) :
                                     {first: '', last: ''};
    choose({range, by: '', ...days});
  });
  for (const name of ['zone', 'first', 'last']) {
    on(name, 'change', ({target}) => {
      if (target.validity.valid) choose({[name]: target.value});
    });
  }
  on('all-time', 'click', () => choose({range: 'all', by: ''}));
  for (const button of document.querySelectorAll('[data-by], [data-rank]')) {
    button.addEventListener('click', () => choose({...button.dataset}));
  }
  on('top', 'click', (event) => {
    const link = event.target.closest('a');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose({campaign: link.textContent});
    scrollTo({top: 0, behavior: 'smooth'});
  });
  on('logout', 'click', logOut);
  addEventListener('popstate', () => view && showView());
}

function showUser({user}) {
  byId('logout').hidden = !user;
  byId('logout').title = `Logged in as ${user}`;
}

listen();
// If this fails, so does the progress, which says why.
get('/whoami').then(showUser, () => {});
new Poller(
    () => get('/api/progress', {}, AbortSignal.timeout(PROGRESS_TIMEOUT_MS)),
    showProgress, showOutage)
    .restart();
