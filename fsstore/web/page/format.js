/** @fileoverview Names, numbers and times as people read them. */

import {nameOf, namesOf, SHARED_NAME} from './paths.js';

const HOME_NAME = 'My files';

const DAY = new Intl.DateTimeFormat(undefined, {dateStyle: 'medium'});
const TIME = new Intl.DateTimeFormat(undefined, {timeStyle: 'short'});

/**
 * A name on one line, without the characters that could make "gpj.exe" read as
 * "exe.jpg".
 * @type {function(string): string}
 */
export const shown = (name) =>
    name.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, '\ufffd');

/**
 * A name that keeps its own writing direction inside other text.
 * @type {function(string): string}
 */
const isolated = (name) => `\u2068${shown(name)}\u2069`;

/** @type {function(string): string} */
export const quoted = (name) => `“${isolated(name)}”`;

/** @type {function(string): string} */
export const folderName = (path) => nameOf(path) || HOME_NAME;

/**
 * @param {string} path Of a folder.
 * @return {string} Such as "My files / Reports".
 */
export function whereabouts(path) {
  const names = namesOf(path);
  if (names[0] !== SHARED_NAME) names.unshift(HOME_NAME);
  return names.map(isolated).join(' / ');
}

/** @type {function(number, string): string} */
export const counted = (count, noun) =>
    `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;

/**
 * One item's name, or the number of several.
 * @type {function(Array<{name: string}>): string}
 */
export const described = (items) =>
    items.length === 1 ? quoted(items[0].name) : counted(items.length, 'item');

/**
 * @param {number} bytes
 * @return {string}
 */
export function size(bytes) {
  if (bytes < 1024) return counted(bytes, 'byte');
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 4);
  const number = bytes / 1024 ** power;
  const digits = {maximumFractionDigits: number < 10 ? 1 : 0};
  return `${number.toLocaleString(undefined, digits)} ${' KMGT'[power]}B`;
}

/**
 * @param {number} milliseconds Since 1970.
 * @return {string} In the browser's time zone; empty for what is no date.
 */
export function moment(milliseconds) {
  const date = new Date(milliseconds);
  if (Number.isNaN(date.getTime())) return '';
  const today = date.toDateString() === new Date().toDateString();
  return `${today ? 'Today' : DAY.format(date)}, ${TIME.format(date)}`;
}
