// SPDX-License-Identifier: LGPL-2.1-or-later
// Builds elements. Strings only ever become text nodes, so users' text cannot become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * An SVG element.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} name of a colour in page.css */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Puts the scores that are not headlines out of the way, if there are any.
 * @param {string} id of a <details> element
 * @param {number} count
 * @param {Node[]} content
 */
function fillDetails(id, count, content) {
  byId(id).hidden = !count;
  byId(id).replaceChildren(element("summary", {}, `Features and details (${count})`), ...content);
}

/** With its link. @param {string} id */
function showSection(id, isShown = true) {
  byId(id).hidden = !isShown;
  document.querySelector(`nav a[href="#${id}"]`)?.toggleAttribute("hidden", !isShown);
}

/**
 * Copies an element's text, and tells whether that worked. If not, the text is left selected.
 * @param {HTMLElement} source
 * @param {HTMLElement} button says so for a moment
 */
async function copyText(source, button) {
  const label = (button.dataset.label ??= button.textContent ?? "");
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
  } catch {
    getSelection()?.selectAllChildren(source);
    isCopied = document.execCommand("copy");
  }
  button.textContent = isCopied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = label), 2000);
  return isCopied;
}

/**
 * A <select> that keeps its choice when it is offered new ones.
 * @template T
 */
class Choice {
  /** @type {T[]} */
  #items = [];

  /**
   * @param {string} id
   * @param {(item: T) => string} nameOf
   * @param {() => void} onChange
   */
  constructor(id, nameOf, onChange) {
    this.select = /** @type {HTMLSelectElement} */ (byId(id));
    this.nameOf = nameOf;
    this.select.addEventListener("change", onChange);
  }

  /** @returns {T | undefined} */
  get value() {
    return this.#items[this.select.selectedIndex];
  }

  /**
   * @param {T[]} items
   * @param {T} [fallback] in place of the first, if the choice is not among them
   */
  offer(items, fallback) {
    const kept = items.findIndex(
      (item) => item === (items.some((i) => i === this.value) ? this.value : fallback),
    );
    this.#items = items;
    this.select.replaceChildren(...items.map((item) => element("option", {}, this.nameOf(item))));
    this.select.selectedIndex = Math.max(kept, 0);
    return this.value;
  }
}
