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
  #root;
  #view;
  #listing;
  #handlers;
  #selection;
  #head;
  #body = element('div.rows', {role: 'rowgroup'});
  #rows = new Map();  // By item, in order.
  #frame = 0;
  #lifetime = new AbortController();
  #resizes = new ResizeObserver(() => this.#drawSoon());

  /**
   * @param {HTMLElement} root It scrolls, and has the role "grid".
   * @param {import('./views.js').View} view
   * @param {Handlers} handlers
   */
  constructor(root, view, handlers) {
    this.#root = root;
    this.#view = view;
    this.#listing = view.listing;
    this.#handlers = handlers;
    this.#selection = new Selection(view.listing);
    this.#head = headerRow(view.columns, {
      onSort: (field) => this.#sortBy(field),
      onSelectAll: (all) => all ? this.#selectAll() : this.deselect(),
    });
    root.setAttribute('aria-label', view.title);
    root.replaceChildren(this.#head, this.#body);
    root.scrollTop = 0;

    const listen = (target, type, listener) => target.addEventListener(
        type, listener, {signal: this.#lifetime.signal});
    listen(this.#listing, 'change', () => this.#drawSoon());
    listen(root, 'scroll', () => this.#drawSoon());
    listen(root, 'keydown', (event) => this.#onKey(event));
    listen(root, 'contextmenu', (event) => this.#onContextMenu(event));
    listen(this.#body, 'click', (event) => this.#onClick(event));
    listen(this.#body, 'focusin', () => this.focus());
    this.#resizes.observe(root);
  }

  close() {
    this.#lifetime.abort();
    this.#resizes.disconnect();
    this.#listing.close();
  }

  /** @return {Object[]} */
  get selected() {
    return this.#selection.items;
  }

  /** @return {{top: number, active: number}} */
  get position() {
    return {top: this.#root.scrollTop, active: this.#selection.active};
  }

  /** @param {{top: number, active: number}} position */
  async returnTo({top, active}) {
    const rows = (top + this.#root.clientHeight) / this.#rowHeight;
    await this.#listing.load(() => this.#listing.items.length >= rows);
    if (this.#lifetime.signal.aborted) return;
    this.#selection.active = active;
    this.#draw();
    this.#root.scrollTop = top;
  }

  /** @param {string} key Of an item to scroll to and mark for a moment. */
  async reveal(key) {
    const find = () => this.#listing.items.findIndex((it) => it.key === key);
    await this.#listing.load(() => find() >= 0);
    const index = find();
    if (index < 0) return;
    this.#moveTo(index);
    this.#activeRow?.classList.add('revealed');
  }

  focus() {
    this.#root.focus({preventScroll: true});
  }

  deselect() {
    this.#selection.set([]);
    this.#draw();
  }

  get #rowHeight() {
    return parseFloat(getComputedStyle(this.#root).getPropertyValue('--row'));
  }

  get #activeRow() {
    return this.#rows.get(this.#listing.items[this.#selection.active]);
  }

  #drawSoon() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
    });
  }

  #draw() {
    if (this.#lifetime.signal.aborted) return;
    const {items, complete} = this.#listing;
    const height = this.#rowHeight;
    this.#body.style.height = `${items.length * height}px`;
    const {scrollTop, clientHeight} = this.#root;
    const first = Math.max(0, Math.floor(scrollTop / height) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / height) + SPARE_ROWS;
    this.#body.style.paddingTop = `${first * height}px`;
    this.#drawRows(items.slice(first, end), first);
    this.#drawHead();

    this.#root.setAttribute('aria-rowcount', complete ? items.length + 1 : -1);
    this.#root.setAttribute('aria-activedescendant', this.#activeRow?.id ?? '');
    this.#listing.load(() => this.#listing.items.length >= end + AHEAD_ROWS);
    this.#handlers.onDraw();
  }

  /** A row that stays in sight stays in place, so a click on it is not lost. */
  #drawRows(items, first) {
    const {columns, linkOf} = this.#view;
    const rowOf = (item) =>
        this.#rows.get(item) ?? itemRow(item, columns, linkOf?.(item));
    const rows = new Map(items.map((item) => [item, rowOf(item)]));
    for (const [item, row] of this.#rows) {
      if (!rows.has(item)) row.remove();
    }
    this.#rows = rows;

    const {active} = this.#selection;
    items.forEach((item, offset) => {
      const row = rows.get(item);
      const there = this.#body.children[offset] ?? null;
      if (there !== row) this.#body.insertBefore(row, there);
      const selected = this.#selection.has(item);
      row.dataset.index = first + offset;
      row.setAttribute('aria-rowindex', first + offset + 2);
      row.setAttribute('aria-selected', selected);
      row.classList.toggle('active', first + offset === active);
      row.querySelector('input').checked = selected;
    });
  }

  #drawHead() {
    const {items, order} = this.#listing;
    const count = this.selected.length;
    const all = this.#head.querySelector('input');
    all.checked = count > 0 && count === items.length;
    all.indeterminate = count > 0 && count < items.length;
    this.#head.hidden = items.length === 0;
    for (const cell of this.#head.querySelectorAll('[data-field]')) {
      const way = order?.descending ? 'descending' : 'ascending';
      cell.setAttribute(
          'aria-sort', cell.dataset.field === order?.field ? way : 'none');
    }
  }

  async #sortBy(field) {
    const {order} = this.#listing;
    const descending =
        field === order?.field ? !order.descending : field !== 'name';
    await this.#listing.sort({field, descending});
    this.#moveTo(0);
  }

  async #selectAll() {
    await this.#listing.load();
    this.#selection.set(this.#listing.items);
    this.#draw();
  }

  #moveTo(index, extend = false) {
    if (this.#lifetime.signal.aborted) return;
    if (extend) {
      this.#selection.extendTo(index);
    } else {
      this.#selection.active = index;
    }
    this.#draw();
    const height = this.#rowHeight;
    const top = this.#selection.active * height;
    const room = this.#root.clientHeight - this.#head.offsetHeight - height;
    this.#root.scrollTop =
        Math.min(top, Math.max(this.#root.scrollTop, top - room));
    this.#draw();
  }

  /** The selection, unless the item at `index` is outside it. */
  #targets(index) {
    const item = this.#listing.items[index];
    return this.#selection.has(item) ? this.selected : [item];
  }

  /** For the keys: the selection, or else the active item. */
  get #keyTargets() {
    const {selected} = this;
    return selected.length ? selected : this.#targets(this.#selection.active);
  }

  #indexAt(target) {
    const row = target.closest('[data-index]');
    return row ? Number(row.dataset.index) : -1;
  }

  #onClick(event) {
    const index = this.#indexAt(event.target);
    if (index < 0) return;
    const menu = event.target.closest('button');
    if (event.shiftKey) {
      if (event.target.closest('a')) event.preventDefault();
      this.#selection.extendTo(index);
    } else if (menu || event.target.closest('a')) {
      // The second of a double click would open something of the next folder.
      if (event.detail > 1) event.preventDefault();
      this.#selection.active = index;
    } else {
      this.#selection.toggle(index);
    }
    this.#draw();
    if (menu) {
      this.#handlers.onMenu(this.#targets(index), menu.getBoundingClientRect());
    }
  }

  #onContextMenu(event) {
    const index = this.#indexAt(event.target);
    if (index < 0) return;
    event.preventDefault();
    this.#moveTo(index);
    const point = new DOMRect(event.clientX, event.clientY);
    this.#handlers.onMenu(this.#targets(index), point);
  }

  #onKey(event) {
    const {active} = this.#selection;
    if (event.target !== this.#root || event.altKey || active < 0) return;
    const {shiftKey} = event;
    const page = Math.floor(this.#root.clientHeight / this.#rowHeight) - 1;
    const step = (rows) => () => this.#moveTo(active + rows, shiftKey);
    const menu = () => {
      this.#moveTo(active);
      const anchor = this.#activeRow.querySelector('button');
      this.#handlers.onMenu(this.#keyTargets, anchor.getBoundingClientRect());
    };
    const plain = {
      'ArrowDown': step(1),
      'ArrowUp': step(-1),
      'PageDown': step(page),
      'PageUp': step(-page),
      'Home': step(-active),
      'End': () => this.#listing.load().then(step(Infinity)),
      ' ': () => {
        this.#selection.toggle(active);
        this.#moveTo(active);
      },
      'Enter': () => {
        const link = this.#view.linkOf?.(this.#listing.items[active]);
        return link ? location.assign(link) : menu();
      },
      'Escape': () => this.deselect(),
      'ContextMenu': menu,
      'F10': shiftKey && menu,
    };
    const withControl = {a: () => this.#selectAll()};
    const keys = event.ctrlKey || event.metaKey ? withControl : plain;
    if (keys[event.key]) {
      event.preventDefault();
      keys[event.key]();
    } else if (!event.repeat) {
      this.#handlers.onKey(this.#keyTargets, event.key);
    }
  }
}
