/** @fileoverview Which items of a listing are selected, and which is active. */

export class Selection {
  #listing;
  #keys = new Set();
  #activeKey;
  #activeIndex = 0;
  #anchorKey;

  /** @param {import('./listing.js').Listing} listing */
  constructor(listing) {
    this.#listing = listing;
  }

  /** @return {Object[]} In the listing's order. */
  get items() {
    if (this.#keys.size === 0) return [];
    return this.#listing.items.filter((item) => this.has(item));
  }

  /**
   * The place of the item that the keys act on, or -1 if there are no items. It
   * follows that item, and stays put when the item goes.
   * @return {number}
   */
  get active() {
    const {items} = this.#listing;
    if (this.#activeKey && items[this.#activeIndex]?.key !== this.#activeKey) {
      const index = this.#indexOf(this.#activeKey);
      this.active = index < 0 ? this.#activeIndex : index;
    }
    return Math.min(this.#activeIndex, items.length - 1);
  }

  set active(index) {
    const {items} = this.#listing;
    this.#activeIndex = Math.max(0, Math.min(index, items.length - 1));
    this.#activeKey = items[this.#activeIndex]?.key;
  }

  /** @param {Object} item */
  has(item) {
    return this.#keys.has(item.key);
  }

  /** @param {number} index */
  toggle(index) {
    this.active = index;
    this.#anchorKey = this.#activeKey;
    if (!this.#keys.delete(this.#activeKey)) this.#keys.add(this.#activeKey);
  }

  /** @param {number} index Selects from the last toggled item up to it. */
  extendTo(index) {
    const {items} = this.#listing;
    let anchor = this.#indexOf(this.#anchorKey);
    if (anchor < 0) anchor = this.active;
    this.#anchorKey = items[anchor]?.key;
    const upTo = (end) =>
        items.slice(Math.min(anchor, end), Math.max(anchor, end) + 1);
    for (const {key} of upTo(this.active)) this.#keys.delete(key);
    this.active = index;
    for (const {key} of upTo(this.active)) this.#keys.add(key);
  }

  /** @param {Object[]} items */
  set(items) {
    this.#keys = new Set(items.map((item) => item.key));
    this.#anchorKey = undefined;
  }

  #indexOf(key) {
    return this.#listing.items.findIndex((item) => item.key === key);
  }
}
