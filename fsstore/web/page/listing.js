/** @fileoverview The items of a view, fetched page by page. */

import {isHidden} from './paths.js';

/** More rows would be taller than Firefox can scroll. */
export const MAX_ITEMS = 250_000;

/** @typedef {{field: string, descending: boolean}} Order */

/** @type {Order} */
export const BY_NAME = {
  field: 'name',
  descending: false
};

const COLLATOR = new Intl.Collator(undefined, {numeric: true});

/** Folders come first, and "page 9" before "page 10". */
function comparing({field, descending}) {
  const sign = descending ? -1 : 1;
  const difference = (a, b) => field === 'name' ? 0 : a[field] - b[field];
  return (a, b) => b.folder - a.folder ||
      sign * (difference(a, b) || COLLATOR.compare(a.name, b.name));
}

/** Dispatches "change" whenever its items or its state do. */
export class Listing extends EventTarget {
  /** @type {?Order} Null for the server's order, with new items on top. */
  order = null;
  /** @type {?Error} Why the last page did not come. */
  error = null;

  #fetchPage;
  #preferredOrder;
  #next = '';
  #loading = null;
  #closed = false;
  #byKey = new Map();
  #items = [];  // Also holds those that #byKey has lost, until #tidy.
  #tidy = true;
  #firstRank = 0;
  #lastRank = 0;

  /**
   * @param {function(string): Promise<import('./api.js').Page>} fetchPage
   * @param {?Order} preferredOrder Used if the first page is the only one.
   */
  constructor(fetchPage, preferredOrder) {
    super();
    this.#fetchPage = fetchPage;
    this.#preferredOrder = preferredOrder;
  }

  /** @return {Array<import('./api.js').Item>} Those fetched so far. */
  get items() {
    if (!this.#tidy) {
      this.#items =
          this.#items.filter((item) => this.#byKey.get(item.key) === item);
      this.#items.sort(
          this.order ? comparing(this.order) : (a, b) => a.rank - b.rank);
      this.#tidy = true;
    }
    return this.#items;
  }

  get complete() {
    return this.#next === null;
  }

  get full() {
    return !this.complete && this.#byKey.size >= MAX_ITEMS;
  }

  /**
   * Fetches pages until `enough` holds, or no more can be had.
   * @param {function(): boolean=} enough
   */
  async load(enough = () => false) {
    while (!(this.complete || this.full || this.error || this.#closed ||
             enough())) {
      this.#loading ??= this.#loadPage();
      await this.#loading;
    }
  }

  /** Goes on after an error. */
  retry() {
    this.error = null;
    this.#changed();
  }

  /** Ends the fetching. */
  close() {
    this.#closed = true;
  }

  /** @param {Order} order Takes effect once every item is there. */
  async sort(order) {
    await this.load();
    if (!this.complete) return;
    this.order = order;
    this.#changed();
  }

  /** @param {import('./changes.js').Change} change */
  apply({gone, item}) {
    const before = this.#byKey.get(item?.key) ?? this.#byKey.get(gone);
    this.#byKey.delete(gone);
    if (item) this.#add({...item}, before?.rank ?? --this.#firstRank);
    this.#changed();
  }

  async #loadPage() {
    try {
      const {items, next} = await this.#fetchPage(this.#next);
      if (this.#next === '' && next === null) this.order = this.#preferredOrder;
      this.#next = next;
      for (const item of items) {
        if (!this.#byKey.has(item.key)) this.#add(item, ++this.#lastRank);
      }
    } catch (error) {
      this.error = error;
    }
    this.#loading = null;
    this.#changed();
  }

  #add(item, rank) {
    if (isHidden(item.name)) return;
    item.rank = rank;
    this.#byKey.set(item.key, item);
    this.#items.push(item);
  }

  #changed() {
    this.#tidy = false;
    this.dispatchEvent(new Event('change'));
  }
}
