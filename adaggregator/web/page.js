// Puts text and numbers on the page.

/** @param {string} id */
export function byId(id) {
  return document.getElementById(id);
}

/**
 * Strings among the children become text, never markup.
 * @param {string} tag
 * @param {Object<string, string>} attributes
 * @param {...(Node|string)} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

/** @param {...(Node|string)} cells */
export function tableRow(...cells) {
  return element('tr', {}, ...cells.map((cell) => element('td', {}, cell)));
}

/**
 * Gives an element these children, and touches only what differs, so that an
 * update takes away neither focus nor selection nor a click under way.
 * @param {Node} parent
 * @param {Array<Node|string>} children
 */
export function update(parent, children) {
  children.forEach((child, index) => {
    const fresh = typeof child === 'string' ? new Text(child) : child;
    const old = parent.childNodes[index];
    if (!old) {
      parent.appendChild(fresh);
    } else if (old.cloneNode().isEqualNode(fresh.cloneNode())) {
      update(old, [...fresh.childNodes]);
    } else {
      old.replaceWith(fresh);
    }
  });
  while (parent.childNodes[children.length]) parent.lastChild.remove();
}

/**
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  update(byId(id), [text].filter(Boolean));
}

/**
 * Shows a message as a sentence, or hides its element if there is none.
 * @param {string} id
 * @param {string} message
 */
export function notify(id, message) {
  byId(id).hidden = !message;
  setText(id, message && `${message[0].toUpperCase()}${message.slice(1)}.`);
}

export const whole = new Intl.NumberFormat().format;

const percentFormat = new Intl.NumberFormat(
    undefined, {style: 'percent', minimumFractionDigits: 2});

/** @param {?number} rate */
export function percent(rate) {
  return rate === null ? '–' : percentFormat.format(rate);
}
