// These helpers find and make elements. Text is only ever set as text.

/**
 * @template {Element} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [_kind] This tells the type checker what the page has there.
 * @returns {Kind}
 */
export function byId(id, _kind) {
  return /** @type {Kind} */ (/** @type {unknown} */ (document.getElementById(id)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function html(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} type
 * @param {string} [label]
 */
export const inputOf = (type, label) =>
  Object.assign(document.createElement("input"), { type, ariaLabel: label ?? null });

/**
 * @param {number} min
 * @param {number} max
 * @param {number | "any"} step
 */
export function rangeInput(min, max, step) {
  const limits = { min: `${min}`, max: `${max}`, step: `${step}` };
  return Object.assign(inputOf("range"), limits);
}

/** @param {HTMLOptionElement[]} options */
export function menuOf(options) {
  const menu = document.createElement("select");
  menu.append(...options);
  return menu;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * Writing the same text again would still cost a layout.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {number} width
 * @param {number} height
 */
export function blankCanvas(width, height) {
  const canvas = html("canvas", { width, height });
  return /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
}

/**
 * An element without a message is hidden.
 * @param {Element | null} element
 * @param {string} message
 */
export function showMessage(element, message) {
  if (element) Object.assign(element, { textContent: message, hidden: !message });
}

/**
 * An option with an empty value stands for no choice.
 * @param {HTMLSelectElement} select
 */
export const chosenNumber = ({ value }) => (value ? Number(value) : undefined);
