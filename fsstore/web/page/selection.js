/** @fileoverview Which items of a listing are selected, and which is active. */

export class Selection {
  listing_;
  keys_ = new Set();
  activeKey_;
  activeIndex_ = 0;
  anchorKey_;

  /** @param {import('./listing.js').Listing} listing */
  constructor(listing) {
    this.listing_ = listing;
  }

  /** @return {Object[]} In the listing's order. */
  get items() {
    if (this.keys_.size === 0) return [];
    const items = this.listing_.items.filter((item) => this.has(item));
    // A later item must not be selected for having the name of one that went.
    if (items.length < this.keys_.size) this.set(items);
    return items;
  }

  /**
   * The place of the item that the keys act on, or -1 if there are no items. It
   * follows that item, and stays put when the item goes.
   * @return {number}
   */
  get active() {
    const {items} = this.listing_;
    if (this.activeKey_ && items[this.activeIndex_]?.key !== this.activeKey_) {
      const index = this.indexOf_(this.activeKey_);
      this.active = index < 0 ? this.activeIndex_ : index;
    }
    return Math.min(this.activeIndex_, items.length - 1);
  }

  set active(index) {
    const {items} = this.listing_;
    this.activeIndex_ = Math.max(0, Math.min(index, items.length - 1));
    this.activeKey_ = items[this.activeIndex_]?.key;
  }

  /** @param {Object} item */
  has(item) {
    return this.keys_.has(item.key);
  }

  /** @param {number} index */
  toggle(index) {
    this.active = index;
    this.anchorKey_ = this.activeKey_;
    if (!this.keys_.delete(this.activeKey_)) this.keys_.add(this.activeKey_);
  }

  /** @param {number} index Selects from the last toggled item up to it. */
  extendTo(index) {
    const {items} = this.listing_;
    let anchor = this.indexOf_(this.anchorKey_);
    if (anchor < 0) anchor = this.active;
    this.anchorKey_ = items[anchor]?.key;
    const upTo = (end) =>
        items.slice(Math.min(anchor, end), Math.max(anchor, end) + 1);
    for (const {key} of upTo(this.active)) this.keys_.delete(key);
    this.active = index;
    for (const {key} of upTo(this.active)) this.keys_.add(key);
  }

  /** @param {Object[]} items */
  set(items) {
    this.keys_ = new Set(items.map((item) => item.key));
    this.anchorKey_ = undefined;
  }

  indexOf_(key) {
    return this.listing_.items.findIndex((item) => item.key === key);
  }
}
