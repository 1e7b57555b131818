// What the user has chosen to see. It lives in the page's address, so that
// links, reloading and the back button work.
import {address} from './api.js';

/**
 * @typedef {Object} View
 * @property {string} campaign Empty for all.
 * @property {string} range A value of the range picker.
 * @property {string} first With the range "dates": a day such as 2019-11-24.
 * @property {string} last The same; it is included.
 * @property {string} zone
 * @property {string} by "hour", "day", or empty for what suits the range.
 * @property {string} rank
 */

const HOUR_MS = 3600 * 1000;
export const DAY_MS = 24 * HOUR_MS;

// The first and the last day of each preset, counted from today.
const PRESETS = new Map([
  ['today', [0, 0]],
  ['yesterday', [-1, -1]],
  ['7d', [-6, 0]],
  ['30d', [-29, 0]],
]);

/**
 * The browser's own zone, unless it cuts through the data set's hours.
 * @param {import('./api.js').Progress} progress
 */
function defaultZone(progress) {
  const fits = [0, 6].every((month) => {
    const minutes =
        new Date(new Date().getFullYear(), month).getTimezoneOffset();
    return (progress.hour_offset_seconds / 60 - minutes) % 60 === 0;
  });
  return fits ? new Intl.DateTimeFormat().resolvedOptions().timeZone :
                progress.time_zone;
}

/**
 * A data set that has no recent event opens on all time.
 * @param {import('./api.js').Progress} progress
 * @return {View}
 */
export function defaultView(progress) {
  const age =
      Date.parse(progress.now) - Date.parse(progress.completeness.newest_event);
  return {
    campaign: '',
    range: age > 23 * HOUR_MS ? 'all' : '24h',
    first: '',
    last: '',
    zone: defaultZone(progress),
    by: '',
    rank: 'impressions',
  };
}

/**
 * @param {View} defaults
 * @return {View}
 */
export function viewInAddress(defaults) {
  const given = new URLSearchParams(location.search);
  const view = Object.fromEntries(Object.entries(defaults).map(
      ([name, value]) => [name, given.get(name) ?? value]));
  const known = ['24h', 'all', 'dates', ...PRESETS.keys()].includes(view.range);
  return known ? view : {...view, range: defaults.range};
}

/** @param {View} view */
export function addressOf(view) {
  return address('./', view);
}

/**
 * The clock's reading in a zone, such as "2019-11-24 13:59:59"; in UTC if the
 * browser does not know the zone.
 * @param {string} time
 * @param {string} zone
 */
export function localTime(time, zone) {
  try {
    // Sweden writes dates as ISO 8601 does.
    return new Date(time).toLocaleString('sv-SE', {timeZone: zone});
  } catch {
    return `${localTime(time, 'UTC')} UTC`;
  }
}

/**
 * Anything but a day stays as it is, for the server to judge.
 * @param {string} day
 * @param {number} days
 */
function addDays(day, days) {
  const time = Date.parse(day) + days * DAY_MS;
  return isNaN(time) ? day : new Date(time).toISOString().slice(0, 10);
}

/**
 * The first and the last day that a view touches, as far as it says.
 * @param {View} view
 * @param {import('./api.js').Progress} progress
 */
export function daysOf(view, progress) {
  if (view.range === 'dates') return {first: view.first, last: view.last};
  const today = localTime(progress.now, view.zone).slice(0, 10);
  const [first, last] = PRESETS.get(view.range) ?? [-1, 0];
  return {first: addDays(today, first), last: addDays(today, last)};
}

/**
 * A view's range as the parameters of a report. The server's clock decides.
 * @param {View} view
 * @param {import('./api.js').Progress} progress
 * @return {{time_zone: string, from?: string, to?: string}}
 */
export function rangeOf(view, progress) {
  const zone = {time_zone: view.zone};
  if (view.range === 'all') return zone;
  if (view.range !== '24h') {
    const {first, last} = daysOf(view, progress);
    return {...zone, from: first, to: addDays(last, 1)};
  }
  const now = Date.parse(progress.now);
  const hour = now - (now - 1000 * progress.hour_offset_seconds) % HOUR_MS;
  return {
    ...zone,
    from: new Date(hour - 23 * HOUR_MS).toISOString(),
    to: new Date(hour + HOUR_MS).toISOString(),
  };
}
