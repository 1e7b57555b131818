/** @fileoverview The way from the top to a folder. */

import {element} from './dom.js';
import {folderName, shown} from './format.js';
import {namesOf, pathOf} from './paths.js';

/** @typedef {{label: string, path: string=}} Crumb */

/**
 * @param {string} path
 * @return {Crumb[]} From "/" down to it.
 */
export function crumbsOf(path) {
  const names = namesOf(path);
  return [...Array(names.length + 1).keys()].map((depth) => {
    const above = pathOf(names.slice(0, depth));
    return {label: folderName(above), path: above};
  });
}

/**
 * @param {HTMLElement} nav Has the class "crumbs".
 * @param {Crumb[]} crumbs The last is where the user is.
 * @param {function(string, Node): HTMLElement} control Makes what leads to a
 *     path, around its label.
 */
export function drawCrumbs(nav, crumbs, control) {
  const entry = ({label, path}, index) => {
    const text = element('bdi', {}, shown(label));
    return index === crumbs.length - 1 ?
        element('li', {'aria-current': 'location'}, text) :
        element('li', {}, control(path, text));
  };
  nav.replaceChildren(element('ol', {}, ...crumbs.map(entry)));
}
