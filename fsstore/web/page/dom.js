/** @fileoverview Makes elements. A string is always text, never markup. */

import {icon} from './icons.js';

/**
 * @param {string} tag Such as "p", or "p.hint" with classes.
 * @param {Object<string, *>=} attributes A function listens to the event that
 *     it is named after. False and undefined are left out.
 * @param {...(Node|string|false|undefined)} children
 * @return {HTMLElement}
 */
export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  const made = document.createElement(name);
  made.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      made.addEventListener(key, value);
    } else if (value !== false && value !== undefined) {
      made.setAttribute(key, value === true ? '' : value);
    }
  }
  made.append(...children.filter(Boolean));
  return made;
}

/**
 * @param {string} id
 * @return {HTMLElement}
 */
export function byId(id) {
  return document.getElementById(id);
}

/**
 * @typedef {Object} Command
 * @property {string} label
 * @property {function(Event): *} run
 * @property {string=} icon
 * @property {string=} look Classes: primary, quiet, danger, icon-only, and
 *     compact, which drops the label on a phone.
 */

/**
 * @param {Command} command
 * @return {HTMLButtonElement}
 */
export function button({label, run, icon: picture, look}) {
  return element(
      'button', {type: 'button', class: look, title: label, click: run},
      picture && icon(picture), element('span', {}, label));
}
