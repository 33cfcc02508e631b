// Building elements. Text only ever becomes text nodes, so no name can become markup.

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, unknown>} attributes functions are listeners, under the event's name
 * @param {Child[]} children
 * @returns {E}
 */
export function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      element.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  return show(element, ...children);
}

/**
 * Replaces an element's content.
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 * @returns {E}
 */
export function show(element, ...children) {
  const shown = children.filter((child) => child !== false && child != null);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, unknown>} [attributes]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} selector of an element that index.html has */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}
