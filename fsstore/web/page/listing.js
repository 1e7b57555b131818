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

  fetchPage_;
  preferredOrder_;
  next_ = '';
  loading_ = null;
  closed_ = false;
  byKey_ = new Map();
  items_ = [];  // Also holds those that byKey_ has lost, until tidy_.
  tidy_ = true;
  firstRank_ = 0;
  lastRank_ = 0;

  /**
   * @param {function(string): Promise<import('./api.js').Page>} fetchPage
   * @param {?Order} preferredOrder Used if the first page is the only one.
   */
  constructor(fetchPage, preferredOrder) {
    super();
    this.fetchPage_ = fetchPage;
    this.preferredOrder_ = preferredOrder;
  }

  /** @return {Array<import('./api.js').Item>} Those fetched so far. */
  get items() {
    if (!this.tidy_) {
      this.items_ =
          this.items_.filter((item) => this.byKey_.get(item.key) === item);
      this.items_.sort(
          this.order ? comparing(this.order) : (a, b) => a.rank - b.rank);
      this.tidy_ = true;
    }
    return this.items_;
  }

  get complete() {
    return this.next_ === null;
  }

  get full() {
    return !this.complete && this.byKey_.size >= MAX_ITEMS;
  }

  /**
   * Fetches pages until `enough` holds, or no more can be had.
   * @param {function(): boolean=} enough
   */
  async load(enough = () => false) {
    while (!(
        this.complete || this.full || this.error || this.closed_ || enough())) {
      this.loading_ ??= this.loadPage_();
      await this.loading_;
    }
  }

  /** Goes on after an error. */
  retry() {
    this.error = null;
    this.changed_();
  }

  /** Ends the fetching. */
  close() {
    this.closed_ = true;
  }

  /** @param {Order} order Takes effect once every item is there. */
  async sort(order) {
    await this.load();
    if (!this.complete) return;
    this.order = order;
    this.changed_();
  }

  /** @param {import('./changes.js').Change} change */
  apply({gone, item}) {
    const before = this.byKey_.get(item?.key) ?? this.byKey_.get(gone);
    this.byKey_.delete(gone);
    if (item) this.add_({...item}, before?.rank ?? --this.firstRank_);
    this.changed_();
  }

  async loadPage_() {
    try {
      const {items, next} = await this.fetchPage_(this.next_);
      if (this.next_ === '' && next === null) this.order = this.preferredOrder_;
      this.next_ = next;
      for (const item of items) {
        if (!this.byKey_.has(item.key)) this.add_(item, ++this.lastRank_);
      }
    } catch (error) {
      this.error = error;
    }
    this.loading_ = null;
    this.changed_();
  }

  add_(item, rank) {
    if (isHidden(item.name)) return;
    item.rank = rank;
    this.byKey_.set(item.key, item);
    this.items_.push(item);
  }

  changed_() {
    this.tidy_ = false;
    this.dispatchEvent(new Event('change'));
  }
}
