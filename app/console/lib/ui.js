/** What every view is made with: templates, icons, styles and shared state. */

import { useLayoutEffect, useState } from "../vendor/hooks.js";
import htm from "../vendor/htm.js";
import icons from "../vendor/icons.js";
import { h } from "../vendor/preact.js";

/** @typedef {keyof typeof icons} IconName */
/** @typedef {import("../vendor/preact.js").ComponentChildren} Children */

export const html = htm.bind(h);

/** @param {IconName} name */
export function icon(name) {
  const shapes = /** @type {[string, {}][]} */ (icons[name]).map(([tag, attributes]) => h(tag, attributes));
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">${shapes}</svg>`;
}

export const spinner = () => html`<span class="spinner" aria-hidden="true"></span>`;
export const logo = () => html`<img class="logo" alt="" src=${new URL("../icon.svg", import.meta.url).href} />`;

/** @type {Promise<unknown>[]} */
const loading = [];

/** Loads the CSS file that lies beside a module: `styles(import.meta.url)`. @param {string} moduleUrl */
export function styles(moduleUrl) {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: moduleUrl.replace(/js$/, "css") });
  loading.push(new Promise((settle) => (link.onload = link.onerror = settle)));
  document.head.append(link);
}

export const stylesLoaded = () => Promise.all(loading);

/**
 * A store's state. The component is drawn again when it changes.
 * @template {object} T
 * @param {import("./store.js").Store<T>} store
 */
export function useStore(store) {
  const [, redraw] = useState(store.state);
  useLayoutEffect(() => {
    redraw(store.state);
    return store.subscribe(() => redraw(store.state));
  }, [store]);
  return store.state;
}

/** Whether a key belongs to an input method. Safari ends the composition first, and sends code 229. @param {KeyboardEvent} event */
export const composing = (event) => event.isComposing || event.keyCode === 229;

/** An input handler that is given the field's text. @param {(text: string) => void} take */
export const typed = (take) => (/** @type {Event} */ event) => take(/** @type {HTMLInputElement} */ (event.currentTarget).value);
