/**
 * @fileoverview Shows a listing of any length with only the rows in sight, and
 * takes the pointer and the keys.
 */

import {element} from './dom.js';
import {headerRow, itemRow} from './rows.js';
import {Selection} from './selection.js';

const SPARE_ROWS = 8;    // Drawn beyond each edge.
const AHEAD_ROWS = 300;  // Fetched beyond the lower one.

/**
 * @typedef {Object} Handlers
 * @property {function()} onDraw
 * @property {function(Object[], DOMRect)} onMenu
 * @property {function(Object[], string)} onKey For keys that it does not use.
 */

/** For one view. */
export class Grid {
  root_;
  view_;
  listing_;
  handlers_;
  selection_;
  head_;
  body_ = element('div.rows', {role: 'rowgroup'});
  rows_ = new Map();  // By item, in order.
  frame_ = 0;
  lifetime_ = new AbortController();
  resizes_ = new ResizeObserver(() => this.drawSoon_());

  /**
   * @param {HTMLElement} root It scrolls, and has the role "grid".
   * @param {import('./views.js').View} view
   * @param {Handlers} handlers
   */
  constructor(root, view, handlers) {
    this.root_ = root;
    this.view_ = view;
    this.listing_ = view.listing;
    this.handlers_ = handlers;
    this.selection_ = new Selection(view.listing);
    this.head_ = headerRow(view.columns, {
      onSort: (field) => this.sortBy_(field),
      onSelectAll: (all) => all ? this.selectAll_() : this.deselect(),
    });
    root.setAttribute('aria-label', view.title);
    root.replaceChildren(this.head_, this.body_);
    root.scrollTop = 0;

    const listen = (target, type, listener) => target.addEventListener(
        type, listener, {signal: this.lifetime_.signal});
    listen(this.listing_, 'change', () => this.drawSoon_());
    listen(root, 'scroll', () => this.drawSoon_());
    listen(root, 'keydown', (event) => this.onKey_(event));
    listen(root, 'contextmenu', (event) => this.onContextMenu_(event));
    listen(this.body_, 'click', (event) => this.onClick_(event));
    listen(this.body_, 'focusin', () => this.focus());
    this.resizes_.observe(root);
  }

  close() {
    this.lifetime_.abort();
    this.resizes_.disconnect();
    this.listing_.close();
  }

  /** @return {Object[]} */
  get selected() {
    return this.selection_.items;
  }

  /** @return {{top: number, active: number}} */
  get position() {
    return {top: this.root_.scrollTop, active: this.selection_.active};
  }

  /** @param {{top: number, active: number}} position */
  async returnTo({top, active}) {
    const rows = (top + this.root_.clientHeight) / this.rowHeight_;
    await this.listing_.load(() => this.listing_.items.length >= rows);
    if (this.lifetime_.signal.aborted) return;
    this.selection_.active = active;
    this.draw_();
    this.root_.scrollTop = top;
  }

  /** @param {string} key Of an item to scroll to and mark for a moment. */
  async reveal(key) {
    const find = () => this.listing_.items.findIndex((it) => it.key === key);
    await this.listing_.load(() => find() >= 0);
    const index = find();
    if (index < 0) return;
    this.moveTo_(index);
    this.activeRow_?.classList.add('revealed');
  }

  focus() {
    this.root_.focus({preventScroll: true});
  }

  deselect() {
    this.selection_.set([]);
    this.draw_();
  }

  get rowHeight_() {
    return parseFloat(getComputedStyle(this.root_).getPropertyValue('--row'));
  }

  get activeRow_() {
    return this.rows_.get(this.listing_.items[this.selection_.active]);
  }

  drawSoon_() {
    this.frame_ ||= requestAnimationFrame(() => {
      this.frame_ = 0;
      this.draw_();
    });
  }

  draw_() {
    if (this.lifetime_.signal.aborted) return;
    const {items, complete} = this.listing_;
    const height = this.rowHeight_;
    this.body_.style.height = `${items.length * height}px`;
    const {scrollTop, clientHeight} = this.root_;
    const first = Math.max(0, Math.floor(scrollTop / height) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / height) + SPARE_ROWS;
    this.body_.style.paddingTop = `${first * height}px`;
    this.drawRows_(items.slice(first, end), first);
    this.drawHead_();

    this.root_.setAttribute('aria-rowcount', complete ? items.length + 1 : -1);
    this.root_.setAttribute('aria-activedescendant', this.activeRow_?.id ?? '');
    this.listing_.load(() => this.listing_.items.length >= end + AHEAD_ROWS);
    this.handlers_.onDraw();
  }

  /** A row that stays in sight stays in place, so a click on it is not lost. */
  drawRows_(items, first) {
    const {columns, linkOf} = this.view_;
    const rowOf = (item) =>
        this.rows_.get(item) ?? itemRow(item, columns, linkOf?.(item));
    const rows = new Map(items.map((item) => [item, rowOf(item)]));
    for (const [item, row] of this.rows_) {
      if (!rows.has(item)) row.remove();
    }
    this.rows_ = rows;

    const {active} = this.selection_;
    items.forEach((item, offset) => {
      const row = rows.get(item);
      const there = this.body_.children[offset] ?? null;
      if (there !== row) this.body_.insertBefore(row, there);
      const selected = this.selection_.has(item);
      row.dataset.index = first + offset;
      row.setAttribute('aria-rowindex', first + offset + 2);
      row.setAttribute('aria-selected', selected);
      row.classList.toggle('active', first + offset === active);
      row.querySelector('input').checked = selected;
    });
  }

  drawHead_() {
    const {items, order} = this.listing_;
    const count = this.selected.length;
    const all = this.head_.querySelector('input');
    all.checked = count > 0 && count === items.length;
    all.indeterminate = count > 0 && count < items.length;
    this.head_.hidden = items.length === 0;
    for (const cell of this.head_.querySelectorAll('[data-field]')) {
      const way = order?.descending ? 'descending' : 'ascending';
      cell.setAttribute(
          'aria-sort', cell.dataset.field === order?.field ? way : 'none');
    }
  }

  async sortBy_(field) {
    const {order} = this.listing_;
    const descending =
        field === order?.field ? !order.descending : field !== 'name';
    await this.listing_.sort({field, descending});
    this.moveTo_(0);
  }

  async selectAll_() {
    await this.listing_.load();
    this.selection_.set(this.listing_.items);
    this.draw_();
  }

  moveTo_(index, extend = false) {
    if (this.lifetime_.signal.aborted) return;
    if (extend) {
      this.selection_.extendTo(index);
    } else {
      this.selection_.active = index;
    }
    this.draw_();
    const height = this.rowHeight_;
    const top = this.selection_.active * height;
    const room = this.root_.clientHeight - this.head_.offsetHeight - height;
    this.root_.scrollTop =
        Math.min(top, Math.max(this.root_.scrollTop, top - room));
    this.draw_();
  }

  /** The selection, unless the item at `index` is outside it. */
  targets_(index) {
    const item = this.listing_.items[index];
    return this.selection_.has(item) ? this.selected : [item];
  }

  /** For the keys: the selection, or else the active item. */
  get keyTargets_() {
    const {selected} = this;
    return selected.length ? selected : this.targets_(this.selection_.active);
  }

  indexAt_(target) {
    const row = target.closest('[data-index]');
    return row ? Number(row.dataset.index) : -1;
  }

  onClick_(event) {
    const index = this.indexAt_(event.target);
    if (index < 0) return;
    const menu = event.target.closest('button');
    if (event.shiftKey) {
      if (event.target.closest('a')) event.preventDefault();
      this.selection_.extendTo(index);
    } else if (menu || event.target.closest('a')) {
      // The second of a double click would open something of the next folder.
      if (event.detail > 1) event.preventDefault();
      this.selection_.active = index;
    } else {
      this.selection_.toggle(index);
    }
    this.draw_();
    if (menu) {
      this.handlers_.onMenu(this.targets_(index), menu.getBoundingClientRect());
    }
  }

  onContextMenu_(event) {
    const index = this.indexAt_(event.target);
    if (index < 0) return;
    event.preventDefault();
    this.moveTo_(index);
    const point = new DOMRect(event.clientX, event.clientY);
    this.handlers_.onMenu(this.targets_(index), point);
  }

  onKey_(event) {
    const {active} = this.selection_;
    if (event.target !== this.root_ || event.altKey || active < 0) return;
    const {shiftKey} = event;
    const page = Math.floor(this.root_.clientHeight / this.rowHeight_) - 1;
    const step = (rows) => () => this.moveTo_(active + rows, shiftKey);
    const menu = () => {
      this.moveTo_(active);
      const anchor = this.activeRow_.querySelector('button');
      this.handlers_.onMenu(this.keyTargets_, anchor.getBoundingClientRect());
    };
    const plain = {
      'ArrowDown': step(1),
      'ArrowUp': step(-1),
      'PageDown': step(page),
      'PageUp': step(-page),
      'Home': step(-active),
      'End': () => this.listing_.load().then(step(Infinity)),
      ' ': () => {
        this.selection_.toggle(active);
        this.moveTo_(active);
      },
      'Enter': () => {
        const link = this.view_.linkOf?.(this.listing_.items[active]);
        return link ? location.assign(link) : menu();
      },
      'Escape': () => this.deselect(),
      'ContextMenu': menu,
      'F10': shiftKey && menu,
    };
    const withControl = {a: () => this.selectAll_()};
    const keys = event.ctrlKey || event.metaKey ? withControl : plain;
    if (keys[event.key]) {
      event.preventDefault();
      keys[event.key]();
    } else if (!event.repeat) {
      this.handlers_.onKey(this.keyTargets_, event.key);
    }
  }
}
