/** @fileoverview What the rows of the grid look like. */

import {element} from './dom.js';
import {shown} from './format.js';
import {icon} from './icons.js';
import {kindOf} from './kinds.js';

/**
 * What follows the name.
 * @typedef {Object} Column
 * @property {string} title
 * @property {string} look The class of its cells.
 * @property {function(Object): string} text
 * @property {string=} field What it sorts by, if it can.
 */

const NAME = {
  title: 'Name',
  look: 'name',
  field: 'name'
};

let rowsMade = 0;

/**
 * @param {Column[]} columns
 * @param {{onSort: function(string), onSelectAll: function(boolean)}} handlers
 * @return {HTMLElement}
 */
export function headerRow(columns, {onSort, onSelectAll}) {
  const cell = (look, field, content) => element(
      `div.${look}`, {'role': 'columnheader', 'data-field': field}, content);
  const heading = ({title, look, field}) => cell(
      look, field,
      field ? element('button', {click: () => onSort(field)}, title) : title);
  const all = element('input', {
    'type': 'checkbox',
    'aria-label': 'Select all',
    'change': () => onSelectAll(all.checked),
  });
  return element(
      'div.row.head', {'role': 'row', 'aria-rowindex': 1},
      cell('check', undefined, element('label', {}, all)),
      ...[NAME, ...columns].map(heading),
      cell('menu', undefined, element('span.unseen', {}, 'Actions')));
}

/**
 * Nothing in it is a tab stop: the grid has the focus and takes the keys.
 * @param {import('./api.js').Item} item
 * @param {Column[]} columns
 * @param {string=} link Where its name leads.
 * @return {HTMLElement}
 */
export function itemRow(item, columns, link) {
  const name = shown(item.name);
  const cell = (look, ...content) =>
      element(`div.${look}`, {role: 'gridcell'}, ...content);
  const control = (label) => ({'aria-label': label, 'tabindex': -1});
  const texts = columns.map((column) => column.text(item));
  const label = element(
      link ? 'a.label' : 'span.label', {href: link, tabindex: link && -1},
      icon(kindOf(item)), element('bdi', {title: name}, name),
      item.shared && element('span.badge', {}, 'Shared'),
      element('small', {}, texts.filter(Boolean).join(' · ')));
  return element(
      'div.row', {role: 'row', id: `row-${++rowsMade}`},
      cell('check', element('input', {type: 'checkbox', ...control('Select')})),
      cell('name', label),
      ...columns.map(({look}, index) => cell(look, texts[index])),
      cell(
          'menu',
          element('button.quiet.icon-only', control('Actions'), icon('more'))));
}
