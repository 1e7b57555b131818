/** @fileoverview Puts one view on the page: its grid and what surrounds it. */

import {drawCrumbs} from './crumbs.js';
import {showMenu} from './dialogs.js';
import {button, byId, element} from './dom.js';
import {counted, described, folderName, shown} from './format.js';
import {Grid} from './grid.js';
import {icon} from './icons.js';
import {notifyError} from './notices.js';
import {linkTo} from './place.js';

/** Redraws only when `state` is new, so that the focus and clicks survive. */
function fill(part, state, makeChildren) {
  if (part.dataset.state === state) return;
  part.dataset.state = state;
  part.replaceChildren(...makeChildren().filter(Boolean));
}

const labelsOf = (commands) => commands.map(({label}) => label).join();

export class Screen {
  /** @type {import('./views.js').View} */
  view;
  /** @type {Grid} */
  grid;

  count_ = element('span.count', {role: 'status'});

  /** @param {import('./views.js').View} view */
  constructor(view) {
    this.view = view;
    document.title = `${shown(view.title)} – Files`;
    for (const link of byId('places').querySelectorAll('a')) {
      const here = link.dataset.section === view.section;
      link.setAttribute('aria-current', here ? 'page' : 'false');
    }
    byId('search').querySelector('input').placeholder =
        `Search in ${shown(folderName(view.path))}`;
    drawCrumbs(byId('crumbs'), view.crumbs, (path, label) => {
      return element('a', {href: linkTo({path})}, label);
    });
    for (const part of document.querySelectorAll('[data-state]')) {
      delete part.dataset.state;
    }
    this.grid = new Grid(byId('grid'), view, {
      onDraw: () => this.draw_(),
      onMenu: (items, anchor) => this.showActions_(items, anchor),
      onKey: (items, key) =>
          this.commandsFor_(items).find((it) => it.key === key)?.run(),
    });
    this.grid.deselect();
  }

  /** Runs a command, shows its error, and leaves the focus somewhere useful. */
  async perform_(work) {
    try {
      const made = await work();
      if (made?.key) {
        this.grid.focus();
        this.grid.reveal(made.key);
      }
    } catch (error) {
      notifyError(error);
    }
    if (!document.activeElement.closest('dialog, #grid, #tools, #top')) {
      this.grid.focus();
    }
  }

  commandsFor_(items) {
    const fitting = this.view.actions.filter((action) => action.fits(items));
    return fitting.map((action) => {
      const run = () => this.perform_(() => action.run(items, this.view));
      return {...action, run};
    });
  }

  showActions_(items, anchor) {
    const commands = this.commandsFor_(items);
    if (commands.length) showMenu(described(items), commands, anchor);
  }

  draw_() {
    const {selected} = this.grid;
    const tools = this.view.tools();
    const tool = (command) => button(
        {...command, run: (event) => this.perform_(() => command.run(event))});
    fill(byId('tools'), labelsOf(tools), () => tools.map(tool));
    byId('tools').hidden = byId('crumbs').hidden = selected.length > 0;
    byId('selection').hidden = selected.length === 0;
    if (selected.length) this.drawSelection_(selected);
    this.drawMessage_();
    this.drawSummary_();
    // What had the focus may be gone now.
    if (document.activeElement === document.body) this.grid.focus();
  }

  drawSelection_(selected) {
    const fitting = this.view.actions.filter((it) => it.fits(selected));
    const offer = (action) => button({
      ...action,
      look: 'quiet compact',
      run: () => this.perform_(() => action.run(this.grid.selected, this.view)),
    });
    const clear = {
      label: 'Clear selection',
      icon: 'close',
      look: 'quiet icon-only',
      run: () => this.perform_(() => this.grid.deselect()),
    };
    const more = {
      label: 'More',
      icon: 'more',
      look: 'quiet compact',
      run: ({currentTarget}) => this.showActions_(
          this.grid.selected, currentTarget.getBoundingClientRect()),
    };
    fill(byId('selection'), labelsOf(fitting), () => {
      const common = fitting.filter((action) => action.common);
      const rest = common.length < fitting.length && button(more);
      return [button(clear), this.count_, ...common.map(offer), rest];
    });
    const count = `${selected.length.toLocaleString()} selected`;
    fill(this.count_, count, () => [count]);
  }

  retryButton_() {
    const run = () => this.perform_(() => this.view.listing.retry());
    return button({label: 'Try again', run});
  }

  /** In place of the rows, while there are none. */
  drawMessage_() {
    const {items, error, complete} = this.view.listing;
    const message = byId('message');
    message.hidden = items.length > 0;
    if (message.hidden) return;
    let content = {hint: 'Loading…'};
    if (error) {
      content = {
        icon: 'alert',
        title: 'This cannot be shown',
        hint: error.message,
      };
    } else if (complete) {
      content = this.view.empty();
    }
    message.classList.toggle('waiting', !error && !complete);
    fill(message, JSON.stringify(content), () => {
      return [
        content.icon && icon(content.icon),
        content.title && element('h2', {}, content.title),
        content.hint && element('p', {}, content.hint),
        error && this.retryButton_(),
      ];
    });
  }

  drawSummary_() {
    const {items, error, complete, full} = this.view.listing;
    const count = counted(items.length, 'item');
    let text = `${count} so far. More come as you scroll.`;
    if (items.length === 0) {
      text = '';
    } else if (error) {
      text = `${count} so far. ${error.message}`;
    } else if (full) {
      text = `These are the first ${count}. Search to find the others.`;
    } else if (complete) {
      const remark = this.view.remark?.();
      text = remark ? `${count}. ${remark}` : count;
    }
    fill(
        byId('summary'), text,
        () => [text, text && error && this.retryButton_()]);
  }
}
