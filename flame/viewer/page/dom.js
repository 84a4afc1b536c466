// Builds HTML inside the SVG. Names only ever become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, properties, ...children) {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (Object.assign(element, properties));
}

/**
 * A span for each text that is not empty.
 * @param {(string | false | 0 | null)[]} texts
 */
export function spans(texts) {
  return texts.filter(Boolean).map((text) => html("span", {}, String(text)));
}
