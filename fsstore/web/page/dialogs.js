/** @fileoverview Modal dialogs and menus, on the browser's own element. */

import {button, element} from './dom.js';

let dialogsMade = 0;

/**
 * Shows a dialog until it closes. The browser keeps the focus inside, closes it
 * on Escape, and gives the focus back.
 * @param {HTMLDialogElement} dialog
 * @return {Promise<string>} What was passed to close(), or empty.
 */
export function showModal(dialog) {
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(dialog.returnValue);
  }));
}

/** A title, content, a line for errors, and buttons. */
export class Dialog {
  error_ = element('p.error', {role: 'alert'});
  busy_ = false;
  element_;
  /** @type {Promise<string>} The value that closed it; empty if dismissed. */
  closed;

  /**
   * @param {Object} options
   * @param {string} options.title
   * @param {Array<Node|string|false>} options.content
   * @param {Array<{label: string, value: string=, look: string=}>}
   *     options.buttons One without a value dismisses it. Enter in a field
   *     presses the first one with a value.
   * @param {function(string): Promise=} options.submit Runs before it closes
   *     with a value. If it throws, the dialog stays and shows why.
   */
  constructor({title, content, buttons, submit}) {
    const id = `dialog-${++dialogsMade}`;
    const choice = ({label, value, look}) => value ?
        element('button', {value, class: look}, label) :
        button({label, look, run: () => this.element_.close()});
    const onSubmit = async (event) => {
      event.preventDefault();
      const value = event.submitter?.value;
      if (value && await this.attempt(() => submit?.(value))) {
        this.element_.close(value);
      }
    };
    const form = element(
        'form', {submit: onSubmit}, element('h2', {id}, title), ...content,
        this.error_, element('div.buttons', {}, ...buttons.map(choice)));
    this.element_ = element('dialog.box', {'aria-labelledby': id}, form);
    this.closed = showModal(this.element_);
  }

  /**
   * Runs one piece of work at a time, and shows its error.
   * @param {function(): *} work
   * @return {Promise<boolean>} Whether it ran and succeeded.
   */
  async attempt(work) {
    if (this.busy_) return false;
    this.busy_ = true;
    this.error_.textContent = '';
    this.element_.setAttribute('aria-busy', 'true');
    try {
      await work();
      return true;
    } catch (error) {
      this.error_.textContent = error.message;
      return false;
    } finally {
      this.busy_ = false;
      this.element_.removeAttribute('aria-busy');
    }
  }
}

export const CANCEL = {
  label: 'Cancel'
};

/**
 * @param {string} title
 * @param {string} text
 * @param {string} verb The label of the button that agrees.
 * @return {Promise<boolean>}
 */
export async function confirmed(title, text, verb) {
  const dialog = new Dialog({
    title,
    content: [element('p', {}, text)],
    buttons: [CANCEL, {label: verb, value: 'yes', look: 'danger'}],
  });
  return await dialog.closed === 'yes';
}

/**
 * Offers commands next to `anchor`, or on a phone along the bottom.
 * @param {string} title
 * @param {Array<import('./dom.js').Command>} commands
 * @param {DOMRect} anchor
 */
export function showMenu(title, commands, anchor) {
  const buttons = commands.map((command) => {
    const run = (event) => {
      menu.close();
      command.run(event);
    };
    return button({...command, look: 'quiet', run});
  });
  const keydown = (event) => {
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (!step) return;
    event.preventDefault();
    const index = buttons.indexOf(document.activeElement) + step;
    buttons.at(index % buttons.length).focus();
  };
  const click = (event) => event.target === menu && menu.close();
  const menu = element(
      'dialog.menu', {'aria-label': title, keydown, click},
      element('div', {}, element('p', {}, title), ...buttons));
  showModal(menu);

  const {offsetWidth: width, offsetHeight: height} = menu;
  const left =
      anchor.left + width > innerWidth - 8 ? anchor.right - width : anchor.left;
  const top = Math.min(anchor.bottom + 4, innerHeight - height - 8);
  menu.style.setProperty('--left', `${Math.max(8, left)}px`);
  menu.style.setProperty('--top', `${Math.max(8, top)}px`);
}
