/** State that views watch, and values that outlast a reload. */

/** @template {object} T */
export class Store {
  /** @type {Set<() => void>} */
  #watchers = new Set();

  /** @param {T} state */
  constructor(state) {
    this.state = state;
  }

  /** @param {Partial<T>} change */
  set(change) {
    this.state = { ...this.state, ...change };
    for (const watcher of this.#watchers) watcher();
  }

  /** @param {() => void} watcher */
  subscribe(watcher) {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }
}

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @param {Area} area @param {string} key */
export function recall(area, key) {
  try {
    return JSON.parse(window[area].getItem(`deskhand.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** Null forgets. @param {Area} area @param {string} key @param {unknown} value */
export function remember(area, key, value) {
  try {
    if (value === null) window[area].removeItem(`deskhand.${key}`);
    else window[area].setItem(`deskhand.${key}`, JSON.stringify(value));
  } catch {
    // Storage is forbidden or full. The page works on, and forgets at a reload.
  }
}

/** Forgets everything of ours but the `kept` keys. @param {Area} area @param {string[]} kept */
export function forgetAll(area, kept = []) {
  try {
    const ours = Object.keys(window[area]).flatMap((key) => /^deskhand\.(.*)/s.exec(key)?.[1] ?? []);
    for (const key of ours) if (!kept.includes(key)) remember(area, key, null);
  } catch {
    // Storage is forbidden, so it holds nothing.
  }
}
