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
  byId(id).append(element("summary", {}, `Features and details (${count})`), ...content);
}
