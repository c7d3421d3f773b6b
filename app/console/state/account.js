/** Keeps a browser's tabs in step: when one signs out or signs in as someone else, the others start afresh. */

import { forgetAll, recall, remember } from "../lib/store.js";
import { newId } from "./draft.js";

/** What belongs to the browser, and not to whoever is signed in. */
const KEPT = ["language", "theme"];

/** Forgets what this tab holds from before a sign-out, and watches for the next. @param {() => string | undefined} user */
export function watchAccount(user) {
  const seen = recall("localStorage", "signout");
  if (recall("sessionStorage", "signout") !== seen) forgetAll("sessionStorage");
  remember("sessionStorage", "signout", seen);
  const check = () => {
    const other = user() && ![null, user()].includes(recall("localStorage", "user"));
    if (recall("localStorage", "signout") !== seen) leave();
    else if (other) location.replace("/");
  };
  addEventListener("storage", check);
  // A page that comes back from the browser's history has missed the event.
  addEventListener("pageshow", check);
}

/** Returns the address at which this user's sign-in had expired, or to which a link had led before it. @param {string} user @returns {string | null} */
export function signedIn(user) {
  const left = recall("localStorage", "left");
  remember("localStorage", "left", null);
  remember("localStorage", "user", user);
  return left && [null, user].includes(left.user) ? left.search : null;
}

/** @param {string} user */
export const expired = (user) => remember("localStorage", "left", { user, search: location.search });

/** Keeps a link to a change set or a chat for whoever signs in next, since signing in leads to the first page. */
export function arrived() {
  const query = new URLSearchParams(location.search);
  if (query.has("change") || query.has("chat")) remember("localStorage", "left", { user: null, search: location.search });
}

export function signedOut() {
  forgetAll("localStorage", [...KEPT, "signout"]);
  remember("localStorage", "signout", newId());
  leave();
}

function leave() {
  forgetAll("sessionStorage");
  location.replace("/");
}
