/**
 * @fileoverview Where the user is. It lives in the address after "#", so links,
 * bookmarks and the back button work.
 */

import {encodePath, pathOf} from './paths.js';

/**
 * @typedef {Object} Place
 * @property {('files'|'search'|'trash')=} view
 * @property {string=} path The folder that is listed or searched.
 * @property {string=} query What is searched for.
 * @property {string=} show The name of the item to scroll to.
 * @property {string=} open The path of the file whose preview is open.
 */

const WANTED = 'place-before-login';

/**
 * @param {Place} place
 * @return {string}
 */
export function linkTo({view = 'files', path = '/', ...rest}) {
  const given = Object.entries(rest).filter(([, value]) => value);
  const query = given.length ? `?${new URLSearchParams(given)}` : '';
  return `#/${view}${encodePath(path)}${query}`;
}

/** An address that was typed may hold a bare "%". */
function decodeName(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @return {Place} */
export function currentPlace() {
  const [route, search] = location.hash.split('?');
  const [, view, ...names] = route.split('/');
  const parameters = new URLSearchParams(search);
  return {
    view: ['search', 'trash'].includes(view) ? view : 'files',
    path: pathOf(names.filter(Boolean).map(decodeName)),
    query: parameters.get('query') ?? '',
    show: parameters.get('show') ?? '',
    open: parameters.get('open') ?? '',
  };
}

/** @param {Place} place */
export function goTo(place) {
  location.hash = linkTo(place);
}

/** Leaves for the login page, which comes back without the place. */
export function goToLogin() {
  sessionStorage.setItem(WANTED, location.hash);
  location.replace('login');
}

/** Goes on to where the user was before goToLogin. */
export function resumeAfterLogin() {
  const wanted = sessionStorage.getItem(WANTED);
  sessionStorage.removeItem(WANTED);
  if (wanted && !location.hash) history.replaceState(null, '', wanted);
}
