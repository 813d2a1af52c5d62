// Building blocks. Strings only ever become text nodes, so no name or label can turn into markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} #${id}`);
  return element;
}

/** @type {(id: string, ...children: Child[]) => void} */
export function fill(id, ...children) {
  byId(id, HTMLElement).replaceChildren(...children.flatMap((child) => child || []));
}

/** @type {Map<string, string>} */
const shown = new Map();

/**
 * Redraws only when `data` differs from last time, so that focus and selections survive a refresh.
 * @type {(id: string, data: unknown, draw: () => Child[]) => void}
 */
export function fillOnChange(id, data, draw) {
  const key = JSON.stringify(data);
  if (shown.get(id) === key) return;
  shown.set(id, key);
  fill(id, ...draw());
}

/** @type {(act: () => void, attributes: Attributes, ...children: Child[]) => HTMLElement} */
export function button(act, attributes, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", act);
  return element;
}

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => html("span", { class: `badge ${tone}` }, text);

/** @type {(texts: (string | undefined | false)[]) => HTMLElement} */
export const chips = (texts) =>
  html("div", { class: "chips" }, ...texts.map((text) => text && html("span", { class: "chip" }, text)));

/**
 * A list of names and values, without those that have no value.
 * @type {(rows: Record<string, Child>) => HTMLElement}
 */
export const facts = (rows) =>
  html(
    "dl",
    { class: "facts" },
    ...Object.entries(rows).flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : [])),
  );

/** @type {(title: string, ...children: Child[]) => void} */
export function showDetails(title, ...children) {
  fill("details-title", title);
  fill("details-body", ...children);
  byId("details", HTMLDialogElement).showModal();
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(amount: number) => string} */
export const dollars = (amount) => amount.toLocaleString("en-US", { style: "currency", currency: "USD" });
